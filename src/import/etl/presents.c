/* One span for each present, however many layers log it, and DxgKrnl's calls. */
#include "import/etl/reader.h"

#define KERNEL_LAYERS (ETL_LAYER_KERNEL_CALL | ETL_LAYER_KERNEL_EVENTS)
#define INTERVAL_LIMIT 4

/* A driver's own thread may carry out a present after the runtime has returned, but not this much later. */
#define HANDOVER_LIMIT (250 * NS_PER_MS)

enum kernel_function {
    CALL_PRESENT = 2020,
    CALL_WAIT_FOR_VBLANK = 2026,
    CALL_WAIT = 2043,
    CALL_ACQUIRE_KEYED_MUTEX = 2068,
    CALL_SUBMIT = 2102,
    CALL_PRESENT_OVERLAY = 2164,
};

static void await_kernel(struct etl_reader *reader, uint32_t process, uint32_t present)
{
    uint32_t newest = map_put(&reader->display.newest, process, 0, present);

    if (map_get(&reader->display.unclaimed, process, 0))
        map_put(&reader->display.unclaimed, 0, newest, present);
    else
        map_put(&reader->display.unclaimed, process, 0, present);
}

/* Takes presents off the process's list, up to `own` if that is given, and else up to the oldest that is recent. */
static uint32_t claim_present(struct etl_reader *reader, uint32_t process, uint32_t own)
{
    struct map *unclaimed = &reader->display.unclaimed;

    for (uint32_t id; (id = map_get(unclaimed, process, 0)) && (!own || id <= own);) {
        const struct span *span = timeline_span(reader->timeline, id);
        map_put(unclaimed, process, 0, map_put(unclaimed, 0, id, 0));
        if (!own && span->kind == SPAN_PRESENT && span->end >= reader->now - HANDOVER_LIMIT)
            return id;
    }
    return 0;
}

static void leave_present(struct etl_reader *reader, struct etl_thread *thread, bool saw_end)
{
    if (thread->owns_present && saw_end)
        etl_span_close(reader, thread->present);
    else if (thread->owns_present)
        etl_span_abandon(reader, thread->present);
    thread->present = thread->layers = 0;
    thread->owns_present = false;
}

uint32_t etl_present_begin(struct etl_reader *reader, struct etl_thread *thread, enum etl_layer layer)
{
    uint32_t track = etl_thread_track(reader, thread), process = timeline_track(reader->timeline, track)->process;

    if (thread->is_testing)
        return 0;

    /* Layers nest in the order of their values, so an outer one that begins shows that an end was lost. */
    if (layer != ETL_LAYER_KERNEL_EVENTS && thread->layers >= layer)
        leave_present(reader, thread, false);
    if (layer & KERNEL_LAYERS && !(thread->layers & KERNEL_LAYERS)) {
        uint32_t handed_over = claim_present(reader, process, thread->present);
        thread->present = thread->present ? thread->present : handed_over;
    }
    if (!thread->present) {
        thread->present = etl_span_open(reader, track, SPAN_PRESENT, "Present");
        thread->owns_present = true;
        if (!(layer & KERNEL_LAYERS))
            await_kernel(reader, process, thread->present);
    }
    thread->layers |= layer;
    return thread->present;
}

uint32_t etl_present_end(struct etl_reader *reader, struct etl_thread *thread, enum etl_layer layer)
{
    uint32_t id = thread->layers & layer ? thread->present : 0;

    thread->layers &= layer - 1;
    if (!thread->layers)
        leave_present(reader, thread, id);
    return id;
}

/* The outermost layer that states an interval is believed. */
void etl_present_set_interval(struct etl_reader *reader, uint32_t present, uint32_t interval)
{
    if (present && interval <= INTERVAL_LIMIT && !timeline_span(reader->timeline, present)->sync_interval)
        timeline_span(reader->timeline, present)->sync_interval = interval + 1;
}

/* Without a runtime's events, a window or a display stands for the swap chain. */
static uint32_t describe_present(struct etl_reader *reader, struct etl_record *record, uint64_t target,
                                 uint32_t interval)
{
    uint32_t id =
        etl_is_whole(record) ? etl_present_begin(reader, etl_thread_of(reader, record), ETL_LAYER_KERNEL_EVENTS) : 0;

    if (id && !timeline_span(reader->timeline, id)->value)
        timeline_span(reader->timeline, id)->value = target;
    etl_present_set_interval(reader, id, interval);
    return id;
}

static void read_blit(struct etl_reader *reader, struct etl_record *record)
{
    describe_present(reader, record, etl_pointer(record), UINT32_MAX);
}

static void read_flip(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    uint64_t source = etl_u32(record);
    etl_skip(record, 1, 0);
    describe_present(reader, record, source + 1, etl_u32(record));
}

static void read_present_done(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 0, 1);
    uint64_t window = etl_pointer(record);
    etl_skip(record, 0, 1);
    if (describe_present(reader, record, window, record->version ? etl_u32(record) : UINT32_MAX))
        etl_present_end(reader, etl_thread_of(reader, record), ETL_LAYER_KERNEL_EVENTS);
}

static void read_overlay_done(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 0, 1);
    uint64_t source = etl_u32(record);
    etl_skip(record, 0, 1);
    if (describe_present(reader, record, source + 1, etl_u32(record)))
        etl_present_end(reader, etl_thread_of(reader, record), ETL_LAYER_KERNEL_EVENTS);
}

static bool wants_call(struct etl_record *record)
{
    uint32_t function = etl_u32(record);

    return function == CALL_PRESENT || function == CALL_PRESENT_OVERLAY || function == CALL_SUBMIT ||
           function == CALL_WAIT || function == CALL_WAIT_FOR_VBLANK || function == CALL_ACQUIRE_KEYED_MUTEX;
}

static void read_enter(struct etl_reader *reader, struct etl_record *record)
{
    uint32_t function = etl_u32(record);
    struct etl_thread *thread;

    switch (function) {
    case CALL_PRESENT:
    case CALL_PRESENT_OVERLAY:
        etl_present_begin(reader, etl_thread_of(reader, record), ETL_LAYER_KERNEL_CALL);
        break;
    case CALL_SUBMIT:
        thread = etl_thread_of(reader, record);
        etl_span_abandon(reader, thread->submit);
        thread->submit = etl_span_open(reader, etl_thread_track(reader, thread), SPAN_SUBMIT, "SubmitCommand");
        break;
    case CALL_WAIT_FOR_VBLANK:
        etl_thread_of(reader, record)->awaits_vblank = true;
        etl_call_mark(reader, record, SPAN_CALL, "WaitForVerticalBlankEvent", true);
        break;
    case CALL_ACQUIRE_KEYED_MUTEX:
        etl_call_mark(reader, record, SPAN_CALL, "AcquireKeyedMutex", true);
        break;
    default:
        break;
    }
}

static void read_leave(struct etl_reader *reader, struct etl_record *record)
{
    uint32_t function = etl_u32(record);
    struct etl_thread *thread;

    switch (function) {
    case CALL_PRESENT:
    case CALL_PRESENT_OVERLAY:
        etl_present_end(reader, etl_thread_of(reader, record), ETL_LAYER_KERNEL_CALL);
        break;
    case CALL_SUBMIT:
        thread = etl_thread_of(reader, record);
        etl_span_close(reader, thread->submit);
        thread->submit = 0;
        break;
    case CALL_WAIT:
        thread = etl_thread_of(reader, record);
        etl_span_close(reader, thread->wait);
        thread->wait = 0;
        break;
    case CALL_WAIT_FOR_VBLANK:
        etl_thread_of(reader, record)->awaits_vblank = false;
        etl_call_mark(reader, record, SPAN_CALL, "WaitForVerticalBlankEvent", false);
        break;
    case CALL_ACQUIRE_KEYED_MUTEX:
        etl_call_mark(reader, record, SPAN_CALL, "AcquireKeyedMutex", false);
        break;
    default:
        break;
    }
}

const struct etl_handler etl_present_handlers[] = {
    {"call", ETL_DXGKRNL, 105, 0, 0, read_enter, NULL, wants_call},
    {"return", ETL_DXGKRNL, 106, 0, 0, read_leave, NULL, wants_call},
    {"blit", ETL_DXGKRNL, 166, 0, 0, read_blit},
    {"flip", ETL_DXGKRNL, 168, 0, 0, read_flip},
    {"present", ETL_DXGKRNL, 184, 0, 1, read_present_done},
    {"overlay present", ETL_DXGKRNL, 251, 0, 2, read_overlay_done},
    {0},
};
