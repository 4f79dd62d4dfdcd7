/* DxgKrnl's queue packets, and their executions on hardware. Windows logs no start of an execution: that is taken to
 * be the later of its submission and the end of the one before it. */
#include "import/etl/reader.h"
#include "import/notes.h"

enum packet_type {
    PACKET_RENDER,
    PACKET_DEFERRED,
    PACKET_SYSTEM,
    PACKET_FLIP,
    PACKET_WAIT,
    PACKET_SIGNAL,
    PACKET_DEVICE,
    PACKET_SOFTWARE,
    PACKET_PAGING,
    PACKET_TYPES,
};

enum dma_type {
    DMA_RENDER,
    DMA_PREEMPTION_REQUEST = 3,
};

enum dma_interrupt {
    INTERRUPT_DONE = 1,
    INTERRUPT_PREEMPTED = 2,
    INTERRUPT_FAULT = 4,
    INTERRUPT_PAGE_FAULT = 9,
};

static uint32_t find_origin(struct etl_reader *reader, struct etl_thread *thread, enum span_kind kind)
{
    if (thread->present)
        return thread->present;
    if (thread->submit)
        return thread->submit;
    return etl_span_instant(reader, etl_thread_track(reader, thread), SPAN_SUBMIT,
                            kind == SPAN_QUEUE_WAIT     ? "Queue a wait"
                            : kind == SPAN_QUEUE_SIGNAL ? "Queue a signal"
                                                        : "Submit");
}

uint32_t etl_packet_open(struct etl_reader *reader, const struct etl_record *record, uint64_t address,
                         uint32_t sequence, enum span_kind kind, const char *literal)
{
    struct etl_context *context = etl_context_find(reader, address);
    uint32_t origin = find_origin(reader, etl_thread_of(reader, record), kind);
    uint32_t id = etl_span_open(reader, etl_context_track(reader, context, record->pid), kind, literal);
    struct span *span = timeline_span(reader->timeline, id);

    span->origin = origin;
    span->value = sequence;
    if (!context->owner)
        span->process = timeline_span(reader->timeline, origin)->process;
    context->last_packet = id;
    etl_span_abandon(reader, map_put(&reader->packets.open, address, sequence, id));
    return id;
}

static void read_packet(struct etl_reader *reader, struct etl_record *record)
{
    static const char *const names[PACKET_TYPES + 1] = {
        "Render", "Deferred", "System", "Flip", "Wait", "Signal", "Device", "Software", "Paging", "Packet",
    };
    uint64_t address = etl_pointer(record), progress = 0;
    uint32_t type = min_u64(etl_u32(record), PACKET_TYPES), sequence = etl_u32(record);
    etl_skip(record, 0, 4);
    bool presents = etl_u32(record) || type == PACKET_FLIP;
    if (record->version) {
        etl_skip(record, 2, 0);
        progress = etl_u64(record);
    }
    if (!etl_is_whole(record))
        return;

    struct etl_thread *thread = etl_thread_of(reader, record);
    struct etl_context *context = etl_context_find(reader, address);
    uint32_t present = presents ? etl_present_begin(reader, thread, ETL_LAYER_KERNEL_EVENTS) : thread->present;

    /* A software packet inside a present hands its token on, and is no work. */
    bool is_of_present = presents || (present && type == PACKET_SOFTWARE);
    uint32_t id = etl_packet_open(reader, record, address, sequence, is_of_present ? SPAN_QUEUE_PRESENT : SPAN_PACKET,
                                  presents && type == PACKET_RENDER ? "Present" : names[type]);

    context->pages |= type == PACKET_PAGING;
    if (type == PACKET_RENDER || type == PACKET_PAGING)
        timeline_span(reader->timeline, id)->flags |= SPAN_UNTIMED;
    if (progress && context->is_hardware_queue)
        map_put(&reader->packets.by_progress, (uintptr_t)context, progress, id);
    if (present && is_of_present && (presents || !timeline_span(reader->timeline, present)->cause))
        timeline_span(reader->timeline, present)->cause = id;
    if (is_of_present)
        etl_display_queue(reader, id, sequence, type == PACKET_FLIP);
}

static uint32_t open_work(struct etl_reader *reader, struct etl_context *context, uint32_t packet_id)
{
    struct timeline *timeline = reader->timeline;
    uint32_t id = etl_span_open(reader, etl_context_node(reader, context)->track, SPAN_WORK, "Work");
    struct span *work = timeline_span(timeline, id), *packet = packet_id ? timeline_span(timeline, packet_id) : NULL;

    work->flags |= SPAN_INFERRED;
    work->origin = packet_id;
    work->process = context->track ? timeline_track(timeline, context->track)->process : context->owner;
    if (packet) {
        work->process = packet->process;
        work->name = packet->name;
        work->value = packet->value;
        packet->cause = id;
        packet->flags &= ~SPAN_UNTIMED;
    }
    return id;
}

static struct span *close_work(struct etl_reader *reader, uint32_t id, int64_t free_at)
{
    struct span *work = timeline_span(reader->timeline, id);

    if (work->flags & SPAN_INCOMPLETE)
        work->start = time_max(work->start, free_at);
    etl_span_close(reader, id);
    return work;
}

static void read_packet_end(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t address = etl_pointer(record);
    etl_skip(record, 0, 1);
    uint32_t sequence = etl_u32(record);
    if (!etl_is_whole(record))
        return;

    struct etl_context *context = etl_context_find(reader, address);
    uint32_t id = map_put(&reader->packets.open, address, sequence, 0);
    const struct span packet = id ? *timeline_span(reader->timeline, id) : (struct span){0};

    /* With no submission logged, a hardware queue's packets are taken to run back to back, as PresentMon does. */
    if (packet.flags & SPAN_UNTIMED && context->is_hardware_queue) {
        uint32_t work = open_work(reader, context, id);
        timeline_span(reader->timeline, work)->start = packet.start;
        close_work(reader, work, context->free_at);
    } else if (packet.cause && timeline_span(reader->timeline, packet.cause)->flags & SPAN_INCOMPLETE) {
        /* A context that has started anew since the submission has no node yet. */
        close_work(reader, packet.cause,
                   context->is_hardware_queue || !context->node ? context->free_at : context->node->free_at);
    } else {
        reader->packets.untimed += !!(packet.flags & SPAN_UNTIMED);
    }
    if (!packet.cause || timeline_span(reader->timeline, packet.cause)->end == reader->now)
        context->free_at = reader->now;
    etl_span_close(reader, id);
}

static void read_dma_submit(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t address = etl_pointer(record);
    etl_skip(record, 1, 0);
    uint32_t type = etl_u32(record);
    uint64_t submission = etl_u64(record);
    uint32_t sequence = etl_u32(record);
    if (!etl_is_whole(record) || type == DMA_PREEMPTION_REQUEST || !sequence)
        return;

    uint32_t id =
        open_work(reader, etl_context_find(reader, address), map_get(&reader->packets.open, address, sequence));
    if (type != DMA_RENDER)
        timeline_span(reader->timeline, id)->name = etl_name(reader, "Paging");
    etl_span_abandon(reader, map_put(&reader->packets.work, address, submission, id));
}

static void read_dma_interrupt(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t address = etl_pointer(record);
    etl_skip(record, 0, 1);
    uint64_t submission = etl_u64(record);
    uint32_t sequence = etl_u32(record), interrupt = etl_u32(record);
    if (!etl_is_whole(record) || !sequence)
        return;

    struct etl_node *node = etl_context_find(reader, address)->node;
    uint32_t id = map_put(&reader->packets.work, address, submission, 0);
    if (!node)
        return;
    if (id)
        close_work(reader, id, node->free_at)->flags |= interrupt == INTERRUPT_PREEMPTED ? SPAN_PREEMPTED : 0;
    reader->packets.faults += interrupt == INTERRUPT_FAULT || interrupt == INTERRUPT_PAGE_FAULT;
    node->free_at = reader->now;
}

static void read_hardware_submit(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_context *queue = etl_context_find(reader, etl_pointer(record));
    uint64_t progress = etl_u64(record);
    if (!etl_is_whole(record))
        return;

    uint32_t packet = map_put(&reader->packets.by_progress, (uintptr_t)queue, progress, 0);
    queue->is_hardware_queue = true;
    if (packet && timeline_span(reader->timeline, packet)->flags & SPAN_INCOMPLETE)
        map_put(&reader->packets.work, (uintptr_t)queue, progress, open_work(reader, queue, packet));
}

static void read_hardware_done(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_context *queue = etl_context_find(reader, etl_pointer(record));
    uint64_t progress = etl_u64(record);
    uint32_t id = etl_is_whole(record) ? map_put(&reader->packets.work, (uintptr_t)queue, progress, 0) : 0;

    if (id && timeline_span(reader->timeline, id)->flags & SPAN_INCOMPLETE) {
        close_work(reader, id, queue->free_at);
        queue->free_at = reader->now;
    }
}

/* Packets leave a queue in order. So what is still open when a later one has left had its end lost, and would
 * otherwise last to the end of the trace. */
static void abandon_overtaken(struct etl_reader *reader)
{
    struct timeline *timeline = reader->timeline;
    bool *has_later = xcalloc(timeline->tracks.count + 1, sizeof(*has_later));

    for (uint32_t id = timeline->spans.count; id; id--) {
        const struct span *span = timeline_span(timeline, id);
        if (span->kind < SPAN_PACKET || span->kind > SPAN_WORK)
            continue;
        if (!(span->flags & SPAN_INCOMPLETE))
            has_later[span->track] = true;
        else if (has_later[span->track])
            etl_span_abandon(reader, id);
    }
    free(has_later);
}

void etl_packets_finish(struct etl_reader *reader)
{
    struct timeline *timeline = reader->timeline;

    abandon_overtaken(reader);
    if (reader->packets.untimed)
        import_note(timeline, IMPORT_UNTIMED_PACKETS, field_count(reader->packets.untimed));
    if (reader->packets.faults)
        import_note(timeline, IMPORT_GPU_FAULTS, field_count(reader->packets.faults));
    ARRAY_EACH (context, &reader->gpu.used) {
        if ((*context)->is_hardware_queue)
            import_note(timeline, IMPORT_HARDWARE_SCHEDULING);
    }
}

const struct etl_handler etl_packet_handlers[] = {
    {"queue packet", ETL_DXGKRNL, 178, 0, 1, read_packet},
    {"queue packet end", ETL_DXGKRNL, 180, 0, 1, read_packet_end},
    {"DMA packet", ETL_DXGKRNL, 175, 0, 1, read_dma_submit},
    {"DMA interrupt", ETL_DXGKRNL, 177, 0, 1, read_dma_interrupt},
    {"hardware queue submission", ETL_DXGKRNL, 450, 0, 0, read_hardware_submit},
    {"hardware queue completion", ETL_DXGKRNL, 451, 0, 0, read_hardware_done},
    {0},
};
