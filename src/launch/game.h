/* Which exe of a game really uses Direct3D: Windows looks for a DLL beside that one, not beside its launcher. */
#pragma once

#include "base/error.h"
#include "launch/anti_cheat.h"
#include "launch/pe.h"

struct game {
    char *exe;    /* absolute */
    char *folder; /* the exe's, resolved */
    char *top;    /* the whole game's, as far as that can be told. It holds `folder` */
    uint16_t machine;
    enum pe_use uses[PE_API_COUNT]; /* a use by an engine's DLL beside the exe counts as PE_NAMED */
    struct anti_cheat anti_cheat;
};

/* What is known. At least one is not NULL. */
struct game_hints {
    const char *chosen_exe; /* --exe: relative to `folder`, else to the working folder */
    const char *program;    /* what will be started, which may be a launcher */
    const char *folder;     /* the game's top folder. Resolved */
    bool records;           /* Direct3D 9 and dxparity.h count too */
};

/* Refuses to guess between exes in different folders. `game` is for game_free() whatever the result. */
bool game_find(struct game *game, const struct game_hints *hints, struct error *err);

/* Whether it seems to use Direct3D 12, or with `records` anything that can be recorded. */
static inline bool game_shows_use(const struct game *game, bool records)
{
    return game->uses[PE_D3D12] || (records && (game->uses[PE_D3D9] || game->uses[PE_MARKERS]));
}

/* Whether it is a crash reporter, an embedded browser or an installer. Those use Direct3D too. */
bool game_is_helper(const char *exe);

void game_free(struct game *game);
