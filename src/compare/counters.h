/* The counters that the program reports, side against side. */
#pragma once

#include "compare/comparison.h"

/* The means are of the values that it was given in the compared frames; NAN for a side that lacks it. */
struct counter_change {
    const char *name;
    double means[SIDES];
    bool differs; /* by over 5%, and no run of one side lies among the other's */
};

typedef ARRAY(struct counter_change) counter_changes;

/* Those that differ come first. The names are the runs'. For array_free(). */
counter_changes counters_compare(const struct comparison *comparison);
