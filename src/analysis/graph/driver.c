/* The way through the runtime's threads and the driver, where Vulkan's calls are timed.
 * Those threads' own waits are not recorded. What lets one of them go on, and what it lets go on, is read from the
 * links between calls and from which call ended just before. */
#include "analysis/graph/graph.h"

/* A thread that goes on this soon after something has ended was waiting for that. */
#define PROMPTLY (300 * NS_PER_US)
#define SEARCH_LIMIT 64

static const struct span *span_or_null(const struct graph *graph, uint32_t id)
{
    return id ? timeline_span(graph->timeline, id) : NULL;
}

static const struct process *process_of(const struct graph *graph, uint32_t thread)
{
    return timeline_process(graph->timeline, timeline_track(graph->timeline, thread)->process);
}

static bool shows_blocking(const struct graph *graph, uint32_t thread)
{
    return graph->processes[timeline_track(graph->timeline, thread)->process].shows_blocking;
}

static bool follows_closely(int64_t event, struct interval wait)
{
    return wait.end - event <= time_max(PROMPTLY, interval_length(wait) / 4);
}

static bool is_blocking(const struct span *span)
{
    return (span->kind == SPAN_OFF_CPU || span->kind == SPAN_BLOCKED) && !(span->flags & SPAN_PREEMPTED);
}

static bool is_blocked_at(struct graph *graph, uint32_t thread, int64_t time)
{
    SPANS_TOUCHING (span, graph->budget, graph->timeline, thread, LAYER_SCHEDULE, ((struct interval){time, time})) {
        if (is_blocking(span))
            return true;
    }
    return false;
}

/* When the thread next blocks, or else the interval's end. */
static int64_t runs_until(const struct graph *graph, uint32_t thread, struct interval within)
{
    SPANS_STARTING (span, graph->timeline, thread, LAYER_SCHEDULE, within) {
        if (is_blocking(span) || !budget_spend(graph->budget, 1))
            return span->start;
    }
    return within.end;
}

/* Which calls of the runtime's other threads may have let a thread go on. Zeros stand for any. */
struct call_filter {
    uint32_t waiter, thread, queue;
    bool only_fence_waits, only_waits;
};

static const struct span *last_call_to_end(const struct graph *graph, struct interval within, struct call_filter filter)
{
    const ending_list *ends = &graph->processes[timeline_track(graph->timeline, filter.waiter)->process].driver_ends;

    for (size_t at = array_search(ends, time, within.end + 1), tries = 0;
         at > 0 && ends->items[at - 1].time > within.start && tries < SEARCH_LIMIT; at--, tries++) {
        const struct span *call = timeline_span(graph->timeline, ends->items[at - 1].span);
        bool is_wait = call->kind == SPAN_DRIVER_WAIT && !(call->flags & SPAN_TIMED_OUT);

        if (call->track != filter.waiter && (!filter.thread || call->track == filter.thread) &&
            (!filter.queue || call->object == filter.queue) && (!filter.only_waits || is_wait) &&
            (!filter.only_fence_waits || (is_wait && !call->sync_interval)))
            return call;
    }
    return NULL;
}

/* Where the trace shows it, the releasing thread is followed for as long as it ran on after its call. */
static struct release release_by(const struct graph *graph, const struct span *call, int64_t until)
{
    if (!call)
        return (struct release){0};
    int64_t time = shows_blocking(graph, call->track)
                       ? runs_until(graph, call->track, (struct interval){call->end, until})
                       : call->end;
    SPANS_STARTING (next, graph->timeline, call->track, LAYER_ACTIVITY, ((struct interval){call->end + 1, time}))
        time = time_min(time, next->start);
    return (struct release){time, call->track, timeline_span_id(graph->timeline, call), true, true};
}

struct release driver_release_of_fence(struct graph *graph, const struct span *wait, struct release signal)
{
    struct interval after = {time_max(wait->start, signal.time - graph->timeline->clock_error - 1), wait->end};
    struct release release = release_by(
        graph, last_call_to_end(graph, after, (struct call_filter){wait->track, .only_fence_waits = true}), wait->end);

    release.is_guessed = false;
    return release;
}

struct release driver_release_of_present(struct graph *graph, const struct span *wait, struct interval time)
{
    const struct span *call = last_call_to_end(graph, time, (struct call_filter){wait->track, .only_waits = true});

    if (!call || interval_length(time) < PROMPTLY ||
        !(shows_blocking(graph, wait->track) ? is_blocked_at(graph, wait->track, call->end)
                                             : follows_closely(call->end, time)))
        return (struct release){0};
    return release_by(graph, call, time.end);
}

/* A call that is slow by itself may overlap the end of what it needs, and then did not wait for that. */
struct release driver_release_of_call(struct graph *graph, const struct span *wait)
{
    const struct process_summary *summary = graph->processes[wait->process].summary;
    const struct span *needed = span_or_null(graph, wait->cause);
    int64_t time = wait->start + (int64_t)min_u64(wait->value, wait->end - wait->start);
    bool is_guessed = wait->flags & SPAN_INFERRED;

    if (!needed)
        return (struct release){0};
    bool has_waited = shows_blocking(graph, wait->track) ? is_blocked_at(graph, wait->track, time) : !is_guessed;
    if (!has_waited && !follows_closely(time, span_interval(wait)) && !(is_guessed && summary && summary->is_gpu_bound))
        return (struct release){0};
    return (struct release){time, needed->track, wait->cause, is_guessed, true};
}

/* The thread's next call that is for another thread, from the piece on. `*ahead` keeps the search's place. */
static const struct span *next_errand(const struct graph *graph, const piece_list *pieces, size_t at, size_t *ahead)
{
    for (*ahead = max_u64(*ahead, at); *ahead < pieces->count; ++*ahead) {
        const struct span *call = span_or_null(graph, pieces->items[*ahead].span);
        const struct span *origin = call && span_is_drivers(call) ? span_or_null(graph, call->origin) : NULL;

        if (origin && origin->track != call->track)
            return call;
    }
    return NULL;
}

/* When the thread was given what it does in `call`. A thread that waits for others' work is told last of all. */
static struct release release_of_errand(const struct graph *graph, const struct span *call, struct interval idle)
{
    const struct span *origin = timeline_span(graph->timeline, call->origin), *last = NULL;

    if (span_is_drivers(origin))
        last = last_call_to_end(graph, (struct interval){origin->end, idle.end},
                                (struct call_filter){call->track, origin->track});
    origin = last ? last : origin;
    return (struct release){origin->start < idle.end ? time_min(origin->end, idle.end) : origin->start + 1,
                            origin->track, timeline_span_id(graph->timeline, origin), last, true};
}

static int64_t time_in_driver(struct graph *graph, uint32_t thread, struct interval within)
{
    int64_t sum = 0;

    SPANS_TOUCHING (span, graph->budget, graph->timeline, thread, LAYER_ACTIVITY, within)
        sum = time_sum(sum, span_is_drivers(span) ? span_overlap(span, within) : 0);
    return sum;
}

/* Two threads cannot be in calls on one queue at once, so the runtime holds a lock around them. */
static struct release release_of_queue(struct graph *graph, const piece_list *pieces, size_t at)
{
    struct interval time = pieces->items[at].time;
    const struct span *next = at + 1 < pieces->count ? span_or_null(graph, pieces->items[at + 1].span) : NULL;

    if (!next || !span_is_drivers(next) || !next->object || interval_length(time) < PROMPTLY)
        return (struct release){0};
    const struct span *holder = last_call_to_end(graph, time, (struct call_filter){next->track, .queue = next->object});
    if (!holder || !follows_closely(holder->end, time) ||
        time_in_driver(graph, holder->track, time) < interval_length(time) / 2)
        return (struct release){0};
    return (struct release){holder->end, holder->track, timeline_span_id(graph->timeline, holder), true, true};
}

/* Without a recorder nothing links the calls, so a thread is taken to have waited for what ended just before it went
 * on. */
static struct release guess_release(struct graph *graph, uint32_t thread, struct interval time, bool is_blocked)
{
    const struct graph_process *process = &graph->processes[timeline_track(graph->timeline, thread)->process];
    const struct span *call = last_call_to_end(graph, time, (struct call_filter){thread});

    if (call && (is_blocked ? follows_closely(call->end, time) : time.end - call->end <= PROMPTLY))
        return release_by(graph, call, time.end);
    if (is_blocked && graph->tracks[thread].is_runtimes && process->game_thread)
        return (struct release){time.end, process->game_thread, 0, true, true};
    return (struct release){0};
}

/* The game's thread that presents. Without a recorder none is known, but a saturated GPU is. */
static struct release guess_what_leads(const struct graph *graph, uint32_t thread, int64_t time)
{
    uint32_t id = timeline_track(graph->timeline, thread)->process, leader = graph_home_thread(graph, id, time);
    const struct graph_process *process = &graph->processes[id];

    if (!process_of(graph, thread)->times_calls)
        leader = process->summary && process->summary->is_gpu_bound ? process->busiest_queue : 0;
    return (struct release){time, leader != thread ? leader : 0, 0, true, true};
}

static void add_released(struct graph *graph, segment_list *segments, struct segment segment, struct release release)
{
    struct segment idle = segment;
    uint32_t process = timeline_track(graph->timeline, release.track)->process;

    idle.time.end = segment.time.start = time_min(release.time, segment.time.end - 1);
    idle.cause = FIXED_THREADS;
    idle.counting = COUNT_ON_PATH;
    lane_add(segments, idle);
    segment.since = idle.time.start;
    segment.from = release.track;
    segment.via = release.span;
    segment.dependency = DEPENDS_ON_RUNTIME;
    segment.is_guessed = release.is_guessed;
    graph_add_gap(graph, process, segments, segment);
}

void driver_add_piece(struct graph *graph, uint32_t thread, size_t at, size_t *ahead, struct segment segment)
{
    struct graph_track *track = &graph->tracks[thread];
    const struct span *span = span_or_null(graph, segment.span);
    bool is_blocked = span && is_blocking(span), is_alone = !process_of(graph, thread)->times_calls;

    /* Where blocking does not show, the time between a runtime's calls may be idling. It never shows at either end. */
    bool is_outermost = !at || at + 1 == track->pieces.count;
    bool may_idle = is_blocked || (!span && (is_outermost || !shows_blocking(graph, thread)));
    struct release release = {0};

    if (may_idle && track->is_runtimes) {
        const struct span *errand = next_errand(graph, &track->pieces, at, ahead);
        release = errand ? release_of_errand(graph, errand, segment.time) : release;
        segment.counting = COUNT_ON_PATH;
        if (errand && release.time <= segment.time.end)
            segment.cause =
                is_blocked && release.time > segment.time.start ? FIXED_WAKE_UP : graph_own_cause(graph, thread);
        else if (interval_length(segment.time) >= PROMPTLY)
            segment.cause = FIXED_RUNTIME_UNSEEN;
    }
    if (release.time <= segment.time.start || release.time > segment.time.end)
        release.track = 0;
    if (!release.track && (may_idle || (span && !span_is_drivers(span))))
        release = release_of_queue(graph, &track->pieces, at);
    if (!release.track && may_idle && is_alone) {
        release = guess_release(graph, thread, segment.time, is_blocked);
        if (release.track)
            segment.cause = is_blocked ? FIXED_WAKE_UP : graph_own_cause(graph, thread);
        else if (!track->is_runtimes && is_blocked && interval_length(segment.time) >= DEFAULT_MIN_STALL)
            segment.cause = FIXED_THREADS;
    }

    /* A path must not be stranded on a thread that nothing is known to have started. */
    if (!release.track && segment.cause == FIXED_RUNTIME_UNSEEN)
        release = guess_what_leads(graph, thread, segment.time.end);

    if (release.track)
        add_released(graph, &track->segments, segment, release);
    else if (may_idle && (track->is_runtimes || is_alone))
        graph_add_gap(graph, timeline_track(graph->timeline, thread)->process, &track->segments, segment);
    else
        lane_add(&track->segments, segment);
}
