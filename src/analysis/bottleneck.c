/* What limits a process's frame rate. Each frame has a vote, so that start-up and hitches do not decide it. */
#include "analysis/analyser.h"

/* Shares of a frame. */
#define GPU_SATURATED 0.85
#define MAIN_SHARE 0.4
#define CPU_SHARE 0.6
#define DISPLAY_SHARE 0.05

/* A shorter wait is the cost of the call. */
#define LEAST_WAIT (100 * NS_PER_US)

static void add_wait(struct analyser *analyser, struct frame_summary *entry, const struct span *span,
                     struct interval frame)
{
    struct stall stall = {interval_clip(span_interval(span), frame), timeline_span_id(analyser->timeline, span)};
    int64_t length = time_min(interval_length(stall.time), entry->use[USE_CPU]);

    if (length < LEAST_WAIT)
        return;
    stall_explain(analyser, &stall);
    analyser->analysis->links.count = stall.first_link;
    entry->use[USE_CPU] -= length;
    entry->use[stall.use] += length;
}

static void divide_frame(struct analyser *analyser, struct frame_summary *entry)
{
    const struct timeline *timeline = analyser->timeline;
    struct interval frame = {entry->frame->start, entry->frame->end};
    int64_t asleep = 0, blocked = 0;

    entry->use[USE_CPU] = interval_length(frame);
    if (!entry->frame->present)
        return;
    uint32_t thread = timeline_span(timeline, entry->frame->present)->track;
    SPANS_TOUCHING (span, &analyser->budget, timeline, thread, LAYER_ACTIVITY, frame) {
        if (span_is_graphics_wait(span))
            add_wait(analyser, entry, span, frame);
        if (span->kind == SPAN_SLEEP)
            asleep = time_sum(asleep, span_overlap(span, frame));
    }
    SPANS_TOUCHING (span, &analyser->budget, timeline, thread, LAYER_SCHEDULE, frame) {
        struct interval part = interval_clip(span_interval(span), frame);
        if (span->kind == SPAN_BLOCKED)
            blocked = time_sum(blocked, analyser_own_time(analyser, thread, part));
    }
    entry->idle = time_min(time_max(asleep, blocked), entry->use[USE_CPU]);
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
    if (gpu_busy >= GPU_SATURATED && (!shows_waits || share[USE_CPU] < GPU_SATURATED || gpu_busy > share[USE_CPU]))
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

    /* A thread that never waits is not held, however well its frames fit the display's. A limiter may sleep, though,
     * and so does a compositor that times its frames by the display. */
    bool sleeps_by_design = summary->pacing == PACED_BY_LIMITER || summary->is_compositor;
    double held = summary->mean_use[USE_DISPLAY] + (sleeps_by_design ? summary->mean_idle : 0);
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
