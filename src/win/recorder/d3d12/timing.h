/* Divides the time in a hook between the game's call and the recorder's own work. */
#pragma once

#include "win/recorder/d3d12/thread.h"

/* Without a thread the call is not timed: it is not the game's own, or nothing is being recorded. */
struct timing {
    struct thread *thread;
    uint64_t start;
};

/* Takes over from thread_enter(), and accepts NULL. timing_end() must follow. */
static inline struct timing timing_from(struct thread *thread)
{
    return (struct timing){thread, thread ? recorder_ticks() : 0};
}

/* For calls that may be frequent. Unlike thread_enter(), it leaves what the thread holds back unwritten. */
static inline struct timing timing_begin(void)
{
    struct thread *thread = recorder_session() ? thread_get() : NULL;

    if (!thread || thread->depth)
        return (struct timing){0};
    thread->depth++;
    return timing_from(thread);
}

/* The time since the start, or since the last lap, was the method's. */
static inline void timing_lap(struct timing *timing, enum dxp_method method)
{
    if (timing->thread) {
        uint64_t now = recorder_ticks();

        call_sums_add(&timing->thread->calls, method, timing->start, now);
        timing->start = now;
    }
}

/* Ends without a lap. */
static inline void timing_leave(struct timing *timing)
{
    if (timing->thread)
        thread_leave(timing->thread);
}

static inline void timing_end(struct timing *timing, enum dxp_method method)
{
    timing_lap(timing, method);
    timing_leave(timing);
}

/* Times a statement. */
#define TIMED(method, statement)                   \
    do {                                           \
        struct timing timed_part = timing_begin(); \
        statement;                                 \
        timing_end(&timed_part, method);           \
    } while (0)
