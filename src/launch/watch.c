#include "launch/watch.h"

#include "base/text.h"
#include "launch/notes.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/interrupt.h"
#include "system/steam.h"
#include "system/sysfs.h"
#include "system/wine_order.h"

#include <string.h>

#define OVERRIDES_VARIABLE "WINEDLLOVERRIDES"
#define LOOK_NS (200 * NS_PER_MS)
#define EARLY_EXIT_NS (60 * NS_PER_S) /* with the time that Proton takes to start */
#define STEAMWORKS_DEPTH 6
#define RESTART_SECONDS 30
#define HANDOVER_NS (2 * NS_PER_S) /* between a launcher's end and the start of its game */

void watch_begin(struct watch *watch)
{
    running_list(&watch->earlier);
    watch->start_ns = clock_now_ns();
}

static bool has_heard(const struct watch *watch)
{
    return file_size(watch->log) != watch->log_start;
}

static bool is_of_game(const struct watch *watch, const struct running_program *program)
{
    ARRAY_EACH (earlier, &watch->earlier) {
        if (earlier->id == program->id && !strcmp(earlier->exe, program->exe))
            return false;
    }
    return path_below(program->exe, watch->game->top) && !game_is_helper(program->exe);
}

static bool is_beside_game(const struct watch *watch, const char *path)
{
    return path_below(path, watch->game->folder) == path_name(path);
}

/* False also if it cannot be told. */
static bool lacks_override(uint64_t id, const char *dll)
{
    char *overrides = running_variable(id, OVERRIDES_VARIABLE), *name = path_stem(dll);
    /* Under Wine, dxparity.exe and the game have the same. */
    const char *value = platform_is_wine() ? variable_get(OVERRIDES_VARIABLE) : overrides;
    enum wine_order order = wine_order_of(name, value, NULL, NULL);
    bool lacks = (overrides || platform_is_wine()) && order != ORDER_NATIVE_FIRST && order != ORDER_NATIVE_ONLY;

    free(name);
    free(overrides);
    return lacks;
}

static void inspect(struct watch *watch, const struct running_program *program)
{
    struct string_list paths = {0};

    running_find_dll(program->id, watch->dll, &paths);
    ARRAY_EACH (path, &paths) {
        if (!is_beside_game(watch, program->exe))
            watch->other_exe = watch->other_exe ? watch->other_exe : xstrdup(program->exe);
        else if (is_beside_game(watch, *path))
            watch->has_staged_dll = true;
        else if (!watch->foreign_dll)
            watch->foreign_dll = xstrdup(*path);
    }
    if (paths.count && is_beside_game(watch, program->exe))
        watch->lacks_override = lacks_override(program->id, watch->dll);
    strings_free(&paths);
}

/* A look takes the lock on the process's address space, which must not happen while frames are timed. Anti-cheat may
 * take it for an attack. */
static bool may_inspect(const struct watch *watch)
{
    return !has_heard(watch) && !watch->foreign_dll && !watch->game->anti_cheat.product;
}

/* The id of one of the game's processes, or 0. */
static uint64_t look(struct watch *watch)
{
    struct running_programs programs = {0};
    uint64_t id = 0;

    running_list(&programs);
    ARRAY_EACH (program, &programs) {
        if (!is_of_game(watch, program))
            continue;
        id = program->id;
        if (may_inspect(watch))
            inspect(watch, program);
    }
    running_free(&programs);
    return id;
}

bool watch_observe(void *context)
{
    struct watch *watch = context;

    if (!may_inspect(watch))
        return false;
    if (clock_now_ns() >= watch->next_ns) {
        look(watch);
        watch->next_ns = clock_now_ns() + LOOK_NS;
    }
    return true;
}

/* The Linux client keeps its id in a file. A Windows one under Wine may be another prefix's, unless it has the game. */
static bool steam_is_running(const struct game *game)
{
    const char *home = variable_get_nonempty("HOME");
    struct running_programs programs = {0};
    uint64_t id;
    bool is =
        home && !ON_WINDOWS && text_to_u64(sysfs_read(home, ".steam/steam.pid").text, &id) && running_is_alive(id);

    running_list(&programs);
    ARRAY_EACH (program, &programs) {
        char *folder = path_folder(program->exe);
        is |= text_equal_nocase(path_name(program->exe), "steam.exe") && (ON_WINDOWS || path_below(game->exe, folder));
        free(folder);
    }
    running_free(&programs);
    return is;
}

/* Unity and Unreal keep Steamworks' DLL in folders of their own. */
static bool is_steam_game(const struct game *game)
{
    struct string_list dlls = {0};
    char *folder = steam_folder_around(game->exe);

    if (!folder)
        folder_search(game->top, game->machine == PE_MACHINE_X86 ? "steam_api.dll" : "steam_api64.dll",
                      STEAMWORKS_DEPTH, &dlls);
    bool is = folder || dlls.count;
    strings_free(&dlls);
    free(folder);
    return is;
}

/* Steam's DRM restarts a game before any of its code runs. Steamworks does so only for one that lacks its id, but
 * whenever the game asks: in Unity that is after the device is made. */
bool watch_expects_restart(const struct watch *watch, bool has_steam_id)
{
    uint64_t ran_ns = clock_now_ns() - watch->start_ns;

    if (interrupt_pending() || watch->foreign_dll || ran_ns > EARLY_EXIT_NS)
        return false;
    if (has_heard(watch) && (has_steam_id || folder_has(watch->game->folder, "steam_appid.txt")))
        return false;
    return steam_is_running(watch->game) && is_steam_game(watch->game);
}

bool watch_await_restart(struct watch *watch)
{
    uint64_t deadline = clock_now_ns() + RESTART_SECONDS * NS_PER_S, id = 0;
    uint64_t logged = file_size(watch->log);
    bool is_back = false;

    launch_note(LAUNCH_AWAITS_RESTART, field_count(RESTART_SECONDS));
    while (!interrupt_pending() && clock_now_ns() < deadline) {
        if (!id || !running_is_alive(id) || may_inspect(watch))
            id = look(watch);
        if (id || (!is_back && file_size(watch->log) != logged)) {
            if (!is_back)
                launch_note(LAUNCH_RESTARTED);
            is_back = true;
            deadline = clock_now_ns() + HANDOVER_NS;
        }
        clock_sleep_ns(LOOK_NS);
    }
    return is_back;
}

void watch_end(struct watch *watch)
{
    running_free(&watch->earlier);
    free(watch->foreign_dll);
    free(watch->other_exe);
}
