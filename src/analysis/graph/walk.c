/* Walks the graph backwards, always to the last thing that had to end. */
#include "analysis/graph/graph.h"

/* A walk starts on the thread that presents, and takes some frames to reach the path that a walk from the end of the
 * trace is on. So it starts this much later, and a frame's path does not depend on where a range ends. */
#define LEAD_IN_FRAMES 30

struct walker {
    struct graph *graph;
    uint32_t process;
    path_steps *steps;
    bool goes_home; /* where a lane has nothing earlier, to the thread that presents */

    int64_t time;
    uint32_t track;
    const segment_list *segments;
    size_t left; /* how many of them begin before `time` */

    /* While the walk is on a track that matters only as long as another waits for it: that other, and since when. */
    uint32_t waiter;
    int64_t waits_since;
};

const segment_list *graph_lane(struct graph *graph, uint32_t id)
{
    struct graph_track *track = &graph->tracks[id];

    if (!id || track->has_lane)
        return &track->segments;
    if (timeline_track(graph->timeline, id)->kind == TRACK_QUEUE)
        graph_queue(graph, id);
    else if (timeline_track(graph->timeline, id)->kind == TRACK_THREAD)
        graph_build_thread(graph, id);
    track->has_lane = true;
    return &track->segments;
}

static void enter(struct walker *walker, uint32_t track, const segment_list *segments)
{
    walker->track = track;
    walker->segments = segments ? segments : graph_lane(walker->graph, track);
    walker->left = array_search(walker->segments, time.start, walker->time);
}

static uint32_t process_of(const struct walker *walker, uint32_t track)
{
    return track ? timeline_track(walker->graph->timeline, track)->process : walker->process;
}

static void add_step(struct walker *walker, int64_t start, const struct segment *segment)
{
    uint32_t cause = segment ? segment->cause : FIXED_UNEXPLAINED, process = process_of(walker, walker->track);

    if (segment && process != walker->process && cause != FIXED_DISPLAY)
        cause = graph_other_process_cause(walker->graph, process, segment->role == ROLE_WORK);
    array_add(walker->steps, (struct path_step){{start, walker->time}, segment, walker->track, cause});
    walker->time = start;
}

static void cross(struct walker *walker, const struct segment *segment)
{
    if (walker->graph->tracks[segment->from].is_followed && process_of(walker, segment->from) == walker->process) {
        walker->waiter = 0;
    } else if (!walker->waiter) {
        walker->waiter = walker->track;
        walker->waits_since = segment->since;
    }
    enter(walker, segment->from, NULL);
}

/* Every step goes back in time, so the walk ends whatever the trace says. */
static void walk(struct walker *walker, int64_t start)
{
    while (walker->time > start) {
        if (walker->waiter && walker->time <= walker->waits_since) {
            enter(walker, walker->waiter, NULL);
            walker->waiter = 0;
        }
        if (!walker->left && walker->goes_home && !walker->waiter)
            enter(walker, graph_home_thread(walker->graph, walker->process, walker->time), NULL);

        int64_t floor = walker->waiter ? time_max(walker->waits_since, start) : start;
        const struct segment *segment = walker->left ? &walker->segments->items[walker->left - 1] : NULL;
        if (!segment || !budget_spend(walker->graph->budget, 1)) {
            add_step(walker, floor, NULL);
        } else if (segment->time.end < walker->time) {
            add_step(walker, time_max(segment->time.end, floor), NULL);
        } else {
            add_step(walker, time_max(segment->time.start, floor), segment);
            walker->left--;
            if (segment->from && walker->time > floor)
                cross(walker, segment);
        }
    }
}

void graph_walk(struct graph *graph, uint32_t thread, struct interval time, path_steps *steps)
{
    struct walker walker = {graph, timeline_track(graph->timeline, thread)->process, steps, .time = time.end};

    enter(&walker, thread, NULL);
    walk(&walker, time.start);
}

void graph_walk_frames(struct graph *graph, const struct process_summary *summary, path_steps *steps)
{
    const struct process *process = timeline_process(graph->timeline, summary->process);
    const struct frame *last = array_last(&summary->frames)->frame;
    size_t before = steps->count, later = min_u64(LEAD_IN_FRAMES, array_last(&process->frames) - last);
    struct walker walker = {graph, summary->process, steps, true, time_max(last[later].end, last->end)};

    enter(&walker, graph_home_thread(graph, summary->process, walker.time), NULL);
    walk(&walker, summary->frames.items->frame->start);

    size_t kept = before;
    for (size_t i = before; i < steps->count; i++) {
        steps->items[i].time.end = time_min(steps->items[i].time.end, last->end);
        if (steps->items[i].time.start < last->end)
            steps->items[kept++] = steps->items[i];
    }
    steps->count = kept;
}

void graph_walk_wait(struct graph *graph, const struct span *wait, struct interval time, segment_list *scratch,
                     path_steps *steps)
{
    struct walker walker = {graph, timeline_track(graph->timeline, wait->track)->process, steps, .time = time.end};

    /* Vulkan's calls may lie inside a Present. */
    if (wait->kind == SPAN_PRESENT && driver_is_followed(graph, wait->process)) {
        graph_walk(graph, wait->track, time, steps);
        return;
    }
    scratch->count = 0;
    graph_add_wait(graph, scratch, wait, time, COUNT_NEVER);
    enter(&walker, wait->track, scratch);
    walk(&walker, time.start);
}
