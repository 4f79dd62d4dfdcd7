/* DxgKrnl's waits and signals, on queues and on threads. A wait is matched to its signal when all are known. */
#include "import/etl/reader.h"

/* A signal packet leaves its queue a little after it has released its waiters. */
#define SIGNAL_LAG (1 * NS_PER_MS)

/* An array of objects and one of their values. */
struct fence_list {
    struct cursor objects, values;
    uint8_t pointer_size;
};

static struct fence_list read_fences(struct etl_record *record, bool values_first)
{
    struct fence_list list = {.pointer_size = record->pointer_size};
    uint32_t count = etl_u32(record);

    if (values_first)
        list.values = cursor_take_items(&record->payload, count, sizeof(uint64_t));
    list.objects = cursor_take_items(&record->payload, count, record->pointer_size);
    if (!values_first)
        list.values = cursor_take_items(&record->payload, count, sizeof(uint64_t));
    return list;
}

static bool next_fence(struct fence_list *list, struct etl_fence *fence)
{
    fence->object = cursor_uint(&list->objects, list->pointer_size);
    fence->value = cursor_u64(&list->values);
    return !list->objects.overrun && !list->values.overrun;
}

static void show_fence(struct etl_reader *reader, uint32_t id, struct etl_fence fence)
{
    struct span *span = timeline_span(reader->timeline, id);

    span->value = fence.value;
    span->object = map_get(&reader->fences.names, fence.object, 0);
    if (!span->object) {
        span->object = timeline_intern_format(reader->timeline, "0x%" PRIx64, fence.object);
        map_put(&reader->fences.names, fence.object, 0, span->object);
    }
}

void etl_fences_add_wait(struct etl_reader *reader, uint32_t span, struct etl_fence fence)
{
    show_fence(reader, span, fence);
    array_add(&reader->fences.waits, (struct etl_wait){fence, span});
}

static void add_signals(struct etl_reader *reader, uint32_t span, struct fence_list list)
{
    for (struct etl_fence fence; next_fence(&list, &fence);) {
        show_fence(reader, span, fence);
        array_add(&reader->fences.signals, (struct fence_signal){fence.object, fence.value, 0, span});
    }
}

static void read_wait_packet(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t context = etl_pointer(record);
    uint32_t sequence = etl_u32(record);
    etl_skip(record, 0, 1);
    uint64_t object = etl_pointer(record), value = etl_u64(record), address = record->version ? etl_pointer(record) : 0;
    if (!etl_is_whole(record))
        return;

    uint32_t id = etl_packet_open(reader, record, context, sequence, SPAN_QUEUE_WAIT, "Wait");
    timeline_span(reader->timeline, id)->flags |= SPAN_FROM_ENTRY;
    etl_fences_add_wait(reader, id, (struct etl_fence){object, value});
    if (address)
        map_put(&reader->packets.by_address, address, context, id);
}

static void read_wait_release(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t address = etl_pointer(record), context = etl_pointer(record);

    etl_span_close(reader, map_put(&reader->packets.by_address, address, context, 0));
}

static void read_signal_packet(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t context = etl_pointer(record);
    uint32_t sequence = etl_u32(record);
    etl_skip(record, 0, 1);
    struct fence_list list = read_fences(record, false);

    if (etl_is_whole(record))
        add_signals(reader, etl_packet_open(reader, record, context, sequence, SPAN_QUEUE_SIGNAL, "Signal"), list);
}

/* Where the GPU writes a fence itself there is no signal packet, and the context's last packet stands for it. */
static void read_signal_request(struct etl_reader *reader, struct etl_record *record)
{
    uint32_t contexts = etl_u32(record);
    if (!contexts)
        return;

    uint32_t packet = etl_context_find(reader, etl_pointer(record))->last_packet;
    etl_skip(record, contexts - 1, 1);
    struct fence_list list = read_fences(record, false);
    for (struct etl_fence fence; packet && next_fence(&list, &fence);)
        array_add(&reader->fences.requests, (struct fence_signal){fence.object, fence.value, 0, packet});
}

static void read_cpu_signal(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    struct fence_list list = read_fences(record, false);
    if (!etl_is_whole(record))
        return;

    uint32_t track = etl_thread_track(reader, etl_thread_of(reader, record));
    add_signals(reader, etl_span_instant(reader, track, SPAN_SIGNAL, "Signal"), list);
}

/* With an event to set, the call returns at once, and only a context switch can show that the thread then waits. */
static void read_cpu_wait(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    struct fence_list list = read_fences(record, false);
    bool blocks = !etl_pointer(record), is_pending = false;
    if (!etl_is_whole(record))
        return;

    struct etl_thread *thread = etl_thread_of(reader, record);
    etl_span_abandon(reader, thread->wait);
    thread->wait = blocks ? etl_span_open(reader, etl_thread_track(reader, thread), SPAN_WAIT, "Wait") : 0;
    for (struct etl_fence fence; next_fence(&list, &fence);) {
        if (blocks)
            etl_fences_add_wait(reader, thread->wait, fence);

        /* The release of a wait that did not have to wait can be logged first. */
        if (map_get(&reader->fences.reached, fence.object, 0) != fence.value) {
            map_put(&reader->fences.waiters, fence.object, fence.value, (uintptr_t)thread);
            is_pending = true;
        }
    }
    if (!is_pending)
        etl_span_close(reader, thread->wait);
}

static void read_cpu_release(struct etl_reader *reader, struct etl_record *record)
{
    bool sets_event = etl_pointer(record);
    struct fence_list list = read_fences(record, true);

    for (struct etl_fence fence; next_fence(&list, &fence);) {
        struct etl_thread *thread = etl_lookup(&reader->fences.waiters, fence.object, fence.value);

        map_put(&reader->fences.waiters, fence.object, fence.value, 0);
        map_put(&reader->fences.reached, fence.object, 0, fence.value);
        if (thread && thread->wait) {
            etl_span_close(reader, thread->wait);
            thread->wait = 0;
        } else if (thread && sets_event) {
            thread->fence = fence;
            thread->fence_time = reader->now;
        }
    }
}

static void sort_by_end(const struct timeline *timeline, fence_signals *signals)
{
    ARRAY_EACH (signal, signals)
        signal->time = timeline_span(timeline, signal->id)->end;
    fences_sort(signals);
}

/* One signal can be several packets, and is given when the last has left. A signal that came after the wait had
 * ended did not end it: the true one is from before the trace. */
static uint32_t find_signal(const struct timeline *timeline, const fence_signals *signals, const struct etl_wait *wait)
{
    int64_t end = timeline_span(timeline, wait->span)->end;
    uint32_t id = fences_find(signals, wait->fence.object, wait->fence.value, end + SIGNAL_LAG, false);

    return id && id != wait->span && timeline_span(timeline, id)->start <= end ? id : 0;
}

void etl_fences_finish(struct etl_reader *reader)
{
    struct timeline *timeline = reader->timeline;

    sort_by_end(timeline, &reader->fences.signals);
    sort_by_end(timeline, &reader->fences.requests);
    ARRAY_EACH (wait, &reader->fences.waits) {
        struct span *span = timeline_span(timeline, wait->span);
        uint32_t id = find_signal(timeline, &reader->fences.signals, wait);

        id = id ? id : find_signal(timeline, &reader->fences.requests, wait);
        if (id && (!span->cause || timeline_span(timeline, id)->end > timeline_span(timeline, span->cause)->end)) {
            span->cause = id;
            show_fence(reader, wait->span, wait->fence);
        }
    }
}

const struct etl_handler etl_fence_handlers[] = {
    {"wait packet", ETL_DXGKRNL, 244, 0, 2, read_wait_packet},
    {"wait packet release", ETL_DXGKRNL, 238, 0, 0, read_wait_release},
    {"signal packet", ETL_DXGKRNL, 245, 1, 3, read_signal_packet},
    {"signal from the GPU", ETL_DXGKRNL, 294, 0, 1, read_signal_request},
    {"signal from the CPU", ETL_DXGKRNL, 296, 0, 0, read_cpu_signal},
    {"wait on the CPU", ETL_DXGKRNL, 297, 0, 0, read_cpu_wait},
    {"release on the CPU", ETL_DXGKRNL, 300, 0, 1, read_cpu_release},
    {0},
};
