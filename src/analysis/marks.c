/* Which of the program's own names fits a stretch of time. */
#include "analysis/analyser.h"

struct choice {
    const struct span *span; /* the longest instance of the name that covers the most */
    int64_t covered;         /* by that name */
    int64_t all_covered;     /* by the whole lane */
};

static struct choice choose_in_lane(struct analyser *analyser, const span_ids *lane, struct interval within)
{
    const struct timeline *timeline = analyser->timeline;
    size_t first = lane_search(timeline, lane, within.start), end = first;
    struct choice choice = {0};
    uint32_t name = 0;

    budget_spend(analyser->budget, lane_search_cost(lane));
    for (; end < lane->count && timeline_span(timeline, lane->items[end])->start < within.end &&
           budget_spend(analyser->budget, 2);
         end++) {
        const struct span *span = timeline_span(timeline, lane->items[end]);
        if (span->kind == SPAN_MARKER && span->flags & SPAN_INCOMPLETE)
            continue;
        int64_t *sum = &analyser->sums[span->name];
        choice.all_covered = time_sum(choice.all_covered, span_overlap(span, within));
        *sum = time_sum(*sum, span_overlap(span, within));
        if (*sum > choice.covered) {
            choice.covered = *sum;
            name = span->name;
        }
    }
    for (size_t i = first; i < end; i++) {
        const struct span *span = timeline_span(timeline, lane->items[i]);
        analyser->sums[span->name] = 0;
        if (choice.covered && span->name == name &&
            (!choice.span || span_overlap(span, within) > span_overlap(choice.span, within)))
            choice.span = span;
    }
    return choice;
}

const struct span *marks_dominant(struct analyser *analyser, uint32_t track, struct interval within, int64_t *covered)
{
    const struct track *marked = timeline_track(analyser->timeline, track);
    const struct span *dominant = NULL;

    /* The last lane may hold every marker that a program forgets to end, one for each frame. */
    *covered = 0;
    for (size_t depth = 0; depth < min_u64(marked->lanes[LAYER_MARKS].count, LANE_LIMIT - 1); depth++) {
        struct choice choice = choose_in_lane(analyser, &marked->lanes[LAYER_MARKS].items[depth], within);

        /* A child is the better name if it took longer than its parent did outside all its children. */
        if (dominant && (!choice.span || choice.covered < interval_length(within) - choice.all_covered))
            break;
        if (!choice.span)
            continue;
        *covered = dominant ? *covered : choice.all_covered;
        dominant = choice.span;
        within = interval_clip(within, span_interval(dominant));
    }
    return dominant;
}

bool marks_widest_gap(struct analyser *analyser, uint32_t thread, struct interval within, const struct span *ends[2])
{
    const struct timeline *timeline = analyser->timeline;
    const struct span *before = instant_before(timeline, thread, within.start),
                      *after = instant_after(timeline, thread, within.end), *previous = NULL;
    struct interval around = {before ? before->start : within.start, after ? after->start : within.end};
    int64_t widest = 0;

    SPANS_TOUCHING (span, analyser->budget, timeline, thread, LAYER_INSTANTS, around) {
        if (span->kind != SPAN_MARKER)
            continue;
        int64_t width =
            previous ? interval_length(interval_clip((struct interval){previous->start, span->start}, within)) : 0;
        if (width > widest) {
            widest = width;
            ends[0] = previous;
            ends[1] = span;
        }
        previous = span;
    }
    return widest && widest >= interval_length(within) / 2;
}
