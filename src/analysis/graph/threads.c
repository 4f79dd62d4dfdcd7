/* The lanes of threads. What ended each wait is decided here, and nowhere else. */
#include "analysis/graph/graph.h"

/* One spread is smaller than another if it is under this share of it. */
#define CLEARLY_LESS 0.7
#define LEAST_FRAMES_TO_JUDGE 8

/* A wait ends just after something if that lies in this last share of it. */
#define LAST_SHARE 0.25

/* A Present that returns this soon after a vsync was released by it. */
#define VSYNC_SLACK (1 * NS_PER_MS)

/* Of the usual frame time, under a cap. */
#define LATE_FRAME 1.12

static bool is_present(const struct span *wait)
{
    return wait->kind == SPAN_PRESENT || wait->kind == SPAN_LATENCY_WAIT;
}

static int64_t last_share_of(const struct span *wait)
{
    return wait->end - (int64_t)(LAST_SHARE * (double)(wait->end - wait->start));
}

static uint32_t queue_of(const struct graph *graph, const struct span *wait)
{
    uint32_t track = wait->cause ? timeline_span(graph->timeline, wait->cause)->track : 0;

    return track && timeline_track(graph->timeline, track)->kind == TRACK_QUEUE ? track : 0;
}

/* When the wait's queue last finished a frame's work during the wait, or TIME_UNKNOWN. */
static int64_t frame_end_in(struct graph *graph, const struct span *wait)
{
    uint32_t queue = queue_of(graph, wait);

    if (!queue || wait->end - wait->start < LEAST_WAIT)
        return TIME_UNKNOWN;
    const time_list *ends = &graph_queue(graph, queue)->frame_ends;
    size_t at = times_count_until(ends, wait->end);
    if (at && ends->items[at - 1] > wait->start)
        return ends->items[at - 1];

    /* A trace without packets for Present has the frame's last packet for the wait's cause. */
    int64_t end = timeline_span(graph->timeline, wait->cause)->end;
    return !ends->count && end > wait->start && end <= wait->end ? end : TIME_UNKNOWN;
}

/* The median distance between successive times. */
static double spread_of(const time_list *times)
{
    time_list changes = {0};

    for (size_t i = 1; i < times->count; i++)
        array_add(&changes, llabs(times->items[i] - times->items[i - 1]));
    double spread = times_distribution(&changes).median;
    array_free(&changes);
    return spread;
}

/* A Present that has a cost of its own may overlap the end of a frame by chance. One that the GPU releases returns a
 * steady time after that end, and the other a steady time after its own start. */
static enum release_rule judge_release(struct graph *graph, const struct process_summary *summary)
{
    time_list lengths = {0}, tails = {0};

    ARRAY_EACH (entry, &summary->frames) {
        const struct span *call = entry->frame->present ? timeline_span(graph->timeline, entry->frame->present) : NULL;
        int64_t end = call ? frame_end_in(graph, call) : TIME_UNKNOWN;
        if (end != TIME_UNKNOWN) {
            array_add(&lengths, call->end - call->start);
            array_add(&tails, call->end - end);
        }
    }
    bool follows_end =
        tails.count >= LEAST_FRAMES_TO_JUDGE && spread_of(&tails) + NS_PER_US < CLEARLY_LESS * spread_of(&lengths);
    array_free(&lengths);
    array_free(&tails);
    return follows_end ? RELEASE_ALWAYS : RELEASE_IF_CLOSE;
}

/* Whether the queue has work in hand at that time, or waits for another's. */
static bool is_occupied(struct graph *graph, uint32_t queue, int64_t time)
{
    const segment_list *segments = &graph_queue(graph, queue)->segments;
    size_t at = array_search(segments, time.end, time);

    return at < segments->count && segments->items[at].time.start < time && segments->items[at].role != ROLE_GAP;
}

static bool is_in_late_frame(const struct process_summary *summary, const struct span *wait)
{
    size_t at = min_u64(array_search(&summary->frames, end, wait->end), summary->frames.count - 1);
    const struct frame *frame = summary->frames.items[at].frame;

    return (double)frame_length(frame) > LATE_FRAME * summary->frame_time.median;
}

/* Present waits for no fence that a trace shows, so this link is always a guess. */
static struct release release_of_present(struct graph *graph, const struct span *wait, struct interval time)
{
    struct graph_process *process = &graph->processes[wait->process];
    const struct process_summary *summary = process->summary;
    uint32_t queue = queue_of(graph, wait);

    if (!queue || !summary || (summary->pacing != PACED_NOT && !is_in_late_frame(summary, wait)))
        return (struct release){0};
    if (driver_is_followed(graph, wait->process)) {
        struct release release = driver_release_of_present(graph, wait, time);

        /* Where Vulkan's calls have cut it into parts, it waits in those. */
        if (release.track || interval_length(time) < wait->end - wait->start)
            return release;
    }
    if (process->release == RELEASE_UNDECIDED)
        process->release = judge_release(graph, summary);

    int64_t end = frame_end_in(graph, wait);
    if (end != TIME_UNKNOWN &&
        (wait->kind == SPAN_LATENCY_WAIT || summary->is_gpu_bound || summary->pacing != PACED_NOT ||
         process->release == RELEASE_ALWAYS || end >= last_share_of(wait)))
        return (struct release){end, queue, wait->cause, true};

    /* A driver may let go in the middle of a frame, as when it can take more commands. A log gives a cause only to a
     * Present that the GPU's work fills. */
    bool is_log = !timeline_process(graph->timeline, wait->process)->shows_waits;
    if ((summary->is_gpu_bound || is_log) && wait->end - wait->start >= DEFAULT_MIN_STALL &&
        is_occupied(graph, queue, wait->end))
        return (struct release){wait->end, queue, wait->cause, true};
    return (struct release){0};
}

static const ending_list *job_ends(struct graph *graph)
{
    if (graph->has_job_ends)
        return &graph->job_ends;
    graph->has_job_ends = true;
    ARRAY_EACH (span, &graph->timeline->spans) {
        if (span->kind == SPAN_RECORD || (span->kind == SPAN_MARKER && !span->lane && span->end > span->start))
            array_add(&graph->job_ends, (struct ending){span->end, timeline_span_id(graph->timeline, span)});
    }
    endings_sort(&graph->job_ends);
    return &graph->job_ends;
}

/* For a wait whose waker was not seen. A thread that goes on just after another has closed a list or
 * ended a marker waited for that one. Else one that does not present is taken to wait for the one that does. */
static struct release guess_waker(struct graph *graph, const struct span *wait)
{
    const ending_list *ends = job_ends(graph);
    uint32_t home = graph_home_thread(graph, wait->process, wait->end);

    for (size_t at = array_search(ends, time, wait->end + 1), tries = 0;
         at > 0 && ends->items[at - 1].time > last_share_of(wait) && tries < LANE_LIMIT; at--, tries++) {
        const struct span *job = timeline_span(graph->timeline, ends->items[at - 1].span);
        if (job->process == wait->process && job->track != wait->track)
            return (struct release){job->end, job->track, ends->items[at - 1].span, true};
    }
    return (struct release){wait->end, home, .is_guessed = true};
}

static struct release release_of(struct graph *graph, const struct span *wait, struct interval time)
{
    if (is_present(wait))
        return release_of_present(graph, wait, time);
    if (wait->kind == SPAN_DRIVER_WAIT)
        return driver_release_of_call(graph, wait);
    if (wait->kind == SPAN_BLOCKED && !wait->cause && !(wait->flags & (SPAN_PREEMPTED | SPAN_TIMED_OUT)))
        return guess_waker(graph, wait);

    struct release signal = graph_signal_of(graph, wait), delivery = {0};
    if (wait->kind == SPAN_WAIT && queue_of(graph, wait) && driver_is_followed(graph, wait->process))
        delivery = driver_release_of_fence(graph, wait, signal);
    return delivery.track ? delivery : signal;
}

static bool ends_on_vsync(const struct graph *graph, const struct span *wait)
{
    struct interval end = {time_max(wait->start, wait->end - VSYNC_SLACK), wait->end};

    for (size_t i = 0; i < graph->displays.count && budget_spend(graph->budget, 1); i++) {
        SPANS_TOUCHING (span, graph->budget, graph->timeline, graph->displays.items[i], LAYER_INSTANTS, end) {
            if (span->kind == SPAN_VSYNC)
                return true;
        }
    }
    return false;
}

/* `rest` is the time that the GPU does not explain. A Present that asks for no vsync, with no limiter about, spends it
 * in the runtime or the driver. */
static uint32_t cause_of_present(const struct graph *graph, const struct span *wait, int64_t rest)
{
    const struct process_summary *summary = graph->processes[wait->process].summary;
    bool is_immediate = wait->sync_interval == 1;

    if (rest >= LEAST_WAIT && graph_is_paced(graph, wait->process))
        return FIXED_DISPLAY;
    if (rest >= DEFAULT_MIN_STALL && !is_immediate && ends_on_vsync(graph, wait))
        return FIXED_DISPLAY;
    if (wait->kind == SPAN_LATENCY_WAIT)
        return FIXED_SWAP_CHAIN;
    return rest < DEFAULT_MIN_STALL || (is_immediate && summary && !summary->limiter) ? FIXED_PRESENT
                                                                                      : FIXED_PRESENT_WAIT;
}

/* What is left of a Vulkan call once it has what it needed is the driver's, unless the display holds it. */
static uint32_t cause_of_driver_wait(struct graph *graph, const struct span *wait, int64_t rest)
{
    if (wait->sync_interval && cause_of_present(graph, wait, rest) == FIXED_DISPLAY)
        return FIXED_DISPLAY;
    if (rest >= LEAST_WAIT && wait->flags & (SPAN_UNTIMED | SPAN_TIMED_OUT))
        return FIXED_UNTIMED;
    return graph_cause_of(graph, wait, 0);
}

/* From the runtime's thread to the game's is a matter of waking it, unless that took long and nothing shows why. */
static bool is_wake_up(const struct graph *graph, const struct span *wait, struct release release, int64_t rest)
{
    return release.is_in_runtime && wait->kind != SPAN_DRIVER_WAIT && wait->kind != SPAN_PRESENT &&
           (rest < DEFAULT_MIN_STALL || graph->processes[wait->process].shows_blocking);
}

static uint32_t cause_of_wait(struct graph *graph, const struct span *wait, int64_t rest)
{
    switch (wait->kind) {
    case SPAN_DRIVER_WAIT:
        return cause_of_driver_wait(graph, wait, rest);
    case SPAN_PRESENT:
    case SPAN_LATENCY_WAIT:
        return cause_of_present(graph, wait, rest);
    case SPAN_WAIT:
        return FIXED_FENCE;
    case SPAN_QUEUE_WAIT:
        return FIXED_QUEUE_WAIT;
    case SPAN_SLEEP:
        return FIXED_SLEEP;
    default:
        if (wait->flags & SPAN_PREEMPTED)
            return FIXED_PREEMPTED;
        if (wait->flags & SPAN_TIMED_OUT && !(wait->flags & SPAN_INCOMPLETE))
            return FIXED_TIMEOUT;
        return wait->cause ? FIXED_WAKE_UP : FIXED_THREADS;
    }
}

void graph_add_wait(struct graph *graph, segment_list *segments, const struct span *wait, struct interval time,
                    enum counting counting)
{
    struct release release = release_of(graph, wait, time);
    bool is_released = release.track && release.track != wait->track && release.time > time.start;
    int64_t released = is_released ? time_min(release.time, time.end - 1) : time.start;
    struct segment rest = {.time = {released, time.end},
                           .since = time.start,
                           .cause = cause_of_wait(graph, wait, time.end - released),
                           .span = timeline_span_id(graph->timeline, wait),
                           .role = ROLE_WAIT,
                           .counting = counting};

    if (is_released) {
        /* A path comes here only by the clocks' error, or through a wait that gave up and was not repeated. */
        struct segment blocked = rest;
        blocked.time = (struct interval){time.start, released};
        blocked.counting = COUNT_ON_PATH;
        blocked.cause = rest.cause == FIXED_WAKE_UP ? FIXED_THREADS : rest.cause;
        if (wait->kind == SPAN_DRIVER_WAIT)
            blocked.cause = FIXED_FENCE;
        lane_add(segments, blocked);
        if (is_wake_up(graph, wait, release, time.end - released))
            rest.cause = FIXED_WAKE_UP;
        rest.dependency = release.is_in_runtime ? DEPENDS_ON_RUNTIME : DEPENDS_ON_SIGNAL;
        rest.from = release.track;
        rest.via = release.span;
        rest.is_guessed = release.is_guessed;
    }
    if ((wait->kind == SPAN_WAIT || wait->kind == SPAN_LATENCY_WAIT) && queue_of(graph, wait))
        graph_add_gap(graph, wait->process, segments, rest);
    else
        lane_add(segments, rest);
}

/* A game's many other threads would swamp the unnamed time and the waits of the one that matters. */
static enum counting counting_of(const struct graph *graph, uint32_t thread, const struct piece *piece)
{
    enum cause_kind kind = piece->cause ? causes_get(&graph->causes, piece->cause)->kind : CAUSE_WAIT;
    uint32_t process = timeline_track(graph->timeline, thread)->process;

    if (kind != CAUSE_OWN && kind != CAUSE_WAIT && kind != CAUSE_WORKER)
        return COUNT_ALWAYS;
    return graph_home_thread(graph, process, piece->time.end) == thread ? COUNT_ALWAYS : COUNT_ON_PATH;
}

void graph_build_thread(struct graph *graph, uint32_t thread)
{
    bool had_pieces = graph->tracks[thread].has_pieces;
    const piece_list *pieces = graph_pieces(graph, thread);
    segment_list *segments = &graph->tracks[thread].segments;
    bool follows_driver = driver_is_followed(graph, timeline_track(graph->timeline, thread)->process);
    size_t ahead = 0;

    array_reserve(segments, pieces->count);
    ARRAY_EACH (piece, pieces) {
        const struct span *span = piece->span ? timeline_span(graph->timeline, piece->span) : NULL;
        enum counting counting = counting_of(graph, thread, piece);
        struct segment segment = {piece->time, .cause = piece->cause, .span = piece->span,
                                  .role = span && span->kind == SPAN_COMPILE ? ROLE_WAIT : ROLE_CPU,
                                  .counting = counting};

        if (span && !piece->cause)
            graph_add_wait(graph, segments, span, piece->time, counting);
        else if (follows_driver)
            driver_add_piece(graph, thread, piece - pieces->items, &ahead, segment);
        else
            lane_add(segments, segment);
    }

    /* Those of a job system's workers are a fifth of a long recording's memory, and are seldom asked for again. */
    if (!had_pieces) {
        array_free(&graph->tracks[thread].pieces);
        graph->tracks[thread].has_pieces = false;
    }
}
