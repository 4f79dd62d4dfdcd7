/* A process's one recorder, as the hooks inside dxparity.dll see it. */
#pragma once

#include "record/dxp.h"
#include "record/options.h"

#include <stdatomic.h>

/* 0 while nothing is being recorded. Otherwise it is another number for each file. */
extern _Atomic uint32_t recorder_current_session;

static inline uint32_t recorder_session(void)
{
    return atomic_load_explicit(&recorder_current_session, memory_order_relaxed);
}

static inline uint64_t recorder_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* Appends a record of `size` bytes and its tail to the calling thread's buffer, and sets the head's size.
 * Never waits. While nothing is being recorded it does nothing; without room it counts a loss. */
void recorder_write(struct dxp_head *record, size_t size, const void *tail, size_t tail_size);

/* These are kept, and written again at the start of each later recording. */
void recorder_setting(const char *key, const char *format, ...) PRINTF_LIKE(2);
void recorder_note(const char *format, ...) PRINTF_LIKE(1); /* the same sentence is kept once; it is logged too */

/* A new number for an object, never 0. */
uint64_t recorder_new_object(void);

/* The first of `count` new numbers for executions, which all of Direct3D shares. */
uint64_t recorder_new_executions(uint32_t count);

/* The calling thread presents or submits, so its sleeps and other waits are worth recording. */
void recorder_mark_render_thread(void);
bool recorder_is_render_thread(void);

uint64_t recorder_ticks_per_second(void);

static inline uint64_t ticks_from_us(uint64_t microseconds)
{
    return recorder_ticks_per_second() / 1000000 * microseconds;
}

enum gpu_times recorder_gpu_times(void);
bool recorder_times_pipelines(void);
const struct etw_choice *recorder_etw_choice(void);

static inline bool recorder_times_passes(void)
{
    return recorder_gpu_times() >= GPU_TIMES_PASSES;
}

/* Any of these may be NULL. They are never called at the same time as each other. */
struct recorder_client {
    void (*started)(void); /* a recording has begun: announce what exists already. On the recorder's thread */
    void (*tick)(void);    /* about every 20 ms, whether or not it is recording. On the recorder's thread */

    /* The last chance to write. With `exiting`, other threads may have been killed anywhere: never wait for a lock. */
    void (*stopping)(bool exiting);
    struct recorder_client *next;
};

/* Reads the settings and starts the recorder's thread, once. False if no recording is set up for this process:
 * then nothing should be hooked. A recording that starts at launch has begun when it returns. Not for DllMain. */
bool recorder_start(void);

/* The client is never removed. If a recording is under way, `started` is not called for it. */
void recorder_add_client(struct recorder_client *client);
