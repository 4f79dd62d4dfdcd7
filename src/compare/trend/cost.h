/* What a model costs: how unlikely it leaves the series, and a price for each term. A price is the gain that noise
 * alone reaches, at any of the term's places, only with a set chance. */
#pragma once

#include "compare/trend/noise.h"

enum price_class {
    PRICE_STEP,
    PRICE_SPIKE,
    PRICE_WHOLE_RAMP,
    PRICE_END_RAMP,
    PRICE_INNER_RAMP,
    PRICE_CLASSES,
};

struct costs {
    struct noise noise;
    struct fit_options options;
    size_t points;
    double prices[2][PRICE_CLASSES][TERM_LIMIT]; /* without and with the runs' noise, by the term's number; or 0 */
};

enum price_class price_class_of(struct term term, size_t points);

/* INFINITY if the series is too short for the model. */
double cost_of(struct costs *costs, const struct model *model, double squares);

/* The variance of a point of weight 1, as a fit leaves it. */
struct variance {
    double value, freedom;
    bool is_of_runs; /* the builds differ no more than their runs explain */
};

struct variance cost_variance(struct costs *costs, const struct model *model, double squares);

/* How many standard errors a further step needs. */
double cost_step_quantile(const struct costs *costs, double freedom);
