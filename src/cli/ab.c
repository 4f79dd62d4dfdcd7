#include "jobs/ab/ab.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/compare_options.h"
#include "cli/launch_options.h"
#include "cli/record_options.h"
#include "cli/trace_options.h"
#include "jobs/ab/pipelines.h"
#include "record/options.h"
#include "render/captures/check.h"
#include "render/captures/replay.h"
#include "render/console.h"
#include "render/suite.h"

#include <math.h>

#define SECONDS_LIMIT 1000000

static const struct option side_options[SIDES] = {
    {.name = "--a",
     .value = "SETTING",
     .repeats = true,
     .help = "for side A: NAME=VALUE, wine=PATH, proton=FOLDER, dlls=FOLDER, driver=ICD.json or args=WORDS; may be "
             "repeated"},
    {.name = "--b", .value = "SETTING", .help = "likewise for side B", .repeats = true},
};
static const struct option folder_option = {
    .name = "--output", .alias = "-o", .value = "FOLDER", .help = "for the runs, the page and the Markdown"};
static const struct option max_runs_option = {
    .name = "--max-runs", .value = "N", .help = "the most runs a side (default: 20)"};
static const struct option max_time_option = {
    .name = "--max-time", .value = "SECONDS", .help = "start no further round after this long (default: 3600)"};
static const struct option warm_ups_option = {
    .name = "--warm-ups", .value = "N", .help = "runs of each side before those, which fill its caches (default: 1)"};
static const struct option timeout_option = {
    .name = "--timeout", .value = "SECONDS", .help = "the time limit of each run (default: 600)"};
static const struct option program_duration_option = {
    .name = "--duration", .value = "SECONDS", .help = "record a program for this long, and then end it"};
static const struct option force_option = {.name = "--force",
                                           .help = "replay a capture although the check or a run finds errors"};
static const struct option frames_option = {
    .name = "--frames",
    .value = "LIST",
    .help = "of a capture, the frames whose images are compared, as 1,50-52 (default: 8 of them)"};
static const struct option no_images_option = {.name = "--no-images",
                                               .help = "compare the images, but put none into the page"};
static const struct option shaders_option = {
    .name = "--shaders", .value = "FOLDER", .help = "write the shaders that stand out there, out of the capture"};

struct job {
    const struct arguments *arguments;
    struct ab_options options;
    struct capture capture;
    struct profile source;
    struct intern hidden_texts;
    struct ab ab;
};

static bool parse_limits(const struct arguments *arguments, struct ab_options *options, struct error *err)
{
    uint32_t most_seconds = 3600, run_seconds = 600;
    bool ok = arguments_number_within(arguments, &max_runs_option, 1, RUN_LIMIT, &options->most_rounds, err) &&
              arguments_number_within(arguments, &warm_ups_option, 0, RUN_LIMIT, &options->warm_ups, err) &&
              arguments_number_within(arguments, &max_time_option, 1, SECONDS_LIMIT, &most_seconds, err) &&
              arguments_number_within(arguments, &timeout_option, 1, SECONDS_LIMIT, &run_seconds, err);

    options->time_limit_ns = most_seconds * NS_PER_S;
    options->run_limit_ns = run_seconds * NS_PER_S;
    return ok;
}

/* As for `run`, with the folder in the place of --record. */
static bool parse_recording(const struct arguments *given, struct ab_options *options, struct error *err)
{
    const char *duration = arguments_get(given, &program_duration_option);
    struct record_options parsed = RECORD_OPTIONS_DEFAULT;
    struct arguments own = {0};

    array_add(&own.options, (struct given_option){&record_option, options->folder});
    ARRAY_EACH (option, &given->options)
        array_add(&own.options,
                  (struct given_option){option->option == &program_duration_option ? &duration_option : option->option,
                                        option->value});
    bool ok = arguments_setup(&own, &options->recording, err) &&
              (!duration || record_options_set(&parsed, "duration", duration, err));

    options->duration_ns = parsed.duration_ns;
    options->recording.record = NULL;
    arguments_free(&own);
    return ok;
}

static bool parse_sides(struct job *job, struct error *err)
{
    struct ab_options *options = &job->options;
    const char *text;

    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; (text = arguments_nth(job->arguments, &side_options[side], i)); i++) {
            if (!settings_add(&options->settings[side], text, err))
                return error_prefix(err, "%s", side_options[side].name);
        }
        if (!arguments_side(job->arguments, &options->diff.sides[side], err))
            return false;
        arguments_load_shareably(job->arguments, &options->diff.sides[side].load, &job->hidden_texts);
    }
    return true;
}

static bool refuse_options(const struct arguments *arguments, const struct option *const *options, const char *subject,
                           struct error *err)
{
    for (; *options; options++) {
        if (arguments_get(arguments, *options))
            return error_set(err, "%s is only for %s", (*options)->name, subject);
    }
    return true;
}

/* A program on PATH may have the name of a folder here. */
static bool holds_captures(const char *path)
{
    struct string_list captures = {0};

    folder_search(path, ".gfxr", 0, &captures);
    bool holds = captures.count > 0;
    strings_free(&captures);
    return holds;
}

static bool parse_subject(struct job *job, struct error *err)
{
    const struct arguments *arguments = job->arguments;
    const char *const *operands = arguments->operands.items;
    struct ab_options *options = &job->options;
    const char *replayer = arguments_get(arguments, &replayer_option);

    if (!replayer && operands[0] && (text_ends_with_nocase(operands[0], ".gfxr") || holds_captures(operands[0])))
        return error_set(err, "a capture needs --replayer EXE: GFXReconstruct's gfxrecon-replay.exe");
    if (!replayer) {
        options->words = operands;
        options->chosen_exe = arguments_get(arguments, &exe_option);
        return refuse_options(arguments,
                              (const struct option *[]){&force_option, &frames_option, &tolerance_option,
                                                        &no_images_option, &shaders_option, NULL},
                              "a capture", err) &&
               (operands[0] || options->runner.steam_id ||
                error_set(err, "ab needs a capture, a program after --, or --steam APPID"));
    }
    if (!operands[0])
        return error_set(err, "--replayer needs a capture");
    if (operands[1] && *operands[1] != '-')
        return error_set(err, "ab takes one capture or one folder of them, and does not expect %s", operands[1]);
    options->capture = &job->capture;
    options->replay = (struct replay_options){
        .replayer = replayer,
        .arguments = operands + 1,
        .source = &job->source,
        .listed_faults = FAULTS_SHOWN,
        .force = arguments_get(arguments, &force_option),
        .job = {options->run_limit_ns / NS_PER_MS, DESKTOP_IF_NEEDED},
        .frames = arguments_get(arguments, &frames_option),
    };
    options->hides_images = arguments_get(arguments, &no_images_option);
    options->shaders = arguments_get(arguments, &shaders_option);
    return refuse_options(arguments,
                          (const struct option *[]){&delay_option, &program_duration_option, &exe_option, &chain_option,
                                                    &anti_cheat_option, NULL},
                          "a program", err) &&
           arguments_tolerance(arguments, &options->replay.tolerance_percent, err);
}

/* `job` is for free_job() whatever the result. A capture is not yet read. */
static bool parse_options(struct job *job, const struct arguments *arguments, const char *folder, struct error *err)
{
    struct ab_options *options = &job->options;

    *job = (struct job){
        arguments,
        .options = {.warm_ups = 1, .most_rounds = 20, .diff.comparison = DEFAULT_COMPARISON_OPTIONS, .limit = NAN}};
    options->folder = folder;
    options->runner = arguments_runner(arguments);
    if (!options->folder)
        return error_set(err, "ab needs a folder for its runs: give -o FOLDER");
    return arguments_comparison(arguments, &options->diff.comparison, &options->limit, err) &&
           parse_limits(arguments, options, err) && parse_recording(arguments, options, err) && parse_sides(job, err) &&
           parse_subject(job, err);
}

static bool save(struct job *job, const char *name, enum diff_form form, struct error *err)
{
    char *path = path_join(job->options.folder, name);
    struct output output = {0};
    bool ok = output_open(&output, path, err) && diff_write(output.stream, &job->ab.diff, form, job->arguments, err) &&
              output_commit(&output, err);

    output_discard(&output);
    if (ok && form != FORM_JSON)
        console_warn("wrote %s", path);
    free(path);
    return ok;
}

static void tell_failure(const struct ab *ab, struct error *err)
{
    const struct ab_side *side = &ab->sides[!ab->sides[0].has_given_up];

    if (ab->options->capture && !side->failures.count)
        replay_describe_failure(&side->replay, err);
    else
        error_write(err, "its runs do not work");
    error_prefix(err, "%c failed, so there is no comparison", (int)('A' + side->index));
}

/* Runs it, and saves its results. */
static bool experiment(struct job *job, struct error *err)
{
    const struct ab *ab = &job->ab;

    if (!ab_run(&job->ab, &job->options, err))
        return false;
    if (ab->end == AB_SIDE_FAILED) {
        tell_failure(ab, err);
        return false;
    }
    if (!save(job, "diff.html", FORM_PAGE, err) || !save(job, "diff.md", FORM_MARKDOWN, err) ||
        !save(job, "diff.json", FORM_JSON, err))
        return false;
    if ((job->options.shaders &&
         !ab_write_shaders(&ab->diff.comparison, job->capture.path, job->options.shaders, err)) ||
        !ab_finish(ab, err))
        return false;
    console_warn("that took %.1f s, %.1f s of them in the runs", (double)(clock_now_ns() - ab->start_ns) / NS_PER_S,
                 (double)(ab->sides[0].running_ns + ab->sides[1].running_ns) / NS_PER_S);
    return true;
}

static void free_job(struct job *job)
{
    ab_free(&job->ab);
    for (size_t side = 0; side < SIDES; side++) {
        settings_free(&job->options.settings[side]);
        load_options_free(&job->options.diff.sides[side].load);
    }
    intern_free(&job->hidden_texts);
    capture_free(&job->capture);
}

static enum suite_failure failure_of(const struct ab *ab)
{
    if (ab->sides[0].has_given_up)
        return SUITE_A_FAILED;
    return ab->sides[1].has_given_up ? SUITE_B_FAILED : SUITE_UNABLE;
}

/* An experiment adds its caches to the settings, so each has options of its own. */
static void run_entry(struct suite *suite, struct suite_entry *entry, const struct arguments *arguments)
{
    struct error reason = {0};
    struct job job;

    suite_announce(suite, entry);
    if (!parse_options(&job, arguments, entry->folder, &reason))
        suite_take_failure(entry, SUITE_UNABLE, &reason);
    else if (!capture_scan(&job.capture, entry->capture, &reason))
        suite_take_failure(entry, SUITE_UNREADABLE, &reason);
    else if ((!suite_has_answer(suite, entry, &job.options) && !experiment(&job, &reason)) ||
             !suite_take_result(suite, entry, &job.options, &reason))
        suite_take_failure(entry, failure_of(&job.ab), &reason);
    free_job(&job);
}

static void write_table(FILE *out, const struct suite *suite, enum diff_form form)
{
    if (form == FORM_JSON)
        suite_json_write(out, suite);
    else
        suite_text_write(out, suite, form == FORM_MARKDOWN);
}

static bool save_table(const struct suite *suite, const char *name, enum diff_form form, struct error *err)
{
    char *path = path_join(suite->folder, name);
    struct output output = {0};

    if (output_open(&output, path, err)) {
        write_table(output.stream, suite, form);
        output_commit(&output, err);
    }
    output_discard(&output);
    free(path);
    return !error_is_set(err);
}

/* A capture that is shown to be slower decides, whatever became of the others. */
static int worst_status(const struct suite *suite)
{
    bool has_failure = false, is_unclear = false;

    ARRAY_EACH (entry, &suite->entries) {
        if (entry->gate == GATE_FAILED)
            return STATUS_FOUND;
        has_failure |= entry->failure != SUITE_NO_FAILURE;
        is_unclear |= entry->gate == GATE_UNCLEAR;
    }
    if (has_failure)
        return STATUS_UNABLE;
    return is_unclear ? STATUS_UNCLEAR : STATUS_FINE;
}

static int run_suite(const struct job *job, const char *captures, struct error *err)
{
    struct suite suite;
    int status = STATUS_UNABLE;
    bool ok = suite_open(&suite, captures, &job->options, err);

    for (size_t i = 0; ok && i < suite.entries.count; i++) {
        run_entry(&suite, &suite.entries.items[i], job->arguments);
        ok = suite_save(&suite, false, err);
    }
    if (ok && save_table(&suite, SUITE_MARKDOWN_NAME, FORM_MARKDOWN, err) &&
        save_table(&suite, SUITE_JSON_NAME, FORM_JSON, err) && suite_save(&suite, true, err)) {
        console_warn("wrote " SUITE_MARKDOWN_NAME " and " SUITE_JSON_NAME " in %s", suite.folder);
        write_table(stdout, &suite, arguments_form(job->arguments));
        status = worst_status(&suite);
    }
    suite_free(&suite);
    return status;
}

static int run_one(struct job *job, struct error *err)
{
    if ((job->options.capture && !capture_scan(&job->capture, job->arguments->operands.items[0], err)) ||
        !experiment(job, err) ||
        !diff_write(stdout, &job->ab.diff, arguments_form(job->arguments), job->arguments, err))
        return STATUS_UNABLE;
    return diff_gate_status(&job->ab.diff.comparison, job->options.limit);
}

static int run(const struct arguments *arguments, struct error *err)
{
    const char *subject = arguments->operands.items[0];
    int status = STATUS_UNABLE;
    struct job job;

    if (parse_options(&job, arguments, arguments_get(arguments, &folder_option), err))
        status = job.options.capture && path_is_folder(subject) ? run_suite(&job, subject, err) : run_one(&job, err);
    free_job(&job);
    return status;
}

const struct command ab_command = {
    .name = "ab",
    .usage = "[--a SETTING]... [--b SETTING]... -o FOLDER [OPTIONS] (CAPTURE-OR-FOLDER --replayer EXE | -- PROGRAM "
             "[ARGUMENTS])",
    .summary = "Run two set-ups in turns until it is clear whether B is slower, and say why.",
    .options = (const struct option *const[]){&side_options[0],
                                              &side_options[1],
                                              &folder_option,
                                              &json_option,
                                              &markdown_option,
                                              &all_option,
                                              &threshold_option,
                                              &fail_option,
                                              &gate_option,
                                              &max_runs_option,
                                              &max_time_option,
                                              &warm_ups_option,
                                              &timeout_option,
                                              &replayer_option,
                                              &force_option,
                                              &frames_option,
                                              &tolerance_option,
                                              &no_images_option,
                                              &shaders_option,
                                              &runner_option,
                                              &steam_option,
                                              &exe_option,
                                              &chain_option,
                                              &anti_cheat_option,
                                              &delay_option,
                                              &program_duration_option,
                                              &gpu_times_option,
                                              &etw_option,
                                              &vulkan_option,
                                              &sample_option,
                                              &phases_option,
                                              &method_option,
                                              &measure_option,
                                              &warm_up_option,
                                              &from_option,
                                              &to_option,
                                              NULL},
    .most_operands = SIZE_MAX,
    .run = run,
};
