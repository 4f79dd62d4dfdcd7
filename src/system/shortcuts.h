/* Games that a user added to Steam by hand, from each account's shortcuts.vdf. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct shortcut {
    uint32_t id; /* names its prefix, as an app's id does */
    char *name;
    char *exe, *start_folder; /* as the user gave them, without quotes. They may be empty */
    char *launch_options;
};

struct shortcuts {
    struct shortcut *items;
    size_t count, capacity;
};

/* Appends those of one file. If it is damaged that is noted in `problem`, and none is added. */
void shortcuts_read(const char *path, struct shortcuts *shortcuts, struct error *problem);

/* The longer id, which Steam puts in SteamGameId and in steam://rungameid links. */
static inline uint64_t shortcut_game_id(uint32_t id)
{
    return (uint64_t)id << 32 | 0x02000000;
}

void shortcuts_free(struct shortcuts *shortcuts);
