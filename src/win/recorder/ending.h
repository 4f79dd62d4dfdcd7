/* How the program ends: by an exit, by an exception, or by terminating itself. */
#pragma once

#include "win/recorder/sync/patch.h"

extern const struct hook_table ending_hooks; /* for the game's modules */

/* Call it once. */
void ending_watch(void);

/* Windows kills the other threads before it tells any DLL of an exit. `prepare` is called before that. */
void ending_before_exit(void (*prepare)(void));
