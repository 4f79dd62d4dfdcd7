/* The limits on input. They hold on every system, lie above what users bring, and are stated in docs/limits.md. */
#pragma once

#include "base/util.h"

#define SPAN_LIMIT 100000000       /* spans, frames and samples of one trace */
#define TRACK_LIMIT 500000         /* threads, queues, engines, displays and counters of one trace */
#define PLACEMENT_LIMIT 16000000   /* placed resources and mapped tiles of one capture */
#define NAME_SIZE_LIMIT (16 * KIB) /* in a trace. Reports repeat a name for each use */
#define LINE_SIZE_LIMIT MIB
#define NESTING_LIMIT 64

/* Against quadratic work. A step takes about as long as one look at a span or a tile. */
#define STEP_LIMIT (UINT64_C(1) << 28)

/* Real files decompress to about ten times their size. The first bytes are exempt, since a short file can do better. */
#define DECOMPRESSION_RATIO_LIMIT 100
#define DECOMPRESSION_EXEMPT (128 * MIB)
