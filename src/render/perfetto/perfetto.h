/* A timeline and its analysis as a Perfetto trace. */
#pragma once

#include "analysis/analysis.h"

void perfetto_write(FILE *stream, const struct analysis *analysis);
