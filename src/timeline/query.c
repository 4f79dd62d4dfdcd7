#include "timeline/query.h"

enum layer span_layer(const struct span *span)
{
    switch (span->kind) {
    case SPAN_MARKER:
    case SPAN_PASS:
        return span->end > span->start ? LAYER_MARKS : LAYER_INSTANTS;
    case SPAN_FRAME_MARK:
    case SPAN_VSYNC:
    case SPAN_FLIP:
        return LAYER_INSTANTS;
    case SPAN_RUNNING:
    case SPAN_BLOCKED:
    case SPAN_OFF_CPU:
        return LAYER_SCHEDULE;
    default:
        return LAYER_ACTIVITY;
    }
}

/* A lane holds ids, so array_search() cannot reach its times. */
static inline size_t search(const struct timeline *timeline, const span_ids *lane, bool by_start, int64_t time)
{
    size_t low = 0, high = lane->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct span *span = timeline_span(timeline, lane->items[middle]);
        if ((by_start ? span->start : span->end) < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t lane_search(const struct timeline *timeline, const span_ids *lane, int64_t time)
{
    return search(timeline, lane, false, time);
}

static bool pay(struct span_query *query, uint64_t cost)
{
    return !query->budget || budget_spend(query->budget, cost);
}

static bool begin_lane(struct span_query *query)
{
    const struct track *track = timeline_track(query->timeline, query->track);

    if (query->lanes_begun == track->lanes[query->layer].count)
        return false;
    const span_ids *lane = &track->lanes[query->layer].items[query->lanes_begun++];
    if (!pay(query, lane_search_cost(lane)))
        return false;
    query->next = lane->items + search(query->timeline, lane, query->by_start, query->within.start);
    query->end = lane->items + lane->count;
    return true;
}

const struct span *query_next(struct span_query *query)
{
    if (!pay(query, 1))
        return NULL;
    do {
        if (query->next != query->end && timeline_span(query->timeline, *query->next)->start <= query->within.end)
            return timeline_span(query->timeline, *query->next++);
    } while (begin_lane(query));
    return NULL;
}

/* Instants never overlap, so they are all in the first lane. */
static const struct span *instant_at(const struct timeline *timeline, uint32_t track, int64_t time, size_t back)
{
    if (!timeline_track(timeline, track)->lanes[LAYER_INSTANTS].count)
        return NULL;

    const span_ids *lane = timeline_track(timeline, track)->lanes[LAYER_INSTANTS].items;
    size_t position = lane_search(timeline, lane, time) - back;
    return position < lane->count ? timeline_span(timeline, lane->items[position]) : NULL;
}

const struct span *instant_before(const struct timeline *timeline, uint32_t track, int64_t time)
{
    return instant_at(timeline, track, time + 1, 1);
}

const struct span *instant_after(const struct timeline *timeline, uint32_t track, int64_t time)
{
    return instant_at(timeline, track, time, 0);
}

double counter_at(const sample_list *samples, int64_t time)
{
    size_t later = array_search(samples, time, time + 1);

    return samples->items[later ? later - 1 : 0].value;
}
