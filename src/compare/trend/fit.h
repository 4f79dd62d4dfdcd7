/* Finds steps, drift and single points that stand apart in a series of builds. docs/trend.md has the method. */
#pragma once

#include "compare/comparison.h"

/* A build, on a scale where the noise does not depend on the level. */
struct observation {
    double position, value;
    size_t runs;
    double variance; /* of `value`: by the spread of its runs; or of one run, as `diff` assumes it */
};

struct fit_options {
    double least_change;   /* a smaller one is not told */
    double least_variance; /* that any value has, as a count does */
    double usual_scatter;  /* how far builds may well differ by chance, beyond their runs; or INFINITY */
    double risk_share;     /* 1, or this series' part of the chance of a false finding */
};

/* For the logarithms of times. `threshold` is in percent. */
struct fit_options fit_options_of_times(double threshold);

enum change_kind {
    CHANGE_STEP,
    CHANGE_DRIFT,
    CHANGE_OUTLIER,
    CHANGE_KINDS,
};

/* Its places count the observations. */
struct change {
    enum change_kind kind;
    size_t at;       /* the first at the new level; the drift's first; the one that stands apart */
    size_t from, to; /* it lies between these two. Of a step whose place is sure they are neighbours */
    double before;   /* the fitted level */
    struct estimate size;
    bool is_ambiguous; /* a drift would explain the step nearly as well, or a step the drift */
};

enum noise_source {
    NOISE_ASSUMED, /* few builds of one run each */
    NOISE_OF_RUNS,
    NOISE_OF_SERIES,
};

struct fit {
    ARRAY(struct change) changes; /* by `at` */
    double *levels;               /* for each observation */
    struct estimate overall;      /* the last observation, less the first level */
    enum noise_source noise_source;
    double noise, run_noise; /* standard deviations: of a typical build, and of a run. The second may be NAN */
    double margin;           /* half of the 95% interval of a typical build */
    double least_seen;       /* a step at the last build that is found nine times in ten */
    bool has_scatter;        /* builds clearly differ more than their runs explain */
    bool is_cut_short;       /* there are more changes than a fit holds */
};

/* It needs two observations, in order of position. */
void fit_series(struct fit *fit, const struct observation *observations, size_t count,
                const struct fit_options *options);
void fit_free(struct fit *fit);
