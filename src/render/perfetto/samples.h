#pragma once

#include "analysis/analysis.h"
#include "render/perfetto/tracks.h"

/* The CPU samples that the analysis's options select. */
void perfetto_write_samples(struct perfetto_tracks *tracks, const struct analysis *analysis);
