/* What is known of how a D3D9 device's clock stands to the CPU's. Direct3D 9 cannot be asked, but a timestamp is taken
 * after it was issued and before it was read. Each such bracket narrows the offset, and drift widens it again.
 * Times are in seconds, the CPU's by QueryPerformanceCounter. A zeroed clock knows nothing. */
#pragma once

#include "base/util.h"

struct d3d9_offset {
    double at;        /* on the CPU's clock */
    double low, high; /* the CPU's clock less the GPU's lay between these */
};

struct d3d9_clock {
    bool is_known;
    struct d3d9_offset offset;
    struct d3d9_offset anchor;    /* an early, narrow one, against which drift is measured */
    double drift_low, drift_high; /* seconds a second */
};

/* The GPU's clock read `gpu` at some moment from `issued` to `seen`. */
void d3d9_clock_observe(struct d3d9_clock *clock, double issued, double gpu, double seen);

struct d3d9_offset d3d9_clock_offset(const struct d3d9_clock *clock, double at);

/* Half the offset's range, or infinity. */
double d3d9_clock_error(const struct d3d9_clock *clock, double at);
