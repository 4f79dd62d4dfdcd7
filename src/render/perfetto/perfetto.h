/* A timeline and its analysis as a Perfetto trace. */
#pragma once

#include "analysis/analysis.h"

void perfetto_write(FILE *stream, const struct analysis *analysis);

/* For output_require_own(). */
bool perfetto_is_own(const char *start, size_t size);
