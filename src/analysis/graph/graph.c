#include "analysis/graph/graph.h"

/* A recording that is merged with a kernel trace shows the same work twice, and only its own queues have passes. */
static void survey_spans(struct graph *graph)
{
    const struct timeline *timeline = graph->timeline;
    bool *uses_shared = xcalloc(timeline->tracks.count + 1, sizeof(bool));
    bool *has_own = xcalloc(timeline->processes.count + 1, sizeof(bool));

    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_MARKER || span->kind == SPAN_PASS) {
            graph->mark_counts[span->name]++;
        } else if (span->kind == SPAN_WORK && span->origin) {
            bool is_shared = !timeline_track(timeline, span->track)->process;
            uses_shared[timeline_span(timeline, span->origin)->track] |= is_shared;
            has_own[span->process] |= !is_shared;
            graph->tracks[timeline_span(timeline, span->origin)->track].is_runtimes |= span->flags & SPAN_OF_RUNTIME;
        } else if (span->kind == SPAN_PRESENT || span->kind == SPAN_SUBMIT || span->kind == SPAN_FRAME_MARK ||
                   span->kind == SPAN_RUNNING) {
            graph->tracks[span->track].is_followed = true;
        }
    }
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        if (track->kind == TRACK_QUEUE)
            graph->tracks[id].is_followed = !has_own[track->process] || !uses_shared[id];
        else if (track->kind == TRACK_DISPLAY)
            array_add(&graph->displays, id);
        else if (track->kind == TRACK_THREAD && !driver_is_followed(graph, track->process) &&
                 thread_feeds_driver(timeline_text(timeline, track->label)))
            array_add(&graph->processes[track->process].runtime_threads, id);
    }
    free(has_own);
    free(uses_shared);
}

struct graph *graph_create(const struct analysis *analysis, struct budget *budget)
{
    const struct timeline *timeline = analysis->timeline;
    struct graph *graph = xcalloc(1, sizeof(*graph));

    graph->timeline = timeline;
    graph->budget = budget;
    graph->tracks = xcalloc(timeline->tracks.count + 1, sizeof(*graph->tracks));
    graph->processes = xcalloc(timeline->processes.count + 1, sizeof(*graph->processes));
    graph->mark_counts = xcalloc(timeline->strings.strings.count + 1, sizeof(*graph->mark_counts));
    causes_init(&graph->causes);
    ARRAY_EACH (summary, &analysis->processes) {
        graph->processes[summary->process].summary = summary_in_context(summary);
        ARRAY_EACH (tally, &timeline_process(timeline, summary->process)->tallies) {
            if (tally->spent > 0)
                array_add(&graph->tracks[tally->track].tallies, tally);
        }
    }
    survey_spans(graph);
    driver_survey(graph);
    for (size_t id = 1; id <= timeline->processes.count; id++)
        endings_sort(&graph->processes[id].driver_ends);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    for (size_t id = 0; id <= graph->timeline->tracks.count; id++) {
        array_free(&graph->tracks[id].segments);
        array_free(&graph->tracks[id].pieces);
        array_free(&graph->tracks[id].frame_ends);
        array_free(&graph->tracks[id].tallies);
        array_free(&graph->tracks[id].samples);
        if (graph->work_ends)
            array_free(&graph->work_ends[id]);
    }
    for (size_t id = 0; id <= graph->timeline->processes.count; id++) {
        array_free(&graph->processes[id].runtime_threads);
        array_free(&graph->processes[id].runtime_work);
        array_free(&graph->processes[id].driver_ends);
    }
    causes_free(&graph->causes);
    array_free(&graph->displays);
    array_free(&graph->job_ends);
    map_free(&graph->known);
    free(graph->work_ends);
    free(graph->first_work);
    free(graph->mark_counts);
    free(graph->processes);
    free(graph->tracks);
    free(graph);
}

void lane_add(segment_list *segments, struct segment segment)
{
    if (segments->count && segment.time.start < array_last(segments)->time.end)
        segment.time.start = array_last(segments)->time.end;
    if (segment.time.start < segment.time.end)
        array_add(segments, segment);
}

uint32_t graph_home_thread(const struct graph *graph, uint32_t process, int64_t time)
{
    const struct process_summary *summary = graph->processes[process].summary;

    if (!summary || !summary->has_other_presenters)
        return summary ? summary->thread : 0;
    size_t at = array_search(&summary->frames, end, time);
    uint32_t present = at < summary->frames.count ? summary->frames.items[at].frame->present : 0;
    return present ? timeline_span(graph->timeline, present)->track : summary->thread;
}

struct release graph_signal_of(const struct graph *graph, const struct span *wait)
{
    const struct span *signal = wait->cause ? timeline_span(graph->timeline, wait->cause) : NULL;

    if (!signal)
        return (struct release){0};
    return (struct release){time_min(signal->kind == SPAN_SIGNAL ? signal->start : signal->end, wait->end),
                            signal->track, wait->cause};
}

bool graph_is_paced(const struct graph *graph, uint32_t process)
{
    return graph->processes[process].summary && graph->processes[process].summary->pacing != PACED_NOT;
}

static int compare_endings(const void *a, const void *b)
{
    return compare_i64(((const struct ending *)a)->time, ((const struct ending *)b)->time);
}

void endings_sort(ending_list *endings)
{
    array_sort(endings, compare_endings);
}
