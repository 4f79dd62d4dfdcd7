/* Finds every stall. */
#include "analysis/analyser.h"
#include "analysis/graph/turns.h"

/* A worker that sleeps or compiles holds up no frame unless something waits for it, and then that is the stall.
 * A thread that the scheduler saw blocked inside a call is explained by that call. */
static bool is_thread_stall(struct analyser *analyser, const struct span *span)
{
    const struct process_summary *summary = analyser_summary(analyser, span->process);

    if (span_is_graphics_wait(span))
        return true;
    if (!analyser->renders[span->track] ||
        (span->kind != SPAN_SLEEP && span->kind != SPAN_COMPILE && span->kind != SPAN_BLOCKED))
        return false;

    /* A driver's thread that only submits is blocked whenever it has nothing to do. */
    if (span->kind == SPAN_BLOCKED && !(span->flags & SPAN_PREEMPTED) && summary->thread != span->track)
        return false;
    SPANS_TOUCHING (other, analyser->budget, analyser->timeline, span->track, LAYER_ACTIVITY, span_interval(span)) {
        bool explains = span_is_graphics_wait(other) || (span->kind == SPAN_BLOCKED && other->kind == SPAN_SLEEP);
        if (explains && span_overlap(other, span_interval(span)) * 2 > span->end - span->start)
            return false;
    }
    return true;
}

static void add_if_long(struct analyser *analyser, uint32_t id, struct interval time)
{
    struct analysis *analysis = analyser->analysis;
    const struct span *span = timeline_span(analyser->timeline, id);

    if (interval_length(time) < time_max(analysis->options.min_stall, 1) || !analyser_in_range(analyser, time.start) ||
        !analyser_summary(analyser, span->process) ||
        (analysis->options.process && span->process != analysis->options.process))
        return;
    if (span->kind == SPAN_QUEUE_WAIT && span->flags & SPAN_FROM_ENTRY)
        array_add(&analysis->stalls, (struct stall){{span->start, time.end}, id, .busy = time.start - span->start});
    else if (span->kind == SPAN_QUEUE_WAIT || is_thread_stall(analyser, span))
        array_add(&analysis->stalls, (struct stall){time, id});
}

static int compare_stalls(const void *a, const void *b)
{
    return compare_i64(((const struct stall *)a)->time.start, ((const struct stall *)b)->time.start);
}

/* A cap that only a log shows, or that nothing names, is one finding and not a stall in every frame. */
static void explain_all(struct analyser *analyser)
{
    struct analysis *analysis = analyser->analysis;
    size_t kept = 0;

    ARRAY_EACH (stall, &analysis->stalls) {
        stall_explain(analyser, stall);
        const struct process_summary *summary = analyser_summary(analyser, stall->process);
        bool is_log = !timeline_process(analyser->timeline, stall->process)->shows_waits;
        stall->is_loading = stall->time.start < summary->frames_from;
        if (stall->use == USE_DISPLAY && summary->pacing != PACED_NOT && (is_log || summary->pacing == PACED_PROBABLY))
            analysis->links.count = stall->first_link;
        else
            analysis->stalls.items[kept++] = *stall;
    }
    analysis->stalls.count = kept;
}

void stalls_find(struct analyser *analyser)
{
    const struct timeline *timeline = analyser->timeline;
    bool *has_queue_waits = xcalloc(timeline->tracks.count + 1, sizeof(bool));

    ARRAY_EACH (span, &timeline->spans) {
        has_queue_waits[span->track] |= span->kind == SPAN_QUEUE_WAIT;
        if (span->kind != SPAN_QUEUE_WAIT && span->kind != SPAN_MARKER)
            add_if_long(analyser, timeline_span_id(timeline, span), span_interval(span));
    }

    /* A queue is not stalled by a wait while it still has earlier work to do. */
    for (uint32_t track = 1; track <= timeline->tracks.count; track++) {
        turn_list turns = has_queue_waits[track] ? turns_build(timeline, track) : (turn_list){0};
        ARRAY_EACH (turn, &turns) {
            if (timeline_span(timeline, turn->span)->kind == SPAN_QUEUE_WAIT)
                add_if_long(analyser, turn->span, turn->time);
        }
        array_free(&turns);
    }
    free(has_queue_waits);
    array_sort(&analyser->analysis->stalls, compare_stalls);
    explain_all(analyser);
}
