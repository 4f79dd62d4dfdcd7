/* Vsyncs, and when a present reaches the screen: by a flip of its own, or in the compositor's next one. */
#include "import/etl/reader.h"

#define FLIP_IMMEDIATE 0x2
#define TAKEN_LIMIT 256 /* presents in one frame of the compositor */

enum present_model {
    MODEL_FLIP = 2,
};

enum flip_status {
    STATUS_WAITS_FOR_VSYNC = 5,
    STATUS_WAITS_FOR_HSYNC = 15,
};

static uint32_t find_display(struct etl_reader *reader, uint64_t adapter_address, uint32_t source)
{
    struct timeline *timeline = reader->timeline;
    uint32_t adapter = etl_adapter_number(reader, adapter_address);
    uint32_t id = timeline_add_track(timeline, TRACK_DISPLAY, 0, (uint64_t)(adapter - 1) << 32 | source);

    if (!timeline_track(timeline, id)->name)
        timeline_track(timeline, id)->name =
            adapter > 1 ? timeline_intern_format(timeline, "display %u of adapter %u", source, adapter)
                        : timeline_intern_format(timeline, "display %u", source);
    return id;
}

void etl_display_queue(struct etl_reader *reader, uint32_t packet, uint32_t sequence, bool flips)
{
    uint32_t process = timeline_span(reader->timeline, packet)->process, last = packet;

    map_put(flips ? &reader->display.flips : &reader->display.windowed, sequence, 0, packet);
    if (!flips || process != reader->display.taker)
        return;
    timeline_process(reader->timeline, process)->is_compositor = true;
    ARRAY_EACH (present, &reader->display.taken) {
        map_put(&reader->display.composed, last, 0, *present);
        last = *present;
    }
    reader->display.taken.count = 0;
}

static void add_flip(struct etl_reader *reader, uint32_t display, uint32_t origin, uint8_t flags)
{
    struct span *flip = timeline_span(reader->timeline, etl_span_instant(reader, display, SPAN_FLIP, "Flip"));

    flip->origin = origin;
    flip->process = timeline_span(reader->timeline, origin)->process;
    flip->flags = flags;
}

/* Later vsyncs repeat the sequence number of what is on the screen, and find nothing here. */
static void show(struct etl_reader *reader, uint32_t display, uint32_t sequence)
{
    uint32_t id = sequence ? map_put(&reader->display.flips, sequence, 0, 0) : 0;

    for (uint8_t flags = 0; id; flags = SPAN_INFERRED) {
        add_flip(reader, display, id, flags);
        id = map_put(&reader->display.composed, id, 0, 0);
    }
}

/* Two events tell of one vsync. */
static void add_vsync(struct etl_reader *reader, uint32_t display, uint32_t frame)
{
    if (map_put(&reader->display.frames, display, 0, frame + UINT64_C(1)) != frame + UINT64_C(1))
        timeline_span(reader->timeline, etl_span_instant(reader, display, SPAN_VSYNC, "Vsync"))->value = frame;
}

static void read_vsync(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t adapter = etl_pointer(record);
    etl_skip(record, 0, 3);
    uint32_t source = etl_u32(record), frame = etl_u32(record);
    etl_skip(record, 1, 3);
    uint64_t fence = etl_u64(record);
    if (!etl_is_whole(record))
        return;

    uint32_t display = find_display(reader, adapter, source);
    add_vsync(reader, display, frame);
    show(reader, display, fence >> 32);
}

static void read_plane_sync(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t adapter = etl_pointer(record);
    cursor_take_items(&record->payload, etl_u32(record), sizeof(uint64_t));
    uint32_t source = etl_u32(record);
    etl_skip(record, 0, 1);
    struct cursor flips = cursor_take_items(&record->payload, etl_u32(record), sizeof(uint64_t));

    while (etl_is_whole(record) && cursor_left(&flips))
        show(reader, find_display(reader, adapter, source), cursor_u64(&flips) >> 32);
}

static void read_flip_programmed(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t adapter = etl_pointer(record);
    uint32_t source = etl_u32(record), sequence = etl_u32(record);

    etl_skip(record, 1, 5);
    if (etl_u32(record) & FLIP_IMMEDIATE)
        show(reader, find_display(reader, adapter, source), sequence);
}

static void read_overlay_programmed(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t adapter = etl_pointer(record);
    uint32_t source = etl_u32(record);
    etl_skip(record, 0, 1);
    uint32_t sequence = etl_u64(record) >> 32;
    if (record->version < 2) /* it has no status */
        return;

    etl_skip(record, 1, 18);
    uint32_t status = etl_u32(record);
    if (etl_is_whole(record) && status != STATUS_WAITS_FOR_VSYNC && status != STATUS_WAITS_FOR_HSYNC)
        show(reader, find_display(reader, adapter, source), sequence);
}

/* A window's present, which the display takes without the compositor. */
static void read_independent_flip(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    uint32_t sequence = etl_u32(record), packet = map_put(&reader->display.windowed, sequence, 0, 0);

    if (packet)
        map_put(&reader->display.flips, sequence, 0, packet);
}

static void read_token(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    uint64_t token = etl_pointer(record);
    uint32_t model = etl_u32(record);
    if (!etl_is_whole(record))
        return;

    /* GDI makes tokens too, outside any present. */
    struct etl_thread *thread = etl_thread_of(reader, record);
    map_put(&reader->display.tokens, token, 0,
            model == MODEL_FLIP ? etl_present_begin(reader, thread, ETL_LAYER_KERNEL_EVENTS) : thread->present);
}

/* Of a swap chain's presents only the newest is composed. */
static void read_token_taken(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    uint32_t id = map_put(&reader->display.tokens, etl_pointer(record), 0, 0);
    if (!id)
        return;

    const struct span *present = timeline_span(reader->timeline, id);
    uint32_t taker = timeline_add_process(reader->timeline, record->pid);
    if (taker == present->process)
        return;
    reader->display.taker = taker;
    ARRAY_EACH (other, &reader->display.taken) {
        const struct span *older = timeline_span(reader->timeline, *other);
        if (older->process == present->process && older->value == present->value) {
            *other = id;
            return;
        }
    }
    if (reader->display.taken.count < TAKEN_LIMIT)
        array_add(&reader->display.taken, id);
}

const struct etl_handler etl_display_handlers[] = {
    {"vsync", ETL_DXGKRNL, 17, 0, 0, read_vsync},
    {"vsync of planes", ETL_DXGKRNL, 273, 0, 4, read_plane_sync},
    {"hsync of planes", ETL_DXGKRNL, 382, 0, 2, read_plane_sync},
    {"flip programmed", ETL_DXGKRNL, 116, 0, 0, read_flip_programmed},
    {"overlay flip programmed", ETL_DXGKRNL, 259, 0, 3, read_overlay_programmed},
    {"independent flip", ETL_DXGKRNL, 266, 0, 3, read_independent_flip},
    {"present history", ETL_DXGKRNL, 171, 0, 2, read_token},
    {"present history", ETL_DXGKRNL, 215, 0, 2, read_token},
    {"present history taken", ETL_DXGKRNL, 173, 0, 2, read_token_taken},
    {0},
};
