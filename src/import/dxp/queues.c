/* Only executions have timestamps. A queue takes its steps in order, so the time of each signal and wait follows:
 * a signal happens when all before it has ended, and a wait ends with its signal. */
#include "import/dxp/reader.h"
#include "import/notes.h"

static uint32_t add_track(struct dxp_reader *reader, const struct queue *queue, enum track_kind kind)
{
    uint32_t name = timeline_intern(reader->timeline, dxp_queue_kind_name(queue->kind));
    uint32_t id = timeline_add_track(reader->timeline, kind, reader->process, queue->object);

    timeline_track(reader->timeline, id)->name = name;
    timeline_track(reader->timeline, id)->label = dxp_name(reader, queue->object);
    return id;
}

static int compare_steps(const void *a, const void *b)
{
    return compare_i64(((const struct queue_step *)a)->time, ((const struct queue_step *)b)->time);
}

/* Each step becomes a span, whose end is TIME_UNKNOWN until the step has been played. */
static void add_spans(struct dxp_reader *reader, struct queue *queue)
{
    static const struct {
        const char *name;
        uint8_t kind, flags;
    } forms[] = {
        [STEP_EXECUTE] = {"Command list", SPAN_PACKET, 0},
        [STEP_SIGNAL] = {"Signal", SPAN_QUEUE_SIGNAL, SPAN_INFERRED},
        [STEP_WAIT] = {"Wait", SPAN_QUEUE_WAIT, SPAN_INFERRED},
        [STEP_PRESENT] = {"Present", SPAN_QUEUE_PRESENT, SPAN_INFERRED},
    };
    struct timeline *timeline = reader->timeline;

    timeline_process(timeline, reader->process)->work_has_gaps |= queue->kind == DXP_QUEUE_D3D9;
    queue->track = add_track(reader, queue, TRACK_QUEUE);
    queue->engine = add_track(reader, queue, TRACK_ENGINE);
    array_sort(&queue->steps, compare_steps);
    ARRAY_EACH (step, &queue->steps) {
        step->latest_span = step > queue->steps.items ? step[-1].latest_span : 0;
        if (step->kind == STEP_EVENT)
            continue;
        bool has_fence = step->kind == STEP_SIGNAL || step->kind == STEP_WAIT;
        const char *name =
            step->kind == STEP_EXECUTE && queue->kind == DXP_QUEUE_D3D9 ? "Frame" : forms[step->kind].name;
        step->span = timeline_add_span(timeline, (struct span){step->time, TIME_UNKNOWN, has_fence ? step->number : 0,
                                                               queue->track, timeline_intern(timeline, name),
                                                               .object = has_fence ? dxp_name(reader, step->object) : 0,
                                                               .origin = step->call, .kind = forms[step->kind].kind,
                                                               .flags = forms[step->kind].flags});
        step->latest_span = step->span;
        if (step->kind == STEP_SIGNAL)
            array_add(&reader->signals, (struct fence_signal){step->object, step->number, step->time, step->span});
        if (step->kind == STEP_PRESENT)
            timeline_span(timeline, step->call)->cause = step->span;
    }
}

/* Links each thread's wait to its signal, and fills `seen`: signal -> the sighting that first saw it, from 1. */
static void link_sightings(struct dxp_reader *reader, struct map *seen)
{
    ARRAY_EACH (sighting, &reader->sightings) {
        struct span *wait = sighting->wait ? timeline_span(reader->timeline, sighting->wait) : NULL;
        bool timed_out = wait && wait->flags & SPAN_TIMED_OUT;
        uint32_t signal = fences_find(&reader->signals, sighting->fence, sighting->value, sighting->time, timed_out);
        if (wait)
            wait->cause = signal;

        uint64_t earlier = map_get(seen, signal, 0);
        if (signal && !timed_out && timeline_span(reader->timeline, signal)->value == sighting->value &&
            (!earlier || reader->sightings.items[earlier - 1].time > sighting->time))
            map_put(seen, signal, 0, sighting - reader->sightings.items + 1);
    }
}

/* Where work was not timed, a thread that waited for the signal behind it tells when it ended. */
static void play_signal(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step,
                        const struct map *seen)
{
    struct timeline *timeline = reader->timeline;
    uint64_t number = map_get(seen, step->span, 0);
    const struct fence_sighting *sighting = number ? &reader->sightings.items[number - 1] : NULL;
    const struct queue_step *first = step;

    if (sighting && queue->work_end > -TIME_LIMIT)
        timeline->clock_conflict = time_max(timeline->clock_conflict, queue->work_end - sighting->time);
    while (first > queue->steps.items && first[-1].kind != STEP_SIGNAL && first[-1].kind != STEP_WAIT &&
           (first[-1].kind != STEP_EXECUTE || timeline_span(timeline, first[-1].span)->flags & SPAN_UNTIMED))
        first--;
    while (first < step && first->kind != STEP_EXECUTE)
        first++;
    if (first == step || !sighting || !sighting->wait)
        return;

    queue->free_at = time_max(queue->free_at, sighting->time);
    for (; first < step; first++) {
        if (first->span) {
            timeline_span(timeline, first->span)->end = queue->free_at;
            timeline_span(timeline, first->span)->flags |= SPAN_INFERRED;
        }
    }
}

/* False if the signal's own time is not known yet. With `forced` the wait ends at once. */
static bool play_wait(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step, bool forced)
{
    struct span *wait = timeline_span(reader->timeline, step->span);

    wait->cause = fences_find(&reader->signals, step->object, step->number, step->time, true);
    const struct span *signal = wait->cause ? timeline_span(reader->timeline, wait->cause) : NULL;
    if (signal && signal->end != TIME_UNKNOWN)
        queue->free_at = time_max(queue->free_at, signal->kind == SPAN_SIGNAL ? signal->start : signal->end);
    else if (signal && !forced)
        return false;
    else
        wait->flags |= SPAN_INCOMPLETE;
    return true;
}

/* Queues are known here by their place in the reader's `queues`, from 1. */
struct schedule {
    const struct map *seen;
    ARRAY(uint32_t) runnable;
    struct map waiters; /* a signal -> the first queue that it holds up */
};

static void wake_waiters(struct dxp_reader *reader, struct schedule *schedule, uint32_t signal)
{
    for (uint32_t id = map_put(&schedule->waiters, signal, 0, 0); id; id = reader->queues.items[id - 1].next_waiter)
        array_add(&schedule->runnable, id);
}

/* Plays steps until one has to wait for another queue. */
static void play_steps(struct dxp_reader *reader, struct schedule *schedule, uint32_t id, bool forced)
{
    struct queue *queue = &reader->queues.items[id - 1];

    for (; queue->next_step < queue->steps.count; queue->next_step++, forced = false) {
        const struct queue_step *step = &queue->steps.items[queue->next_step];
        queue->free_at = time_max(queue->free_at, step->time);
        if (step->kind == STEP_WAIT && !play_wait(reader, queue, step, forced)) {
            queue->next_waiter = map_put(&schedule->waiters, timeline_span(reader->timeline, step->span)->cause, 0, id);
            return;
        }
        if (step->kind == STEP_EXECUTE) {
            dxp_play_execution(reader, queue, step);
        } else if (step->kind == STEP_SIGNAL) {
            play_signal(reader, queue, step, schedule->seen);
            wake_waiters(reader, schedule, step->span);
        } else if (step->kind == STEP_EVENT) {
            dxp_play_queue_event(reader, queue, step);
        }
        if (step->span)
            timeline_span(reader->timeline, step->span)->end = queue->free_at;
    }
}

static void play_all(struct dxp_reader *reader, const struct map *seen)
{
    struct schedule schedule = {seen};
    ARRAY(uint32_t) unfinished = {0};

    for (uint32_t id = 1; id <= reader->queues.count; id++)
        array_add(&unfinished, id);

    /* When no queue can go on they wait for each other, as in a game that hung, and each is forced past its wait. */
    for (bool forced = false; unfinished.count; forced = true) {
        size_t kept = 0;
        ARRAY_EACH (id, &unfinished)
            play_steps(reader, &schedule, *id, forced);
        while (schedule.runnable.count)
            play_steps(reader, &schedule, schedule.runnable.items[--schedule.runnable.count], false);
        map_free(&schedule.waiters);
        ARRAY_EACH (id, &unfinished) {
            if (reader->queues.items[*id - 1].next_step < reader->queues.items[*id - 1].steps.count)
                unfinished.items[kept++] = *id;
        }
        unfinished.count = kept;
    }
    array_free(&schedule.runnable);
    array_free(&unfinished);
}

/* How well a wait explains its length: by its signal, the later the better. */
static int64_t wait_rank(const struct timeline *timeline, const struct span *wait)
{
    return wait->cause && !(wait->flags & SPAN_TIMED_OUT) ? timeline_span(timeline, wait->cause)->end : TIME_UNKNOWN;
}

/* One wait for several fences is a record for each. Only that for the last to be reached stays a wait. */
static void merge_joint_waits(struct dxp_reader *reader)
{
    struct span *kept = NULL;

    ARRAY_EACH (sighting, &reader->sightings) {
        struct span *wait = sighting->wait ? timeline_span(reader->timeline, sighting->wait) : NULL;
        if (!wait || !kept || kept->track != wait->track || kept->start != wait->start || kept->end != wait->end) {
            kept = wait ? wait : kept;
            continue;
        }
        struct span *lesser = wait_rank(reader->timeline, wait) > wait_rank(reader->timeline, kept) ? kept : wait;
        kept = lesser == kept ? wait : kept;
        lesser->kind = SPAN_CALL;
        lesser->end = lesser->start;
    }
}

/* Likewise for a wait for both a fence and the swap chain. It was for the fence if that was reached late in it. */
static void merge_waits_for_swap_chain(struct dxp_reader *reader)
{
    struct timeline *timeline = reader->timeline;
    struct map latency_waits = {0};

    ARRAY_EACH (id, &reader->queue_waiters) {
        const struct span *wait = timeline_span(timeline, *id);
        if (wait->kind == SPAN_LATENCY_WAIT)
            map_put(&latency_waits, wait->track, wait->start, *id);
    }
    for (size_t i = 0; latency_waits.count && i < reader->sightings.count; i++) {
        struct span *wait =
            reader->sightings.items[i].wait ? timeline_span(timeline, reader->sightings.items[i].wait) : NULL;
        uint32_t twin = wait && wait->kind == SPAN_WAIT ? map_get(&latency_waits, wait->track, wait->start) : 0;
        if (!twin)
            continue;
        struct span *lesser = wait_rank(timeline, wait) > wait->end - (wait->end - wait->start) / 4
                                  ? timeline_span(timeline, twin)
                                  : wait;
        lesser->kind = SPAN_CALL;
        lesser->end = lesser->start;
    }
    map_free(&latency_waits);
}

/* The wait's cause is the last packet that the queue had been given by its start. */
static void link_queue_waiter(struct dxp_reader *reader, struct span *wait)
{
    uint64_t object = wait->kind == SPAN_LATENCY_WAIT ? map_get(&reader->presenters, wait->value, 0) : wait->value;
    uint32_t id = map_get(&reader->queue_ids, object, 0);
    const struct queue *queue = id ? &reader->queues.items[id - 1] : NULL;
    size_t given = queue ? array_search(&queue->steps, time, wait->start + 1) : 0;

    wait->cause = given ? queue->steps.items[given - 1].latest_span : 0;
    if (wait->kind == SPAN_WAIT)
        wait->value = 0;
}

void dxp_play_queues(struct dxp_reader *reader)
{
    struct map seen = {0};

    ARRAY_EACH (queue, &reader->queues) {
        if (queue->steps.count)
            add_spans(reader, queue);
    }
    fences_sort(&reader->signals);
    link_sightings(reader, &seen);
    dxp_fit_gpu_clocks(reader);
    dxp_sort_frame_ends(&reader->inference);
    play_all(reader, &seen);
    merge_joint_waits(reader);
    ARRAY_EACH (queue, &reader->queues)
        dxp_abandon_passes(reader, queue);
    ARRAY_EACH (id, &reader->queue_waiters)
        link_queue_waiter(reader, timeline_span(reader->timeline, *id));
    merge_waits_for_swap_chain(reader);
    map_free(&seen);
    if (reader->timeline->clock_conflict > reader->timeline->clock_error)
        import_note(reader->timeline, IMPORT_CLOCK_CONFLICT,
                    field_number(time_ms(reader->timeline->clock_conflict), 3));
}
