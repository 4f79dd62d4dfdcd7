/* How large each of a capture's descriptions was to the game, and how large it is on a target. */
#pragma once

#include "capture/capture.h"
#include "layout/target.h"

/* Two placements that are alive together, and overlap at their captured sizes, are intended aliases. */
struct captured_size {
    uint64_t size;      /* never 0 */
    uint64_t alignment; /* the capturing driver's; 0 if neither the capture nor the source tells its answer */
};

/* One for each description, for free(). `source`, which may be NULL, is a profile of the capturing driver. */
struct captured_size *sizes_captured(const struct capture *capture, const struct profile *source);

/* Zeros if the profile has no size. Allocators ask with an alignment of 0 and then create the resource with the one
 * that they were told, so either description stands for the other. */
struct footprint sizes_find(const struct profile *profile, struct resource_desc desc);

/* The most bytes of heaps and committed resources that were alive at once. */
uint64_t sizes_peak_bytes(const struct capture *capture, const struct captured_size *captured);

struct need {
    struct footprint footprint; /* for a refused or unknown description, only what the capture says */
    enum target_answer answer;
};

/* One for each description, for free(). The models are asked only about those that are placed. */
struct need *sizes_needed(const struct capture *capture, const struct target *target);
