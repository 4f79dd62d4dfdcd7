/* What `run --kernel` writes to trace_marker, and merging reads: this, and the nanoseconds since 1970. */
#pragma once

#define SYNC_MARKER_PREFIX "dxparity sync "
