/* A comparison as one HTML file: a waterfall of causes over excerpts of two timelines. */
#pragma once

#include "compare/comparison.h"

/* One of a side's runs, with the trace that it was measured from. */
struct shown_run {
    const struct run *run;
    const struct timeline *timeline;
    const struct process_summary *summary;
    struct graph *graph;
};

/* The comparison is only read, though finding a span's cause takes the right to add one. Errors of writing stay in
 * `out`. */
void diff_page_write(FILE *out, struct comparison *comparison, const struct shown_run shown[SIDES]);
