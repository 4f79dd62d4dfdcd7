/* Looks for the model of the least cost. */
#pragma once

#include "compare/trend/cost.h"

/* Its terms are steps, spikes and ramps, in order of `first`. `*ramps_save` is how much more a model without any costs.
 */
struct model search_model(struct regression *regression, struct costs *costs, double *ramps_save);

/* These two add to what `regression` has fitted. A gain is negative if there is no such term. */
struct candidate {
    struct term term;
    double gain;
};

struct candidate search_step(const struct regression *regression);

/* Of those that hold the gap before `point`, and are not too short to be slow. */
struct candidate search_long_ramp(const struct regression *regression, size_t point);
