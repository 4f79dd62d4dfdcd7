/* Whether a level of memory rises steadily to the end of a time, as a leak does. docs/memory.md has the rule. */
#pragma once

#include "timeline/query.h"

struct process_summary;

#define GROWTH_LEAST_TIME (NS_PER_S / 2)
#define GROWTH_LEAST_BYTES (4 * MIB)

enum growth_kind {
    GROWTH_UNKNOWN, /* the time is too short, or the trace has no such level */
    GROWTH_NONE,
    GROWTH_STEADY,
};

struct growth {
    enum growth_kind kind;
    struct interval time; /* of steady growth; else all that was looked at */
    double rate;          /* bytes a second; 0 unless it is steady */
};

typedef double level_reader(const void *source, int64_t time);

/* By the clock, or else by the summary's frames. */
struct growth growth_find(level_reader *level_at, const void *source, struct interval time,
                          const struct process_summary *summary);
