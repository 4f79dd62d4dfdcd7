/* The state of reading one ftrace file. A container (ftrace_dat.c, ftrace_text.c) tells what it knows of threads and
 * CPUs, hands on its events in order of time, and calls ftrace_finish(). */
#pragma once

#include "import/ftrace/events.h"
#include "import/ftrace/jobs.h"
#include "import/importer.h"
#include "import/markers.h"

#define FTRACE_CPU_LIMIT 8192

enum thread_state {
    THREAD_UNKNOWN,
    THREAD_RUNNING,
    THREAD_BLOCKED,
    THREAD_READY,
};

struct ftrace_thread {
    uint32_t tid, tgid; /* the latter is 0 if unknown */
    uint32_t track;     /* 0 until it has a span */
    char name[32];

    enum thread_state state;
    int64_t since;
    uint32_t cpu;

    uint32_t last_job;  /* of its latest event, by which a driver's and the scheduler's are paired */
    uint32_t open_wait; /* one of jobs.waits, counted from 1 */
    bool is_presenting;
    int64_t present_start;
    int64_t last_marker;
};

struct ftrace {
    struct import *import;
    struct timeline *timeline;
    struct arena arena;
    ARRAY(struct ftrace_thread *) threads;
    struct map thread_ids;

    struct map cpu_starts;    /* CPU -> the time of its first event, plus 1 */
    bool nothing_overwritten; /* the file says so */
    int64_t start, complete_from, last_loss;
    uint64_t lost, lost_in_all; /* as told where it happened, and by the file's totals */
    bool has_switches;
    struct map unknown_layouts; /* an event's name -> how many */

    struct ftrace_jobs jobs;
    struct markers markers;
    struct map open_markers;
    uint32_t marker_provider;
};

void ftrace_init(struct ftrace *ftrace, struct import *import);

/* A container asks after each event or thread that it tells of. False with the import's error set. */
bool ftrace_is_within_limits(const struct ftrace *ftrace);

/* False for a clock that does not count nanoseconds. */
bool ftrace_set_clock(struct ftrace *ftrace, struct slice name);

/* Every CPU's first time is told before any event. Later times of a CPU are ignored. */
void ftrace_cpu_seen(struct ftrace *ftrace, uint32_t cpu, int64_t time);
void ftrace_begin(struct ftrace *ftrace);

/* `meaning` may be NULL. */
void ftrace_add(struct ftrace *ftrace, const struct ftrace_meaning *meaning, const struct ftrace_event *event);

/* Events were lost just before `time`. */
void ftrace_lose(struct ftrace *ftrace, uint64_t count, int64_t time);

/* Completes the timeline, and frees the rest. */
void ftrace_finish(struct ftrace *ftrace);

/* Finds or adds. The pointer lasts. */
struct ftrace_thread *ftrace_thread(struct ftrace *ftrace, uint32_t tid);
void ftrace_thread_name(struct ftrace_thread *thread, struct slice name);
uint32_t ftrace_thread_track(struct ftrace *ftrace, struct ftrace_thread *thread);
uint32_t ftrace_thread_process(struct ftrace *ftrace, struct ftrace_thread *thread);

/* Whether no event since `time` can be missing. */
static inline bool ftrace_is_whole_since(const struct ftrace *ftrace, int64_t time)
{
    return time >= ftrace->complete_from && time >= ftrace->last_loss;
}

/* The meanings. */
typedef void ftrace_handler(struct ftrace *ftrace, const struct ftrace_event *event);

/* ftrace_cpu.c */
ftrace_handler ftrace_on_switch, ftrace_on_waking;
void ftrace_cpu_finish(struct ftrace *ftrace);

/* ftrace_markers.c */
ftrace_handler ftrace_on_marker;
void ftrace_markers_finish(struct ftrace *ftrace);

/* ftrace_gpu.c */
ftrace_handler ftrace_on_amdgpu_submit, ftrace_on_amdgpu_run;
ftrace_handler ftrace_on_job_queue, ftrace_on_job_run, ftrace_on_job_done, ftrace_on_job_dependency,
    ftrace_on_job_unschedulable;
ftrace_handler ftrace_on_xe_submit, ftrace_on_xe_run;
ftrace_handler ftrace_on_fence_signal, ftrace_on_wait_begin, ftrace_on_wait_end;
ftrace_handler ftrace_on_vblank;

/* ftrace_i915.c */
ftrace_handler ftrace_on_i915_add, ftrace_on_i915_execute, ftrace_on_i915_in, ftrace_on_i915_out, ftrace_on_i915_retire,
    ftrace_on_i915_notify, ftrace_on_i915_wait_begin, ftrace_on_i915_wait_end, ftrace_on_i915_frequency;
void ftrace_i915_finish(struct ftrace *ftrace);
