#include "launch/launch.h"

#include "base/ini.h"
#include "launch/channel/host.h"
#include "launch/notes.h"
#include "launch/proxy_log.h"
#include "launch/recordings.h"
#include "launch/watch.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/platform.h"
#include "system/wine.h"
#include "os/clock.h"

#include <string.h>

#define CONTAINER_VARIABLE "PRESSURE_VESSEL_FILESYSTEMS_RW"
#define CLOSING_NS NS_PER_S /* for the recorder to close its file */

/* Proton's container sees few folders unless it is told. */
static void share_folder_of(struct string_list *environment, const char *file)
{
    char *folder = path_folder(file);
    const char *shared = variable_get_nonempty(CONTAINER_VARIABLE);

    strings_take(environment, xformat(CONTAINER_VARIABLE "=%s%s%s", folder, shared ? ":" : "", shared ? shared : ""));
    free(folder);
}

static void list_recording(struct string_list *environment, const struct setup *setup,
                           const struct setup_request *request)
{
    strings_add(environment, RECORD_VARIABLE);
    for (const struct record_setting *setting = request->record_settings; setting->key; setting++) {
        if (setting->value)
            strings_add(environment, setting->variable);
    }
    share_folder_of(environment, stage_setting(&setup->stage, "record"));
}

/* The proxy prefers a variable to dxparity.ini, but an option must beat both. */
static void list_environment(struct string_list *environment, const struct setup *setup,
                             const struct setup_request *request)
{
    strings_add_all(environment, strings_array(&setup->variables));
    if (request->record)
        list_recording(environment, setup, request);
    if (request->sizes)
        share_folder_of(environment, request->sizes);
    if (request->hides_nothing)
        strings_add(environment, HIDE_VARIABLE);
    if (request->log || !variable_get_nonempty(LOG_VARIABLE))
        strings_add(environment, LOG_VARIABLE);
    if (request->pad)
        strings_add(environment, PAD_VARIABLE);
    else if (variable_get_nonempty(PAD_VARIABLE))
        launch_note(LAUNCH_PADDING_VARIABLE, field_text(variable_get_nonempty(PAD_VARIABLE)));
}

/* NULL for the default. */
static const char *chosen_log(const struct setup *setup, const struct setup_request *request)
{
    const char *variable = request->log ? NULL : variable_get_nonempty(LOG_VARIABLE);
    return variable ? variable : stage_setting(&setup->stage, "log");
}

static char *find_log(const struct setup *setup, const char *chosen)
{
    char *bare = xstrdup(chosen && *chosen ? chosen : STAGE_LOG_NAME);
    char *converted = wine_unix_path(ini_unquote(bare));
    char *path = path_join(setup->stage.folder, converted);

    free(converted);
    free(bare);
    return path;
}

static void announce(const struct invocation *invocation, const struct setup *setup,
                     const struct setup_request *request)
{
    if (!invocation->program || strcmp(invocation->program, invocation->game.exe) != 0)
        launch_note(LAUNCH_PROXY_PLACE, field_path(invocation->game.exe));
    if (setup->under_capture && !request->gfxr)
        launch_note(LAUNCH_BELOW_CAPTURE, field_text(setup->proxy_name));
}

/* What the game's processes showed beats any guess. False if they showed nothing. */
static bool explain_from_sight(const struct watch *watch, bool lacks_log, int status)
{
    struct field name = field_text(path_name(watch->game->exe)), dll = field_text(watch->dll);

    /* Inside Wine, its own DLL goes by the path of the file that it was preferred to. */
    if (watch->lacks_override && ON_WINDOWS)
        return false;
    if (watch->has_staged_dll && lacks_log)
        launch_note(LAUNCH_LOADED_WITHOUT_LOG);
    else if (watch->foreign_dll && !watch->lacks_override)
        launch_note(LAUNCH_SYSTEM_DLL, name, field_path(watch->foreign_dll), dll);
    else if (watch->foreign_dll)
        launch_note(LAUNCH_OVERRIDE_LOST, name, field_path(watch->foreign_dll));
    else if (watch->other_exe)
        launch_note(LAUNCH_OTHER_EXE, field_path(watch->other_exe), dll);
    else if (watch->has_staged_dll && !status && !interrupt_pending())
        launch_note(LAUNCH_NEVER_CALLED, name, dll);
    else
        return false;
    return true;
}

static void explain_never_loaded(const struct invocation *invocation, const struct setup *setup, int status)
{
    const struct game *game = &invocation->game;
    bool records = stage_setting(&setup->stage, "record");
    struct field name = field_text(path_name(game->exe));
    struct field api = field_text(game->uses[PE_D3D12] || !records ? "Direct3D 12" : "Direct3D 9 or dxparity.h");

    if (interrupt_pending())
        launch_note(LAUNCH_STOPPED_EARLY, api);
    else if (!game->machine)
        launch_note(LAUNCH_NOT_WINDOWS_EXE, name);
    else if (records && !game->uses[PE_D3D12] && game->uses[PE_D3D11] && game->uses[PE_D3D11] >= game->uses[PE_D3D9])
        launch_note(LAUNCH_USES_D3D11, name);
    else if (!game_shows_use(game, records) && records)
        launch_note(LAUNCH_USES_NO_API, name);
    else if (!game_shows_use(game, records))
        launch_note(game->uses[PE_D3D9] ? LAUNCH_USES_D3D9 : LAUNCH_USES_NO_D3D12, name);
    else if (platform_is_wine())
        launch_note(LAUNCH_NO_OVERRIDES, field_text(setup->under_capture ? "dxgi" : "d3d9"));
    else if (game->anti_cheat.product)
        launch_note(LAUNCH_ANTI_CHEAT);
    else if (status)
        launch_note(LAUNCH_FAILED_EARLY, field_number(status, 0), api);
    else if (!game->uses[PE_D3D12])
        launch_note(ON_WINDOWS ? LAUNCH_API_UNUSED : LAUNCH_API_UNUSED_IN_WINE, api);
    else
        launch_note(invocation->is_wrapped && !ON_WINDOWS ? LAUNCH_OTHER_API_OR_WRAPPER : LAUNCH_OTHER_API_OR_LAUNCHER);
}

/* What the observers of a run share. */
struct observed_run {
    struct watch watch;
    const struct channel_host *host;
    const char *record;
    uint64_t recording_ns, ends_ns;
};

static bool observe(void *context)
{
    return watch_observe(&((struct observed_run *)context)->watch);
}

/* The file gets its name as the recording starts. */
static bool has_recorded_enough(void *context)
{
    struct observed_run *run = context;

    if (!run->ends_ns && (path_is_file(run->record) || channel_host_records_alone(run->host)))
        run->ends_ns = clock_now_ns() + run->recording_ns + CLOSING_NS;
    return run->ends_ns && clock_now_ns() >= run->ends_ns;
}

/* Runs the game, and waits for it again if Steam starts it anew. */
static bool run_watched(struct invocation *invocation, const struct launch_options *options, struct observed_run *run,
                        struct launch_result *out, struct error *err)
{
    const struct process_request process = {.environment = options->environment,
                                            .output_path = options->output_path,
                                            .limit_ns = options->limit_ns,
                                            .observe = observe,
                                            .is_done = run->recording_ns ? has_recorded_enough : NULL,
                                            .context = run};
    struct watch *watch = &run->watch;
    struct process_result result;

    if (!invocation_run(invocation, process, &result, err))
        return false;
    bool was_ended = result.timed_out && run->recording_ns && has_recorded_enough(run);
    *out = (struct launch_result){
        .status = result.status, .timed_out = result.timed_out && !was_ended, .was_ended = was_ended};
    if (!result.timed_out && !invocation_is_from_steam() && watch_expects_restart(watch, invocation->has_steam_id) &&
        watch_await_restart(watch))
        *out = (struct launch_result){.was_restarted = true};
    return true;
}

static bool run_staged(struct invocation *invocation, const struct setup *setup, const struct setup_request *request,
                       struct launch_options options, struct launch_result *out, struct error *err)
{
    const struct game *game = &invocation->game;
    const char *chosen = chosen_log(setup, request), *record = stage_setting(&setup->stage, "record");
    char *log = find_log(setup, chosen);
    struct string_list environment = {0};
    struct recordings recordings;
    struct observed_run run = {
        .watch = {.game = game,
                  .dll = setup->has_d3d9 && !(setup->has_d3d12 && game->uses[PE_D3D12]) ? D3D9_NAME : PROXY_NAME,
                  .log = log,
                  .log_start = file_size(log)},
        .record = record,
        .recording_ns = options.recording_ns,
    };

    announce(invocation, setup, request);
    list_environment(&environment, setup, request);
    strings_add_all(&environment, options.environment);
    recordings_begin(&recordings, record);
    watch_begin(&run.watch);
    struct channel_host *host = channel_host_open(request, request->record ? record : NULL, &environment);
    run.host = host;
    options.environment = strings_array(&environment);
    bool ok = run_watched(invocation, &options, &run, out, err);
    struct proxy_log_totals totals =
        ok ? proxy_log_report(log, run.watch.log_start, request->record) : (struct proxy_log_totals){0};
    bool has_recorder = totals.recordings.count || totals.has_unsaved_ring || totals.has_waited;

    if (!channel_host_close(host, ok && !has_recorder) && ok) {
        bool lacks_log = chosen && !path_is_file(log);

        if (!totals.processes && lacks_log)
            launch_note(LAUNCH_NO_LOG, field_path(log));
        if (!totals.processes && !explain_from_sight(&run.watch, lacks_log, out->status))
            explain_never_loaded(invocation, setup, out->status);
        if (totals.has_unsaved_ring)
            launch_note(LAUNCH_RING_NOT_SAVED);
        else if (request->record && !totals.recordings.count)
            launch_note(totals.has_waited ? LAUNCH_NEVER_TRIGGERED : LAUNCH_NO_RECORDING);
    }
    out->has_loaded = totals.processes > 0;
    out->has_lost_recording = !recordings_report(&recordings, &totals.recordings);
    out->vendor_libraries = totals.vendor_libraries;
    strings_free(&totals.recordings);
    watch_end(&run.watch);
    recordings_end(&recordings);
    strings_free(&environment);
    free(log);
    return ok;
}

bool launch_run(struct invocation *invocation, const struct setup_request *request,
                const struct launch_options *options, struct launch_result *result, struct error *err)
{
    struct setup setup;
    struct error left = {0};

    interrupt_hold();
    bool ok = setup_apply(&setup, &invocation->game, request, JOURNAL_RUN, err);
    if (ok) {
        ok = interrupt_pending() ||
             run_staged(invocation, &setup, request, options ? *options : (struct launch_options){0}, result, err);
        if (!journal_undo(&setup.stage.journal, &left))
            launch_note(LAUNCH_FAILURE, field_text(left.text));
    }
    setup_close(&setup);
    interrupt_release();
    return ok;
}
