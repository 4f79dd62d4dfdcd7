/* What limits a process's frame rate. Each frame has a vote, so that start-up and hitches do not decide it. */
#include "analysis/analyser.h"

/* Shares of a frame. */
#define MAIN_SHARE 0.4
#define CPU_SHARE 0.6
#define CPU_FULL 0.85
#define DISPLAY_SHARE 0.05

/* The path through a wait says what it was in the end for. */
static void add_wait(struct analyser *analyser, struct frame_summary *entry, const struct span *wait,
                     struct interval time)
{
    if (wait->kind == SPAN_SLEEP || wait->flags & SPAN_PREEMPTED) {
        entry->idle += interval_length(time);
        return;
    }
    if (interval_length(time) < LEAST_WAIT)
        return;
    analyser->steps.count = 0;
    graph_walk(analyser->graph, wait->track, time, &analyser->steps);
    entry->use[USE_CPU] -= interval_length(time);

    uint32_t awaited = path_first_crossing(analyser);
    ARRAY_EACH (step, &analyser->steps)
        entry->use[step_use(analyser, step, wait, awaited)] += interval_length(step->time);
}

/* Where the runtime's thread presents, as in a recording by the Vulkan layer alone, there is only the path. */
static void divide_by_path(struct analyser *analyser, struct frame_summary *entry, uint32_t thread,
                           struct interval frame)
{
    analyser->steps.count = 0;
    graph_walk(analyser->graph, thread, frame, &analyser->steps);
    ARRAY_EACH (step, &analyser->steps) {
        enum owner owner = causes_get(&analyser->graph->causes, step->cause)->owner;
        enum time_use use = USE_CPU;

        if (owner == OWNER_GPU || owner == OWNER_DISPLAY)
            use = owner == OWNER_GPU ? USE_GPU : USE_DISPLAY;
        entry->use[USE_CPU] -= interval_length(step->time);
        entry->use[owner == OWNER_UNKNOWN ? USE_UNKNOWN : use] += interval_length(step->time);
    }
}

/* A call of Direct3D may wait for the runtime's thread. */
static bool is_held_in_call(struct analyser *analyser, uint32_t thread, const struct piece *piece)
{
    if (!piece->span || interval_length(piece->time) < DEFAULT_MIN_STALL ||
        !driver_is_followed(analyser->graph, timeline_track(analyser->timeline, thread)->process))
        return false;
    const segment_list *segments = graph_lane(analyser->graph, thread);
    size_t at = array_search(segments, time.end, piece->time.end);
    return at < segments->count && segments->items[at].from;
}

static void divide_frame(struct analyser *analyser, struct frame_summary *entry)
{
    const struct timeline *timeline = analyser->timeline;
    struct interval frame = {entry->frame->start, entry->frame->end};

    entry->use[USE_CPU] = interval_length(frame);
    if (!entry->frame->present)
        return;
    uint32_t thread = timeline_span(timeline, entry->frame->present)->track;
    if (analyser->graph->tracks[thread].is_runtimes) {
        divide_by_path(analyser, entry, thread, frame);
        return;
    }

    const piece_list *pieces = graph_pieces(analyser->graph, thread);
    for (size_t i = array_search(pieces, time.end, frame.start + 1);
         i < pieces->count && pieces->items[i].time.start < frame.end && budget_spend(analyser->budget, 1); i++) {
        const struct piece *piece = &pieces->items[i];
        if (piece->cause == FIXED_PREEMPTED || piece->cause == FIXED_IN_SYSTEM)
            entry->idle += interval_length(interval_clip(piece->time, frame));
        else if (!piece->cause || is_held_in_call(analyser, thread, piece))
            add_wait(analyser, entry, timeline_span(timeline, piece->span), interval_clip(piece->time, frame));
    }
}

static enum time_use vote(const struct frame_summary *entry, const struct process *process)
{
    bool shows_waits = process->shows_waits;
    double length = (double)(entry->frame->end - entry->frame->start), share[USE_COUNT];
    double gpu_busy = entry->gpu_busy == TIME_UNKNOWN || !length ? -1 : (double)entry->gpu_busy / length;
    enum time_use main_wait = USE_GPU;

    for (enum time_use use = 0; use < USE_COUNT; use++) {
        share[use] = length ? (double)entry->use[use] / length : 0;
        main_wait = use != USE_CPU && entry->use[use] > entry->use[main_wait] ? use : main_wait;
    }
    if (main_wait == USE_SYNC && share[USE_SYNC] >= MAIN_SHARE)
        return USE_SYNC;
    if (process->work_has_gaps && share[USE_CPU] >= CPU_SHARE)
        return USE_CPU;
    if (entry->is_gpu_bound && (!shows_waits || share[USE_CPU] < CPU_FULL || gpu_busy > share[USE_CPU]))
        return USE_GPU;
    if (share[USE_CPU] >= CPU_SHARE)
        return shows_waits ? USE_CPU : USE_UNKNOWN;

    /* Neither is busy for most of the frame, because the CPU waits for the GPU and then the GPU for the CPU. */
    if (main_wait == USE_GPU && share[USE_CPU] >= MAIN_SHARE && gpu_busy >= 0 && gpu_busy < CPU_SHARE)
        return USE_SYNC;
    return share[main_wait] >= share[USE_CPU] ? main_wait : shows_waits ? USE_CPU : USE_UNKNOWN;
}

void bottleneck_find(struct analyser *analyser, struct process_summary *summary)
{
    const struct process *process = timeline_process(analyser->timeline, summary->process);
    double count = (double)summary->frames.count;
    size_t votes[USE_COUNT] = {0};

    ARRAY_EACH (entry, &summary->frames) {
        divide_frame(analyser, entry);
        enum time_use use = vote(entry, process);
        if (++votes[use] > votes[summary->bottleneck])
            summary->bottleneck = use;
        for (use = 0; use < USE_COUNT; use++)
            summary->mean_use[use] += (double)entry->use[use] / count;
        summary->mean_idle += (double)entry->idle / count;
    }

    /* A runtime that lets several frames queue up holds the game in only one of them. */
    if (summary->bottleneck == USE_CPU && summary->is_gpu_bound &&
        summary->mean_use[USE_GPU] > summary->mean_use[USE_CPU])
        summary->bottleneck = USE_GPU;

    /* A thread that never waits is not held, however well its frames fit the display's. A limiter may sleep, though,
     * and so does a compositor that times its frames by the display. */
    bool sleeps_by_design = summary->pacing == PACED_BY_LIMITER || summary->is_compositor;
    double held =
        summary->mean_use[USE_DISPLAY] + (sleeps_by_design ? summary->mean_idle + summary->mean_use[USE_UNKNOWN] : 0);
    if (summary->pacing != PACED_NOT && (!process->shows_waits || held >= DISPLAY_SHARE * summary->frame_time.mean))
        summary->bottleneck = USE_DISPLAY;
    else
        summary->pacing = PACED_NOT;
}

/* One hitch, such as the first frame's compiles, can outweigh all other frames. So the longest instance is left out. */
static int64_t steady_total(const struct process_summary *summary, const struct named_time *time)
{
    return time->total - (summary->frames.count > 1 ? time->longest : 0);
}

static int64_t steady_own_time(const struct process_summary *summary)
{
    struct named_time own = {0};

    ARRAY_EACH (entry, &summary->frames) {
        own.total = time_sum(own.total, entry->use[USE_CPU]);
        own.longest = time_max(own.longest, entry->use[USE_CPU]);
    }
    return steady_total(summary, &own);
}

struct own_time_place bottleneck_place_own_time(const struct process_summary *summary)
{
    double least = MAIN_SHARE * (double)steady_own_time(summary);
    const struct named_time *marker = NULL, *gap = NULL;

    ARRAY_EACH (candidate, &summary->markers) {
        if ((double)steady_total(summary, candidate) >= least && (!marker || candidate->depth > marker->depth))
            marker = candidate;
    }
    ARRAY_EACH (candidate, &summary->gaps) {
        if (!gap || steady_total(summary, candidate) > steady_total(summary, gap))
            gap = candidate;
    }
    if (gap && (double)steady_total(summary, gap) >= least &&
        (!marker || steady_total(summary, gap) < steady_total(summary, marker) / 4 * 3))
        marker = NULL;
    else
        gap = NULL;
    return (struct own_time_place){marker, gap, summary->mean_idle > MAIN_SHARE * summary->mean_use[USE_CPU]};
}
