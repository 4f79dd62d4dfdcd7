/* What a page of `diff` holds of one run. docs/dev/pages.md states the limits. */
#pragma once

#include "render/diff/page.h"

#define EXCERPT_RUN_LIMIT 20 /* a side */
#define EXCERPT_TRACK_LIMIT 32

/* A side's runs share the first for neighbours of the wanted frames. Beyond the second a run loses its shortest. */
#define EXCERPT_SPAN_BUDGET 60000
#define EXCERPT_SPAN_LIMIT 100000

struct excerpt {
    const struct comparison *comparison;
    const struct run *run;
    struct run_trace trace;
    span_ids wanted; /* places in the run's `frames` */
    size_t span_budget;

    /* Set by excerpt_choose() */
    span_ids tracks;
    size_t tracks_left_out, held_frames;
    ARRAY(struct interval) stretches; /* of the frames whose spans are held, in order */
    int64_t least_length;             /* shorter spans are left out */
    path_steps path;                  /* that the verdict is on, with the causes of the trace's graph */
};

void excerpt_choose(struct excerpt *excerpt);
void excerpt_free(struct excerpt *excerpt);
