/* Which exe of a game really uses Direct3D: Windows looks for a DLL beside that one, not beside its launcher. */
#pragma once

#include "launch/pe.h"

struct game {
    char *exe;    /* absolute */
    char *folder; /* the exe's, resolved */
    uint16_t machine;
    enum pe_use uses[PE_API_COUNT]; /* a use by an engine's DLL beside the exe counts as PE_NAMED */
};

/* What is known. At least one is not NULL. */
struct game_hints {
    const char *chosen_exe; /* --exe: relative to `folder`, else to the working folder */
    const char *program;    /* what will be started, which may be a launcher */
    const char *folder;     /* the game's top folder. Resolved */
};

/* Refuses to guess between exes in different folders. `game` is for game_free() whatever the result. */
bool game_find(struct game *game, const struct game_hints *hints, struct error *err);

void game_free(struct game *game);
