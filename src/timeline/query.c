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
        return LAYER_SCHEDULE;
    default:
        return LAYER_ACTIVITY;
    }
}

size_t lane_search(const struct timeline *timeline, const span_ids *lane, int64_t time)
{
    size_t low = 0, high = lane->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (timeline_span(timeline, lane->items[middle])->end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct span_query query_open(const struct timeline *timeline, uint32_t track, enum layer layer, struct interval within)
{
    const span_ids *lanes = timeline_track(timeline, track)->lanes[layer].items;
    size_t count = timeline_track(timeline, track)->lanes[layer].count;

    if (!count)
        return (struct span_query){timeline};
    return (struct span_query){timeline, lanes, lanes + count, lane_search(timeline, lanes, within.start), within};
}

const struct span *query_next(struct span_query *query)
{
    while (query->lane != query->lanes_end) {
        if (query->next < query->lane->count) {
            const struct span *span = timeline_span(query->timeline, query->lane->items[query->next++]);
            if (span->start <= query->within.end)
                return span;
        }
        if (++query->lane != query->lanes_end)
            query->next = lane_search(query->timeline, query->lane, query->within.start);
    }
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

double counter_at(const struct track *counter, int64_t time)
{
    size_t low = 0, high = counter->samples.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(counter->samples.items[middle].time <= time ? &low : &high) = middle;
    }
    return counter->samples.items[low].value;
}
