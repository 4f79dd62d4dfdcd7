/* Direct3D 9's methods of which only the time is recorded: locks, copies and creations. */
#pragma once

#include "record/dxp.h"

/* Without a thread the call is not timed: it is inside another, or nothing is being recorded. */
struct d3d9_timing {
    struct d3d9_thread *thread;
    uint64_t start;
};

struct d3d9_timing d3d9_timing_begin(void);
void d3d9_timing_end(struct d3d9_timing timing, enum dxp_method method);

/* Times a statement. */
#define D3D9_TIMED(method, statement)                        \
    do {                                                     \
        struct d3d9_timing timed_part = d3d9_timing_begin(); \
        statement;                                           \
        d3d9_timing_end(timed_part, method);                 \
    } while (0)

/* Before the first device. Calling it again does no harm. */
void d3d9_timed_calls_start(void);

void d3d9_timed_calls_install(void *device);
