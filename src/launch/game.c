#include "launch/game.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/folder.h"
#include "system/steam.h"

#include <string.h>

#define SEARCH_DEPTH 6
#define UNREAL_DEPTH 3 /* PROJECT/Binaries/Win64 */
#define UNREAL_SUFFIX "-Shipping.exe"
#define NAMED_CANDIDATES 6

/* How likely an exe is to be the game. */
enum rank {
    RANK_NONE,
    RANK_HELPER,
    RANK_OTHER_MACHINE,
    RANK_NO_EVIDENCE,
    RANK_NAMES_D3D9,
    RANK_LINKS_D3D9,
    RANK_MARKERS,
    RANK_UNREAL_BY_NAME,
    RANK_NAMES_DLL,
    RANK_LINKS_DLL,
    RANK_UNREAL,
};

/* The exes of the highest rank so far. */
struct leaders {
    enum rank rank;
    bool records;
    ARRAY(struct game) games;
};

static void add_engine_uses(struct game *game, const char *dll)
{
    char *path = folder_find(game->folder, dll);
    struct error ignored = {0};
    struct pe pe = {0};

    /* A wrapper such as ReShade's dxgi.dll names every API, and says nothing of the game. */
    if (path && !text_equal_nocase(dll, "dxgi.dll") && !text_starts_with(dll, "d3d") && pe_read(&pe, path, &ignored)) {
        for (enum pe_api api = 0; api < PE_API_COUNT; api++)
            game->uses[api] = game->uses[api] ? game->uses[api] : pe.uses[api] ? PE_NAMED : PE_UNUSED;
    }
    pe_free(&pe);
    free(path);
}

/* Fills in the paths even if the file is no Windows program. */
static bool game_read(struct game *game, const char *exe, struct error *err)
{
    struct pe pe;

    *game = (struct game){.exe = path_absolute(exe, err)};
    if (!game->exe)
        return false;
    game->folder = path_folder(game->exe);
    bool ok = pe_read(&pe, game->exe, err);
    game->machine = pe.machine;
    memcpy(game->uses, pe.uses, sizeof(game->uses));
    /* Unity's exe is a shell around UnityPlayer.dll. */
    for (size_t i = 0; i < pe.dlls.count && !game->uses[PE_D3D12]; i++)
        add_engine_uses(game, pe.dlls.items[i]);
    pe_free(&pe);
    return ok;
}

bool game_is_helper(const char *exe)
{
    static const char *const starts[] = {
        "crashreport",        "crashpad", "unitycrashhandler", "epicwebhelper", "unrealcefsubprocess",
        "qtwebengineprocess", "cefsharp", "gfxrecon-",         "ue4prereq",     "ueprereq",
        "vc_redist",          "vcredist", "dxsetup",           "unins",         "easyanticheat",
    };
    bool found = false;

    for (size_t i = 0; i < COUNT_OF(starts) && !found; i++)
        found = text_starts_with_nocase(path_name(exe), starts[i]);
    return found;
}

static enum rank game_rank(const struct game *game, bool records)
{
    enum pe_use use = game->uses[PE_D3D12];
    bool is_x64 = game->machine == PE_MACHINE_X64;

    if (game_is_helper(game->exe))
        return RANK_HELPER;
    if (is_x64 && text_ends_with_nocase(game->exe, UNREAL_SUFFIX))
        return use ? RANK_UNREAL : RANK_UNREAL_BY_NAME;
    if (is_x64 && use)
        return use >= PE_DELAY_LOADED ? RANK_LINKS_DLL : RANK_NAMES_DLL;
    if (records && game->uses[PE_MARKERS])
        return RANK_MARKERS;
    if (records && game->uses[PE_D3D9])
        return game->uses[PE_D3D9] >= PE_DELAY_LOADED ? RANK_LINKS_D3D9 : RANK_NAMES_D3D9;
    return is_x64 ? RANK_NO_EVIDENCE : RANK_OTHER_MACHINE;
}

static void leaders_clear(struct leaders *leaders)
{
    ARRAY_EACH (game, &leaders->games)
        game_free(game);
    array_free(&leaders->games);
}

/* Exes below `leaders->rank` are skipped. */
static void search(struct leaders *leaders, const char *folder, const char *suffix, int depth)
{
    struct string_list paths = {0};

    folder_search(folder, suffix, depth, &paths);
    ARRAY_EACH (path, &paths) {
        struct game game;
        struct error ignored = {0};
        enum rank rank = game_read(&game, *path, &ignored) ? game_rank(&game, leaders->records) : RANK_NONE;

        if (rank > leaders->rank) {
            leaders_clear(leaders);
            leaders->rank = rank;
        }
        if (rank == leaders->rank)
            array_add(&leaders->games, game);
        else
            game_free(&game);
    }
    strings_free(&paths);
}

static bool refuse_to_guess(const struct leaders *leaders, const char *top, struct error *err)
{
    struct buffer names = {0};

    for (size_t i = 0; i < min_u64(leaders->games.count, NAMED_CANDIDATES); i++) {
        const char *exe = leaders->games.items[i].exe, *below = path_below(exe, top);
        buffer_format(&names, "%s%s", i ? ", " : "", below ? below : exe);
    }
    error_write(err, "cannot tell which program in %s is the game: name it with --exe PATH. It may be %s%s", top,
                buffer_text(&names), leaders->games.count > NAMED_CANDIDATES ? " or another" : "");
    array_free(&names);
    return false;
}

/* Replaces `game` by the leader. Several in one folder are as good as one, since they share the staged files. */
static bool take_leader(struct game *game, struct leaders *leaders, const char *top, struct error *err)
{
    struct game *chosen = NULL;
    bool one_folder = true;

    ARRAY_EACH (candidate, &leaders->games) {
        one_folder &= !strcmp(candidate->folder, leaders->games.items[0].folder);
        if (!chosen && game->folder && !strcmp(candidate->folder, game->folder))
            chosen = candidate;
    }
    if (!chosen && !one_folder)
        return refuse_to_guess(leaders, top, err);
    chosen = chosen ? chosen : &leaders->games.items[0];
    /* The program may draw by itself after all, and its neighbour shares the staged files. */
    if (game->folder && !strcmp(chosen->folder, game->folder) && chosen->machine == game->machine &&
        !chosen->uses[PE_D3D9])
        chosen->uses[PE_D3D9] = game->uses[PE_D3D9];

    struct game replaced = *game;
    *game = *chosen;
    *chosen = replaced; /* to be freed with the other leaders */
    return true;
}

static bool find_from_program(struct game *game, const struct game_hints *hints, struct error *err)
{
    /* A batch file can be a launcher as well. */
    if (!game_read(game, hints->program, err) && !game->folder)
        return false;
    *err = (struct error){0};

    enum rank own_rank = game_rank(game, hints->records);
    if (own_rank == RANK_LINKS_D3D9 || own_rank == RANK_MARKERS)
        return true;

    /* A launcher's neighbour must show more than the launcher does. */
    enum rank least = own_rank == RANK_NAMES_D3D9 ? RANK_LINKS_D3D9 : RANK_NAMES_D3D9;
    struct leaders leaders = {.rank = game->uses[PE_D3D12] ? RANK_UNREAL : least, .records = hints->records};
    bool is_inside = hints->folder && path_below(game->exe, hints->folder);
    char *top = xstrdup(is_inside ? hints->folder : game->folder);

    if (!game->uses[PE_D3D12] && !text_ends_with_nocase(game->exe, UNREAL_SUFFIX))
        search(&leaders, top, ".exe", SEARCH_DEPTH);
    else if (game->uses[PE_D3D12] < PE_DELAY_LOADED && own_rank < RANK_UNREAL)
        search(&leaders, top, UNREAL_SUFFIX, UNREAL_DEPTH);
    bool ok = !leaders.games.count || take_leader(game, &leaders, top, err);
    leaders_clear(&leaders);
    free(top);
    return ok;
}

static bool find_in_folder(struct game *game, const struct game_hints *hints, struct error *err)
{
    const char *folder = hints->folder;
    struct leaders leaders = {.rank = RANK_HELPER, .records = hints->records};

    search(&leaders, folder, ".exe", SEARCH_DEPTH);
    bool ok = leaders.games.count
                  ? take_leader(game, &leaders, folder, err)
                  : error_set(err, "there is no Windows program in %s: name the game's with --exe PATH", folder);
    leaders_clear(&leaders);
    return ok;
}

static bool find_chosen(struct game *game, const struct game_hints *hints, struct error *err)
{
    char *top = hints->folder ? xstrdup(hints->folder) : path_folder(hints->program ? hints->program : "");
    char *inside = folder_find_path(top, hints->chosen_exe);
    bool ok = game_read(game, inside ? inside : hints->chosen_exe, err) || error_prefix(err, "--exe");

    free(inside);
    free(top);
    return ok;
}

static char *find_top(const struct game *game, const struct game_hints *hints, const char *program)
{
    char *top = steam_folder_around(game->exe);

    if (top)
        return top;
    if (hints->folder && path_below(game->exe, hints->folder))
        return xstrdup(hints->folder);
    top = program ? path_folder(program) : NULL;
    if (top && path_below(game->exe, top))
        return top;
    free(top);
    return xstrdup(game->folder);
}

/* The launcher may lie outside the folder of the exe. */
static void survey(struct game *game, const struct game_hints *hints)
{
    char *program = hints->program ? path_absolute(hints->program, &(struct error){0}) : NULL;

    game->top = find_top(game, hints, program);
    anti_cheat_find(&game->anti_cheat, game->exe, game->top);
    if (program && !path_below(program, game->top))
        anti_cheat_find(&game->anti_cheat, program, hints->folder);
    free(program);
}

bool game_find(struct game *game, const struct game_hints *hints, struct error *err)
{
    bool ok;

    *game = (struct game){0};
    if (hints->chosen_exe)
        ok = find_chosen(game, hints, err);
    else
        ok = hints->program ? find_from_program(game, hints, err) : find_in_folder(game, hints, err);
    if (ok)
        survey(game, hints);
    return ok;
}

void game_free(struct game *game)
{
    free(game->exe);
    free(game->folder);
    free(game->top);
    free(game->anti_cheat.path);
    *game = (struct game){0};
}
