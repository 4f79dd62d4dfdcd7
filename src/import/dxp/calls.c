/* Direct3D's records: a span on the thread for each call, and a step for each thing asked of a queue. */
#include "import/dxp/reader.h"

#include "decode/pix.h"

static void add_step(struct dxp_reader *reader, uint64_t queue_object, struct queue_step step)
{
    struct queue *queue = dxp_queue(reader, queue_object);

    array_add(&queue->steps, step);
}

static uint32_t add_call(struct dxp_reader *reader, struct span span, enum span_kind kind, const char *name,
                         uint64_t end)
{
    span.kind = kind;
    span.name = timeline_intern(reader->timeline, name);
    span.end = time_max(span.start, dxp_time(reader, end));
    return timeline_add_span(reader->timeline, span);
}

static bool read_call(struct dxp_reader *reader, const struct dxp_call *call, struct span span)
{
    static const struct {
        const char *name;
        uint8_t kind, flags;
    } calls[] = {
        [DXP_CALL_CREATE_PIPELINE] = {"Create pipeline", SPAN_COMPILE},
        [DXP_CALL_CREATE_HEAP] = {"Create heap", SPAN_CALL},
        [DXP_CALL_CREATE_RESOURCE] = {"Create resource", SPAN_CALL},
        [DXP_CALL_QUEUE_SIGNAL] = {"Queue Signal", SPAN_CALL},
        [DXP_CALL_QUEUE_WAIT] = {"Queue Wait", SPAN_CALL},
        [DXP_CALL_FENCE_SIGNAL] = {"Fence Signal", SPAN_SIGNAL},
        [DXP_CALL_FENCE_WAIT] = {"Wait for fence", SPAN_WAIT},
        [DXP_CALL_FENCE_POLL] = {"Poll fence", SPAN_WAIT, SPAN_SPINS},
        [DXP_CALL_FENCE_TIMEOUT] = {"Wait for fence", SPAN_WAIT, SPAN_TIMED_OUT},
        [DXP_CALL_LATENCY_WAIT] = {"Wait for swap chain", SPAN_LATENCY_WAIT},
        [DXP_CALL_SLEEP] = {"Sleep", SPAN_SLEEP},
        [DXP_CALL_OTHER_WAIT] = {"Wait", SPAN_BLOCKED},
        [DXP_CALL_QUERY_WAIT] = {"Poll query", SPAN_WAIT, SPAN_SPINS},
    };
    uint32_t kind = call->head.arg;

    if (kind == DXP_CALL_FENCE_SEEN) {
        array_add(&reader->sightings,
                  (struct fence_sighting){call->fence, call->value,
                                          dxp_time(reader, max_u64(call->end, call->head.ticks)), 0});
        return true;
    }
    if (kind >= COUNT_OF(calls) || !calls[kind].name)
        return false;

    bool waits_for_queue = kind == DXP_CALL_LATENCY_WAIT || kind == DXP_CALL_QUERY_WAIT;
    span.flags = calls[kind].flags;
    span.value = waits_for_queue ? call->object : call->value;
    span.object = waits_for_queue ? 0 : dxp_name(reader, call->fence ? call->fence : call->object);
    uint32_t id = add_call(reader, span, calls[kind].kind, calls[kind].name, call->end);

    if (waits_for_queue)
        array_add(&reader->queue_waiters, id);
    else if (kind == DXP_CALL_QUEUE_SIGNAL || kind == DXP_CALL_QUEUE_WAIT)
        add_step(reader, call->object,
                 (struct queue_step){span.start, call->value, call->fence,
                                     kind == DXP_CALL_QUEUE_WAIT ? STEP_WAIT : STEP_SIGNAL, id});
    else if (kind == DXP_CALL_FENCE_SIGNAL)
        array_add(&reader->signals, (struct fence_signal){call->fence, call->value, span.start, id});
    else if (calls[kind].kind == SPAN_WAIT)
        array_add(&reader->sightings,
                  (struct fence_sighting){call->fence, call->value, timeline_span(reader->timeline, id)->end, id});
    return true;
}

static bool read_slow_call(struct dxp_reader *reader, const struct dxp_slow_call *call, struct span span)
{
    const char *name = dxp_method_name(call->head.arg);

    if (name)
        add_call(reader, span, SPAN_CALL, name, call->end);
    return name;
}

static void read_list(struct dxp_reader *reader, const struct dxp_list *list, struct span span)
{
    const uint32_t *calls = list->calls;

    span.object = dxp_name(reader, list->list);
    span.detail = timeline_intern_format(reader->timeline, "draws=%u, dispatches=%u, barriers=%u",
                                         calls[DXP_TALLY_DRAW], calls[DXP_TALLY_DISPATCH], calls[DXP_TALLY_BARRIER]);
    struct list_recording *recording = dxp_list(reader, list->recording);
    recording->list = list->list;
    recording->span = add_call(reader, span, SPAN_RECORD, "Record command list", list->end);
}

static void append_event(struct dxp_reader *reader, struct list_recording *list, uint32_t id)
{
    struct gpu_event *events = reader->events.items;

    if (list->last_event) {
        list->is_out_of_order |= events[list->last_event - 1].time > events[id - 1].time;
        events[list->last_event - 1].next = id;
    } else {
        list->first_event = id;
    }
    events[id - 1].next = 0;
    list->last_event = id;
}

static void add_list_event(struct dxp_reader *reader, uint64_t recording, struct gpu_event event)
{
    array_add(&reader->events, event);
    append_event(reader, dxp_list(reader, recording), reader->events.count);
}

/* A list may be passed from thread to thread, whose batches come in any order. */
void dxp_order_list_events(struct dxp_reader *reader)
{
    ARRAY(struct keyed) order = {0};

    ARRAY_EACH (list, &reader->lists) {
        if (!list->is_out_of_order)
            continue;
        order.count = 0;
        for (uint32_t id = list->first_event; id; id = reader->events.items[id - 1].next)
            array_add(&order, (struct keyed){time_key(reader->events.items[id - 1].time), id});
        sort_keyed(order.items, order.count);
        list->last_event = 0;
        ARRAY_EACH (entry, &order)
            append_event(reader, list, entry->index);
    }
    array_free(&order);
}

static bool read_event(struct dxp_reader *reader, const struct dxp_event *record, struct cursor data, int64_t time)
{
    if (record->head.arg == EVENT_STRETCH)
        return false;
    reader->text.count = 0;
    if (record->head.arg == DXP_EVENT_BEGIN || record->head.arg == DXP_EVENT_MARK)
        pix_decode(record->metadata, data, &reader->text);

    struct gpu_event event = {
        record->head.arg,
        timeline_intern_part(reader->timeline, reader->text.items, min_u64(reader->text.count, NAME_SIZE_LIMIT)),
        record->timestamp, time};
    if (record->head.type == DXP_LIST_EVENT) {
        add_list_event(reader, record->object, event);
    } else {
        array_add(&reader->events, event);
        add_step(reader, record->object, (struct queue_step){time, reader->events.count, .kind = STEP_EVENT});
    }
    return true;
}

static bool read_stretch(struct dxp_reader *reader, const struct dxp_stretch *record, struct cursor tail, int64_t time)
{
    uint32_t id = dxp_read_stretch(reader, record, tail);

    if (id)
        add_list_event(reader, record->recording, (struct gpu_event){EVENT_STRETCH, id, DXP_NO_TIMESTAMP, time});
    return id;
}

static void read_submit(struct dxp_reader *reader, const struct dxp_submit *submit, struct cursor recordings,
                        struct span span)
{
    bool is_d3d9 = dxp_queue(reader, submit->queue)->kind == DXP_QUEUE_D3D9;

    span.value = recordings.size / 8;
    uint32_t call = add_call(reader, span, SPAN_SUBMIT, is_d3d9 ? "First command" : "ExecuteCommandLists", submit->end);
    for (uint64_t execution = submit->first_execution; cursor_left(&recordings) >= 8; execution++) {
        uint64_t recording = cursor_u64(&recordings);
        reader->blanks += !recording;
        add_step(reader, submit->queue, (struct queue_step){span.start, execution, recording, STEP_EXECUTE, call});
    }
}

static void read_gpu_times(struct dxp_reader *reader, uint64_t execution, struct cursor timestamps)
{
    array_add(&reader->timestamps, timestamps.size / 8);
    map_put(&reader->time_ids, execution, 0, reader->timestamps.count);
    while (cursor_left(&timestamps) >= 8) {
        array_add(&reader->timestamps, cursor_u64(&timestamps));
        reader->blanks += !*array_last(&reader->timestamps);
    }
}

static void read_calibration(struct dxp_reader *reader, const struct dxp_calibration *calibration, int64_t time)
{
    struct clock_map *clock = &dxp_queue(reader, calibration->queue)->clock;

    if (!calibration->gpu_frequency)
        return;
    clock->ns_per_tick = (double)NS_PER_S / (double)calibration->gpu_frequency;
    array_add(&clock->points,
              (struct clock_point){calibration->gpu_ticks, time,
                                   1 + time_from_double(reader->clock.ns_per_tick * (double)calibration->error_ticks)});
}

static void read_present(struct dxp_reader *reader, const struct dxp_present *present, struct span span)
{
    span.value = present->swap_chain;
    span.sync_interval = min_u64(present->sync_interval, UINT8_MAX - 1) + 1;
    span.detail = timeline_intern_format(reader->timeline, "%ux%u, sync interval %u", present->width, present->height,
                                         present->sync_interval);

    /* A Present that failed, or that would have had to wait and was told not to, shows no frame. */
    if (present->result < 0) {
        add_call(reader, span, SPAN_CALL, "Failed Present", present->end);
        dxp_read_failed_present(reader, present->result);
        return;
    }
    uint32_t call = add_call(reader, span, SPAN_PRESENT, "Present", present->end);
    array_add(&reader->inference.presents, (struct frame_end){span.start, present->width, present->height});
    if (present->queue) {
        add_step(reader, present->queue, (struct queue_step){span.start, .kind = STEP_PRESENT, .call = call});
        map_put(&reader->presenters, present->swap_chain, 0, present->queue);
    }
}

bool dxp_read_direct3d(struct dxp_reader *reader, const struct dxp_walk *walk, uint32_t thread, int64_t time)
{
    const union dxp_record *record = &walk->record;
    struct span span = {.start = time, .track = thread};

    switch (record->head.type) {
    case DXP_CALL:
        return read_call(reader, &record->call, span);
    case DXP_TALLY:
        return dxp_read_tally(reader, &record->tally, thread, time);
    case DXP_SLOW_CALL:
        return read_slow_call(reader, &record->slow_call, span);
    case DXP_QUICK_CALLS:
        dxp_read_quick_calls(reader, &record->quick_calls, walk->tail, time);
        return true;
    case DXP_LIST:
        read_list(reader, &record->list, span);
        dxp_read_list_work(reader, &record->list, walk->tail);
        return true;
    case DXP_FAILURE:
        dxp_read_failed_creation(reader, &record->failed_creation, span);
        return dxp_read_failure(reader, record->head.arg);
    case DXP_LIST_EVENT:
    case DXP_QUEUE_EVENT:
        return read_event(reader, &record->event, walk->tail, time);
    case DXP_STRETCH:
        return read_stretch(reader, &record->stretch, walk->tail, time);
    case DXP_PIPELINE:
        dxp_read_pipeline(reader, record->object.object, walk->tail);
        return true;
    case DXP_SUBMIT:
        read_submit(reader, &record->submit, walk->tail, span);
        return true;
    case DXP_GPU_TIMES:
        read_gpu_times(reader, record->gpu_times.execution, walk->tail);
        return true;
    case DXP_CALIBRATION:
        read_calibration(reader, &record->calibration, time);
        return true;
    case DXP_PRESENT:
        read_present(reader, &record->present, span);
        return true;
    default:
        return false;
    }
}
