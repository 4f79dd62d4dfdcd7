/* How evenly a process's frames come, and reach the screen. docs/pacing.md has the definitions. */
#pragma once

#include "analysis/statistics.h"
#include "timeline/timeline.h"

enum pattern_kind {
    PATTERN_LONG,    /* every Nth frame takes longer; with 2, frames alternate */
    PATTERN_DROPPED, /* every Nth frame is dropped */
    PATTERN_HELD,    /* every Nth frame that is shown stays on the screen longer */
    PATTERN_HITCH,   /* a hitch comes by the clock */
    PATTERN_KINDS,
};

/* Times are medians. */
struct pattern {
    size_t count;   /* how often it repeats; 0 if there is no such pattern */
    uint32_t every; /* frames */
    double period;
    double usual, longer; /* the other frames, and those */
    double share;         /* of the frames, that lie within it */
};

/* The changes of the screen that a rendered frame accounts for: its own, and those of generated frames before it. */
struct screen_changes {
    float time, variation; /* sums: of the intervals, and of how far each is from the one before */
    uint32_t count, variations;
};

/* All that is not known is NAN. */
struct smoothness {
    uint64_t shown, dropped;
    struct distribution variation, displayed, displayed_variation, latency, display_latency;
    double low_1, low_01; /* mean lengths of the longest 1% and 0.1% of the frames */
    struct pattern patterns[PATTERN_KINDS];
};

#define LOW_1 0.01
#define LOW_01 0.001

/* One of a frame_screen's times, or TIME_UNKNOWN. */
static inline int64_t screen_time(float time)
{
    return time > 0 ? time_from_double(time) : TIME_UNKNOWN;
}
