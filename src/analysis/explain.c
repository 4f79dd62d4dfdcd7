/* Follows a wait to its cause. Each step asks what the queue or thread that was waited for did meanwhile, and goes on
 * with whatever took the most of that time. */
#include "analysis/analyser.h"

#define LINK_LIMIT 12

/* A Present that returns this soon after a vsync was released by it. */
#define VSYNC_SLACK (1 * NS_PER_MS)

/* Of the usual frame time, under a cap. */
#define LATE_FRAME 1.12

struct chain {
    struct analyser *analyser;
    const struct timeline *timeline;
    struct stall *stall;
    struct budget *budget;
};

static void follow_signal(struct chain *chain, const struct span *wait, struct interval within);

static bool has_visited(const struct chain *chain, const struct span *span)
{
    const struct stall *stall = chain->stall;
    uint32_t id = timeline_span_id(chain->timeline, span);

    for (uint32_t i = 0; i < stall->link_count; i++) {
        if (chain->analyser->analysis->links.items[stall->first_link + i].span == id)
            return true;
    }
    return id == stall->span;
}

/* False if the chain ends here: it is long enough, or has come round to a span again, as when a thread gives up a
 * wait and then does what it waited for. LINK_UNEXPLAINED only remarks on the span before it. */
static bool add_link(struct chain *chain, enum link_kind kind, const struct span *span)
{
    if (span && kind != LINK_UNEXPLAINED && has_visited(chain, span))
        return false;
    array_add(&chain->analyser->analysis->links,
              (struct link){kind, span ? timeline_span_id(chain->timeline, span) : 0});
    return ++chain->stall->link_count < LINK_LIMIT;
}

static struct link *last_link(const struct chain *chain)
{
    return array_last(&chain->analyser->analysis->links);
}

/* The blocker is the first other process on the chain, or else the stalled one. Its last name on the chain counts. */
static void blame(struct chain *chain, const struct span *span, uint32_t name)
{
    struct stall *stall = chain->stall;

    if (span->process && (!stall->blocker || stall->blocker == stall->process) && stall->blocker != span->process) {
        stall->blocker = span->process;
        stall->blocker_name = 0;
    }
    if (name && span->process == stall->blocker)
        stall->blocker_name = name;
    if (span->process && span->process != stall->process && stall->use == USE_GPU)
        stall->use = USE_SYNC;
}

static void blame_work(struct chain *chain, const struct span *work, struct interval within, int64_t working)
{
    int64_t covered;
    const struct span *pass = marks_dominant(chain->analyser, work->track, within, &covered);
    const struct span *culprit = pass && covered >= working / 2 ? pass : work;

    add_link(chain, LINK_WORK, culprit);
    blame(chain, culprit, culprit == pass ? pass->name : work->object);
    if (map_get(&chain->analyser->slow_firsts, timeline_span_id(chain->timeline, culprit), 0)) {
        last_link(chain)->compiles = true;
        chain->stall->reason = REASON_COMPILE;
    }
}

/* Says where in its own code a thread was. */
static void name_place(struct chain *chain, uint32_t thread, struct interval within)
{
    int64_t covered;
    const struct span *marker = marks_dominant(chain->analyser, thread, within, &covered), *ends[2];
    bool in_marker = marker && covered >= interval_length(within) / 2;

    /* Two instants inside a marker are the closer description. */
    if (marks_widest_gap(chain->analyser, thread, within, ends) &&
        (!in_marker || (ends[0]->start >= marker->start && ends[1]->start <= marker->end))) {
        if (has_visited(chain, ends[0]))
            return;
        add_link(chain, LINK_BETWEEN, ends[0]);
        last_link(chain)->other = timeline_span_id(chain->timeline, ends[1]);
        blame(chain, ends[0], in_marker ? marker->name : ends[0]->name);
    } else if (in_marker) {
        add_link(chain, LINK_IN_MARKER, marker);
        blame(chain, marker, marker->name);
    }
}

static bool holds_thread(const struct span *span)
{
    return span_is_graphics_wait(span) || span->kind == SPAN_COMPILE || span->kind == SPAN_SLEEP ||
           (span->kind == SPAN_BLOCKED && span->cause);
}

/* The thread's wait that takes at least half of the time, or NULL. */
static const struct span *find_main_wait(const struct chain *chain, uint32_t thread, struct interval within)
{
    for (enum layer layer = LAYER_ACTIVITY; layer <= LAYER_SCHEDULE; layer++) {
        SPANS_TOUCHING (span, chain->budget, chain->timeline, thread, layer, within) {
            if (holds_thread(span) && span_overlap(span, within) * 2 > interval_length(within))
                return span;
        }
    }
    return NULL;
}

static void follow_present(struct chain *chain, const struct span *wait, struct interval within);

static void follow_thread(struct chain *chain, uint32_t thread, struct interval within)
{
    const struct span *wait = find_main_wait(chain, thread, within);

    name_place(chain, thread, within);
    if (!wait || !add_link(chain, LINK_THREAD_WAITED, wait))
        return;
    within = interval_clip(within, span_interval(wait));
    if (wait->kind == SPAN_COMPILE)
        chain->stall->reason = REASON_COMPILE;
    else if (wait->kind == SPAN_PRESENT || wait->kind == SPAN_LATENCY_WAIT)
        follow_present(chain, wait, within);
    else if (wait->kind != SPAN_SLEEP)
        follow_signal(chain, wait, within);
}

/* What ran in a packet's stead for most of the time: on its engine if that is shared, and else on any. Or NULL. */
static const struct span *find_competitor(const struct chain *chain, const struct span *own_work,
                                          struct interval within)
{
    bool shared = !timeline_track(chain->timeline, own_work->track)->process;
    const struct span *competitor = NULL;
    int64_t total = 0;
    const uint32_t *engines = shared ? &own_work->track : chain->analyser->engines.items;
    size_t count = shared ? 1 : chain->analyser->engines.count;

    for (size_t i = 0; i < count && budget_holds(chain->budget); i++) {
        SPANS_TOUCHING (work, chain->budget, chain->timeline, engines[i], LAYER_ACTIVITY, within) {
            total = time_sum(total, span_overlap(work, within));
            competitor =
                !competitor || span_overlap(work, within) > span_overlap(competitor, within) ? work : competitor;
        }
    }
    return total >= interval_length(within) / 2 ? competitor : NULL;
}

/* With nothing in its way the time is the packet's own: a driver may prepare or compile before the
 * first timestamp. */
static void follow_held(struct chain *chain, const struct span *packet, struct interval within)
{
    const struct span *work = timeline_span(chain->timeline, packet->cause),
                      *competitor = find_competitor(chain, work, within);

    if (competitor) {
        add_link(chain, LINK_HELD, packet);
        blame_work(chain, competitor, interval_clip(within, span_interval(competitor)),
                   span_overlap(competitor, within));
    } else {
        blame_work(chain, work, span_interval(work), 0);
        last_link(chain)->kind = LINK_SLOW_START;
    }
}

static enum queue_use main_use(const struct queue_usage *usage, enum queue_use end)
{
    enum queue_use main = QUEUE_WORKING;

    for (enum queue_use use = 0; use < end; use++)
        main = usage->total[use] > usage->total[main] ? use : main;
    return main;
}

static void follow_queue(struct chain *chain, const struct queue_usage *usage, enum queue_use use)
{
    const struct turn *longest = &usage->longest[use];
    const struct span *span = longest->span ? timeline_span(chain->timeline, longest->span) : NULL;

    if (!span) {
        add_link(chain, LINK_UNEXPLAINED, NULL);
        return;
    }
    blame(chain, span, 0);
    if (use == QUEUE_WORKING) {
        blame_work(chain, span, usage->working, usage->total[use]);
    } else if (use == QUEUE_WAITING) {
        chain->stall->use = USE_SYNC;
        if (add_link(chain, LINK_QUEUE_WAITED, span))
            follow_signal(chain, span, longest->time);
    } else if (use == QUEUE_HELD) {
        follow_held(chain, span, longest->time);
    } else if (use == QUEUE_IDLE) {
        chain->stall->use = USE_SYNC;
        if (add_link(chain, LINK_LATE, span) && span->origin)
            follow_thread(chain, timeline_span(chain->timeline, span->origin)->track, longest->time);
    } else {
        add_link(chain, LINK_UNTIMED_WORK, span);
        /* A present may be held by the window system, the driver or the display, so it is not the GPU's time. */
        if (use == QUEUE_PRESENTING && chain->stall->use == USE_GPU)
            chain->stall->use = USE_UNKNOWN;
    }
}

/* A queue that works all through a wait is to blame, unless it was not done when the frame went on in good time. */
static bool is_held_by_work(const struct timeline *timeline, const struct process_summary *summary,
                            const struct queue_usage *usage, struct interval within)
{
    const struct process *process = timeline_process(timeline, summary->process);
    size_t at = array_search(&process->frames, end, within.end);
    const struct frame *frame = &process->frames.items[min_u64(at, process->frames.count - 1)];

    if (usage->total[QUEUE_WORKING] <= interval_length(within) - interval_length(within) / 10)
        return false;
    return usage->working.end < within.end ||
           (double)(frame->end - frame->start) > LATE_FRAME * summary->frame_time.median;
}

/* Under a frame cap a queue stands still until the display lets it go on. That is no fault of the queue. */
static bool blame_pacing(struct chain *chain, uint32_t process, const struct queue_usage *usage, struct interval within)
{
    const struct process_summary *summary = analyser_summary(chain->analyser, process);

    if (!summary || summary->pacing == PACED_NOT || is_held_by_work(chain->timeline, summary, usage, within))
        return false;
    add_link(chain, summary->pacing == PACED_BY_VSYNC ? LINK_VSYNC : LINK_LIMITER, NULL);
    last_link(chain)->limiter = summary->limiter;
    if (process == chain->stall->process) {
        chain->stall->reason = summary->pacing == PACED_BY_VSYNC ? REASON_VSYNC : REASON_LIMITER;
        chain->stall->use = USE_DISPLAY;
    }
    return true;
}

static void follow_queue_signal(struct chain *chain, const struct span *wait, const struct span *signal,
                                struct interval within)
{
    struct interval until_signal = interval_clip(within, (struct interval){within.start, signal->end});
    struct queue_usage usage =
        turns_measure(chain->timeline, &chain->analyser->turns[signal->track], until_signal, chain->budget);
    enum queue_use use = main_use(&usage, QUEUE_USES);
    bool is_late = interval_length(until_signal) < interval_length(within) / 3;

    if ((is_late || use == QUEUE_HELD || use == QUEUE_PRESENTING || use == QUEUE_UNTIMED) && wait->kind == SPAN_WAIT &&
        blame_pacing(chain, wait->process, &usage, within))
        return;
    if (is_late) {
        add_link(chain, LINK_DELIVERY, signal);
        chain->stall->use = chain->stall->use == USE_GPU ? USE_UNKNOWN : chain->stall->use;
    } else {
        follow_queue(chain, &usage, use);
    }
}

static void follow_signal(struct chain *chain, const struct span *wait, struct interval within)
{
    const struct span *signal = wait->cause ? timeline_span(chain->timeline, wait->cause) : NULL;

    if (!signal) {
        add_link(chain, LINK_UNEXPLAINED, NULL);
        return;
    }
    blame(chain, signal, 0);
    if (timeline_track(chain->timeline, signal->track)->kind == TRACK_QUEUE) {
        follow_queue_signal(chain, wait, signal, within);
        return;
    }
    chain->stall->use = USE_SYNC;
    if (add_link(chain, LINK_SIGNALLED, signal))
        follow_thread(chain, signal->track, interval_clip(within, (struct interval){within.start, signal->start}));
}

static bool ends_on_vsync(const struct chain *chain, const struct span *wait)
{
    ARRAY_EACH (display, &chain->analyser->displays) {
        if (wait->sync_interval == 1 || !budget_holds(chain->budget))
            break;
        SPANS_TOUCHING (span, chain->budget, chain->timeline, *display, LAYER_INSTANTS,
                        ((struct interval){time_max(wait->start, wait->end - VSYNC_SLACK), wait->end})) {
            if (span->kind == SPAN_VSYNC)
                return true;
        }
    }
    return false;
}

/* Present waits for no fence that we can see. It is held by its queue if that was busy, or else by the display. */
static void follow_present(struct chain *chain, const struct span *wait, struct interval within)
{
    struct queue_usage usage = {0};
    bool is_stall = timeline_span(chain->timeline, chain->stall->span) == wait;

    if (wait->cause)
        usage =
            turns_measure(chain->timeline, &chain->analyser->turns[timeline_span(chain->timeline, wait->cause)->track],
                          within, chain->budget);
    if (blame_pacing(chain, wait->process, &usage, within))
        return;

    int64_t busy =
        usage.total[QUEUE_WORKING] + usage.total[QUEUE_WAITING] + usage.total[QUEUE_UNTIMED] + usage.total[QUEUE_HELD];
    bool by_queue = busy >= interval_length(within) / 3 && busy > 0;
    if (by_queue) {
        follow_queue(chain, &usage, main_use(&usage, QUEUE_PRESENTING));
    } else if (ends_on_vsync(chain, wait)) {
        add_link(chain, LINK_VSYNC, NULL);
        chain->stall->reason = is_stall ? REASON_VSYNC : chain->stall->reason;
        chain->stall->use = is_stall ? USE_DISPLAY : chain->stall->use;
    } else {
        add_link(chain, LINK_UNEXPLAINED, wait);
        chain->stall->reason = is_stall ? REASON_UNKNOWN : chain->stall->reason;
        chain->stall->use = is_stall ? USE_UNKNOWN : chain->stall->use;
    }
}

static void explain_fence_wait(struct chain *chain, const struct span *wait)
{
    struct stall *stall = chain->stall;
    const struct span *signal = wait->cause ? timeline_span(chain->timeline, wait->cause) : NULL;
    bool by_thread =
        signal ? timeline_track(chain->timeline, signal->track)->kind == TRACK_THREAD : wait->kind == SPAN_BLOCKED;

    if (wait->kind == SPAN_QUEUE_WAIT)
        stall->kind = by_thread ? STALL_CPU_GPU : STALL_GPU_GPU;
    else
        stall->kind = by_thread ? STALL_CPU_CPU : STALL_CPU_GPU;
    stall->reason = wait->kind == SPAN_BLOCKED ? REASON_UNKNOWN : REASON_FENCE;
    stall->use = signal ? USE_GPU : USE_UNKNOWN;
    follow_signal(chain, wait, stall->time);
}

void stall_explain(struct analyser *analyser, struct stall *stall)
{
    struct chain chain = {analyser, analyser->timeline, stall, &analyser->budget};
    const struct span *wait = timeline_span(analyser->timeline, stall->span);

    stall->process = wait->process;
    stall->first_link = analyser->analysis->links.count;
    if (wait->kind == SPAN_PRESENT || wait->kind == SPAN_LATENCY_WAIT) {
        stall->kind = STALL_PRESENT;
        stall->reason = REASON_QUEUE;
        stall->use = USE_GPU;
        follow_present(&chain, wait, stall->time);
    } else if (wait->kind == SPAN_WAIT || wait->kind == SPAN_QUEUE_WAIT || wait->cause) {
        explain_fence_wait(&chain, wait);
    } else {
        stall->kind = STALL_CPU_CPU;
        stall->reason = wait->kind == SPAN_COMPILE ? REASON_COMPILE : REASON_UNKNOWN;
        stall->use = USE_CPU;
        blame(&chain, wait, 0);
        name_place(&chain, wait->track, stall->time);
        if (wait->kind == SPAN_BLOCKED && !(wait->flags & SPAN_PREEMPTED))
            add_link(&chain, LINK_UNEXPLAINED, wait);
    }
}
