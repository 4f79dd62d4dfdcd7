/* Many builds in order: each figure's course, and the findings in them. */
#pragma once

#include "compare/trend/course.h"

struct finding {
    struct shift shift;
    shift_list companions;           /* of other figures, in the same builds */
    const struct comparison *across; /* of builds `from` and `to`, without its frames. The caller's */
    bool names_measure;              /* `diff` would choose another for those two unless it is told */
    double run_noise;                /* percent: what the series shows of one run, if `diff` is told that; else 0 */
};

struct trend {
    ARRAY(struct build) builds;
    size_t first, last; /* of those that are not left out */
    size_t usable;      /* their count */
    enum measure measure;
    double threshold;
    struct course *courses;         /* by figure */
    ARRAY(struct finding) findings; /* the measured time's, and then the other figures' */
    enum outcome verdict;           /* of the last build against the first level */
    const struct comparison *ends;  /* of `first` and `last`. The caller's */
    struct notes notes;

    /* `ends` with the first level as A in each gate on a time. It borrows all but its gates. */
    struct comparison judged;
};

/* Once the builds are measured and `ends` is set. */
void trend_find(struct trend *trend);

static inline bool trend_lacks_last(const struct trend *trend)
{
    return trend->last + 1 < trend->builds.count;
}

void trend_free(struct trend *trend);
