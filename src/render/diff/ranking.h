/* What the pipelines of the pass that stands out show. */
#pragma once

#include "compare/comparison.h"

/* Adds nothing if there is no ranking. */
void ranking_describe(const struct comparison *comparison, struct buffer *out);
