/* The warnings of a log: how many of each, and which of them came with a hitch. */
#include "analysis/analyser.h"

#include <math.h>

/* A warning that comes all the time is also in every hitch. It stands out only where the run's rate makes so many of it
 * rare: by this many standard deviations of a Poisson count. */
#define LEAST_DEVIATIONS 3

static uint32_t find_track(const struct timeline *timeline, uint32_t process)
{
    ARRAY_EACH (track, &timeline->tracks) {
        if (track->kind == TRACK_LOG && track->process == process)
            return track - timeline->tracks.items + 1;
    }
    return 0;
}

static int compare_counts(const void *left, const void *right)
{
    const struct log_count *a = left, *b = right;

    return a->stands_out != b->stands_out ? b->stands_out - a->stands_out : compare_u64(b->count, a->count);
}

/* `ids` has each name's place in `counts`, from 1. */
static void count_warning(log_counts *counts, struct map *ids, const struct timeline *timeline, const struct span *span)
{
    uint64_t id = map_get(ids, span->name, 0);

    if (!id) {
        array_add(counts, (struct log_count){.first = timeline_span_id(timeline, span)});
        map_put(ids, span->name, 0, id = counts->count);
    }
    struct log_count *count = &counts->items[id - 1];
    count->count += span->value;
    if (span->start < timeline_span(timeline, count->first)->start)
        count->first = timeline_span_id(timeline, span);
}

/* A timestamp is earlier than its warning, so one from just before a frame may belong to it. */
static bool may_fall_in(const struct span *span, struct interval time)
{
    return span->start + (span->flags & SPAN_INFERRED ? LOG_TIME_ERROR : NS_PER_MS) > time.start &&
           span->start < time.end;
}

static struct interval hitch_time(const struct process_summary *summary, const struct hitch *hitch)
{
    const struct frame *frame = summary->frames.items[hitch->frame].frame;

    return (struct interval){frame->start, frame->end};
}

static void count_in_hitch(const struct timeline *timeline, uint32_t track, struct interval time, log_counts *counts)
{
    struct interval around = {time.start - LOG_TIME_ERROR, time.end};
    struct map ids = {0};

    SPANS_STARTING (span, timeline, track, LAYER_INSTANTS, around) {
        if (may_fall_in(span, time))
            count_warning(counts, &ids, timeline, span);
    }
    map_free(&ids);
}

/* Fills `counts` by name, and returns the time of the frames that are no hitches. */
static int64_t count_outside_hitches(const struct timeline *timeline, uint32_t track,
                                     const struct process_summary *summary, struct map *counts)
{
    struct interval all = {summary->frames.items->frame->start, array_last(&summary->frames)->end};
    int64_t time = interval_length(all);

    SPANS_STARTING (span, timeline, track, LAYER_INSTANTS, all)
        map_put(counts, span->name, 0, map_get(counts, span->name, 0) + span->value);
    ARRAY_EACH (hitch, &summary->hitches) {
        time -= interval_length(hitch_time(summary, hitch));
        ARRAY_EACH (count, &hitch->log) {
            uint32_t name = timeline_span(timeline, count->first)->name;
            uint64_t left = map_get(counts, name, 0);
            map_put(counts, name, 0, left - min_u64(left, count->count));
        }
    }
    return time_max(time, 1);
}

static void judge_hitches(const struct timeline *timeline, uint32_t track, struct process_summary *summary)
{
    struct map outside = {0};
    double other_time = (double)count_outside_hitches(timeline, track, summary, &outside);

    ARRAY_EACH (hitch, &summary->hitches) {
        double share = (double)(interval_length(hitch_time(summary, hitch)) + LOG_TIME_ERROR) / other_time;
        ARRAY_EACH (count, &hitch->log) {
            double expected = share * (double)map_get(&outside, timeline_span(timeline, count->first)->name, 0);
            count->stands_out = (double)count->count > expected + LEAST_DEVIATIONS * sqrt(expected);
        }
        array_sort(&hitch->log, compare_counts);
    }
    map_free(&outside);
}

void log_count_warnings(const struct analyser *analyser, struct process_summary *summary)
{
    const struct timeline *timeline = analyser->timeline;
    struct map ids = {0};

    if (!analyser->has_log)
        return;
    uint32_t track = find_track(timeline, summary->process);
    if (!track)
        return;
    SPANS_STARTING (span, timeline, track, LAYER_INSTANTS, analyser->analysis->options.range)
        count_warning(&summary->log, &ids, timeline, span);
    array_sort(&summary->log, compare_counts);
    map_free(&ids);
    ARRAY_EACH (hitch, &summary->hitches)
        count_in_hitch(timeline, track, hitch_time(summary, hitch), &hitch->log);
    if (summary->hitches.count)
        judge_hitches(timeline, track, summary);
}
