/* One thread's timed calls. A slow one is written at once, and the quick ones are added up. */
#pragma once

#include "win/recorder/recorder.h"

struct call_sums {
    uint32_t session, tid;
    uint64_t start, end, total; /* ticks, of the calls that are held. The start is 0 if there are none */
    struct dxp_call_sum methods[DXP_METHODS];
    struct call_sums *next;
};

/* Starts on zeroed sums, which must never be freed. */
void call_sums_register(struct call_sums *sums);

void call_sums_add(struct call_sums *sums, enum dxp_method method, uint64_t start, uint64_t end);

/* At a recording's end: writes what every thread still holds, once. */
void call_sums_finish(void);
