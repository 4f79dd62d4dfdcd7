/* Tells a thread that spins on fences from one that merely looks, and folds a spin into one record. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

#define POLL_FENCE_LIMIT 4 /* that one loop watches */

/* Looks that followed each other closely, and saw nothing new. */
struct poll_run {
    struct {
        uint64_t fence, value;
    } watched[POLL_FENCE_LIMIT];
    uint32_t fence_count, looks, sleeps;
    uint64_t start, last_look, last; /* `last` is the end of a look or a sleep */
    uint64_t sleep_start, sleep_end; /* from the first sleep to the last */
    uint32_t sleep_ms;               /* what the last one asked for */
};

struct poll {
    struct poll_run run;
    struct dxp_call held; /* a spin that saw a new value, but may go on for a later one. Its fence is 0 if none */
};

/* The thread read `value` between two times. True if that ends a spin, whose record then covers it. */
bool poll_look(struct poll *poll, uint64_t fence, uint64_t value, uint64_t start, uint64_t end);

/* True if the sleep may be part of a spin. It is then written later, unless it was. */
bool poll_sleep(struct poll *poll, uint32_t milliseconds, uint64_t start, uint64_t end);

/* The thread has gone on to something else. */
void poll_finish(struct poll *poll);
