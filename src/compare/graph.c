#include "compare/graph.h"

#include <string.h>

/* In shares, which take memory. docs/dev/untrusted-files.md states them. */
#define LEAST_BUDGET 4000000
#define BUDGET_PER_SPAN 4

static void survey(struct graph *graph)
{
    ARRAY_EACH (span, &graph->timeline->spans) {
        if (span->process != graph->process)
            continue;
        graph->mark_counts[span->name] += span->kind == SPAN_MARKER || span->kind == SPAN_PASS;
        graph->is_followed[span->track] |= span->kind == SPAN_PRESENT || span->kind == SPAN_SUBMIT ||
                                           span->kind == SPAN_FRAME_MARK || span->kind == SPAN_RUNNING;
    }
}

void graph_build(struct graph *graph, const struct timeline *timeline, const struct process_summary *summary,
                 struct causes *causes)
{
    size_t tracks = timeline->tracks.count + 1;

    *graph = (struct graph){timeline,
                            summary,
                            summary->process,
                            causes,
                            xcalloc(tracks, sizeof(lane)),
                            xcalloc(tracks, sizeof(piece_list)),
                            xcalloc(tracks, sizeof(bool)),
                            xcalloc(timeline->strings.strings.count + 1, sizeof(uint32_t)),
                            {LEAST_BUDGET + BUDGET_PER_SPAN * (uint64_t)timeline->spans.count}};
    survey(graph);
    graph_choose_queues(graph);
    pieces_cut(graph);
    graph_add_queues(graph);
    graph_add_threads(graph);
}

void graph_free(struct graph *graph)
{
    for (size_t i = 0; i <= graph->timeline->tracks.count; i++) {
        array_free(&graph->lanes[i]);
        array_free(&graph->pieces[i]);
    }
    map_free(&graph->known);
    free(graph->mark_counts);
    free(graph->is_followed);
    free(graph->pieces);
    free(graph->lanes);
}
