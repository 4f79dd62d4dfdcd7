/* The moment before Windows kills a process's other threads. DllMain hears of the end only afterwards, when a thread
 * may have died inside the driver. */
#pragma once

#include "base/util.h"

/* `settle` is then called until it gives true, for half a second at most. It must not wait for a lock. */
void exit_watch(bool (*settle)(void));

/* From then on the recorder gives the runtime no work, and frees nothing of it. */
bool exit_has_begun(void);
