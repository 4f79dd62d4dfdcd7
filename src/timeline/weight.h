/* A trace's weight: about twice the bytes that a report needs for it. Time grows with it too, so one limit
 * refuses early what would otherwise run long and then out of memory. docs/reports.md states these. */
#pragma once

#include "timeline/timeline.h"

enum weight {
    WEIGHT_RECORD = 8,
    WEIGHT_LINE = 64, /* of text */
    WEIGHT_SAMPLE = 80,
    WEIGHT_SPAN = 144,
    WEIGHT_JOB = 320,  /* a command list, or work for a queue, that a reader keeps until it has read all */
    WEIGHT_NAME = 384, /* and its text */
    WEIGHT_STALL = 384,
    WEIGHT_FRAME = 384,
    WEIGHT_TRACK = 1024,
    WEIGHT_PROCESS = 2048,
};

/* Lower under `ulimit -v`. */
uint64_t weight_limit(void);

/* Halves the limit under `ulimit -v`, for a command that holds two traces or writes every record out. Call it before
 * any thread starts. */
void weight_count_twice(void);

static inline uint64_t timeline_weight(const struct timeline *timeline)
{
    return timeline->events * WEIGHT_RECORD + timeline->samples * WEIGHT_SAMPLE + timeline->spans.count * WEIGHT_SPAN +
           timeline->strings.strings.count * WEIGHT_NAME + timeline->strings.bytes + timeline->frames * WEIGHT_FRAME +
           timeline->tracks.count * WEIGHT_TRACK + timeline->processes.count * WEIGHT_PROCESS;
}

/* Sets the error of `subject`, which weighs too much, and is false. */
bool weight_refuse(const char *subject, struct error *err);
