#include "jobs/replay/replay.h"

#include "base/text.h"
#include "jobs/notes.h"
#include "jobs/replay/check.h"
#include "jobs/replay/recording.h"
#include "jobs/replay/stage.h"

#include <string.h>

#define PROXY_LOG_DEVICE "] a device was created"
#define SHOTS_NAME "screenshots" /* in the replayer's working folder */

struct replay_session {
    struct replay *replay;
    const struct replay_options *options;
    struct error *err;
    struct runner runner;
    struct replay_stage stage;
    struct replay_job job;
    struct buffer log; /* of all runs */
    bool has_device;   /* the latest run made one */
    bool has_ended;    /* no further run is of use */
};

static bool plan_screenshots(struct replay *replay, const struct replay_options *options, struct error *err)
{
    screenshot_list *list = &replay->screenshots;
    uint32_t frames = replay->capture->frames;

    if (options->frames && !screenshots_choose(list, options->frames, frames, err))
        return error_prefix(err, "--frames");
    if (!options->frames && options->compare && !screenshots_find(list, options->compare, frames, err))
        return error_prefix(err, "--compare");
    if (!list->count && options->screenshots)
        screenshots_spread(list, frames);

    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        struct screenshot theirs = list->items[i];
        char *ours = options->screenshots ? screenshot_path(options->screenshots, theirs.number) : NULL;
        if (ours && path_exists(ours))
            ok = error_set(err, "--screenshots: %s is there already, and is never overwritten", ours);
        else if (options->compare && !screenshot_examine(&theirs, options->compare, NULL, err))
            ok = error_prefix(err, "--compare");
        free(ours);
    }
    return ok;
}

/* A folder that is missing is made. A mistake should not show only after minutes of replay. */
static bool require_writable(const char *option, const char *path, struct error *err)
{
    struct output output = {0};
    char *folder = path_folder(path);
    bool ok = folder_create(folder, err) && output_open(&output, path, err);

    output_discard(&output);
    free(folder);
    return ok || error_prefix(err, "%s", option);
}

static bool is_replay_log(const char *start, size_t size)
{
    (void)size;
    return text_starts_with(start, "== ");
}

static bool prepare_outputs(const struct replay *replay, const struct replay_options *options, struct error *err)
{
    const char *record = options->recording.record, *log = options->log;
    char *shot = options->screenshots ? screenshot_path(options->screenshots, 0) : NULL;
    bool ok = (!record || require_writable("--record", record, err)) &&
              (!shot || require_writable("--screenshots", shot, err)) &&
              (!log || (output_require_distinct(log, replay->capture->path, err) &&
                        output_require_own(log, "a log of a replay", is_replay_log, err) &&
                        require_writable("--log", log, err)));

    free(shot);
    return ok;
}

static bool examine_screenshot(struct replay_session *session, struct screenshot *shot, const char *folder,
                               struct diagnosis *found)
{
    const struct replay_options *options = session->options;
    char *taken = screenshot_path(folder, shot->number);
    char *kept = options->screenshots ? screenshot_path(options->screenshots, shot->number) : NULL;
    bool ok = true;

    if (!path_is_file(taken))
        diagnosis_add(found, SYMPTOM_NO_SCREENSHOT, "frame %" PRIu32, shot->number);
    else
        ok = screenshot_examine(shot, folder, options->compare, session->err) &&
             (!kept || file_copy(taken, kept, session->err));
    if (shot->differing && screenshot_differing_percent(shot) > options->tolerance_percent)
        diagnosis_add(found, SYMPTOM_IMAGES, "frame %" PRIu32 ": %.2f%% of the pixels differ", shot->number,
                      screenshot_differing_percent(shot));
    free(kept);
    free(taken);
    return ok;
}

/* All runs get what the first one chose. */
static void keep_desktop(struct replay_session *session)
{
    const struct replay_ending *ending = &session->replay->ending;

    session->job = (struct replay_job){session->job.limit_ms, ending->is_virtual ? DESKTOP_ALWAYS : DESKTOP_NEVER,
                                       ending->screen_width, ending->screen_height};
}

/* Runs the replayer, and reads its logs. Sets `has_ended` if it did not reach its end. */
static bool run_once(struct replay_session *session, const char *name, const char *const *extra,
                     struct diagnosis *found)
{
    const struct replay_options *options = session->options;
    struct replay *replay = session->replay;
    struct string_list arguments = {0};
    struct buffer log = {0};

    if (options->has_adapter) {
        strings_add(&arguments, "--gpu");
        strings_take(&arguments, xformat("%" PRIu32, options->adapter));
    }
    strings_add_all(&arguments, extra);
    strings_add_all(&arguments, options->arguments);
    job_note(JOB_REPLAYING, field_text(name));
    bool ok = replay_stage_run(&session->stage, &session->runner, &session->job, replay->capture->path,
                               strings_array(&arguments), &replay->ending, &log, session->err);
    buffer_format(&session->log, "== %s ==\n%s", name, buffer_text(&log));
    if (ok) {
        replay->has_started = true;
        keep_desktop(session);
        session->has_device = strstr(buffer_text(&log), PROXY_LOG_DEVICE);
        diagnosis_read_log(found, buffer_text(&log), replay->capture);
        session->has_ended = !diagnosis_read_ending(found, &replay->ending);
        if (!replay->capture->frames && (options->runs || options->screenshots || options->compare))
            diagnosis_add(found, SYMPTOM_NO_FRAMES, "0 frames");
    }
    array_free(&log);
    strings_free(&arguments);
    return ok;
}

static void conclude_run(struct replay_session *session, const char *name, struct diagnosis *found)
{
    struct replay *replay = session->replay;
    bool has_failed = diagnosis_first_error(found) != SYMPTOM_COUNT;

    if (has_failed && !replay->failed_run)
        replay->failed_run = xstrdup(name);
    session->has_ended |= has_failed && !session->options->force;
    diagnosis_merge(&replay->diagnosis, found);
}

/* Leaves any screenshots in `folder`, which is SHOTS_NAME. */
static bool run_unrecorded(struct replay_session *session, const char *name, const screenshot_list *shots,
                           const char *folder, struct diagnosis *found)
{
    char *ranges = shots ? screenshots_ranges(shots) : NULL;
    const char *const extra[] = {"--screenshots", ranges, "--screenshot-dir", SHOTS_NAME, NULL};
    bool ok = folder_create(folder, session->err) && run_once(session, name, shots ? extra : NULL, found);

    if (ok && !session->has_ended && !session->has_device) {
        diagnosis_add(found, SYMPTOM_NO_DIRECT3D, "the replayer exited with 0");
        session->has_ended = true;
    }
    free(ranges);
    return ok;
}

/* The first one takes the screenshots, which would stall a recorded run. */
static bool warm_up(struct replay_session *session, uint32_t index, uint32_t count)
{
    struct replay *replay = session->replay;
    screenshot_list *shots = &replay->screenshots;
    struct diagnosis found = {0};
    bool takes_shots = !index && shots->count;
    char *name = xformat("warm-up %" PRIu32 " of %" PRIu32, index + 1, count);
    char *folder = path_join(session->stage.game.folder, SHOTS_NAME);
    bool ok = (index || replay_stage_add_proxy(&session->stage, NULL, session->err)) &&
              run_unrecorded(session, name, takes_shots ? shots : NULL, folder, &found);

    for (size_t i = 0; ok && takes_shots && !session->has_ended && i < shots->count; i++)
        ok = examine_screenshot(session, &shots->items[i], folder, &found);
    replay->finished_warm_ups += ok && !session->has_ended;
    conclude_run(session, name, &found);
    folder_remove_all(folder);
    free(folder);
    free(name);
    return ok;
}

bool replay_take_screenshots(struct replay_session *session, const screenshot_list *shots, const char *kept,
                             const char **failure, struct error *err)
{
    static const char name[] = "the warm-up with screenshots";
    char *folder = path_join(session->stage.game.folder, SHOTS_NAME);
    struct diagnosis found = {0};

    session->err = err;
    session->stage.wants_warnings = true;
    bool ok =
        replay_stage_add_proxy(&session->stage, NULL, err) && run_unrecorded(session, name, shots, folder, &found);

    *failure = session->has_ended ? "the replayer failed while it took screenshots" : NULL;
    if (!*failure && (found.findings[SYMPTOM_NO_SCREENSHOT].count || !screenshots_are_in(shots, folder)))
        *failure = "the replayer did not write the screenshots that it was asked for";
    for (size_t i = 0; ok && !*failure && i < shots->count; i++) {
        char *from = screenshot_path(folder, shots->items[i].number),
             *to = screenshot_path(kept, shots->items[i].number);
        ok = file_copy(from, to, err);
        free(to);
        free(from);
    }
    session->has_ended = false;
    if (ok && !*failure) {
        session->replay->finished_warm_ups++;
        conclude_run(session, name, &found);
    } else {
        diagnosis_free(&found);
    }
    folder_remove_all(folder);
    free(folder);
    return ok;
}

static void describe_replay(const struct replay_session *session, struct raw_recording *recording,
                            const struct diagnosis *found)
{
    const struct replay *replay = session->replay;
    enum symptom error = min_u64(diagnosis_first_error(found), diagnosis_first_error(&replay->diagnosis));
    char text[32];

    raw_recording_add_identity(recording, replay->capture->identity);
    raw_recording_add_setting(recording, "replay_capture", path_name(replay->capture->path));
    snprintf(text, sizeof(text), "crc32 %08" PRIx32, session->stage.checksum);
    raw_recording_add_setting(recording, "replayer", text);
    raw_recording_add_note(recording,
                           "This is a replay. CPU time between calls, waits and the frame rate are the replayer's, "
                           "which reads a file on one thread and adds waits of its own. The GPU's time in each pass, "
                           "and the time of each call, carry over to the game.");
    if (replay->capture->trimmed)
        raw_recording_mark_loading(recording, replay->capture->frames, replay->capture->opening_submissions);
    if (found->findings[SYMPTOM_SYSTEM_MEMORY].count || replay->diagnosis.findings[SYMPTOM_SYSTEM_MEMORY].count)
        raw_recording_add_note(recording, symptom_kind(SYMPTOM_SYSTEM_MEMORY)->text);
    if (error != SYMPTOM_COUNT) {
        char *note = xformat("The replay was forced on after an error. %s", symptom_kind(error)->text);
        raw_recording_add_setting(recording, "replay_error", symptom_kind(error)->id);
        raw_recording_add_note(recording, note);
        free(note);
    }
}

/* A run that failed is not kept unless that is forced: in a folder of runs it would pass for a good one. */
static bool keep_recording(struct replay_session *session, const char *record, struct diagnosis *found)
{
    struct replay *replay = session->replay;
    struct raw_recording recording;

    if (!path_is_file(session->stage.recording)) {
        diagnosis_add(found, SYMPTOM_NO_RECORDING, "the replayer exited with 0");
        session->has_ended = true;
        return true;
    }
    bool ok = raw_recording_read(&recording, session->stage.recording, session->err);
    if (ok && !recording.lost && recording.presents.count < replay->capture->frames)
        diagnosis_add(found, SYMPTOM_STOPPED_EARLY, "%s of %s frames", text_count(recording.presents.count).text,
                      text_count(replay->capture->frames).text);
    if (ok && (session->options->force || diagnosis_first_error(found) == SYMPTOM_COUNT)) {
        char *path = path_unused(record, ".dxp", NULL);
        describe_replay(session, &recording, found);
        if ((ok = raw_recording_save(&recording, path, session->err))) {
            job_note(JOB_RECORDED, field_path(path));
            strings_add(&replay->recordings, path);
        }
        free(path);
    }
    raw_recording_free(&recording);
    return ok && file_remove(session->stage.recording, session->err);
}

bool replay_record(struct replay_session *session, const struct setup_request *recording, const char *name,
                   struct error *err)
{
    struct diagnosis found = {0};

    /* Logging costs time, so the runtime's warnings are read in the warm-ups, or else in the first run. */
    session->stage.wants_warnings = !session->stage.request && !session->replay->finished_warm_ups;
    session->err = err;
    bool ok = (session->stage.request == recording || replay_stage_add_proxy(&session->stage, recording, err)) &&
              run_once(session, name, NULL, &found) &&
              (session->has_ended || keep_recording(session, recording->record, &found));

    conclude_run(session, name, &found);
    return ok;
}

bool replay_keep_log(struct replay_session *session, struct error *err)
{
    struct replay *replay = session->replay;
    const struct replay_options *options = session->options;
    const char *record = options->recording.record;

    if (options->log) {
        replay->log_path = xstrdup(options->log);
    } else if (replay->failed_run) {
        char *stem = path_stem(record ? record : path_name(replay->capture->path)), *first = xformat("%s.log", stem);
        replay->log_path = path_unused(first, ".log", NULL);
        free(first);
        free(stem);
    }
    return !replay->log_path || output_save(replay->log_path, buffer_text(&session->log), session->log.count, err);
}

bool replay_may_go_on(const struct replay_session *session)
{
    return !session->has_ended && (!session->replay->is_refused || session->options->force);
}

bool replay_warm_up(struct replay_session *session, struct error *err)
{
    uint32_t warm_ups = max_u64(session->options->warm_ups, session->replay->screenshots.count > 0);
    bool ok = true;

    session->err = err;
    session->stage.wants_warnings = true;
    for (uint32_t i = session->replay->finished_warm_ups; ok && !session->has_ended && i < warm_ups; i++)
        ok = warm_up(session, i, warm_ups);
    return ok;
}

bool replay_open(struct replay_session **opened, struct replay *replay, const struct capture *capture,
                 const struct replay_options *options, struct error *err)
{
    struct replay_session *session = *opened = xcalloc(1, sizeof(*session));
    const char *exe_name = options->exe_name ? options->exe_name : capture_text(capture, capture->exe_name);

    *session = (struct replay_session){replay, options, err, .job = options->job};
    *replay = (struct replay){capture, .exe_name = runner_exe_name(exe_name, "gfxrecon-replay")};
    if (!session->job.width) {
        session->job.width = capture->window_width;
        session->job.height = capture->window_height;
    }
    if (!plan_screenshots(replay, options, err) || !runner_open(&session->runner, &options->runner, err))
        return false;
    replay->runner_name = xstrdup(session->runner.name);
    return replay_stage_open(&session->stage, options->replayer, replay->exe_name, options->runtime_dlls, err) &&
           prepare_outputs(replay, options, err) &&
           replay_check(replay, options, &session->runner, session->stage.scratch.path, err);
}

void replay_close(struct replay_session *session)
{
    if (!session)
        return;
    array_free(&session->log);
    runner_close(&session->runner);
    replay_stage_close(&session->stage);
    free(session);
}

static bool run_all(struct replay_session *session, struct error *err)
{
    const struct replay_options *options = session->options;
    bool ok = replay_warm_up(session, err);

    for (uint32_t i = 0; ok && !session->has_ended && i < options->runs; i++) {
        char *name = xformat("run %" PRIu32 " of %" PRIu32, i + 1, options->runs);
        ok = replay_record(session, &options->recording, name, err);
        free(name);
    }
    return ok && replay_keep_log(session, err);
}

bool replay_run(struct replay *replay, const struct capture *capture, const struct replay_options *options,
                struct error *err)
{
    struct replay_session *session;
    bool ok =
        replay_open(&session, replay, capture, options, err) && (!replay_may_go_on(session) || run_all(session, err));

    replay_close(session);
    return ok;
}

void replay_free(struct replay *replay)
{
    free(replay->exe_name);
    free(replay->runner_name);
    capture_free(&replay->repaired);
    free(replay->repaired_path);
    notes_free(&replay->obstacles);
    probe_free(&replay->probe);
    check_free(&replay->check);
    free(replay->unchecked);
    free(replay->profile_path);
    free(replay->failed_run);
    diagnosis_free(&replay->diagnosis);
    array_free(&replay->screenshots);
    strings_free(&replay->recordings);
    free(replay->log_path);
}
