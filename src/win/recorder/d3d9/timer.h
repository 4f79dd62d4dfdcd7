/* Times a D3D9 device's frames on the GPU. It is used only inside the game's own calls, by one thread at a time. */
#pragma once

#include "win/recorder/d3d9/clock.h"

#include <d3d9.h>
#include <stdatomic.h>

#define D3D9_TIMED_FRAMES 16 /* that may be unread at once */

enum d3d9_query {
    D3D9_QUERY_DISJOINT,
    D3D9_QUERY_START,
    D3D9_QUERY_END,
    D3D9_QUERY_FREQUENCY,
    D3D9_QUERY_COUNT,
};

struct d3d9_timed_frame {
    IDirect3DQuery9 *queries[D3D9_QUERY_COUNT];
    uint64_t execution;
    double started, ended; /* when its timestamps were issued */
};

struct d3d9_timer {
    uint64_t queue;
    bool is_open, in_frame, flushes_start;
    _Atomic ULONG query_count;
    struct d3d9_timed_frame frames[D3D9_TIMED_FRAMES], probe;
    unsigned read, issued; /* counts of frames */

    struct d3d9_clock clock;
    uint64_t frequency;
    double probed, published;
};

/* Makes the queries. If the device has none, the other functions do nothing. */
void d3d9_timer_open(struct d3d9_timer *timer, IDirect3DDevice9 *device);

/* Releases them, after a short wait for the frames that are still under way. */
void d3d9_timer_close(struct d3d9_timer *timer);

/* For a new recording or a device that was reset: forgets unread frames, and waits for the GPU to set the clock. */
void d3d9_timer_restart(struct d3d9_timer *timer);

void d3d9_timer_begin_frame(struct d3d9_timer *timer, uint64_t execution);
void d3d9_timer_end_frame(struct d3d9_timer *timer);

/* Records the frames that the GPU has finished, without a flush or a wait. */
void d3d9_timer_collect(struct d3d9_timer *timer);

/* Between frames: keeps the clock's error bound, and the recording's knowledge of it, up to date. */
void d3d9_timer_follow_clock(struct d3d9_timer *timer);
