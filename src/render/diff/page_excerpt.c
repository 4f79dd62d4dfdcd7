/* Holds the spans of the frames worth a look, and of as many of their neighbours as keep the page small. */
#include "render/diff/page_excerpt.h"

#include "analysis/graph/graph.h"

/* Held on either side of a wanted frame whatever they cost, since a frame's work runs late. */
#define LEAST_NEIGHBOURS 2

/* The process's tracks, and the engines that it uses: first those on the critical path, then the busiest. */
static void choose_tracks(struct excerpt *excerpt)
{
    const struct timeline *timeline = excerpt->trace.analysis->timeline;
    const uint64_t on_path = UINT64_C(1) << 40;
    uint32_t process = excerpt->trace.summary->process;
    uint64_t *weights = xcalloc(timeline->tracks.count + 1, sizeof(*weights));
    ARRAY(struct keyed) order = {0};

    ARRAY_EACH (span, &timeline->spans) {
        if (span->process != process || span_layer(span) == LAYER_INSTANTS)
            continue;
        weights[span->track]++;
        weights[span->track] |= span->kind == SPAN_WORK || span->kind == SPAN_PRESENT ? on_path : 0;
    }
    ARRAY_EACH (step, &excerpt->run->steps[excerpt->comparison->measure])
        weights[step->track] |= on_path;
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        weights[id] += track->process == process ? track->cpu_samples.count : 0;
        weights[id] += track->kind == TRACK_DISPLAY;
        if (weights[id])
            array_add(&order, (struct keyed){~weights[id], id});
    }
    sort_keyed(order.items, order.count);
    for (size_t i = 0; i < min_u64(order.count, EXCERPT_TRACK_LIMIT); i++)
        array_add(&excerpt->tracks, order.items[i].index);
    excerpt->tracks_left_out = order.count - excerpt->tracks.count;
    array_free(&order);
    free(weights);
}

/* The spans that are long enough and begin in the interval. */
static size_t count_spans(const struct excerpt *excerpt, struct interval time)
{
    size_t count = 0;

    ARRAY_EACH (track, &excerpt->tracks) {
        for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
            SPANS_STARTING (span, excerpt->trace.analysis->timeline, *track, layer, time)
                count += span->start < time.end && span->end - span->start >= excerpt->least_length;
        }
    }
    return count;
}

/* Holds the frames at that distance from each wanted one. Returns false at the first that does not fit. */
static bool hold_neighbours(struct excerpt *excerpt, bool *is_held, size_t distance, size_t *spans)
{
    const struct run *run = excerpt->run;

    for (size_t i = 0; i < 2 * excerpt->wanted.count; i++) {
        size_t middle = excerpt->wanted.items[i / 2], at = i % 2 ? middle + distance : middle - distance;
        if (at >= run->frames.count || is_held[at])
            continue;
        *spans += count_spans(excerpt, run->frames.items[at].time);
        if (distance > LEAST_NEIGHBOURS && *spans > excerpt->span_budget)
            return false;
        is_held[at] = true;
        excerpt->held_frames++;
    }
    return excerpt->held_frames < run->frames.count;
}

static void join_stretches(struct excerpt *excerpt, const bool *is_held)
{
    for (size_t i = 0; i < excerpt->run->frames.count; i++) {
        struct interval time = excerpt->run->frames.items[i].time;
        struct interval *last = excerpt->stretches.count ? array_last(&excerpt->stretches) : NULL;
        if (!is_held[i])
            continue;
        if (last && (is_held[i - 1] || time.start <= last->end))
            last->end = time_max(last->end, time.end);
        else
            array_add(&excerpt->stretches, time);
    }
}

/* Where even the nearest frames are too much, their shortest spans give way. */
static void thin_out(struct excerpt *excerpt)
{
    for (;;) {
        size_t count = 0;
        ARRAY_EACH (stretch, &excerpt->stretches)
            count += count_spans(excerpt, *stretch);
        if (count <= EXCERPT_SPAN_LIMIT || excerpt->least_length > TIME_LIMIT)
            return;
        excerpt->least_length = time_max(2 * excerpt->least_length, 500);
    }
}

/* A coarse comparison has no path, only each frame's parts: they are laid end to end. Of busy times the longer counts.
 */
static void add_parts(struct excerpt *excerpt)
{
    enum measure measure = excerpt->comparison->measure;
    const share_list *shares = &excerpt->run->shares[measure];

    for (size_t first = 0, end; first < shares->count; first = end) {
        uint32_t frame = shares->items[first].frame;
        struct interval left = excerpt->run->frames.items[frame].time;
        const struct share *longest = &shares->items[first];
        for (end = first; end < shares->count && shares->items[end].frame == frame; end++)
            longest = shares->items[end].critical > longest->critical ? &shares->items[end] : longest;
        for (size_t i = first; i < end; i++) {
            const struct share *share = &shares->items[i];
            struct interval part =
                interval_clip(left, (struct interval){left.start, left.start + time_from_double(share->critical)});
            if (!interval_length(part) || (measure == MEASURE_BUSY && share != longest))
                continue;
            array_add(&excerpt->path, (struct path_step){.time = part, .cause = share->cause});
            left.start = part.end;
        }
    }
}

static void find_path(struct excerpt *excerpt)
{
    struct cause_mapping mapping = {&excerpt->trace.analysis->graph->causes, &excerpt->comparison->causes};

    if (excerpt->comparison->is_coarse)
        add_parts(excerpt);
    ARRAY_EACH (step, &excerpt->run->steps[excerpt->comparison->measure])
        array_add(&excerpt->path, (struct path_step){.time = step->time, .track = step->track, .cause = step->cause});
    ARRAY_EACH (step, &excerpt->path)
        step->cause = causes_map(&mapping, step->cause);
    array_free(&mapping.ids);
}

void excerpt_choose(struct excerpt *excerpt)
{
    bool *is_held = xcalloc(excerpt->run->frames.count, sizeof(*is_held));
    size_t distance = 0, spans = 0;

    choose_tracks(excerpt);
    while (hold_neighbours(excerpt, is_held, distance, &spans))
        distance++;
    join_stretches(excerpt, is_held);
    thin_out(excerpt);
    find_path(excerpt);
    free(is_held);
}

void excerpt_free(struct excerpt *excerpt)
{
    array_free(&excerpt->wanted);
    array_free(&excerpt->tracks);
    array_free(&excerpt->stretches);
    array_free(&excerpt->path);
}
