#include "jobs/replay/stage.h"

#include "base/intern.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/output.h"
#include "os/platform.h"
#include "system/wine.h"
#include "launch/channel/host.h"

#include <string.h>
#include <zlib.h>

#define HOST_NAME "replay_host.exe"
#define AGILITY_FOLDER "D3D12"
#define RUNNER_LOG_NAME "runner.log"
#define VKD3D_LOG_NAME "vkd3d-proton.log"
#define LOG_LIMIT (16 * MIB)           /* of each file: a cause comes before the flood that it leads to */
#define START_TIME_NS (180 * NS_PER_S) /* for a new Proton prefix */

static bool is_wanted_dll(const char *folder, const char *name)
{
    /* GFXReconstruct's own capture layers would capture the replay. */
    static const char *const capture_dlls[] = {"d3d12.dll", "dxgi.dll", "d3d12_capture.dll"};

    for (size_t i = 0; i < COUNT_OF(capture_dlls); i++) {
        if (text_equal_nocase(name, capture_dlls[i]) && folder_has(folder, "d3d12_capture.dll"))
            return false;
    }
    return text_ends_with_nocase(name, ".dll") && !text_contains_nocase(name, "Layer_gfxreconstruct");
}

static bool copy_dlls(const char *from, const char *to, struct string_list *copied, struct error *err)
{
    struct string_list names = {0};
    bool ok = folder_create(to, err);

    folder_list(from, &names);
    ARRAY_EACH (name, &names) {
        char *source = path_join(from, *name), *copy = path_join(to, *name);
        if (ok && is_wanted_dll(from, *name) && path_is_file(source)) {
            ok = file_copy(source, copy, err);
            if (copied)
                strings_add(copied, *name);
        }
        free(copy);
        free(source);
    }
    strings_free(&names);
    return ok;
}

static bool copy_exe(struct replay_stage *stage, const char *replayer, struct error *err)
{
    size_t size;
    char *data = file_read(replayer, GIB, &size, err);
    bool ok = data && output_save(stage->game.exe, data, size, err);

    if (ok)
        stage->checksum = crc32(0, (const Bytef *)data, size);
    free(data);
    return ok;
}

static bool copy_programs(struct replay_stage *stage, const char *replayer, struct error *err)
{
    char *folder = path_folder(replayer), *agility = folder_find(folder, AGILITY_FOLDER);
    char *agility_copy = path_join(stage->game.folder, AGILITY_FOLDER);
    char *host = installed_file_find("lib/dxparity/" HOST_NAME, err);
    char *host_copy = path_join(stage->scratch.path, HOST_NAME);
    bool ok = host && file_copy(host, host_copy, err) && copy_dlls(folder, stage->game.folder, &stage->dlls, err) &&
              (!agility || copy_dlls(agility, agility_copy, NULL, err)) && copy_exe(stage, replayer, err);

    free(host_copy);
    free(host);
    free(agility_copy);
    free(agility);
    free(folder);
    return ok;
}

static bool require_windows_program(const char *replayer, struct error *err)
{
    struct pe pe = {0};
    bool ok = pe_read(&pe, replayer, err) &&
              (pe.machine == PE_MACHINE_X64 || error_set(err, "%s is not for 64-bit x86", replayer));

    pe_free(&pe);
    return ok || error_prefix(err, "--replayer needs GFXReconstruct's gfxrecon-replay.exe, also on Linux");
}

static void list_changes(struct replay_stage *stage)
{
    struct string_list dlls = {0};

    strings_add_all(&dlls, strings_array(&stage->dlls));
    if (!folder_has(stage->game.folder, "d3d12.dll"))
        strings_add(&dlls, "d3d12.dll");
    char *overrides = wine_add_overrides(variable_get("WINEDLLOVERRIDES"), strings_array(&dlls));
    /* Wine's debugger would hold a crashed replayer in a dialog. */
    strings_take(&stage->changes, xformat("WINEDLLOVERRIDES=%s;winedbg.exe=d", overrides));
    strings_add(&stage->changes, "VKD3D_LOG_FILE=" VKD3D_LOG_NAME);
    strings_add_all(&stage->changes,
                    (const char *[]){"VKD3D_LOG_BUFFERED", PAD_VARIABLE, LOG_VARIABLE, RECORD_VARIABLE, NULL});
    free(overrides);
    strings_free(&dlls);
}

static bool copy_runtime_dlls(struct replay_stage *stage, const char *const *paths, struct error *err)
{
    bool ok = true;

    for (; ok && paths && *paths; paths++) {
        char *earlier = folder_find(stage->game.folder, path_name(*paths));
        char *copy = path_join(stage->game.folder, path_name(*paths));

        ok = (!earlier || file_remove(earlier, err)) && file_copy(*paths, copy, err);
        if (!earlier)
            strings_add(&stage->dlls, path_name(*paths));
        free(copy);
        free(earlier);
    }
    return ok;
}

bool replay_stage_open(struct replay_stage *stage, const char *replayer, const char *exe_name,
                       const char *const *runtime_dlls, struct error *err)
{
    *stage = (struct replay_stage){.game = {.machine = PE_MACHINE_X64, .uses[PE_D3D12] = PE_IMPORTED}};
    if (!require_windows_program(replayer, err))
        return false;

    /* The DLLs are beside the file that a link leads to. */
    char *resolved = path_resolve(replayer, err);
    bool ok = resolved && scratch_open(&stage->scratch, err);
    if (ok) {
        stage->game.folder = path_join(stage->scratch.path, REPLAY_STAGE_NAME);
        stage->game.exe = path_join(stage->game.folder, exe_name);
        stage->recording = path_join(stage->scratch.path, "run.dxp");
        ok = copy_programs(stage, resolved, err) && copy_runtime_dlls(stage, runtime_dlls, err);
        list_changes(stage);
    }
    free(resolved);
    return ok;
}

bool replay_stage_add_proxy(struct replay_stage *stage, const struct setup_request *request, struct error *err)
{
    struct setup_request own = request ? *request : (struct setup_request){0};

    if (stage->setup.stage.folder && !journal_undo(&stage->setup.stage.journal, err))
        return false;
    setup_close(&stage->setup);
    own.record = request ? stage->recording : NULL;
    stage->request = request;
    own.chain = true; /* vkd3d-proton's DLLs may have come with the replayer */
    /* A variable that was meant for a game, such as DXPARITY_DELAY, would leave frames out. */
    for (const struct record_setting *setting = own.record_settings; setting->key; setting++)
        strings_add(&stage->changes, setting->variable);
    return setup_apply(&stage->setup, &stage->game, &own, JOURNAL_RUN, err);
}

static bool save_job(const struct replay_stage *stage, const struct replay_job *job, const char *capture,
                     const char *const *arguments, struct error *err)
{
    char *seen = runner_windows_path(capture, err);

    if (!seen)
        return false;
    struct buffer data = {0};
    struct string_list words = {0};
    char *path = path_join(stage->scratch.path, REPLAY_JOB_NAME);

    /* The replayer cannot be told to flush its output or its log file. */
    strings_add_all(&words, (const char *[]){path_name(stage->game.exe), seen, "--log-debugview", NULL});
    strings_add_all(&words, arguments);
    buffer_add(&data, job, sizeof(*job));
    ARRAY_EACH (word, &words)
        buffer_add(&data, *word, strlen(*word) + 1);
    bool ok = output_save(path, data.items, data.count, err);
    free(path);
    strings_free(&words);
    array_free(&data);
    free(seen);
    return ok;
}

/* Appends the file's start, and removes the file. It need not exist. */
static void take_file(const char *folder, const char *name, struct buffer *out)
{
    struct error absent = {0};
    struct input input = {0};
    char *path = path_join(folder, name);

    if (input_open(&input, path, &absent)) {
        size_t size = min_u64(input.size, LOG_LIMIT);
        array_reserve(out, size);
        if (input_read(&input, 0, out->items + out->count, size, &absent))
            out->count += size;
        input_close(&input);
        file_remove(path, &absent);
    }
    free(path);
}

/* Leaves out the lines that an earlier file had: the replayer says each thing twice, unless it crashes. */
static void take_log(const char *folder, const char *name, struct intern *seen, struct buffer *log)
{
    struct buffer text = {0};
    size_t earlier = seen->strings.count;

    take_file(folder, name, &text);
    ARRAY_EACH (byte, &text) {
        if (!*byte)
            *byte = ' ';
    }
    char *rest = buffer_text(&text);
    for (char *line; (line = text_next_line(&rest));) {
        line = text_trim(line);
        if (intern_add(seen, line, strlen(line)) > earlier)
            buffer_format(log, "%s\n", line);
    }
    array_free(&text);
}

static void take_logs(const struct replay_stage *stage, struct buffer *log)
{
    struct intern seen = {0};

    take_log(stage->scratch.path, RUNNER_LOG_NAME, &seen, log);
    take_log(stage->game.folder, VKD3D_LOG_NAME, &seen, log);
    take_log(stage->scratch.path, REPLAY_DEBUG_NAME, &seen, log);
    take_log(stage->scratch.path, REPLAY_ERRORS_NAME, &seen, log);
    take_log(stage->scratch.path, REPLAY_OUTPUT_NAME, &seen, log);
    take_log(stage->game.folder, STAGE_LOG_NAME, &seen, log);
    intern_free(&seen);
}

static bool take_ending(const struct replay_stage *stage, const struct runner *runner, struct process_result result,
                        struct replay_ending *ending, struct buffer *log, struct error *err)
{
    struct buffer data = {0};

    take_file(stage->scratch.path, REPLAY_ENDING_NAME, &data);
    bool is_whole = data.count == sizeof(*ending);
    *ending = (struct replay_ending){REPLAY_TIMED_OUT};
    if (is_whole)
        memcpy(ending, data.items, sizeof(*ending));
    array_free(&data);
    if (ending->end == REPLAY_NOT_STARTED)
        return error_set(err, "%s cannot start the replayer: Windows error %" PRIu32, runner->name, ending->code);
    if (is_whole || result.timed_out)
        return true;

    char *copy = xstrdup(buffer_text(log)), *last = text_last_line(copy);
    error_write(err, "%s ended with status %d before the replay did. It needs a display%s%.300s", runner->name,
                result.status, last ? ". Its last message: " : "", last ? last : "");
    free(copy);
    return false;
}

/* Proton silences vkd3d-proton, and so does WINEDEBUG=-all Wine's vkd3d. A level that the user raised stays. */
static void choose_log_level(const struct replay_stage *stage, struct string_list *environment)
{
    const char *level = variable_get_nonempty("VKD3D_DEBUG");

    if (stage->wants_warnings && !(level && !strcmp(level, "trace")))
        strings_add(environment, "VKD3D_DEBUG=warn");
    else if (!level || !strcmp(level, "none"))
        strings_add(environment, "VKD3D_DEBUG=err");
}

bool replay_stage_run(const struct replay_stage *stage, struct runner *runner, const struct replay_job *job,
                      const char *capture, const char *const *arguments, struct replay_ending *ending,
                      struct buffer *log, struct error *err)
{
    char *host = path_join(stage->scratch.path, HOST_NAME), *output = path_join(stage->scratch.path, RUNNER_LOG_NAME);
    char *resolved = path_resolve(capture, err), *folder = resolved ? path_folder(resolved) : NULL;
    struct string_list environment = {0};

    strings_add_all(&environment, strings_array(&stage->changes));
    choose_log_level(stage, &environment);
    struct channel_host *channel =
        channel_host_open(stage->request, stage->request ? stage->recording : NULL, &environment);
    /* Proton's container sees the working folder. The host leaves it at once. */
    const struct tool_run tool = {.exe = host,
                                  .environment = strings_array(&environment),
                                  .folder = folder,
                                  .output_path = output,
                                  .limit_ns = job->limit_ms * NS_PER_MS + START_TIME_NS};
    struct process_result result;
    bool ok =
        resolved && save_job(stage, job, resolved, arguments, err) && runner_run_tool(runner, &tool, &result, err);

    channel_host_close(channel, false);
    if (ok) {
        take_logs(stage, log);
        ok = take_ending(stage, runner, result, ending, log, err);
    }
    strings_free(&environment);
    free(folder);
    free(resolved);
    free(output);
    free(host);
    return ok;
}

void replay_stage_close(struct replay_stage *stage)
{
    setup_close(&stage->setup);
    game_free(&stage->game);
    strings_free(&stage->dlls);
    strings_free(&stage->changes);
    free(stage->recording);
    scratch_close(&stage->scratch);
}
