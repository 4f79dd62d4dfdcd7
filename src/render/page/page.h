/* The timeline as one HTML file. */
#pragma once

#include "analysis/analysis.h"

/* A browser holds no longer text than about 500 MB. */
#define PAGE_SPAN_LIMIT 20000000

/* Tracks and processes. Each is a row or an entry of a list, and a browser's calls take only so many arguments. */
#define PAGE_ROW_LIMIT 50000

/* Writes what the analysis's options select. Errors of writing stay in `out`. */
bool page_write(FILE *out, const struct analysis *analysis, const char *title, struct error *err);

/* For output_require_own(). The page of `diff` counts too. */
bool page_is_own(const char *start, size_t size);
