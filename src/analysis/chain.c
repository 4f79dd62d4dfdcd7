/* A stall's chain of causes, read from the critical path through it: what has the most of that path, and the waits that
 * lead from the stall to there. */
#include "analysis/analyser.h"

#define LINK_LIMIT 12

struct chain {
    struct analyser *analyser;
    const struct timeline *timeline;
    struct stall *stall;
};

/* All steps of one track and role. */
struct culprit {
    size_t longest;       /* of those steps */
    struct interval time; /* from the first to the last */
    int64_t total;
};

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
}

static void blame_work(struct chain *chain, enum link_kind kind, const struct span *work, struct interval within,
                       int64_t working)
{
    int64_t covered;
    const struct span *pass = marks_dominant(chain->analyser, work->track, within, &covered);
    const struct span *culprit = pass && covered >= working / 2 ? pass : work;

    size_t count = chain->stall->link_count;
    add_link(chain, kind, culprit);
    if (chain->stall->link_count == count)
        return;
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

static const struct span *span_or_null(const struct chain *chain, uint32_t id)
{
    return id ? timeline_span(chain->timeline, id) : NULL;
}

static bool is_on_queue(const struct timeline *timeline, uint32_t track)
{
    return timeline_track(timeline, track)->kind == TRACK_QUEUE;
}

uint32_t path_first_crossing(const struct analyser *analyser)
{
    const path_steps *steps = &analyser->steps;

    ARRAY_EACH (step, steps) {
        if (step->track != steps->items->track && !analyser->graph->tracks[step->track].is_runtimes)
            return step->track;
    }
    return 0;
}

enum time_use step_use(const struct analyser *analyser, const struct path_step *step, const struct span *wait,
                       uint32_t awaited)
{
    const struct cause *cause = causes_get(&analyser->graph->causes, step->cause);

    if (cause->owner == OWNER_DISPLAY)
        return USE_DISPLAY;
    if (cause->owner == OWNER_GPU)
        return step->track == awaited && wait->kind != SPAN_BLOCKED ? USE_GPU : USE_SYNC;
    if (!step->segment)
        return USE_UNKNOWN;
    if (step->segment->role == ROLE_WORK && cause->owner == OWNER_RUNTIME)
        return USE_GPU;
    if (cause->owner == OWNER_DRIVER && cause->kind == CAUSE_CALL && step->track == wait->track)
        return USE_CPU;
    if (step->track != wait->track && awaited && step->track != awaited &&
        is_on_queue(analyser->timeline, step->track) && is_on_queue(analyser->timeline, awaited))
        return USE_SYNC;
    if (step->segment->role == ROLE_RUNTIME || step->segment->role == ROLE_CPU || cause->owner == OWNER_SYSTEM)
        return USE_SYNC;
    return step->track != wait->track && !is_on_queue(analyser->timeline, step->track) && cause->owner != OWNER_UNKNOWN
               ? USE_SYNC
               : USE_UNKNOWN;
}

/* Where a lane has no segment counts as a role of its own, and so does the display's time. */
static size_t group_of(const struct path_step *step)
{
    size_t role = step->segment ? step->segment->role : ROLES;

    return (size_t)step->track * STEP_GROUPS + (step->cause == FIXED_DISPLAY ? ROLES + 1 : role);
}

static struct culprit find_culprit(const struct analyser *analyser)
{
    const path_steps *steps = &analyser->steps;
    int64_t *sums = analyser->role_sums;
    size_t group = group_of(steps->items);
    struct culprit culprit = {SIZE_MAX};

    ARRAY_EACH (step, steps) {
        sums[group_of(step)] += interval_length(step->time);
        group = sums[group_of(step)] > sums[group] ? group_of(step) : group;
    }
    culprit.total = sums[group];
    for (size_t i = 0; i < steps->count; i++) {
        const struct path_step *step = &steps->items[i];
        sums[group_of(step)] = 0;
        if (group_of(step) != group)
            continue;
        if (culprit.longest == SIZE_MAX)
            culprit = (struct culprit){i, step->time, culprit.total};
        if (interval_length(step->time) > interval_length(steps->items[culprit.longest].time))
            culprit.longest = i;
        culprit.time.start = step->time.start;
    }
    return culprit;
}

/* The steps at which the path leaves a track on its way to step `end`. A detour that comes back is left out. */
static size_t find_crossings(const path_steps *steps, size_t end, const struct path_step *crossings[LINK_LIMIT])
{
    size_t count = 0;

    for (const struct path_step *step = steps->items; step < steps->items + end; step++) {
        size_t earlier = 1;
        if (step[1].track == step->track)
            continue;
        while (earlier < count && crossings[earlier]->track != step[1].track)
            earlier++;
        if (earlier < count)
            count = earlier;
        else if (count < LINK_LIMIT && step->segment && step->segment->from == step[1].track)
            crossings[count++] = step;
    }
    return count;
}

/* A wait other than the stall itself. False if the chain ends. */
static bool link_wait(struct chain *chain, const struct span *wait)
{
    if (wait == timeline_span(chain->timeline, chain->stall->span))
        return true;
    blame(chain, wait, 0);
    if (wait->kind == SPAN_QUEUE_WAIT)
        return add_link(chain, LINK_QUEUE_WAITED, wait);
    name_place(chain, wait->track, interval_clip(span_interval(wait), chain->stall->time));
    return add_link(chain, LINK_THREAD_WAITED, wait);
}

/* The wait whose end this segment is, although the runtime's work may have taken its place. */
static const struct span *wait_of(const struct chain *chain, const struct path_step *step)
{
    const struct span *stalled = timeline_span(chain->timeline, chain->stall->span);

    if (step->segment->role == ROLE_WAIT)
        return span_or_null(chain, step->segment->span);
    return step->track == stalled->track ? stalled : NULL;
}

static bool link_crossing(struct chain *chain, const struct path_step *step)
{
    const struct segment *segment = step->segment;
    const struct span *via = span_or_null(chain, segment->via);

    chain->stall->is_guessed |= segment->is_guessed;
    if (segment->dependency == DEPENDS_ON_RUNTIME)
        return true;
    if (segment->dependency == DEPENDS_ON_CALL || segment->dependency == DEPENDS_ON_COMPETITOR) {
        blame(chain, via, 0);
        return add_link(chain, segment->dependency == DEPENDS_ON_CALL ? LINK_LATE : LINK_HELD, via);
    }

    const struct span *wait = segment->dependency == DEPENDS_ON_FENCE ? via : wait_of(chain, step);
    const struct span *signal = segment->dependency == DEPENDS_ON_FENCE ? span_or_null(chain, via->cause) : via;
    if (!wait || !link_wait(chain, wait))
        return false;
    if (!signal) {
        add_link(chain, LINK_UNEXPLAINED, wait);
        return false;
    }
    blame(chain, signal, 0);
    if (is_on_queue(chain->timeline, signal->track))
        return true;
    if (!add_link(chain, LINK_SIGNALLED, signal))
        return false;
    last_link(chain)->is_guessed = segment->is_guessed;
    return true;
}

static void link_display(struct chain *chain, uint32_t track)
{
    uint32_t process = timeline_track(chain->timeline, track)->process;
    const struct process_summary *summary = chain->analyser->graph->processes[process].summary;
    bool is_limiter = summary && (summary->pacing == PACED_BY_LIMITER || summary->pacing == PACED_PROBABLY);

    add_link(chain, is_limiter ? LINK_LIMITER : LINK_VSYNC, NULL);
    last_link(chain)->limiter = is_limiter ? summary->limiter : NULL;
    last_link(chain)->is_guessed = summary && summary->pacing == PACED_PROBABLY;
    if (process == chain->stall->process)
        chain->stall->reason = is_limiter ? REASON_LIMITER : REASON_VSYNC;
}

/* The time went by in the wait itself: after whatever ended it, or with nothing known to have. */
static void link_rest_of_wait(struct chain *chain, const struct span *wait)
{
    const struct span *signal = span_or_null(chain, wait->cause);

    if (wait->kind == SPAN_COMPILE) {
        chain->stall->reason = REASON_COMPILE;
    } else if (wait->kind == SPAN_PRESENT || wait->kind == SPAN_LATENCY_WAIT) {
        add_link(chain, LINK_UNEXPLAINED, wait);
        if (wait == timeline_span(chain->timeline, chain->stall->span))
            chain->stall->reason = REASON_UNKNOWN;
    } else if (signal && is_on_queue(chain->timeline, signal->track)) {
        blame(chain, signal, 0);
        add_link(chain, LINK_DELIVERY, signal);
    } else if (wait->kind == SPAN_BLOCKED && signal && !(wait->flags & SPAN_PREEMPTED)) {
        add_link(chain, LINK_WAKE_UP, signal);
    } else if (wait->kind == SPAN_BLOCKED && (wait->flags & (SPAN_TIMED_OUT | SPAN_INCOMPLETE)) == SPAN_TIMED_OUT) {
        add_link(chain, LINK_TIMEOUT, NULL);
    } else if (wait->kind != SPAN_SLEEP && !(wait->flags & SPAN_PREEMPTED)) {
        add_link(chain, LINK_UNEXPLAINED, wait->kind == SPAN_BLOCKED && !signal ? wait : NULL);
    }
}

/* A queue that has nothing at some time is idle, or waits, until its next segment. */
static void link_idle_queue(struct chain *chain, const struct path_step *step)
{
    const segment_list *segments = graph_lane(chain->analyser->graph, step->track);
    size_t at = array_search(segments, time.start, step->time.end);
    const struct segment *next = at < segments->count ? &segments->items[at] : NULL;

    if (next && next->via && next->dependency == DEPENDS_ON_CALL) {
        blame(chain, span_or_null(chain, next->via), 0);
        add_link(chain, LINK_LATE, span_or_null(chain, next->via));
    } else {
        add_link(chain, LINK_UNEXPLAINED, NULL);
    }
}

static void link_queue(struct chain *chain, const struct segment *segment, struct culprit culprit)
{
    const struct span *span = span_or_null(chain, segment->span);

    if (!span) {
        add_link(chain, LINK_UNEXPLAINED, NULL);
    } else if (segment->role == ROLE_COMPETITOR) {
        chain->stall->is_guessed = true;
        if (segment->held)
            add_link(chain, LINK_HELD, span_or_null(chain, segment->held));
        blame_work(chain, LINK_WORK, span, interval_clip(culprit.time, span_interval(span)), culprit.total);
    } else if (span->kind == SPAN_WORK && segment->role == ROLE_WORK) {
        blame_work(chain, LINK_WORK, span, culprit.time, culprit.total);
    } else if (span->kind == SPAN_WORK) {
        blame_work(chain, LINK_SLOW_START, span, span_interval(span), 0);
    } else {
        blame(chain, span, 0);
        add_link(chain,
                 span->kind == SPAN_PACKET || span->kind == SPAN_QUEUE_PRESENT ? LINK_UNTIMED_WORK : LINK_UNEXPLAINED,
                 span->kind == SPAN_PACKET || span->kind == SPAN_QUEUE_PRESENT ? span : NULL);
    }
}

static void link_driver(struct chain *chain, const struct path_step *step, const struct span *call, enum owner owner)
{
    if (owner == OWNER_DISPLAY) {
        link_display(chain, step->track);
        return;
    }
    blame(chain, call, call->name);
    add_link(chain, owner == OWNER_DRIVER ? LINK_DRIVER : LINK_UNTIMED_WAIT, call);
}

static void link_culprit(struct chain *chain, const struct path_step *step, struct culprit culprit)
{
    const struct segment *segment = step->segment;
    const struct span *span = segment && segment->role != ROLE_RUNTIME ? span_or_null(chain, segment->span) : NULL;
    enum owner owner = causes_get(&chain->analyser->graph->causes, step->cause)->owner;

    if (!segment) {
        link_idle_queue(chain, step);
    } else if (span && span_is_drivers(span)) {
        link_driver(chain, step, span, owner);
    } else if (segment->role == ROLE_CPU && chain->analyser->graph->tracks[step->track].is_runtimes &&
               owner != OWNER_DISPLAY) {
        add_link(chain, owner == OWNER_UNKNOWN ? LINK_UNEXPLAINED : LINK_RUNTIME, NULL);
        last_link(chain)->other = step->track;
    } else if (segment->role == ROLE_WAIT && !link_wait(chain, span_or_null(chain, segment->span))) {
        return;
    } else if (segment->cause == FIXED_DISPLAY) {
        link_display(chain, step->track);
    } else if (segment->role == ROLE_WAIT) {
        link_rest_of_wait(chain, span_or_null(chain, segment->span));
    } else if (segment->role == ROLE_RUNTIME) {
        add_link(chain, LINK_RUNTIME, NULL);
        last_link(chain)->other = segment->span;
        last_link(chain)->is_guessed = true;
        chain->stall->is_guessed = true;
    } else if (segment->role == ROLE_CPU) {
        name_place(chain, step->track, culprit.time);
    } else {
        link_queue(chain, segment, culprit);
    }
}

static uint32_t find_site(const struct chain *chain)
{
    const struct graph *graph = chain->analyser->graph;
    struct site_votes votes = {0};

    ARRAY_EACH (step, &chain->analyser->steps)
        site_votes_add(&votes, graph, path_step_thread(graph, step), step->time, 1);
    return site_votes_close(&votes, interval_length(chain->stall->time));
}

static void follow_path(struct chain *chain, const struct span *wait)
{
    struct analyser *analyser = chain->analyser;
    const struct path_step *crossings[LINK_LIMIT];

    analyser->steps.count = 0;
    graph_walk_wait(analyser->graph, wait, chain->stall->time, &analyser->scratch, &analyser->steps);

    struct culprit culprit = find_culprit(analyser);
    const struct path_step *step = &analyser->steps.items[culprit.longest];
    size_t count = find_crossings(&analyser->steps, culprit.longest, crossings);
    chain->stall->use = step_use(analyser, step, wait, path_first_crossing(analyser));
    chain->stall->site = find_site(chain);
    if (wait->kind == SPAN_BLOCKED && !count) {
        blame(chain, wait, 0);
        name_place(chain, wait->track, chain->stall->time);
    }
    for (size_t i = 0; i < count; i++) {
        if (!link_crossing(chain, crossings[i]))
            return;
    }
    link_culprit(chain, step, culprit);
}

static enum stall_kind kind_of(const struct timeline *timeline, const struct span *wait)
{
    const struct span *signal = wait->cause ? timeline_span(timeline, wait->cause) : NULL;
    bool by_thread =
        signal ? !is_on_queue(timeline, signal->track) : wait->kind != SPAN_WAIT && wait->kind != SPAN_QUEUE_WAIT;

    if (wait->kind == SPAN_PRESENT || wait->kind == SPAN_LATENCY_WAIT)
        return STALL_PRESENT;
    if (wait->kind == SPAN_QUEUE_WAIT)
        return by_thread ? STALL_CPU_GPU : STALL_GPU_GPU;
    return by_thread ? STALL_CPU_CPU : STALL_CPU_GPU;
}

void stall_explain(struct analyser *analyser, struct stall *stall)
{
    struct chain chain = {analyser, analyser->timeline, stall};
    const struct span *wait = timeline_span(analyser->timeline, stall->span);

    stall->process = wait->process;
    stall->first_link = analyser->analysis->links.count;
    stall->kind = kind_of(analyser->timeline, wait);
    stall->reason = wait->kind == SPAN_WAIT || wait->kind == SPAN_QUEUE_WAIT ? REASON_FENCE : REASON_UNKNOWN;
    if (stall->kind == STALL_PRESENT)
        stall->reason = REASON_QUEUE;
    if (wait->kind != SPAN_SLEEP && wait->kind != SPAN_COMPILE && !(wait->flags & SPAN_PREEMPTED)) {
        follow_path(&chain, wait);
        return;
    }
    stall->reason = wait->kind == SPAN_COMPILE ? REASON_COMPILE : REASON_UNKNOWN;
    stall->use = USE_CPU;
    blame(&chain, wait, 0);
    name_place(&chain, wait->track, stall->time);
}
