/* Graphics memory on both sides: peaks, holders, growth and failures. It does not bear on the verdict. */
#pragma once

#include "analysis/memory.h"

struct comparison;

/* In bytes, bytes a second or calls. */
enum memory_figure {
    MEMORY_PEAK,
    MEMORY_GROWTH,
    MEMORY_FAILED_CREATIONS,
    MEMORY_VULKAN_PEAK,
    MEMORY_VULKAN_GROWTH,
    MEMORY_FALLEN_BACK,
    MEMORY_FAILED_ALLOCATIONS,
    MEMORY_FIGURES,
};

struct run_holder {
    char *name, *key;
    bool is_heap, is_named;
    double bytes, most_bytes, rate; /* as in holder_share */
};

/* What a comparison keeps of one run. */
struct run_memory {
    double figures[MEMORY_FIGURES]; /* NAN for those that it does not show */
    double seconds;                 /* in which growth was looked for */
    bool has_lost_holders;
    ARRAY(struct run_holder) holders;
};

void run_memory_measure(struct run_memory *memory, const struct timeline *timeline,
                        const struct process_summary *summary);
void run_memory_free(struct run_memory *memory);

enum memory_verdict {
    MEMORY_CANNOT_TELL, /* a side does not show it */
    MEMORY_SAME,
    MEMORY_UNCLEAR, /* the means differ, but the sides' runs overlap */
    MEMORY_MORE,    /* in B */
    MEMORY_LESS,
};

struct memory_change {
    double sides[2]; /* the mean of the runs; NAN unless all of them show it */
    enum memory_verdict verdict;
};

struct holder_change {
    const struct run_holder *holder; /* of some run */
    char *name;                      /* that covers all runs' */
    struct memory_change bytes, rate;
};

struct memory_comparison {
    bool is_known; /* some run shows some figure */
    struct memory_change figures[MEMORY_FIGURES];
    ARRAY(struct holder_change)
    holders;             /* at each run's peak, the largest change first. None unless all runs have them */
    bool lengths_differ; /* so much that sides which both grow owe their peaks to that */
    bool has_lost_holders;
};

void memory_compare(struct comparison *comparison);
void memory_comparison_free(struct memory_comparison *memory);

static inline bool memory_differs(struct memory_change change)
{
    return change.verdict == MEMORY_MORE || change.verdict == MEMORY_LESS;
}
