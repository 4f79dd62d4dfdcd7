/* Context switches and wake-ups: when each thread ran, and who ended its waits. */
#include "import/etl/reader.h"
#include "import/notes.h"

#define STATE_TERMINATED 4
#define STATE_WAITING 5
#define REASON_DELAY 4
#define REASON_USER_DELAY 11
#define READIED_BY_DPC 0x1

/* A shorter wait for a CPU is part of waking up. */
#define LEAST_READY (50 * NS_PER_US)

/* A thread that is woken this near to its fence's release was waiting for that fence. */
#define FENCE_SLACK (200 * NS_PER_US)

/* A long trace has too many switches to keep. It gets about this many spans, spread evenly over its switches. */
#define SPAN_BUDGET 4000000
#define REVIEW_PERIOD 4096
#define LEAST_GRAIN (10 * NS_PER_US)

static uint32_t add_span(struct etl_reader *reader, struct etl_thread *thread, enum span_kind kind, const char *literal,
                         int64_t start, int64_t end)
{
    uint32_t id = etl_span_instant(reader, etl_thread_track(reader, thread), kind, literal);

    timeline_span(reader->timeline, id)->start = start;
    timeline_span(reader->timeline, id)->end = end;
    reader->schedule.spans++;
    return id;
}

/* The grain is the shortest time off the CPU that is kept. */
static void review_grain(struct etl_reader *reader)
{
    __typeof__(reader->schedule) *schedule = &reader->schedule;
    double share = (double)schedule->seen / (double)schedule->switches;

    if (++schedule->seen % REVIEW_PERIOD)
        return;
    if ((double)schedule->spans > SPAN_BUDGET * (0.25 + 0.75 * share))
        schedule->grain = time_min(time_max(schedule->grain * 2, LEAST_GRAIN), NS_PER_S);
    else
        schedule->grain /= 2;
    schedule->widest_grain = time_max(schedule->widest_grain, schedule->grain);
}

static void add_wait(struct etl_reader *reader, struct etl_thread *thread, int64_t woken, int64_t end)
{
    bool by_fence = thread->fence_time >= time_max(thread->off_since, woken - FENCE_SLACK) &&
                    thread->fence_time <= woken + FENCE_SLACK;

    if (by_fence) {
        etl_fences_add_wait(reader, add_span(reader, thread, SPAN_WAIT, "Wait", thread->off_since, end), thread->fence);
    } else if (thread->sleeps && thread->logs) {
        add_span(reader, thread, SPAN_SLEEP, "Sleep", thread->off_since, end);
    } else if (!thread->awaits_vblank) {
        uint32_t cause = thread->waker ? add_span(reader, thread->waker, SPAN_SIGNAL, "Wake", woken, woken) : 0;
        uint32_t id = add_span(reader, thread, SPAN_BLOCKED, "Blocked", thread->off_since, end);
        timeline_span(reader->timeline, id)->cause = cause;
    }
}

static void add_time_off(struct etl_reader *reader, struct etl_thread *thread)
{
    int64_t ready = thread->ready_since == TIME_UNKNOWN ? reader->now : thread->ready_since;
    bool waited = ready > thread->off_since, queued = !waited || reader->now - ready >= LEAST_READY;

    if (waited)
        add_wait(reader, thread, ready, queued ? ready : reader->now);
    if (queued) {
        uint32_t id = add_span(reader, thread, SPAN_BLOCKED, "Ready", ready, reader->now);
        timeline_span(reader->timeline, id)->flags = SPAN_PREEMPTED;
    }
}

static void switch_in(struct etl_reader *reader, struct etl_thread *thread, uint16_t cpu)
{
    bool was_off = thread->off_since != TIME_UNKNOWN;
    bool is_brief = was_off && thread->running && reader->now - thread->off_since < reader->schedule.grain;

    if (was_off && !is_brief)
        add_time_off(reader, thread);
    if (!is_brief) {
        etl_span_abandon(reader, thread->running);
        thread->running = add_span(reader, thread, SPAN_RUNNING, "Running", reader->now, reader->now);
    }

    struct span *running = timeline_span(reader->timeline, thread->running);
    running->value = cpu;
    running->end = reader->timeline->end;
    running->flags = SPAN_INCOMPLETE | (is_brief ? SPAN_INFERRED : 0);
    thread->off_since = TIME_UNKNOWN;
}

static void switch_out(struct etl_reader *reader, struct etl_thread *thread, uint8_t state, uint8_t reason)
{
    etl_span_close(reader, thread->running);
    thread->off_since = state == STATE_TERMINATED ? TIME_UNKNOWN : reader->now;
    thread->ready_since = state == STATE_WAITING ? TIME_UNKNOWN : reader->now;
    thread->sleeps = reason == REASON_DELAY || reason == REASON_USER_DELAY;
    thread->waker = NULL;
}

static void read_switch(struct etl_reader *reader, struct etl_record *record)
{
    uint32_t next_tid = etl_u32(record);
    struct etl_thread *next = etl_thread_by_tid(reader, next_tid),
                      *previous = etl_thread_by_tid(reader, etl_u32(record));
    etl_skip(record, 0, 1);
    uint8_t reason = cursor_u8(&record->payload);
    cursor_skip(&record->payload, 1);
    uint8_t state = cursor_u8(&record->payload);
    if (!etl_is_whole(record))
        return;

    review_grain(reader);
    if (previous)
        switch_out(reader, previous, state, reason);
    if (next)
        switch_in(reader, next, record->cpu);
    reader->schedule.strangers += next_tid && !next;
    map_put(&reader->schedule.running, record->cpu, 0, (uintptr_t)next);
}

/* A DPC only borrows the thread that it interrupts, which is then not the waker. */
static void read_ready(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_thread *thread = etl_thread_by_tid(reader, etl_u32(record)),
                      *waker = etl_thread_by_tid(reader, record->tid);
    cursor_skip(&record->payload, 2);
    bool by_dpc = cursor_u8(&record->payload) & READIED_BY_DPC;

    if (!etl_is_whole(record) || !thread || thread->ready_since != TIME_UNKNOWN)
        return;
    waker = record->tid == ETL_NO_ID ? etl_lookup(&reader->schedule.running, record->cpu, 0) : waker;
    thread->ready_since = reader->now;
    thread->waker = by_dpc || waker == thread ? NULL : waker;
}

static void count_switch(struct etl_reader *reader, struct etl_record *record)
{
    (void)record;
    reader->schedule.switches++;
}

static void count_compact(struct etl_reader *reader, struct etl_record *record)
{
    (void)record;
    reader->schedule.compact++;
}

void etl_schedule_finish(struct etl_reader *reader)
{
    struct timeline *timeline = reader->timeline;

    for (size_t i = 0; i < reader->threads.capacity; i++) {
        const struct etl_thread *thread = (void *)(uintptr_t)reader->threads.entries[i].value;
        if (thread && thread->running && thread->logs)
            timeline_process(timeline, timeline_track(timeline, thread->track)->process)->shows_waits = true;
    }
    if (reader->gpu.used.count && !reader->schedule.switches)
        import_note(timeline, IMPORT_NO_CONTEXT_SWITCHES);
    if (reader->schedule.strangers)
        import_note(timeline, IMPORT_UNKNOWN_THREADS, field_count(reader->schedule.strangers));
    if (reader->schedule.compact)
        import_note(timeline, IMPORT_COMPACT_SWITCHES);
    if (reader->schedule.widest_grain)
        import_note(timeline, IMPORT_COARSE_SWITCHES, field_number(time_ms(reader->schedule.widest_grain), 2));
}

const struct etl_handler etl_schedule_handlers[] = {
    {"context switch", ETL_THREAD, 36, 2, 5, read_switch, count_switch},
    {"compact context switches", ETL_THREAD, 37, 0, UINT8_MAX, NULL, count_compact},
    {"thread made ready", ETL_THREAD, 50, 2, 2, read_ready},
    {0},
};
