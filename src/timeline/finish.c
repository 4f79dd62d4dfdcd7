/* Puts what an importer added in order. */
#include "timeline/query.h"

/* The lowest lane that is free at the span's start. For nested spans that is their depth. */
static void add_to_lane(struct timeline *timeline, uint32_t id)
{
    struct span *span = timeline_span(timeline, id);
    enum layer layer = span_layer(span);
    __typeof__(timeline->tracks.items->lanes[0]) *lanes = &timeline_track(timeline, span->track)->lanes[layer];
    size_t lane = 0;

    while (lane < lanes->count && lane < LANE_LIMIT - 1 &&
           timeline_span(timeline, *array_last(&lanes->items[lane]))->end > span->start)
        lane++;
    if (lane == lanes->count)
        array_add(lanes, (span_ids){0});
    array_add(&lanes->items[lane], id);
    span->lane = lane;
}

static void add_frame(struct timeline *timeline, struct map *last_ends, uint32_t id)
{
    const struct span *span = timeline_span(timeline, id);

    if (span->start < timeline->loaded_at)
        return;
    uint32_t previous = map_put(last_ends, span->process, span->value, id);
    timeline_add_frame(timeline, span->process,
                       (struct frame){previous ? timeline_span(timeline, previous)->start : span->start, span->start,
                                      span->value, TIME_UNKNOWN, id, previous ? 0 : FRAME_NO_LENGTH});
}

/* What ends a frame of each process: nothing if the importer gave frames, else Present, else the program's mark. */
static uint8_t *find_frame_enders(const struct timeline *timeline)
{
    uint8_t *enders = xcalloc(timeline->processes.count + 1, 1);

    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_PRESENT || (span->kind == SPAN_FRAME_MARK && !enders[span->process]))
            enders[span->process] = span->kind;
    }
    for (size_t id = 0; id <= timeline->processes.count; id++) {
        if (!id || !enders[id] || timeline_process(timeline, id)->frames.count)
            enders[id] = SPAN_KINDS;
    }
    return enders;
}

static int compare_samples(const void *a, const void *b)
{
    return compare_i64(((const struct sample *)a)->time, ((const struct sample *)b)->time);
}

static int compare_cpu_samples(const void *a, const void *b)
{
    return compare_i64(((const struct cpu_sample *)a)->time, ((const struct cpu_sample *)b)->time);
}

static int compare_frames(const void *a, const void *b)
{
    return compare_i64(((const struct frame *)a)->end, ((const struct frame *)b)->end);
}

static void clamp_tally(struct tally *tally)
{
    tally->time = time_clamp(tally->time);
    tally->spent = time_clamp(tally->spent);
}

static void finish_process(struct process *process)
{
    ARRAY_EACH (frame, &process->frames) {
        frame->end = time_clamp(frame->end);
        frame->start = time_min(time_clamp(frame->start), frame->end);
        frame->gpu_busy = frame->gpu_busy == TIME_UNKNOWN ? TIME_UNKNOWN : time_clamp(frame->gpu_busy);
    }
    array_sort(&process->frames, compare_frames);
    process->recorded_until = time_clamp(process->recorded_until);
    ARRAY_EACH (tally, &process->tallies)
        clamp_tally(tally);
    ARRAY_EACH (tally, &process->pipelines)
        clamp_tally(tally);
}

static void finish_track(struct track *track)
{
    ARRAY_EACH (sample, &track->samples)
        sample->time = time_clamp(sample->time);
    array_sort(&track->samples, compare_samples);
    ARRAY_EACH (sample, &track->cpu_samples)
        sample->time = time_clamp(sample->time);
    array_sort(&track->cpu_samples, compare_cpu_samples);
}

static bool outlasts(const struct span *mark, const struct span *other)
{
    return mark->track == other->track && mark->end > other->end && span_layer(mark) == LAYER_MARKS &&
           span_layer(other) == LAYER_MARKS;
}

/* By start. Of spans that start together the one added first comes first, unless it is nested in a later one. */
static struct keyed *order_spans(struct timeline *timeline)
{
    size_t count = timeline->spans.count;
    struct keyed *order = xcalloc(count, sizeof(*order));

    for (size_t i = 0; i < count; i++) {
        struct span *span = &timeline->spans.items[i];
        span->start = time_clamp(span->start);
        span->end = time_max(span->start, time_clamp(span->end));
        if (span->kind == SPAN_PASS)
            span->value = min_u64(span->value, TIME_LIMIT);
        span->process = span->process ? span->process : timeline_track(timeline, span->track)->process;
        order[i] = (struct keyed){time_key(span->start), i + 1};
    }
    sort_keyed(order, count);

    for (size_t i = 1; i < count; i++) {
        struct keyed outer = order[i];
        size_t at = i;
        for (; at && i - at < LANE_LIMIT && order[at - 1].key == outer.key &&
               outlasts(timeline_span(timeline, outer.index), timeline_span(timeline, order[at - 1].index));
             at--)
            order[at] = order[at - 1];
        order[at] = outer;
    }
    return order;
}

void timeline_finish(struct timeline *timeline)
{
    struct keyed *order = order_spans(timeline);
    uint8_t *enders = find_frame_enders(timeline);
    struct map last_ends = {0};

    timeline->start = time_clamp(timeline->start);
    timeline->end = time_clamp(timeline->end);
    timeline->complete_from = time_clamp(timeline->complete_from);
    timeline->loaded_at = time_clamp(timeline->loaded_at);
    timeline->clock_error = time_clamp(timeline->clock_error);
    for (size_t i = 0; i < timeline->spans.count; i++) {
        const struct span *span = timeline_span(timeline, order[i].index);
        add_to_lane(timeline, order[i].index);
        timeline->end = time_max(timeline->end, span->end);
        if (span->kind == enders[span->process])
            add_frame(timeline, &last_ends, order[i].index);
    }
    ARRAY_EACH (track, &timeline->tracks)
        finish_track(track);
    ARRAY_EACH (process, &timeline->processes)
        finish_process(process);
    map_free(&last_ends);
    free(enders);
    free(order);
}
