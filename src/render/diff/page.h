/* A comparison as one HTML file: a waterfall of causes over excerpts of its runs' timelines. */
#pragma once

#include "compare/comparison.h"

/* The trace that a run was measured from. */
struct run_trace {
    const struct analysis *analysis;
    const struct process_summary *summary;
};

/* Gives one run's trace, which need last only until the next call for that side. */
struct run_source {
    bool (*load)(void *context, size_t side, const struct run *run, struct run_trace *trace, struct error *err);
    void *context;
};

/* The comparison is only read, though finding a span's cause takes the right to add one. Errors of writing stay in
 * `out`. */
bool diff_page_write(FILE *out, struct comparison *comparison, struct run_source source, struct error *err);
