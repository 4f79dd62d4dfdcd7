/* What is followed over the builds: every figure of a comparison, by its id, and after them the layers. */
#pragma once

#include "compare/comparison.h"

#define QUANTITIES ((size_t)FIGURES + OWNERS)

enum figure_scale {
    SCALE_TIME,  /* its noise grows with it */
    SCALE_SHARE, /* of frames, which are counted */
    SCALE_LAYER, /* a part of the measured time, which may be 0 */
};

struct quantity {
    const char *key, *title;
    const char *unit_name; /* a share's title says it already */
    double unit;           /* what a value is multiplied by to be shown */
    enum figure_scale scale;
    bool is_pacing;
};

struct quantity quantity_of(size_t figure, enum measure measure);

/* NULL for a layer. */
const struct figure *figure_in(const struct comparison *comparison, size_t figure);

/* One figure of one build. */
struct sample_mean {
    struct estimate estimate; /* NAN if the build lacks it */
    double error;             /* its standard error */
};

/* Fills `means` by figure. The comparison gains nothing new, though finding its causes' layers takes the right to add
 * to it. */
void quantities_take(struct comparison *comparison, size_t side, struct sample_mean *means);
