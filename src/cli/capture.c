#include "base/text.h"
#include "cli/commands.h"
#include "cli/launch_options.h"
#include "jobs/take_capture.h"
#include "os/interrupt.h"
#include "render/captures/check.h"
#include "render/console.h"
#include "system/sandbox.h"

#include <string.h>

static const struct option output_option = {
    .name = "--output", .alias = "-o", .value = "FILE", .help = "the capture; a file that is there is never replaced"};
static const struct option gfxr_option = {
    .name = "--gfxr", .value = "FOLDER", .help = "GFXReconstruct's Windows build, or the folder of its capture DLLs"};
static const struct option pad_target_option = {
    .name = "--target",
    .value = "T",
    .help = "where it is to replay: any (the default), steam-deck, amd, intel, nvidia or a profile"};
static const struct option range_option = {
    .name = "--frames", .value = "A-B", .help = "only these frames, counted from 1 (default: all)"};
static const struct option key_option = {
    .name = "--hotkey", .value = "KEY", .help = "start and stop with F1 to F12, Tab, ControlLeft or ControlRight"};

static bool take_range(const char *text, struct take_options *options, struct error *err)
{
    size_t length = strcspn(text, "-");
    char *start = xstrndup(text, length);
    uint64_t first = 0, last = 0;
    bool ok = text_to_u64(start, &first) && text_to_u64(text[length] ? text + length + 1 : start, &last);

    free(start);
    if (!ok || !first || first > last || last > INT32_MAX)
        return error_set(err, "--frames takes a range such as 3000-3200, counted from 1, not %s", text);
    options->first_frame = first;
    options->last_frame = last;
    return true;
}

static bool take_options(const struct arguments *arguments, struct take_options *options, struct target *target,
                         struct error *err)
{
    const char *range = arguments_get(arguments, &range_option), *key = arguments_get(arguments, &key_option);
    const char *name = arguments_get(arguments, &pad_target_option);

    if (!target_open(target, name ? name : model_name(MODEL_ANY), err))
        return false;
    *options = (struct take_options){
        .output = arguments_get(arguments, &output_option),
        .gfxr = arguments_get(arguments, &gfxr_option),
        .target = target,
        .hotkey = key ? take_find_hotkey(key) : NULL,
        .setup = {.pad = target->name,
                  .pad_is_profile = target->has_profile,
                  .hides_nothing = arguments_get(arguments, &hide_nothing_option),
                  .log = arguments_get(arguments, &log_option),
                  .chain = arguments_get(arguments, &chain_option),
                  .allows_anti_cheat = arguments_get(arguments, &anti_cheat_option)},
    };
    if (!options->output || !options->gfxr)
        return error_set(err, "capture needs -o FILE, and --gfxr FOLDER: GFXReconstruct's Windows build");
    if (path_exists(options->output))
        return error_set(err, "%s is there already, and capture replaces nothing: name another output",
                         options->output);
    if (!require_reachable(options->output, "--output", err) || !require_reachable(options->setup.log, "--log", err))
        return false;
    if (range && key)
        return error_set(err, "give --frames or --hotkey, not both");
    if (key && !options->hotkey)
        return error_set(err, "--hotkey takes F1 to F12, Tab, ControlLeft or ControlRight, not %s", key);
    return !range || take_range(range, options, err);
}

/* Whether it has frames, and passes. */
static bool check_taken(const char *path, const struct take_options *options, struct error *err)
{
    struct string_list notes = {0};
    struct capture capture;
    struct check check;

    if (!capture_scan(&capture, path, err))
        return false;
    struct captured_size *captured = sizes_captured(&capture, NULL);
    check_run(&check, &capture, captured, options->target, FAULTS_SHOWN);
    if (capture.trimmed && !capture.frames)
        strings_add(&notes, "The program ended as the capture began. To trim, GFXReconstruct needs "
                            "ID3D12GraphicsCommandList4, which Wine 8's own d3d12 lacks: there, capture all frames.");
    else if (options->first_frame && capture.frames <= options->last_frame - options->first_frame)
        strings_add(&notes, "The program ended before the last frame that was asked for.");
    notes_on_replay(&notes, &capture, screen_of_target(options->target));
    notes_on_sizes(&notes, &capture, captured);

    if (!capture.frames)
        console_print(NOTE_NO_FRAMES "\n");
    print_capture_summary(&capture);
    print_check(&capture, &check);
    print_list("Notes, the most harmful first", &notes);
    bool passes = capture.frames && check.verdict == VERDICT_OK;
    strings_free(&notes);
    check_free(&check);
    free(captured);
    capture_free(&capture);
    return passes;
}

static int print_result(const struct taken_captures *taken, const struct take_options *options, struct error *err)
{
    bool passes = true;

    if (taken->launch.status && !interrupt_pending())
        console_warn("the program ended with status %d", taken->launch.status);
    if (!taken->launch.has_loaded)
        console_warn("so the capture is not padded, and only repaired");
    if (taken->launch.was_restarted)
        console_warn(
            "this is only the game's first start: the second is in a gfxrecon_capture file in its working folder");
    ARRAY_EACH (obstacle, &taken->obstacles)
        note_warn("cannot repair: ", obstacle);
    for (size_t i = 0; i < taken->paths.count && !error_is_set(err); i++)
        passes &= check_taken(taken->paths.items[i], options, err);
    print_list("The game loaded vendor libraries, whose work a capture does not hold. Turn them off in the game",
               &taken->launch.vendor_libraries);
    console_print("\n");
    if (taken->heaps_changed)
        console_print("Repaired %s heap%s that the padding alone did not make fit.\n",
                      text_count(taken->heaps_changed).text, text_plural(taken->heaps_changed));
    ARRAY_EACH (path, &taken->paths) {
        char *outer = sandbox_outer_path(*path);
        console_print("Wrote %s\n", outer);
        free(outer);
    }
    fflush(stdout);
    return passes ? STATUS_FINE : STATUS_FOUND;
}

static int run(const struct arguments *arguments, struct error *err)
{
    const struct runner_choice choice = arguments_runner(arguments);
    struct take_options options;
    struct target target = {0};
    struct invocation invocation = {0};
    struct taken_captures taken = {0};
    int status = STATUS_UNABLE;

    interrupt_hold();
    if (take_options(arguments, &options, &target, err) &&
        invocation_open(&invocation, arguments->operands.items, arguments_get(arguments, &exe_option), false, &choice,
                        err) &&
        take_capture(&taken, &invocation, &options, err))
        status = print_result(&taken, &options, err);
    else if (interrupt_pending())
        console_warn("%s", err->text);
    taken_captures_free(&taken);
    invocation_close(&invocation);
    target_close(&target);
    interrupt_release();
    return status;
}

const struct command capture_command = {
    .name = "capture",
    .usage = "-o FILE --gfxr FOLDER [--target T] [--frames A-B | --hotkey KEY] -- PROGRAM [ARGUMENTS]",
    .summary = "Take a GFXReconstruct capture of a program, made to replay on another driver.",
    .options = (const struct option *const[]){&output_option, &gfxr_option, &pad_target_option, &hide_nothing_option,
                                              &range_option, &key_option, &exe_option, &chain_option,
                                              &anti_cheat_option, &log_option, &steam_option, &runner_option, NULL},
    .most_operands = SIZE_MAX,
    .operands_end_options = true,
    .run = run,
};
