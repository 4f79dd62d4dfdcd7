/* Puts off Ctrl-C and other requests to end, while there is something to clean up. */
#pragma once

#include "base/util.h"

/* Holds nest. */
void interrupt_hold(void);

/* The signal that has been put off, or 0. */
int interrupt_pending(void);

/* True if the terminal sent it, and so to the programs that we started as well. */
bool interrupt_came_from_terminal(void);

/* The last release ends the process if a signal was put off. */
void interrupt_release(void);
