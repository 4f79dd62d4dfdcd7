/* The frames of a comparison that are worth a look, chosen among all runs. */
#pragma once

#include "compare/comparison.h"

#define SIGHT_HITCH_LIMIT 200 /* a side: the longest */

enum sight_kind {
    SIGHT_TYPICAL, /* nearest to the mean, which the verdict is on */
    SIGHT_P99,
    SIGHT_WORST,
    SIGHT_LONGEST, /* under a frame cap, where the worst is the busiest */
    SIGHT_PAIR,    /* one of the comparison's `pairs` */
    SIGHT_HITCH,
};

struct run_place {
    uint32_t run, place; /* in the side's `runs`, and in that run's `kept` */
};

struct sight {
    enum sight_kind kind;
    struct run_place frames[SIDES];
    size_t side; /* whose frame made it a sight, or SIDES for both */
};

struct sights {
    ARRAY(struct sight) all;    /* by kind; a side's hitches by run and time */
    size_t hitch_counts[SIDES]; /* also those beyond the limit */
    size_t opening;             /* in `all`: the one that best shows the finding */
};

void sights_choose(struct sights *sights, const struct comparison *comparison);

static inline const struct run_frame *run_kept_frame(const struct run *run, size_t place)
{
    return &run->frames.items[run->kept.items[place]];
}
