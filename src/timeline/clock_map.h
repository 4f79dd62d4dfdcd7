/* Converts one clock to another through points at which both were read, and so follows their drift. */
#pragma once

#include "timeline/timeline.h"

struct clock_point {
    uint64_t ticks;
    int64_t time;
    int64_t error; /* of `time`, either way */
};

struct clock_map {
    ARRAY(struct clock_point) points;
    double ns_per_tick; /* beyond the first and last point. 0 has clock_map_fit() measure it */
    int64_t error;      /* the largest of the points that are used */
};

/* Keeps the most exact point of each `spacing` nanoseconds, and drops those far worse than their neighbours.
 * False if the points are too few to tell the clock's rate. */
bool clock_map_fit(struct clock_map *map, int64_t spacing);

int64_t clock_map_time(const struct clock_map *map, uint64_t ticks);

/* The most that a converted time can be off. Steady drift is followed between points, and adds up beyond them. */
int64_t clock_map_error(const struct clock_map *map, int64_t time);
