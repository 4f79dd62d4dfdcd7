/* Between a call and the GPU, and between the GPU and a wait's end, lies time that a recording does not show. Under a
 * frame cap it is the display's. Else it goes to the runtime's thread that feeds the driver, while a kernel trace or a
 * queue profile shows that at work. */
#include "analysis/graph/graph.h"

static int compare_starts(const void *a, const void *b)
{
    return compare_i64(((const struct segment *)a)->time.start, ((const struct segment *)b)->time.start);
}

static uint32_t cause_of_work(const struct graph *graph, const struct piece *piece)
{
    if (!piece->cause)
        return timeline_span(graph->timeline, piece->span)->flags & SPAN_PREEMPTED ? FIXED_PREEMPTED : 0;
    return causes_get(&graph->causes, piece->cause)->owner == OWNER_RUNTIME ? piece->cause : 0;
}

static const segment_list *runtime_work(struct graph *graph, uint32_t id)
{
    struct graph_process *process = &graph->processes[id];
    segment_list all = {0};

    if (process->has_runtime_work)
        return &process->runtime_work;
    process->has_runtime_work = true;
    ARRAY_EACH (thread, &process->runtime_threads) {
        const piece_list *pieces = graph_pieces(graph, *thread);
        ARRAY_EACH (piece, pieces) {
            uint32_t cause = cause_of_work(graph, piece);
            if (cause)
                array_add(&all, (struct segment){piece->time, .cause = cause, .span = *thread});
        }
    }
    array_sort(&all, compare_starts);
    ARRAY_EACH (segment, &all)
        lane_add(&process->runtime_work, *segment);
    array_free(&all);
    return &process->runtime_work;
}

/* Only the gap's first part waits for another track. */
static void add_part(segment_list *segments, struct segment *gap, struct segment part)
{
    size_t count = segments->count;

    part.from = gap->from;
    lane_add(segments, part);
    if (segments->count > count)
        gap->from = 0;
}

void graph_add_gap(struct graph *graph, uint32_t process, segment_list *segments, struct segment gap)
{
    if (interval_length(gap.time) >= DEFAULT_MIN_STALL && graph_is_paced(graph, process))
        gap.cause = FIXED_DISPLAY;
    if (gap.cause == FIXED_DISPLAY || !graph->processes[process].runtime_threads.count) {
        lane_add(segments, gap);
        return;
    }

    const segment_list *work = runtime_work(graph, process);
    for (size_t i = array_search(work, time.end, gap.time.start + 1);
         i < work->count && work->items[i].time.start < gap.time.end && budget_spend(graph->budget, 1); i++) {
        struct segment before = gap, part = gap;
        part.time = interval_clip(work->items[i].time, gap.time);
        part.cause = work->items[i].cause;
        part.span = work->items[i].span;
        part.role = ROLE_RUNTIME;
        part.counting = part.cause == FIXED_PREEMPTED ? COUNT_ON_PATH : COUNT_NEVER;
        before.time.end = part.time.start;
        add_part(segments, &gap, before);
        add_part(segments, &gap, part);
    }
    add_part(segments, &gap, gap);
}
