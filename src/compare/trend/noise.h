/* What is known of a series' noise before any shape is fitted. Variances are those of a point of weight 1. */
#pragma once

#include "compare/trend/fit.h"
#include "compare/trend/regression.h"

struct noise {
    double of_runs, freedom; /* what the runs' spread alone gives a build. Both are 0 if no build has two runs */
    double of_one_run;       /* or NAN */
    double rough;            /* from the differences between neighbours, of which steps spoil few */
    double least;
    bool is_assumed; /* `of_runs` is */
};

/* Also fills `points`, which is for points_free(). */
struct noise noise_measure(struct points *points, const struct observation *observations, size_t count,
                           const struct fit_options *options);
void points_free(struct points *points);
