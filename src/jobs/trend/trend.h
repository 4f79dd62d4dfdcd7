/* Follows many builds. Each is compared with the first as `diff` would, and then only its figures are kept. */
#pragma once

#include "compare/trend/trend.h"
#include "jobs/diff.h"

struct trend_options {
    const char *const *paths;
    size_t count;
    struct side_options side; /* for every build, without a path */
    struct comparison_options comparison;
    bool has_run_noise; /* that is the user's, and not the default */

    bool only_ends;   /* compares the first build with the last, and finds no trend */
    bool is_for_page; /* as in struct diff_options, for that comparison */
};

struct trend_job {
    const struct trend_options *options;
    struct trend trend;
    struct diff *ends;
    ARRAY(struct diff *) across; /* what the findings point to */
};

/* `job` borrows from `options`, and is for trend_job_free() whatever the result. */
bool trend_run(struct trend_job *job, const struct trend_options *options, struct error *err);
void trend_job_free(struct trend_job *job);
