/* Knows which handles stand for a fence or a swap chain, and so what the game's waits are for. */
#pragma once

#include "win/recorder/d3d12/fence.h"

void fence_waits_install(void);

/* The event will be set when the fence reaches the value. Of those with the same `choice`, unless that is 0, only the
 * first to get there sets it. */
void fence_waits_arm(HANDLE event, struct fence *fence, uint64_t value, uint64_t choice);

void fence_wait_write(enum dxp_call_kind kind, uint64_t start, uint64_t end, struct fence *fence, uint64_t value);
