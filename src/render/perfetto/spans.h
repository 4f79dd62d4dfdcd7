/* A timeline's spans as Perfetto slices, and their origins and causes as flows. */
#pragma once

#include "analysis/analysis.h"
#include "render/perfetto/tracks.h"

void perfetto_write_spans(struct perfetto_tracks *tracks, const struct analysis *analysis);
