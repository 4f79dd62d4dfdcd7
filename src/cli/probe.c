#include "base/text.h"
#include "capture/support.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/launch_options.h"
#include "jobs/probe/probe.h"
#include "render/captures/check.h"
#include "render/console.h"

static const struct option output_option = {
    .name = "--output",
    .alias = "-o",
    .value = "PROFILE",
    .help = "keep the driver's sizes and features, for --target, --source and --pad"};

static void print_steps(const struct probe *probe)
{
    static const char *const steps[] = {"size", "heap", "placement", "committed resource", "reserved resource"};
    const uint64_t *tried = probe->tried;

    console_print("Driver: %s, through %s. Run by %s, as %s\n", probe->device.adapter, probe->device.runtime,
                  probe->runner_name, probe->exe_name);
    console_print("Tried once each:");
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        console_print(" %s %s%s%s", text_count(tried[i]).text, steps[i], text_plural(tried[i]),
                      i + 1 < COUNT_OF(steps) ? "," : ".");
    console_print("\n");
    if (probe->untried)
        console_print("Not tried: %s placement%s in heaps that are external or could not be made.\n",
                      text_count(probe->untried).text, text_plural(probe->untried));
    if (probe->failing_calls)
        console_print("\nThe driver refused %s call%s:\n", text_count(probe->failing_calls).text,
                      text_plural(probe->failing_calls));
    print_probe_failures(probe);
}

/* A driver refuses only what passes a heap's end, and not always that. Its sizes show the rest. */
static bool print_verdict(const struct capture *capture, const struct probe *probe, const struct profile *source)
{
    struct target driver = {
        .name = "of this driver", .model = MODEL_ANY, .has_profile = true, .profile = probe->profile};
    struct captured_size *captured = sizes_captured(capture, source);
    struct string_list notes = {0};
    struct check check;

    check_run(&check, capture, captured, &driver, FAULTS_SHOWN);
    if (check_support_verdict(&check) != VERDICT_OK) {
        console_print("\nThis driver lacks what the capture uses:\n");
        print_missing_support(capture, &check);
    }
    if (check.failing_calls && !probe->failing_calls) {
        console_print("\nThe driver accepted %s placement%s that its own sizes do not allow:\n",
                      text_count(check.failing_calls).text, text_plural(check.failing_calls));
        print_faults(capture, &check.failures, check.failing_calls, "placement");
    }
    if (check.overlaps) {
        console_print("\nAt this driver's sizes there %s %s %s overlap%s. They give no error, only wrong images:\n",
                      check.overlaps == 1 ? "is" : "are", text_count(check.overlaps).text,
                      check.placements == VERDICT_WILL_FAIL ? "new" : "possibly new", text_plural(check.overlaps));
        print_faults(capture, &check.collisions, check.overlaps, "overlap");
    }
    notes_on_sizes(&notes, capture, captured);
    print_list("Notes", &notes);

    bool passes = !probe->failing_calls && check.verdict == VERDICT_OK;
    if (passes)
        console_print("\nok: the driver has the features that the capture uses and accepts every call that was tried, "
                      "and no placement overlaps by accident. Nothing was drawn.\n");
    else
        console_print("\nThe capture %s not replay correctly on this driver.\n",
                      probe->failing_calls || check.verdict == VERDICT_WILL_FAIL ? "will" : "may");
    strings_free(&notes);
    check_free(&check);
    free(captured);
    return passes;
}

static int run(const struct arguments *arguments, struct error *err)
{
    const char *path = arguments->operands.items[0], *profile_path = arguments_get(arguments, &output_option),
               *source = arguments_get(arguments, &source_option);
    struct probe_options options = {arguments_runner(arguments), arguments_get(arguments, &exe_name_option), 0};
    struct size_options sizes;
    struct output output = {0};
    struct capture capture = {0};
    struct probe probe = {0};
    uint64_t adapter = 0;
    int status = STATUS_UNABLE;

    if (!size_options_load(&sizes, arguments, err) || !arguments_number(arguments, &adapter_option, &adapter, err))
        goto done;
    if (profile_path && (!output_require_distinct(profile_path, path, err) ||
                         (source && !output_require_distinct(profile_path, source, err)) ||
                         !probe_open_profile(&output, profile_path, err)))
        goto done;
    options.adapter = min_u64(adapter, UINT32_MAX);
    if (!capture_scan(&capture, path, err) || !probe_run(&probe, &capture, &options, err) ||
        (profile_path && !probe_save_profile(&probe, &output, err)))
        goto done;

    print_capture_summary(&capture);
    print_steps(&probe);
    status = print_verdict(&capture, &probe, &sizes.source) ? STATUS_FINE : STATUS_FOUND;
    if (profile_path)
        console_print("Wrote %s, for `fix --target` and `run --pad`.\n", profile_path);
    else if (status == STATUS_FOUND)
        console_print("With -o PROFILE, probe keeps the driver's sizes for `fix --target PROFILE`.\n");
done:
    probe_free(&probe);
    capture_free(&capture);
    output_discard(&output);
    size_options_free(&sizes);
    return status;
}

const struct command probe_command = {
    .name = "probe",
    .usage = "CAPTURE [-o PROFILE]",
    .summary = "On the target: ask its real driver, and try every placement.",
    .options = (const struct option *const[]){&output_option, &runner_option, &steam_option, &adapter_option,
                                              &exe_name_option, &source_option, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
