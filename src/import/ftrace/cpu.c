/* When threads ran, and who woke them: sched_switch, sched_waking and sched_wakeup. */
#include "import/ftrace/reader.h"

/* Ends the thread's present state with a span, unless a switch in between may be missing. */
static void change_state(struct ftrace *ftrace, struct ftrace_thread *thread, enum thread_state state, int64_t time,
                         uint32_t cause)
{
    struct span span = {thread->since, time, .cause = cause, .kind = SPAN_BLOCKED};
    bool is_known = thread->state != THREAD_UNKNOWN && ftrace_is_whole_since(ftrace, thread->since);

    if (thread->state == THREAD_RUNNING) {
        span.kind = SPAN_RUNNING;
        span.value = thread->cpu;
        is_known = state != THREAD_RUNNING && thread->since >= ftrace->last_loss;
    } else if (thread->state == THREAD_READY) {
        span.flags = SPAN_PREEMPTED;
    }
    if (is_known && time > thread->since) {
        span.track = ftrace_thread_track(ftrace, thread);
        timeline_add_span(ftrace->timeline, span);
    }
    thread->state = state;
    thread->since = time;
}

void ftrace_on_switch(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t previous = event_number(event, FIELD_PREV_PID), next = event_number(event, FIELD_NEXT_PID);
    uint64_t bits = event_number(event, FIELD_PREV_STATE);

    /* Thread 0 is every CPU's idle loop. */
    ftrace->has_switches = true;
    if (previous) {
        struct ftrace_thread *thread = ftrace_thread(ftrace, previous);
        if (thread->state != THREAD_RUNNING || thread->cpu != event->cpu)
            thread->state = THREAD_UNKNOWN;
        ftrace_thread_name(thread, event_string(event, FIELD_PREV_COMM));
        change_state(ftrace, thread,
                     bits & STATE_ENDED       ? THREAD_UNKNOWN
                     : bits & STATE_NOT_READY ? THREAD_BLOCKED
                                              : THREAD_READY,
                     event->time, 0);
    }
    if (next) {
        struct ftrace_thread *thread = ftrace_thread(ftrace, next);
        if (!thread->name[0])
            ftrace_thread_name(thread, event_string(event, FIELD_NEXT_COMM));
        change_state(ftrace, thread, THREAD_RUNNING, event->time, 0);
        thread->cpu = event->cpu;
    }
}

void ftrace_on_waking(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct ftrace_thread *thread = ftrace_thread(ftrace, event_number(event, FIELD_PID));
    uint32_t signal = 0;

    if (thread->state != THREAD_BLOCKED)
        return;
    if (event->tid && event->tid != thread->tid && !event->in_interrupt) {
        uint32_t waker = ftrace_thread_track(ftrace, ftrace_thread(ftrace, event->tid));
        signal = timeline_add_span(ftrace->timeline, (struct span){event->time, event->time, .track = waker,
                                                                   .name = timeline_intern(ftrace->timeline, "wake"),
                                                                   .kind = SPAN_SIGNAL});
    }
    change_state(ftrace, thread, THREAD_READY, event->time, signal);
}

void ftrace_cpu_finish(struct ftrace *ftrace)
{
    struct timeline *timeline = ftrace->timeline;

    if (!ftrace->has_switches)
        return;
    ARRAY_EACH (thread, &ftrace->threads) {
        if ((*thread)->state == THREAD_RUNNING && ftrace_is_whole_since(ftrace, (*thread)->since))
            change_state(ftrace, *thread, THREAD_UNKNOWN, timeline->end, 0);
    }

    /* The flag gets a process into the report, and most that the scheduler sees have nothing to do with graphics. */
    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_SUBMIT || span->kind == SPAN_PRESENT || span->kind == SPAN_MARKER)
            timeline_process(timeline, timeline_track(timeline, span->track)->process)->shows_waits = true;
    }
}
