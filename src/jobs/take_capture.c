#include "jobs/take_capture.h"

#include "base/text.h"
#include "capture/gfxr/annotation.h"
#include "capture/repair/repair.h"
#include "jobs/notes.h"

#include <string.h>

#define SIZES_NAME "sizes.tsv"
#define RAW_NAME "capture.gfxr" /* GFXReconstruct adds the frames and the time */

struct session {
    struct taken_captures *taken;
    const struct take_options *options;
    struct scratch scratch;
    char *sizes_path;
};

const char *take_find_hotkey(const char *name)
{
    static const char *const keys[] = {"F1", "F2",  "F3",  "F4",  "F5",  "F6",          "F7",          "F8",
                                       "F9", "F10", "F11", "F12", "TAB", "ControlLeft", "ControlRight"};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (text_equal_nocase(name, keys[i]))
            return keys[i];
    }
    return NULL;
}

/* GFXReconstruct opens its file by a name in the ANSI code page, in which it also expands ${...}. */
static bool is_plain_path(const char *path)
{
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at > '~')
            return false;
    }
    return !strstr(path, "${");
}

/* Beside the output if possible, since a capture can be far larger than the disk for temporary files. */
static bool open_scratch(struct session *session, struct error *err)
{
    char *given = path_folder(session->options->output);
    char *folder = folder_create(given, err) ? path_resolve(given, err) : NULL;
    struct output trial = {0};
    bool ok = folder && output_open(&trial, session->options->output, err);

    output_discard(&trial);
    ok = ok && (is_plain_path(folder) ? scratch_open_in(&session->scratch, folder, err)
                                      : scratch_open(&session->scratch, err));
    if (ok)
        session->sizes_path = path_join(session->scratch.path, SIZES_NAME);
    free(folder);
    free(given);
    return ok;
}

static bool list_variables(const struct session *session, struct string_list *environment, struct error *err)
{
    const struct take_options *options = session->options;
    char *raw = path_join(session->scratch.path, RAW_NAME), *seen = runner_windows_path(raw, err);

    free(raw);
    if (!seen)
        return false;
    strings_take(environment, xformat("GFXRECON_CAPTURE_FILE=%s", seen));
    /* Without the time in their names, a launcher's file and the game's would overwrite each other. */
    strings_add_all(environment, (const char *[]){"GFXRECON_CAPTURE_FILE_TIMESTAMP=true", "GFXRECON_CAPTURE_FRAMES",
                                                  "GFXRECON_CAPTURE_TRIGGER", "GFXRECON_CAPTURE_QUEUE_SUBMITS",
                                                  "GFXRECON_CAPTURE_DRAW_CALLS", RECORD_VARIABLE, NULL});
    if (options->first_frame)
        strings_take(environment, xformat("GFXRECON_CAPTURE_FRAMES=%" PRIu32 "-%" PRIu32, options->first_frame,
                                          options->last_frame));
    if (options->hotkey)
        strings_take(environment, xformat("GFXRECON_CAPTURE_TRIGGER=%s", options->hotkey));
    free(seen);
    return true;
}

static bool run_program(struct session *session, struct invocation *invocation, const char *gfxr, struct error *err)
{
    struct setup_request request = session->options->setup;
    struct string_list environment = {0};

    request.gfxr = gfxr;
    request.sizes = session->sizes_path;
    bool ok = list_variables(session, &environment, err) &&
              launch_run(invocation, &request, &(struct launch_options){strings_array(&environment)},
                         &session->taken->launch, err);
    strings_free(&environment);
    return ok;
}

/* Of all that the game asked about, the capture needs only what it holds. */
static void adopt_sizes(const struct session *session, struct capture *capture)
{
    struct error problem = {0};
    struct profile all = {0};

    if (path_exists(session->sizes_path) && !profile_load(&all, session->sizes_path, &problem))
        job_note(JOB_NO_SIZES, field_text(problem.text));
    profile_free(&capture->source);
    capture->source.rows = xcalloc(capture->descriptions.count, sizeof(struct profile_row));
    ARRAY_EACH (description, &capture->descriptions) {
        struct footprint size = sizes_find(&all, description->desc);
        if (size.size)
            capture->source.rows[capture->source.count++] = (struct profile_row){description->desc, size};
    }
    profile_sort(&capture->source);
    profile_free(&all);
}

/* The padding does not reach everything: not a game that never asks, and not a heap's alignment, which the proxy raises
 * below GFXReconstruct. So the file is written as a repair. */
static bool save_capture(struct session *session, struct capture *capture, struct error *err)
{
    struct taken_captures *taken = session->taken;
    const struct repair_options options = {.targets = session->options->target, .target_count = 1};
    char *path = path_unused(session->options->output, ".gfxr", NULL);
    struct buffer annotation = {0};
    struct output output = {0};
    struct repair repair;

    adopt_sizes(session, capture);
    annotation_encode_source(&annotation, &capture->source, taken->launch.has_loaded);
    repair_plan(&repair, capture, &options);
    bool ok = output_open(&output, path, err) && repair_write(&repair, capture, &annotation, &output, err) &&
              output_commit(&output, err);
    if (ok) {
        strings_add(&taken->paths, path);
        notes_add_all(&taken->obstacles, &repair.obstacles);
        taken->heaps_changed += repair.heaps_changed;
    }
    output_discard(&output);
    repair_free(&repair, capture);
    array_free(&annotation);
    free(path);
    return ok;
}

static bool explain_absence(const struct session *session, struct error *err)
{
    const struct take_options *options = session->options;

    if (!session->taken->launch.has_loaded)
        return error_set(err, "no capture was made: the program did not use Direct3D 12 through GFXReconstruct");
    if (session->taken->launch.was_restarted)
        return error_set(err,
                         "no capture was collected: Steam started the game again without GFXReconstruct's settings, so "
                         "that wrote all frames to a gfxrecon_capture file in the game's working folder. Use `dxparity "
                         "fix` on it, or "
                         "make `dxparity capture ... -- %%command%%` the game's launch option");
    if (options->first_frame)
        return error_set(err, "no capture was made: the program ended before frame %" PRIu32, options->first_frame);
    if (options->hotkey)
        return error_set(err, "no capture was made: %s was not pressed", options->hotkey);
    return error_set(err, "no capture was made: GFXReconstruct wrote no file with Direct3D 12 calls. Its log says why");
}

/* Launchers and tests of the adapter leave files without frames. One of those is kept only if there is no other. */
static bool save_captures(struct session *session, const struct string_list *files, struct error *err)
{
    struct capture frameless = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < files->count; i++) {
        struct error problem = {0};
        struct capture capture;
        if (!capture_scan(&capture, files->items[i], &problem)) {
            /* A file that is too short for a frame is no loss. */
            ok = file_size(files->items[i]) < MIB || error_set(err, "%s", problem.text);
        } else if (capture.frames) {
            ok = save_capture(session, &capture, err);
        } else if (capture.file_size > frameless.file_size) {
            capture_free(&frameless);
            frameless = capture;
            continue;
        }
        capture_free(&capture);
    }
    if (ok && !session->taken->paths.count && frameless.file_size && !session->taken->launch.was_restarted)
        ok = save_capture(session, &frameless, err);
    capture_free(&frameless);
    return ok;
}

static bool collect(struct session *session, struct error *err)
{
    struct string_list files = {0};

    folder_search(session->scratch.path, ".gfxr", 0, &files);
    bool ok = save_captures(session, &files, err);
    strings_free(&files);
    if (ok)
        return session->taken->paths.count || explain_absence(session, err);

    error_write_prefix(err, "the capture stays as GFXReconstruct wrote it, in %s", session->scratch.path);
    scratch_abandon(&session->scratch);
    return false;
}

bool take_capture(struct taken_captures *taken, struct invocation *invocation, const struct take_options *options,
                  struct error *err)
{
    struct session session = {taken, options};
    char *gfxr = setup_find_capture_dlls(options->gfxr, err);

    *taken = (struct taken_captures){0};
    if (!gfxr)
        return error_prefix(err, "--gfxr");
    bool ok = setup_check_game(&invocation->game, &options->setup, err) && open_scratch(&session, err) &&
              run_program(&session, invocation, gfxr, err) && collect(&session, err);
    scratch_close(&session.scratch);
    free(session.sizes_path);
    free(gfxr);
    return ok;
}

void taken_captures_free(struct taken_captures *taken)
{
    strings_free(&taken->paths);
    notes_free(&taken->obstacles);
    strings_free(&taken->launch.vendor_libraries);
}
