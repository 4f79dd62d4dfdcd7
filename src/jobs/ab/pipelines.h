/* From the pass that stands out to its pipelines, and to their shaders. */
#pragma once

#include "jobs/ab/side.h"

/* If a pass stands out, records each side once more by pipeline, and gives the comparison its ranking. A run that fails
 * costs only that. */
bool ab_rank_pipelines(struct comparison *comparison, struct ab_side sides[SIDES], struct error *err);

/* Writes the shaders of the pipelines that stand out; if none does, those of the whole pass. */
bool ab_write_shaders(const struct comparison *comparison, const char *capture, const char *folder, struct error *err);
