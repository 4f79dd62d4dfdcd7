#include "jobs/ab/side.h"

#include "base/text.h"
#include "jobs/ab/folder.h"
#include "jobs/notes.h"
#include "launch/launch.h"
#include "os/interrupt.h"
#include "os/platform.h"

#include <string.h>

#define TRIES 2
#define OUTPUT_NAME "output.log"

/* Some are read by Windows programs. */
static const struct {
    const char *variable;
    bool is_windows_path;
} cache_variables[] = {
    {"MESA_SHADER_CACHE_DIR"},         {"__GL_SHADER_DISK_CACHE_PATH"}, {"AMD_VK_PIPELINE_CACHE_PATH"},
    {"VKD3D_SHADER_CACHE_PATH", true}, {"DXVK_STATE_CACHE_PATH", true}, {"DXVK_SHADER_CACHE_PATH", true},
};

/* A side's own setting comes first, and so does a 0 that turns a cache off. */
static void offer_variable(struct side_settings *settings, const char *name, const char *value)
{
    const char *inherited = variable_get(name);

    if (!settings_have_variable(settings, name) && !(inherited && !strcmp(inherited, "0")))
        strings_take(&settings->variables, xformat("%s=%s", name, value));
}

static bool add_caches(struct ab_side *side, struct error *err)
{
    char *caches = path_join(side->folder, AB_CACHES_NAME), *own = ab_folder_side(caches, side->index);
    char *prefix = path_join(own, "prefix");
    char *for_windows = folder_create(caches, err) && folder_create(own, err) ? runner_windows_path(own, err) : NULL;

    for (size_t i = 0; for_windows && i < COUNT_OF(cache_variables); i++)
        offer_variable(side->settings, cache_variables[i].variable,
                       cache_variables[i].is_windows_path ? for_windows : own);
    if (side->settings->has_own_wine)
        offer_variable(side->settings, "WINEPREFIX", prefix);
    free(for_windows);
    free(prefix);
    free(own);
    free(caches);
    return !error_is_set(err);
}

static bool clear_work(const struct ab_side *side, struct error *err)
{
    folder_remove_all(side->work);
    return folder_create(side->work, err);
}

/* A free name for something of a run that failed. For free(), or NULL. */
static char *failed_path(const struct ab_side *side, const char *extension, struct error *err)
{
    char *failed = path_join(side->folder, AB_FAILED_NAME), *stem = ab_folder_side(failed, side->index);
    char *first = xformat("%s%s", stem, extension),
         *path = folder_create(failed, err) ? path_unused(first, extension, NULL) : NULL;

    free(first);
    free(stem);
    free(failed);
    return path;
}

static void add_failure(struct ab_side *side, const char *name, const char *reason, const char *kept)
{
    const struct note *note = NOTE_FROM(job_notes, JOB_RUN_FAILED, field_text(side->index ? "B" : "A"),
                                        field_text(name), field_text(reason), field_path(kept));

    notes_add(&side->failures, note);
    progress_note(note);
}

/* Gives up if the check or a run has found an error, which `replay` then has. */
static bool follow_replay(struct ab_side *side, struct error *err)
{
    if (replay_may_go_on(side->session))
        return true;
    side->has_given_up = true;
    side->replay_options.log = side->log = side->replay.failed_run ? failed_path(side, ".log", err) : NULL;
    return !error_is_set(err) && replay_keep_log(side->session, err);
}

static bool open_replay(struct ab_side *side, struct runner_choice runner, struct error *err)
{
    struct replay_options *options = &side->replay_options;

    *options = side->options->replay;
    options->arguments = strings_array(&side->words);
    options->runner = runner;
    options->frames = NULL; /* ab_side_take_screenshots() is given them */
    options->runtime_dlls = strings_array(&side->settings->dlls);
    options->recording = side->recording;
    options->warm_ups = side->options->warm_ups;
    options->runs = side->options->most_rounds;
    return replay_open(&side->session, &side->replay, side->options->capture, options, err) && follow_replay(side, err);
}

bool ab_side_open(struct ab_side *side, size_t index, struct ab_options *options, const char *folder, struct error *err)
{
    struct side_settings *settings = &options->settings[index];
    struct runner_choice runner = {settings->runner ? settings->runner : options->runner.command,
                                   options->runner.steam_id};
    struct string_list earlier = {0};

    *side = (struct ab_side){
        index, options, folder, settings, path_join(folder, AB_WORK_NAME), .recording = options->recording};
    side->recording.record = side->record = path_join(side->work, "run.dxp");
    if (!options->capture)
        side->recording.runtime_dlls = strings_array(&settings->dlls);
    strings_add_all(&side->words, options->capture ? options->replay.arguments : options->words);
    if (!options->capture && !side->words.count && settings->arguments.count)
        return error_set(err, "args= needs the program to be named after --");
    strings_add_all(&side->words, strings_array(&settings->arguments));
    if (!add_caches(side, err) || !clear_work(side, err))
        return false;

    settings_enter(settings, &earlier);
    bool ok = options->capture
                  ? open_replay(side, runner, err)
                  : invocation_open(&side->invocation, side->words.count ? strings_array(&side->words) : options->words,
                                    options->chosen_exe, true, &runner, err);
    settings_leave(&earlier);
    if (ok && settings->runner && side->invocation.is_wrapped)
        return error_set(err, "wine= and proton= need the Windows program itself after --, not %s",
                         side->words.items[0]);
    return ok;
}

/* A launcher may leave a recording too. The game's is the largest. For free(), or NULL. */
static char *find_recording(const struct ab_side *side)
{
    struct string_list paths = {0};
    const char *largest = NULL;

    folder_search(side->work, ".dxp", 0, &paths);
    ARRAY_EACH (path, &paths)
        largest = !largest || file_size(*path) > file_size(largest) ? *path : largest;
    char *found = largest ? xstrdup(largest) : NULL;
    strings_free(&paths);
    return found;
}

/* For free(). NULL for a sound run. */
static char *find_fault(const struct ab_side *side, const struct launch_result *result, bool has_recording)
{
    if (result->timed_out)
        return xformat("the program had not ended after %" PRIu64 " s. For one that never does, give --duration",
                       side->options->run_limit_ns / NS_PER_S);
    if (result->status && !result->was_ended)
        return xformat("the program exited with status %d", result->status);
    return has_recording ? NULL : xstrdup("nothing was recorded");
}

/* Leaves `*recording` NULL if the run failed. */
static bool run_program(struct ab_side *side, const struct setup_request *request, const char *name, char **recording,
                        struct error *err)
{
    char *output = path_join(side->work, OUTPUT_NAME), *fault = NULL, *kept = NULL;
    const struct launch_options options = {
        .output_path = output, .limit_ns = side->options->run_limit_ns, .recording_ns = side->options->duration_ns};
    struct launch_result result = {0};

    if (launch_run(&side->invocation, request, &options, &result, err) && !interrupt_pending()) {
        *recording = find_recording(side);
        fault = find_fault(side, &result, *recording);
    }
    if (fault && (kept = failed_path(side, "", err)) && file_rename(side->work, kept, err))
        add_failure(side, name, fault, kept);
    if (fault) {
        free(*recording);
        *recording = NULL;
    }
    strings_free(&result.vendor_libraries);
    free(kept);
    free(fault);
    free(output);
    return !error_is_set(err);
}

bool ab_side_record(struct ab_side *side, const struct setup_request *recording, const char *name, const char *path,
                    struct error *err)
{
    struct string_list earlier = {0};
    char *made = NULL;
    bool ok = true;

    settings_enter(side->settings, &earlier);
    for (int try = 0; ok && !made && !side->has_given_up && try < TRIES; try++) {
        ok = clear_work(side, err);
        uint64_t start = clock_now_ns();
        if (ok && side->session)
            ok = replay_record(side->session, recording, name, err) && follow_replay(side, err);
        else if (ok)
            ok = run_program(side, recording, name, &made, err);
        side->running_ns += clock_now_ns() - start;
        if (ok && side->session && !side->has_given_up)
            made = find_recording(side);
        ok = ok && (!interrupt_pending() || error_set(err, "interrupted"));
    }
    settings_leave(&earlier);
    side->has_given_up |= ok && !made;
    ok = ok && (!made || !path || file_rename(made, path, err));
    free(made);
    return ok;
}

bool ab_side_warm_up(struct ab_side *side, struct error *err)
{
    struct string_list earlier = {0};
    uint64_t start = clock_now_ns();
    bool ok = true;

    for (uint32_t i = 0; !side->session && ok && !side->has_given_up && i < side->options->warm_ups; i++)
        ok = ab_side_record(side, &side->recording, "the warm-up", NULL, err);
    if (!side->session || side->has_given_up)
        return ok;
    settings_enter(side->settings, &earlier);
    ok = replay_warm_up(side->session, err) && follow_replay(side, err);
    settings_leave(&earlier);
    side->running_ns += clock_now_ns() - start;
    return ok;
}

bool ab_side_take_screenshots(struct ab_side *side, const screenshot_list *shots, const char *folder,
                              const char **failure, struct error *err)
{
    struct string_list earlier = {0};
    uint64_t start = clock_now_ns();

    settings_enter(side->settings, &earlier);
    bool ok = replay_take_screenshots(side->session, shots, folder, failure, err) && follow_replay(side, err);
    settings_leave(&earlier);
    side->running_ns += clock_now_ns() - start;
    return ok;
}

bool ab_side_reject(struct ab_side *side, const char *name, const char *path, const char *reason, struct error *err)
{
    char *kept = failed_path(side, ".dxp", err);
    bool ok = kept && file_rename(path, kept, err);

    if (ok)
        add_failure(side, name, reason, kept);
    side->has_given_up = true;
    free(kept);
    return ok;
}

void ab_side_stop(struct ab_side *side)
{
    replay_close(side->session);
    side->session = NULL;
    invocation_close(&side->invocation);
    side->invocation = (struct invocation){0};
    if (side->work)
        folder_remove_all(side->work);
}

void ab_side_free(struct ab_side *side)
{
    replay_free(&side->replay);
    notes_free(&side->failures);
    strings_free(&side->words);
    free(side->log);
    free(side->record);
    free(side->work);
}
