#include "analysis/graph/turns.h"

static int compare_turns(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    return a->time.start != b->time.start ? compare_i64(a->time.start, b->time.start) : compare_u64(a->span, b->span);
}

turn_list turns_build(const struct timeline *timeline, uint32_t queue)
{
    turn_list turns = {0};
    int64_t free_at = -TIME_LIMIT;

    ARRAY_EACH (lane, &timeline_track(timeline, queue)->lanes[LAYER_ACTIVITY]) {
        ARRAY_EACH (id, lane)
            array_add(&turns, (struct turn){span_interval(timeline_span(timeline, *id)), *id});
    }
    array_sort(&turns, compare_turns);

    /* A packet whose end was never seen must not hide all that follow it. */
    ARRAY_EACH (turn, &turns) {
        if (timeline_span(timeline, turn->span)->flags & SPAN_INCOMPLETE && turn < array_last(&turns))
            turn->time.end = time_min(turn->time.end, turn[1].time.start);
        turn->time.start = time_max(turn->time.start, free_at);
        free_at = turn->time.end = time_max(turn->time.end, turn->time.start);
    }
    return turns;
}
