/* The steps that a probe takes for a capture, and what their results mean. */
#pragma once

#include "base/buffer.h"
#include "jobs/probe/probe.h"

/* Not a result that Direct3D returns: the program ended during the step. */
#define PROBE_CRASHED INT32_MIN

struct planned_step {
    struct probe_step step;
    const struct heap *heap;           /* the first of those that it stands for, or NULL */
    const struct placement *placement; /* likewise */
    uint32_t frame;
    uint64_t calls;
    struct probe_result result;
};

struct probe_plan {
    const struct capture *capture;
    ARRAY(struct planned_step) steps; /* sizes first, in the order of the capture's descriptions */
    uint64_t untried;
};

void probe_plan_make(struct probe_plan *plan, const struct capture *capture);

/* The job file that starts at step `first`. */
void probe_plan_encode(const struct probe_plan *plan, uint32_t adapter, size_t first, struct buffer *out);

/* Fills the probe's profile, counts and failures from the results. */
void probe_plan_conclude(const struct probe_plan *plan, struct probe *probe);
