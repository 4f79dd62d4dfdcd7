/* What adds up over a run: times by name, and slow first uses of pipelines. */
#include "analysis/analyser.h"

#include <string.h>

/* A first use is slow if it takes this many times as long as nearly all the others, and this much longer. */
#define SLOW_FACTOR 2
#define SLOW_EXCESS NS_PER_MS
#define USUAL_QUANTILE 0.9

/* `ids` finds an entry by its list, and its key or else its names. */
static void add_time(struct map *ids, named_times *list, struct named_time time)
{
    uint64_t names = time.key ? time.key : (uint64_t)time.name << 32 | time.other;
    uint64_t id = map_get(ids, (uintptr_t)list, names);

    if (!id) {
        array_add(list, (struct named_time){time.name, time.other, .depth = time.depth, .key = time.key,
                                            .is_estimated = time.is_estimated});
        map_put(ids, (uintptr_t)list, names, id = list->count);
    }
    struct named_time *entry = &list->items[id - 1];
    entry->count += time.count;
    entry->total = time_sum(entry->total, time.total);
    entry->loading = time_sum(entry->loading, time.loading);
    if (time.longest >= entry->longest)
        entry->detail = time.detail;
    entry->longest = time_max(entry->longest, time.longest);
}

static bool stands_for_vulkans_present(const struct timeline *timeline, const struct span *span)
{
    const struct process *process = timeline_process(timeline, span->process);

    return span->kind == SPAN_PRESENT && process->times_driver && !process->times_calls;
}

static void add_span(struct analyser *analyser, struct map *ids, struct process_summary *summary,
                     const struct span *span)
{
    int64_t length = span->kind == SPAN_PASS ? (int64_t)span->value : span->end - span->start;
    struct named_time time = {span->name, 0, 1, length, length, span->lane};
    enum layer layer = span_layer(span);
    bool is_loading = span->start < summary->frames_from;

    time.loading = is_loading ? length : 0;
    if (span->kind == SPAN_PASS && layer == LAYER_MARKS && !(span->flags & SPAN_INCOMPLETE)) {
        time.key = span->object;
        time.detail = span->object ? span->detail : 0;
        add_time(ids, &summary->passes, time);
    } else if (span->kind == SPAN_WORK && !timeline_track(analyser->timeline, span->track)->process) {
        time.name = timeline_track(analyser->timeline, span->track)->name;
        add_time(ids, &summary->engines, time);
    } else if (span->kind == SPAN_WORK && span->flags & SPAN_OF_RUNTIME) {
        time.depth = 0;
        add_time(ids, &summary->runtime_work, time);
    } else if (span->kind == SPAN_MARKER && layer == LAYER_MARKS && !(span->flags & SPAN_INCOMPLETE) &&
               (span->track == summary->thread || !summary->thread)) {
        time.longest = time.total = analyser_own_time(analyser, span->track, span_interval(span));
        time.loading = is_loading ? time.total : 0;
        add_time(ids, &summary->markers, time);
    } else if (layer == LAYER_ACTIVITY && timeline_track(analyser->timeline, span->track)->kind == TRACK_THREAD &&
               span->kind != SPAN_SLEEP && length && !stands_for_vulkans_present(analyser->timeline, span)) {
        add_time(ids, &summary->calls, time);
    }
}

static void add_gaps(struct analyser *analyser, struct map *ids, struct process_summary *summary)
{
    const struct span *previous = NULL;

    SPANS_STARTING (span, analyser->timeline, summary->thread, LAYER_INSTANTS, analyser->analysis->options.range) {
        if (span->kind != SPAN_MARKER)
            continue;
        if (previous) {
            struct interval gap = {previous->start, span->start};
            int64_t own = analyser_own_time(analyser, summary->thread, gap);
            add_time(ids, &summary->gaps, (struct named_time){previous->name, span->name, 1, own, own});
        }
        previous = span;
    }
}

static uint64_t kind_of_work(const struct span *span)
{
    return (uint64_t)span->name << 32 | span->object;
}

static bool is_timed_work(const struct span *span)
{
    return span->kind == SPAN_WORK || (span->kind == SPAN_PASS && span_layer(span) == LAYER_MARKS);
}

/* Compares each first use of a pipeline with the other instances of the same pass or list. */
static void find_compiles(struct analyser *analyser)
{
    const struct timeline *timeline = analyser->timeline;
    ARRAY(time_list) others = {0};
    span_ids firsts = {0};
    struct map ids = {0};

    ARRAY_EACH (span, &timeline->spans) {
        if (!is_timed_work(span) || !(span->flags & SPAN_NEW_PIPELINE))
            continue;
        array_add(&firsts, timeline_span_id(timeline, span));
        if (!map_get(&ids, span->track, kind_of_work(span))) {
            array_add(&others, (time_list){0});
            map_put(&ids, span->track, kind_of_work(span), others.count);
        }
    }
    for (size_t i = 0; others.count && i < timeline->spans.count; i++) {
        const struct span *span = &timeline->spans.items[i];
        uint64_t id = is_timed_work(span) && !(span->flags & SPAN_NEW_PIPELINE)
                          ? map_get(&ids, span->track, kind_of_work(span))
                          : 0;
        if (id)
            array_add(&others.items[id - 1], span->end - span->start);
    }
    ARRAY_EACH (times, &others)
        times_sort(times);

    ARRAY_EACH (id, &firsts) {
        const struct span *span = timeline_span(timeline, *id);
        const time_list *times = &others.items[map_get(&ids, span->track, kind_of_work(span)) - 1];
        struct process_summary *summary = analyser_summary(analyser, span->process);
        if (!summary || !times->count ||
            (double)(span->end - span->start) < SLOW_FACTOR * times_quantile(times, USUAL_QUANTILE) + SLOW_EXCESS)
            continue;
        map_put(&analyser->slow_firsts, *id, 0, 1);
        if (analyser_in_range(analyser, span->start))
            array_add(&summary->compiles, *id);
    }
    ARRAY_EACH (times, &others)
        array_free(times);
    array_free(&others);
    array_free(&firsts);
    map_free(&ids);
}

/* Loading is ranked apart. */
static int compare_totals(const void *left, const void *right)
{
    const struct named_time *a = left, *b = right;
    int order = compare_i64(b->total - b->loading, a->total - a->loading);

    return order ? order : compare_i64(b->total, a->total);
}

/* A sample in which the thread lost its core counts for many calls. But commands cannot take longer than the recording
 * of their lists, which took `recording`. */
static void add_tallies(const struct analyser *analyser, struct map *ids, struct process_summary *summary,
                        double recording)
{
    const struct process *process = timeline_process(analyser->timeline, summary->process);
    double commands = 0;

    ARRAY_EACH (tally, &process->tallies)
        commands += tally->in_lists && analyser_in_range(analyser, tally->time) ? (double)tally->spent : 0;
    double scale = recording > 0 && commands > recording ? recording / commands : 1;
    ARRAY_EACH (tally, &process->tallies) {
        int64_t spent = tally->in_lists ? time_from_double(scale * (double)tally->spent) : tally->spent;
        if (analyser_in_range(analyser, tally->time) && !tally_is_count(analyser->timeline, tally))
            add_time(ids, &summary->calls,
                     (struct named_time){.name = tally->name,
                                         .count = tally->calls,
                                         .total = spent,
                                         .is_estimated = !tally->is_measured,
                                         .loading = tally->time < summary->frames_from ? spent : 0});
    }
}

void totals_add_up(struct analyser *analyser)
{
    double *recording = xcalloc(analyser->timeline->processes.count + 1, sizeof(*recording));
    struct map ids = {0};

    ARRAY_EACH (span, &analyser->timeline->spans) {
        struct process_summary *summary = analyser_summary(analyser, span->process);
        if (!summary || !analyser_in_range(analyser, span->start))
            continue;
        add_span(analyser, &ids, summary, span);
        recording[span->process] += span->kind == SPAN_RECORD ? (double)(span->end - span->start) : 0;
    }
    ARRAY_EACH (summary, &analyser->analysis->processes) {
        add_tallies(analyser, &ids, summary, recording[summary->process]);
        ARRAY_EACH (tally, &timeline_process(analyser->timeline, summary->process)->pipelines) {
            if (analyser_in_range(analyser, tally->time))
                add_time(&ids, &summary->pipelines, (struct named_time){tally->name, 0, tally->calls, tally->spent});
        }
        if (summary->thread)
            add_gaps(analyser, &ids, summary);
        array_sort(&summary->passes, compare_totals);
        array_sort(&summary->pipelines, compare_totals);
        array_sort(&summary->engines, compare_totals);
        array_sort(&summary->runtime_work, compare_totals);
        array_sort(&summary->markers, compare_totals);
        array_sort(&summary->gaps, compare_totals);
        array_sort(&summary->calls, compare_totals);
    }
    find_compiles(analyser);
    free(recording);
    map_free(&ids);
}
