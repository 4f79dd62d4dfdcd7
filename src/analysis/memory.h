/* A process's graphics memory within the range: its peak and who held it, its growth, its budget and its failures.
 * A figure in bytes is NAN where the trace does not have it. */
#pragma once

#include "analysis/growth.h"

struct analysis;

struct holder_share {
    const struct holder *holder;
    uint64_t bytes, count; /* at the peak */
    uint64_t most_bytes;   /* at any time */
    struct growth growth;
    double gain; /* while all heaps grew steadily; else 0 */
};

/* Failures of one call, result and place, which all did or did not fall back. */
struct failure_group {
    const struct memory_failure *first, *last;
    uint64_t count, least_bytes, most_bytes;
};

struct memory_summary {
    bool has_heaps, has_vulkan;

    /* Of Direct3D 12's heaps and committed resources */
    double peak, peak_by_kind[HEAP_KINDS], at_start, at_end;
    int64_t peak_time;
    ARRAY(struct holder_share) holders; /* the largest at the peak first */
    size_t chief_holders;               /* the first ones, which hold at the peak or grow */
    struct growth growth;
    bool grew_until_failure; /* the growths are of the time before the first failure for lack of memory */

    /* Each is its own peak */
    double vulkan_peak, vulkan_local, vulkan_system, fallen_back;
    struct growth vulkan_growth;

    enum gauge_kind gauge;
    int64_t passed_at;       /* the first time over budget, or TIME_UNKNOWN */
    bool starts_over_budget; /* so it was passed earlier */

    ARRAY(struct failure_group) failures; /* the most first */
    uint64_t failed[FAILURE_SOURCES];     /* without those that fell back */
    uint64_t fell_back;
};

/* Fills the summary's `memory`, and its figures on the budget. Its frames have been chosen. */
void memory_find(const struct analysis *analysis, struct process_summary *summary);
void memory_summary_free(struct memory_summary *memory);
