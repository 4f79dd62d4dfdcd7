/* The hooks on Windows' ways to wait and to wake. */
#pragma once

#include "win/recorder/sync/patch.h"

/* Sleeps, and what the kernel has a handle for. */
extern const struct hook_table handle_hooks;

/* What a program keeps in its own memory: locks, condition variables and addresses. And fibers. */
extern const struct hook_table lock_hooks;
