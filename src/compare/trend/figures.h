/* What is followed over the builds: a comparison's figures, and the layers. */
#pragma once

#include "compare/comparison.h"

enum figure_scale {
    SCALE_TIME,  /* its noise grows with it */
    SCALE_SHARE, /* of frames, which are counted */
    SCALE_LAYER, /* a part of the measured time, which may be 0 */
};

struct figure_kind {
    const char *key, *title;
    const char *unit_name;
    double unit;         /* what a value is multiplied by to be shown */
    size_t offset;       /* in struct comparison */
    double least_factor; /* of a time: how many times the threshold a change must be */
    enum figure_scale scale;
    bool is_in_table; /* of the text, which has room for few */
};

/* The first is the one that the verdict is on. The layers follow them all, by owner. */
#define FIGURE_MEASURED 0
size_t figure_count(void);
struct figure_kind figure_kind(size_t figure, enum measure measure);

/* NULL for a layer. */
const struct figure *figure_in(const struct comparison *comparison, size_t figure);

/* One figure of one build. */
struct sample_mean {
    struct estimate estimate; /* NAN if the build lacks it */
    double error;             /* its standard error */
};

/* Fills `means` by figure, and `run_times` with each run's measured time. The comparison gains nothing new, though
 * finding its causes' layers takes the right to add to it. */
void figures_take(struct comparison *comparison, size_t side, struct sample_mean *means, double *run_times);
