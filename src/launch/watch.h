/* Looks at the game's processes from outside, for as long as the proxy has not been heard from. */
#pragma once

#include "launch/game.h"
#include "os/running.h"

struct watch {
    const struct game *game;
    const char *dll; /* the proxy's name: d3d12.dll or d3d9.dll */
    const char *log;
    uint64_t log_start;

    struct running_programs earlier; /* those that were running before */
    uint64_t start_ns, next_ns;

    bool has_staged_dll; /* the game loaded the one beside it */
    char *foreign_dll;   /* or another of that name */
    bool lacks_override; /* WINEDLLOVERRIDES did not tell its Wine to prefer the former */
    char *other_exe;     /* one in another of the game's folders that loaded such a DLL */
};

/* Set the first four fields, and zero the rest. */
void watch_begin(struct watch *watch);

/* The observer for struct process_request. */
bool watch_observe(void *watch);

/* Whether the game, which has just ended, may have asked Steam to start it again. */
bool watch_expects_restart(const struct watch *watch, bool has_steam_id);

/* Waits a while for that, and then until the game has ended again. False if it did not come back. */
bool watch_await_restart(struct watch *watch);

void watch_end(struct watch *watch);
