/* Finding the spans of a finished timeline by time. */
#pragma once

#include "timeline/budget.h"
#include "timeline/timeline.h"

struct interval {
    int64_t start, end;
};

#define ALL_TIME ((struct interval){-TIME_LIMIT, TIME_LIMIT})

static inline struct interval span_interval(const struct span *span)
{
    return (struct interval){span->start, span->end};
}

/* The part that both share; empty if there is none. */
static inline struct interval interval_clip(struct interval a, struct interval b)
{
    int64_t start = time_max(a.start, b.start);
    return (struct interval){start, time_max(start, time_min(a.end, b.end))};
}

static inline int64_t interval_length(struct interval interval)
{
    return interval.end - interval.start;
}

static inline int64_t span_overlap(const struct span *span, struct interval within)
{
    return interval_length(interval_clip(span_interval(span), within));
}

static inline bool span_is_drivers(const struct span *span)
{
    return span->kind == SPAN_DRIVER_CALL || span->kind == SPAN_DRIVER_WAIT;
}

enum layer span_layer(const struct span *span);

/* Visits spans of one layer: lane by lane, and each lane in order of time. */
struct span_query {
    const struct timeline *timeline;
    uint32_t track;
    enum layer layer;
    struct interval within;
    bool by_start;
    struct budget *budget; /* or NULL */
    size_t lanes_begun;
    const uint32_t *next, *end; /* in the lane that was begun last */
};

const struct span *query_next(struct span_query *query); /* NULL at the end */

/* `item` points at each in turn. The outer loop only holds the query. */
#define QUERY_EACH(item, ...)                                                                                 \
    for (struct span_query item##_query = {__VA_ARGS__}; item##_query.timeline; item##_query.timeline = NULL) \
        for (const struct span *(item); ((item) = query_next(&item##_query));)

/* Those that start in an interval, its end included. This looks at no others. */
#define SPANS_STARTING(item, timeline, track, layer, within) QUERY_EACH (item, timeline, track, layer, within, true)

/* Those that touch an interval, as long as the budget holds. In a last lane whose spans overlap it may miss some. */
#define SPANS_TOUCHING(item, budget, timeline, track, layer, within) \
    QUERY_EACH (item, timeline, track, layer, within, false, budget)

/* The first position in the lane whose span ends at or after `time`. */
size_t lane_search(const struct timeline *timeline, const span_ids *lane, int64_t time);

/* How many spans that looks at, which is what a budget counts. No lane is empty. */
static inline uint64_t lane_search_cost(const span_ids *lane)
{
    return 64 - __builtin_clzll(lane->count);
}

/* The track's last instant at or before `time`, and its first at or after; or NULL. */
const struct span *instant_before(const struct timeline *timeline, uint32_t track, int64_t time);
const struct span *instant_after(const struct timeline *timeline, uint32_t track, int64_t time);

/* The counter's value at `time`: that of its last sample by then, or of its first. It must have a sample. */
double counter_at(const sample_list *samples, int64_t time);
