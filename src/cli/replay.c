#include "base/text.h"
#include "capture/support.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/launch_options.h"
#include "cli/record_options.h"
#include "os/folder.h"
#include "render/captures/check.h"
#include "render/captures/replay.h"

#include <string.h>

#define RUN_LIMIT 1000
#define TIMEOUT_LIMIT_S 1000000

static const struct option runs_option = {.name = "--runs", .value = "N", .help = "recorded runs (default: 3)"};
static const struct option warm_ups_option = {
    .name = "--warm-ups", .value = "N", .help = "runs before those, which fill the caches (default: 1)"};
static const struct option timeout_option = {
    .name = "--timeout", .value = "SECONDS", .help = "the time limit of each run (default: 600)"};
static const struct option check_target_option = {
    .name = "--target",
    .value = "T",
    .help = "check against a model or a profile (default: ask this machine's driver)"};
static const struct option force_option = {.name = "--force",
                                           .help = "replay and record although the check or a run finds errors"};
static const struct option fix_option = {
    .name = "--fix", .help = "if the capture does not fit, repair it into STEM-fixed.gfxr beside it, and replay that"};
static const struct option screenshots_option = {
    .name = "--screenshots", .value = "FOLDER", .help = "keep screenshots, taken in the warm-up"};
static const struct option compare_option = {
    .name = "--compare", .value = "FOLDER", .help = "compare screenshots with those of the other system"};
static const struct option frames_option = {
    .name = "--frames", .value = "LIST", .help = "which to take, as 1,50-52 (default: those of --compare, else 8)"};
static const struct option desktop_option = {
    .name = "--desktop", .value = "WxH|off", .help = "Wine's virtual desktop (default: if the screen is too small)"};
static const struct option replay_log_option = {
    .name = "--log", .value = "FILE", .help = "keep all that was logged (default: only after a failure)"};
static const struct option proton_option = {
    .name = "--steam", .value = "APPID", .help = "use the Proton of this Steam game"};

static bool take_job(const struct arguments *arguments, struct replay_job *job, struct error *err)
{
    const char *desktop = arguments_get(arguments, &desktop_option);
    struct screen size = {0};
    uint32_t seconds = 600;

    if (!arguments_number_within(arguments, &timeout_option, 1, TIMEOUT_LIMIT_S, &seconds, err))
        return false;
    enum replay_desktop mode = !desktop ? DESKTOP_IF_NEEDED : strcmp(desktop, "off") ? DESKTOP_ALWAYS : DESKTOP_NEVER;
    if (mode == DESKTOP_ALWAYS && !screen_parse(&size, desktop))
        return error_set(err, "--desktop takes a size such as 1920x1080, or off, not %s", desktop);
    *job = (struct replay_job){seconds * 1000, mode, size.width, size.height};
    return true;
}

static bool take_screenshots(const struct arguments *arguments, struct replay_options *options, struct error *err)
{
    const char *tolerance = arguments_get(arguments, &tolerance_option);
    options->screenshots = arguments_get(arguments, &screenshots_option);
    options->compare = arguments_get(arguments, &compare_option);
    options->frames = arguments_get(arguments, &frames_option);
    if (!arguments_tolerance(arguments, &options->tolerance_percent, err))
        return false;
    if (tolerance && !options->compare)
        return error_set(err, "--tolerance needs --compare FOLDER");
    if (options->frames && !options->screenshots && !options->compare)
        return error_set(err, "--frames needs --screenshots FOLDER or --compare FOLDER");
    return true;
}

static bool take_options(const struct arguments *arguments, struct replay_options *options, struct error *err)
{
    *options = (struct replay_options){
        .replayer = arguments_get(arguments, &replayer_option),
        .arguments = arguments->operands.items + 1,
        .runner = {arguments_get(arguments, &runner_option), arguments_get(arguments, &proton_option)},
        .exe_name = arguments_get(arguments, &exe_name_option),
        .has_adapter = arguments_get(arguments, &adapter_option),
        .listed_faults = FAULTS_SHOWN,
        .fixes = arguments_get(arguments, &fix_option),
        .force = arguments_get(arguments, &force_option),
        .warm_ups = 1,
        .runs = 3,
        .log = arguments_get(arguments, &replay_log_option),
    };
    if (*options->arguments && **options->arguments != '-')
        return error_set(err, "replay takes one capture, and does not expect %s", *options->arguments);
    if (!options->replayer)
        return error_set(err, "replay needs --replayer EXE: GFXReconstruct's gfxrecon-replay.exe");
    if (!arguments_number_within(arguments, &runs_option, 0, RUN_LIMIT, &options->runs, err) ||
        !arguments_number_within(arguments, &warm_ups_option, !options->runs, RUN_LIMIT, &options->warm_ups, err) ||
        !arguments_number_within(arguments, &adapter_option, 0, INT32_MAX, &options->adapter, err) ||
        !arguments_recording(arguments, &options->recording, err))
        return false;
    if (options->runs && !options->recording.record)
        return error_set(err, "replay needs --record FILE, or --runs 0 to record nothing");
    return take_job(arguments, &options->job, err) && take_screenshots(arguments, options, err);
}

/* Adds the options among `kept`, which ends with NULL, as they were given. */
static void offer_command(struct string_list *commands, const char *const *start, const struct arguments *arguments,
                          const struct option *const *kept)
{
    struct string_list words = {0};

    strings_add_all(&words, start);
    for (; *kept; kept++) {
        if (arguments_get(arguments, *kept))
            strings_add_all(&words, (const char *[]){(*kept)->name, arguments_get(arguments, *kept), NULL});
    }
    strings_take(commands, command_line(strings_array(&words)));
    strings_free(&words);
}

static void offer_repair(struct replay_report *report, const struct arguments *arguments)
{
    const struct replay *replay = report->replay;
    const char *path = replay->capture->path;
    /* If the driver itself saw no fault in the placements, its sizes would repair nothing. */
    bool needs_probe = !replay->is_repairable && replay->diagnosis.findings[SYMPTOM_PLACEMENT].count &&
                       replay->check.target != &replay->driver;
    char *stem = path_stem(path_name(path));
    char *first_output = xformat("%s-fixed.gfxr", stem), *output = path_unused(first_output, ".gfxr", NULL);
    char *first_profile = xformat("%s-driver.tsv", stem), *profile = path_unused(first_profile, ".tsv", NULL);
    const char *target = needs_probe            ? profile
                         : replay->profile_path ? replay->profile_path
                                                : arguments_get(arguments, &check_target_option);

    if (needs_probe)
        offer_command(
            &report->commands, (const char *[]){"probe", path, "-o", profile, NULL}, arguments,
            (const struct option *[]){&runner_option, &proton_option, &adapter_option, &exe_name_option, NULL});
    if (needs_probe || replay->is_repairable)
        offer_command(&report->commands, (const char *[]){"fix", path, "-o", output, "--target", target, NULL},
                      arguments, (const struct option *[]){&source_option, NULL});
    free(profile);
    free(first_profile);
    free(output);
    free(first_output);
    free(stem);
}

static int print_result(const struct arguments *arguments, const struct replay *replay,
                        const struct replay_options *options)
{
    struct replay_report report = {replay, options};
    struct capture remaining = *replay->capture;
    struct captured_size *captured = sizes_captured(replay->capture, options->source);

    remaining.hazards[HAZARD_EXE_NAME].count = 0;     /* that has been seen to */
    remaining.hazards[HAZARD_FAILED_CALLS].count = 0; /* the diagnosis says what became of them */
    notes_on_replay(&report.notes, &remaining, (struct screen){0});
    notes_on_sizes(&report.notes, replay->capture, captured);
    if (!replay->obstacles.count && check_support_verdict(&replay->check) != VERDICT_WILL_FAIL)
        offer_repair(&report, arguments);
    if (arguments_get(arguments, &json_option))
        replay_print_json(&report);
    else
        replay_print_text(&report);
    strings_free(&report.commands);
    strings_free(&report.notes);
    free(captured);
    return replay_verdict(&report) == REPLAY_OK ? STATUS_FINE : STATUS_FOUND;
}

static int run(const struct arguments *arguments, struct error *err)
{
    const char *target_name = arguments_get(arguments, &check_target_option);
    const char *source_path = arguments_get(arguments, &source_option);
    struct replay_options options;
    struct target target = {0};
    struct profile source = {0};
    struct capture capture = {0};
    struct replay replay = {0};
    int status = STATUS_UNABLE;

    if (take_options(arguments, &options, err) && (!target_name || target_open(&target, target_name, err)) &&
        (!source_path || profile_load(&source, source_path, err)) &&
        capture_scan(&capture, arguments->operands.items[0], err)) {
        options.target = target_name ? &target : NULL;
        options.source = &source;
        if (replay_run(&replay, &capture, &options, err))
            status = print_result(arguments, &replay, &options);
    }
    replay_free(&replay);
    capture_free(&capture);
    profile_free(&source);
    target_close(&target);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .usage = "CAPTURE --replayer EXE --record FILE [OPTIONS] [-- REPLAYER OPTIONS]",
    .summary = "Check a capture, then replay and record it several times, alike on every system.",
    .options = (const struct option *const[]){&replayer_option,     &record_option,   &runs_option,
                                              &warm_ups_option,     &timeout_option,  &gpu_times_option,
                                              &per_pipeline_option, &etw_option,      &label_option,
                                              &vulkan_option,       &sample_option,   &check_target_option,
                                              &source_option,       &fix_option,      &force_option,
                                              &screenshots_option,  &compare_option,  &frames_option,
                                              &tolerance_option,    &runner_option,   &proton_option,
                                              &adapter_option,      &exe_name_option, &desktop_option,
                                              &replay_log_option,   &json_option,     NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
