#include "win/recorder/d3d9/clock.h"

#include <math.h>

#define CRYSTAL_TOLERANCE 100e-6 /* how far two clocks' rates are taken to differ, until that has been measured */
#define WANDER 3e-6              /* how far a rate is taken to stray from its mean, as the temperature changes */
#define ANCHOR_SECONDS 0.25      /* an anchor this young gives way to a narrower offset */

static double width(struct d3d9_offset offset)
{
    return offset.high - offset.low;
}

struct d3d9_offset d3d9_clock_offset(const struct d3d9_clock *clock, double at)
{
    double elapsed = at - clock->offset.at;

    return (struct d3d9_offset){at, clock->offset.low + clock->drift_low * elapsed,
                                clock->offset.high + clock->drift_high * elapsed};
}

double d3d9_clock_error(const struct d3d9_clock *clock, double at)
{
    return clock->is_known ? width(d3d9_clock_offset(clock, at)) / 2 : INFINITY;
}

static void measure_drift(struct d3d9_clock *clock)
{
    struct d3d9_offset from = clock->anchor, to = clock->offset;
    double elapsed = to.at - from.at;

    if (width(to) < width(from) / (elapsed < ANCHOR_SECONDS ? 1 : 4))
        clock->anchor = to;
    if (elapsed < ANCHOR_SECONDS)
        return;
    double low = (to.low - from.high) / elapsed - WANDER, high = (to.high - from.low) / elapsed + WANDER;
    if (high - low < clock->drift_high - clock->drift_low) {
        clock->drift_low = low;
        clock->drift_high = high;
    }
}

void d3d9_clock_observe(struct d3d9_clock *clock, double issued, double gpu, double seen)
{
    double slack = (seen - issued) * CRYSTAL_TOLERANCE;
    struct d3d9_offset bracket = {seen, issued - gpu - slack, seen - gpu + slack};
    struct d3d9_offset known = d3d9_clock_offset(clock, seen);

    /* What contradicts all that was known shows that a clock has jumped, or runs at another rate. */
    if (!clock->is_known || bracket.low > known.high || bracket.high < known.low) {
        *clock = (struct d3d9_clock){true, bracket, bracket, -CRYSTAL_TOLERANCE, CRYSTAL_TOLERANCE};
        return;
    }
    clock->offset = (struct d3d9_offset){seen, fmax(known.low, bracket.low), fmin(known.high, bracket.high)};
    measure_drift(clock);
}
