#include "launch/launch.h"

#include "os/console.h"
#include "os/file.h"
#include "base/ini.h"
#include "os/interrupt.h"
#include "os/platform.h"
#include "launch/proxy_log.h"
#include "system/wine.h"

#include <string.h>

#define CONTAINER_VARIABLE "PRESSURE_VESSEL_FILESYSTEMS_RW"

/* Proton's container sees few folders unless it is told. */
static void share_folder_of(struct words *environment, const char *file)
{
    char *folder = path_folder(file);
    const char *shared = variable_get_nonempty(CONTAINER_VARIABLE);

    words_take(environment, xformat(CONTAINER_VARIABLE "=%s%s%s", folder, shared ? ":" : "", shared ? shared : ""));
    free(folder);
}

static void list_recording(struct words *environment, const struct setup *setup, const struct setup_request *request)
{
    words_add(environment, RECORD_VARIABLE);
    for (const struct record_setting *setting = request->record_settings; setting->key; setting++) {
        if (setting->value)
            words_add(environment, setting->variable);
    }
    share_folder_of(environment, stage_setting(&setup->stage, "record"));
}

/* The proxy prefers a variable to dxparity.ini, but an option must beat both. */
static void list_environment(struct words *environment, const struct setup *setup, const struct setup_request *request)
{
    words_add_all(environment, words_list(&setup->variables));
    if (request->record)
        list_recording(environment, setup, request);
    if (request->sizes)
        share_folder_of(environment, request->sizes);
    if (request->hides_nothing)
        words_add(environment, HIDE_VARIABLE);
    if (request->log || !variable_get_nonempty(LOG_VARIABLE))
        words_add(environment, LOG_VARIABLE);
    if (request->pad)
        words_add(environment, PAD_VARIABLE);
    else if (variable_get_nonempty(PAD_VARIABLE))
        console_warn("padding for %s, because " PAD_VARIABLE " says so", variable_get_nonempty(PAD_VARIABLE));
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
        console_warn("the proxy is beside %s", invocation->game.exe);
    if (setup->under_capture && !request->gfxr)
        console_warn("GFXReconstruct is set up here, so the proxy is below it, as %s", setup->proxy_name);
}

static bool has_anti_cheat(const struct invocation *invocation, const struct setup *setup)
{
    static const char *const names[] = {"EasyAntiCheat", "BattlEye"};
    char *top = path_folder(invocation->program ? invocation->program : invocation->game.exe);
    bool found = false;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        found |= folder_has(top, names[i]) || folder_has(setup->stage.folder, names[i]);
    free(top);
    return found;
}

static char *likely_reason(const struct invocation *invocation, const struct setup *setup, int status)
{
    const struct game *game = &invocation->game;
    const char *name = path_name(game->exe);
    bool records = stage_setting(&setup->stage, "record");
    const char *api = game->uses[PE_D3D12] || !records ? "Direct3D 12" : "Direct3D 9 or dxparity.h";

    if (interrupt_pending())
        return xformat("the program was stopped before it used %s", api);
    if (!game->machine)
        return xformat("%s is not a Windows exe. Name the one that it starts with --exe PATH", name);
    if (!game_shows_use(game, records))
        return xformat("%s shows no sign of using Direct3D 12%s. If it starts another exe, name that with --exe PATH",
                       name,
                       records               ? ", Direct3D 9 or dxparity.h"
                       : game->uses[PE_D3D9] ? ", but of Direct3D 9"
                                             : "");
    if (platform_is_wine())
        return xformat(
            "under Wine, dxparity.exe cannot set DLL overrides. Start it with WINEDLLOVERRIDES=d3d12,%s=n,b, "
            "or use the Linux build",
            setup->under_capture ? "dxgi" : "d3d9");
    if (has_anti_cheat(invocation, setup))
        return xstrdup("the game has an anti-cheat, which may refuse the proxy");
    if (status)
        return xformat("the program failed with status %d, probably before it used %s", status, api);
    if (!game->uses[PE_D3D12])
        return xformat("the program did not use %s this time%s", api,
                       ON_WINDOWS ? "" : ", or Wine did not get WINEDLLOVERRIDES");
    if (invocation->is_wrapped && !ON_WINDOWS)
        return xstrdup("the game probably chose another API (try its -dx12 option), or the command does not pass "
                       "WINEDLLOVERRIDES on to Wine");
    return xstrdup("the game probably chose another API (try its -dx12 option), or had a launcher that was already "
                   "running start it (use `dxparity install`)");
}

static bool run_staged(struct invocation *invocation, const struct setup *setup, const struct setup_request *request,
                       const char *const *further, struct launch_result *out, struct error *err)
{
    struct words environment = {0};
    struct process_result result;
    const char *chosen = chosen_log(setup, request);
    char *log = find_log(setup, chosen);
    uint64_t log_start = file_size(log);

    announce(invocation, setup, request);
    list_environment(&environment, setup, request);
    words_add_all(&environment, further);
    bool ok = invocation_run(invocation, words_list(&environment), &result, err);
    struct proxy_log_totals totals =
        ok ? proxy_log_report(log, log_start, request->record) : (struct proxy_log_totals){0};
    if (ok && !totals.processes) {
        char *reason = likely_reason(invocation, setup, result.status);
        if (chosen && !path_is_file(log))
            console_warn("there is no %s, so the proxy may only have been unable to write it", log);
        console_warn("the proxy never loaded: %s", reason);
        free(reason);
    }
    if (ok && request->record && !totals.recordings)
        console_warn("no recording was made%s",
                     totals.has_waited
                         ? ": the program ended before the delay, the hotkey or `dxparity trigger` started one"
                         : "");
    if (ok)
        *out = (struct launch_result){result.status, totals.processes > 0, totals.vendor_libraries};
    words_free(&environment);
    free(log);
    return ok;
}

bool launch_run(struct invocation *invocation, const struct setup_request *request, const char *const *environment,
                struct launch_result *result, struct error *err)
{
    struct setup setup;
    struct error left = {0};

    interrupt_hold();
    bool ok = setup_apply(&setup, &invocation->game, request, JOURNAL_RUN, err);
    if (ok) {
        ok = interrupt_pending() || run_staged(invocation, &setup, request, environment, result, err);
        if (!journal_undo(&setup.stage.journal, &left))
            console_warn("%s", left.text);
    }
    setup_close(&setup);
    interrupt_release();
    return ok;
}
