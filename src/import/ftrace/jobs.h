/* GPU jobs, whichever driver's events told of them. They become spans at the end, when all is known of each. */
#pragma once

#include "import/ftrace/events.h"
#include "timeline/fences.h"
#include "timeline/timeline.h"

/* Times are TIME_UNKNOWN until seen. A fence that belongs to no known job is a job without a ring. */
struct job {
    int64_t submit, run, done;
    int64_t done_by;  /* it had ended by then, though when is not known */
    uint64_t context; /* of its fence, or else whatever tells its queue from others */
    uint64_t seqno, scheduler_id, global_seqno;
    uint32_t ring, device; /* names */
    uint32_t thread;       /* the track that submitted it */
    uint32_t previous;     /* in its context, where the driver may execute several as one */
    uint32_t merged_into;  /* the later job whose execution includes it */
    bool has_fence, has_scheduler_id, awaits_scheduler, is_in_hardware, was_preempted;
    bool outlasts_trace;

    uint32_t awaited; /* the job whose fence it waited for longest */
    int64_t released;
    uint32_t queue, wait, packet, work; /* a track and spans, at the end */
};

struct job_dependency {
    uint32_t job, awaited;
    bool until_run;  /* for the other to be handed to its ring, not to end */
    bool is_certain; /* the scheduler said that it waited */
};

struct job_wait {
    uint32_t span, job;
};

/* What a job is looked up by. */
enum job_key {
    KEY_FENCE,
    KEY_ADDRESS,
    KEY_SCHEDULER_ID,
    KEY_LAST_OF_CONTEXT,
};

struct ftrace_jobs {
    ARRAY(struct job) all;
    struct map ids;
    ARRAY(struct job_dependency) dependencies;
    ARRAY(struct job_wait) waits;
    fence_signals notices; /* i915's: a ring has reached a global number */
};

struct ftrace;

/* The pointer lasts until a job is added. */
static inline struct job *job_get(const struct ftrace_jobs *jobs, uint32_t id)
{
    return &jobs->all.items[id - 1];
}

/* dma_fence's events keep only 32 bits of each. */
static inline uint64_t fence_key(uint64_t context, uint64_t seqno)
{
    return context << 32 | (uint32_t)seqno;
}

uint32_t job_add(struct ftrace_jobs *jobs);
void job_set_fence(struct ftrace_jobs *jobs, uint32_t id, uint64_t context, uint64_t seqno);

/* Finds or adds. */
uint32_t job_of_fence(struct ftrace_jobs *jobs, uint64_t context, uint64_t seqno);

/* Of the several events that tell one moment, the first counts. */
static inline void job_set_time(int64_t *time, const struct ftrace_event *event)
{
    *time = *time == TIME_UNKNOWN ? event->time : *time;
}

void job_submit(struct ftrace *ftrace, uint32_t id, const struct ftrace_event *event);

/* Adds the spans, and frees the rest. */
void ftrace_jobs_finish(struct ftrace *ftrace);
