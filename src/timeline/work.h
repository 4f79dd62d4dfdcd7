/* What a program had the GPU execute in a frame, by its calls of Direct3D. */
#pragma once

#include "base/top_keys.h"

enum work_kind {
    /* Counts */
    WORK_DRAWS,
    WORK_DISPATCHES, /* with those of rays */
    WORK_COPIES,
    WORK_CLEARS,
    WORK_RAYS,
    WORK_BUILDS,
    WORK_META_COMMANDS,
    WORK_INDIRECT_CALLS, /* each is one of the draws or dispatches too */

    /* Sets */
    WORK_SWAP_CHAIN,
    WORK_TARGETS,
    WORK_SHADERS,

    /* Calls that failed. They count for a whole run, since a pipeline that fails at the start is missed in all of it */
    WORK_FAILED_PIPELINES,
    WORK_FAILED_RESOURCES,
    WORK_FAILED_CLOSES,
    WORK_FAILED_PRESENTS,
    WORK_KINDS,
};

#define WORK_FIRST_SET WORK_SWAP_CHAIN
#define WORK_FIRST_FAILURE WORK_FAILED_PIPELINES
#define WORK_BIT(kind) (1u << (kind))

struct frame_work {
    int64_t time;   /* in the middle of the frame */
    uint32_t known; /* WORK_BIT() of each kind that the trace shows */
    uint32_t shader_sum;
    uint64_t counts[WORK_FIRST_SET];
    struct top_keys sets[WORK_FIRST_FAILURE - WORK_FIRST_SET]; /* size_key(), or a hash of a pipeline's shaders */
};

struct failures {
    uint32_t known;
    uint64_t counts[WORK_KINDS - WORK_FIRST_FAILURE];
};

static inline void frame_work_add(struct frame_work *work, const struct frame_work *more)
{
    work->known &= more->known;
    work->shader_sum += more->shader_sum;
    for (size_t i = 0; i < COUNT_OF(work->counts); i++)
        work->counts[i] += more->counts[i];
    for (size_t i = 0; i < COUNT_OF(work->sets); i++)
        top_keys_add_all(&work->sets[i], &more->sets[i]);
}
