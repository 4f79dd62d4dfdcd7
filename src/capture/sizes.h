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

struct need {
    struct footprint footprint; /* for a refused or unknown description, only what the capture says */
    enum target_answer answer;
};

/* One for each description, for free(). The models are asked only about those that are placed. */
struct need *sizes_needed(const struct capture *capture, const struct target *target);
