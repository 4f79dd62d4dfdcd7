/* Which of an ETW provider's events are wanted, in the terms of its enable callback. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

struct etw_filter {
    uint8_t level;     /* the most verbose. 0 is off here, but a callback would take it for every level */
    uint64_t keywords; /* MatchAnyKeyword */
};

#define ETW_FILTER_ALL ((struct etw_filter){UINT8_MAX, UINT64_MAX})
#define ETW_FILTER_OFF ((struct etw_filter){0, 0})

/* As in TraceLogging and mc.exe's code, an event of level 0 or without keywords passes that test always. */
static inline bool etw_filter_passes(struct etw_filter filter, uint8_t level, uint64_t keyword)
{
    return filter.level && level <= filter.level && (!keyword || keyword & filter.keywords);
}

static inline bool etw_filter_equals(struct etw_filter a, struct etw_filter b)
{
    return a.level == b.level && a.keywords == b.keywords;
}

/* For many threads. A reader may see the halves of two filters, which misjudges an event at the moment of a change. */
struct etw_shared_filter {
    _Atomic uint8_t level;
    _Atomic uint64_t keywords;
};

static inline struct etw_filter etw_shared_filter_get(const struct etw_shared_filter *shared)
{
    return (struct etw_filter){atomic_load_explicit(&shared->level, memory_order_relaxed),
                               atomic_load_explicit(&shared->keywords, memory_order_relaxed)};
}

static inline void etw_shared_filter_set(struct etw_shared_filter *shared, struct etw_filter filter)
{
    atomic_store(&shared->keywords, filter.keywords);
    atomic_store(&shared->level, filter.level);
}
