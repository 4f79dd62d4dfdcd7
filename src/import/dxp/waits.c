/* Waits between threads, and the waits that were still open at the recording's end. */
#include "import/dxp/reader.h"
#include "import/notes.h"

#define LEAST_OPEN_WAIT NS_PER_S

static const char *const wait_names[DXP_WAIT_KINDS] = {
    [DXP_WAIT_HANDLE] = "Wait for handle",
    [DXP_WAIT_CONDITION] = "Wait for condition variable",
    [DXP_WAIT_ADDRESS] = "WaitOnAddress",
    [DXP_WAIT_SRW_LOCK] = "Wait for SRW lock",
    [DXP_WAIT_CRITICAL_SECTION] = "Wait for critical section",
    [DXP_WAIT_COMPLETION_PORT] = "Wait for completion port",
    [DXP_WAIT_YIELDS] = "Yield in a loop",
    [DXP_WAIT_FENCE] = "Wait for fence",
    [DXP_WAIT_SWAP_CHAIN] = "Wait for swap chain",
    [DXP_WAIT_PRESENT] = "Present",
};

static void read_thread_wait(struct dxp_reader *reader, const struct dxp_thread_wait *wait, struct span span)
{
    struct timeline *timeline = reader->timeline;

    span.kind = SPAN_BLOCKED;
    span.name = timeline_intern(timeline, wait_names[wait->head.arg]);
    span.end = time_max(span.start, dxp_time(reader, wait->end));
    span.flags = (wait->timed_out ? SPAN_TIMED_OUT : 0) | (wait->head.arg == DXP_WAIT_YIELDS ? SPAN_SPINS : 0);
    if (wait->waker) {
        int64_t woken_at = time_max(span.start, time_min(dxp_time(reader, wait->woken_at), span.end));

        span.cause = timeline_add_span(
            timeline, (struct span){woken_at, woken_at, .name = timeline_intern(timeline, "Wake"), .kind = SPAN_SIGNAL,
                                    .track = timeline_add_track(timeline, TRACK_THREAD, reader->process, wait->waker)});
    }
    timeline_add_span(timeline, span);
}

static void read_open_wait(struct dxp_reader *reader, const struct dxp_open_wait *wait)
{
    uint64_t id = map_get(&reader->open_wait_ids, wait->tid, 0);

    if (!id) {
        array_add(&reader->open_waits, *wait);
        map_put(&reader->open_wait_ids, wait->tid, 0, reader->open_waits.count);
    } else if (wait->head.ticks >= reader->open_waits.items[id - 1].head.ticks) {
        reader->open_waits.items[id - 1] = *wait;
    }
}

bool dxp_read_wait(struct dxp_reader *reader, const union dxp_record *record, uint32_t thread, int64_t time)
{
    if (record->head.arg >= DXP_WAIT_KINDS)
        return false;
    if (record->head.type == DXP_OPEN_WAIT)
        read_open_wait(reader, &record->open_wait);
    else if (record->head.type == DXP_THREAD_WAIT && record->head.arg)
        read_thread_wait(reader, &record->thread_wait, (struct span){.start = time, .track = thread});
    else
        return false;
    return true;
}

static const char *fence_name(const struct dxp_reader *reader, uint64_t fence)
{
    return dxp_name(reader, fence) ? timeline_text(reader->timeline, dxp_name(reader, fence)) : "unnamed";
}

static double seconds_until_end(const struct timeline *timeline, int64_t time)
{
    return time_ms(timeline->end - time) / 1000;
}

static uint32_t last_presenting_thread(const struct timeline *timeline)
{
    const struct span *last = NULL;

    ARRAY_EACH (span, &timeline->spans) {
        if ((span->kind == SPAN_PRESENT || span->kind == SPAN_FRAME_MARK) && (!last || span->start > last->start))
            last = span;
    }
    return last ? last->track : 0;
}

/* A worker that waits for a job is idle, not stuck. */
static bool is_idling(uint32_t kind)
{
    return kind == DXP_WAIT_HANDLE || kind == DXP_WAIT_CONDITION || kind == DXP_WAIT_ADDRESS ||
           kind == DXP_WAIT_COMPLETION_PORT || kind == DXP_WAIT_YIELDS;
}

static void add_open_wait(struct dxp_reader *reader, const struct dxp_open_wait *wait, uint32_t presenter)
{
    struct timeline *timeline = reader->timeline;
    uint32_t kind = wait->head.arg;
    struct span span = {.start = time_min(dxp_time(reader, wait->start), timeline->end),
                        .end = timeline->end,
                        .track = timeline_add_track(timeline, TRACK_THREAD, reader->process, wait->tid),
                        .name = timeline_intern(timeline, wait_names[kind]),
                        .kind = kind == DXP_WAIT_PRESENT ? SPAN_CALL : SPAN_BLOCKED,
                        .flags = SPAN_INCOMPLETE | SPAN_TIMED_OUT};
    struct track_title thread = timeline_track_title(timeline, span.track);
    struct field seconds = field_number(seconds_until_end(timeline, span.start), 1);

    if (kind == DXP_WAIT_FENCE) {
        span.kind = SPAN_WAIT;
        span.object = dxp_name(reader, wait->fence);
        span.value = wait->value;
        array_add(&reader->sightings,
                  (struct fence_sighting){wait->fence, wait->value, span.end, timeline_add_span(timeline, span)});
        import_note(timeline, IMPORT_OPEN_FENCE_WAIT, field_text(thread.text), seconds,
                    field_text(fence_name(reader, wait->fence)), field_id(wait->value));
        return;
    }
    timeline_add_span(timeline, span);
    if (!is_idling(kind) || span.track == presenter)
        import_note(timeline, IMPORT_OPEN_WAIT, field_text(thread.text), field_text(wait_names[kind]), seconds);
}

/* One that was last seen long ago lies in a part of the file that was cut off. */
void dxp_add_open_waits(struct dxp_reader *reader)
{
    uint32_t presenter = reader->open_waits.count ? last_presenting_thread(reader->timeline) : 0;

    ARRAY_EACH (wait, &reader->open_waits) {
        if (wait->head.arg && reader->timeline->end - dxp_time(reader, wait->head.ticks) < 2 * LEAST_OPEN_WAIT)
            add_open_wait(reader, wait, presenter);
    }
}

static bool was_seen(const struct dxp_reader *reader, const struct queue_step *step)
{
    ARRAY_EACH (sighting, &reader->sightings) {
        bool gave_up = sighting->wait && timeline_span(reader->timeline, sighting->wait)->flags & SPAN_TIMED_OUT;

        if (sighting->fence == step->object && sighting->value >= step->number && !gave_up)
            return true;
    }
    return false;
}

/* The first wait without a signal after the last timed execution, unless a thread saw the queue get past it. */
static const struct queue_step *find_stuck_wait(const struct dxp_reader *reader, const struct queue *queue)
{
    const struct queue_step *stuck = NULL, *signal = NULL, *next_signal = NULL;

    for (size_t i = queue->steps.count; i--;) {
        const struct queue_step *step = &queue->steps.items[i];
        uint8_t flags = step->span ? timeline_span(reader->timeline, step->span)->flags : 0;

        if (step->kind == STEP_EXECUTE && !(flags & SPAN_UNTIMED))
            break;
        if (step->kind == STEP_SIGNAL)
            signal = step;
        if (step->kind == STEP_WAIT && flags & SPAN_INCOMPLETE && step->number) {
            stuck = step;
            next_signal = signal;
        }
    }
    return stuck && !was_seen(reader, stuck) && !(next_signal && was_seen(reader, next_signal)) ? stuck : NULL;
}

void dxp_note_stuck_queues(struct dxp_reader *reader)
{
    struct timeline *timeline = reader->timeline;

    if (import_skips(reader->import, timeline->end))
        return;
    ARRAY_EACH (queue, &reader->queues) {
        const struct queue_step *wait = find_stuck_wait(reader, queue);

        if (wait && timeline->end - wait->time >= LEAST_OPEN_WAIT)
            import_note(timeline, IMPORT_STUCK_QUEUE, field_text(timeline_track_title(timeline, queue->track).text),
                        field_number(seconds_until_end(timeline, wait->time), 1),
                        field_text(fence_name(reader, wait->object)), field_id(wait->number));
    }
}
