/* What DXGI, Direct3D 9 and Direct3D 12 log. An end names no object, and is paired with its start by the thread. */
#include "decode/etw/schemas.h"
#include "decode/pix.h"
#include "import/etl/reader.h"

#define DXGI_PRESENT_TEST 0x1
#define D3DPRESENT_FORCEIMMEDIATE 0x100
#define PIX_COST 8 /* for each byte of text, since printf is slow */
#define D3D12_NAME "Microsoft-Windows-Direct3D12"

enum runtime_event {
    D3D9_PRESENT = 1,
    D3D9_PRESENT_END = 2,
    DXGI_PRESENT = 42,
    DXGI_PRESENT_END = 43,
    DXGI_OVERLAY = 55,
    DXGI_OVERLAY_END = 56,
    DXGI_VBLANK = 144,
    DXGI_VBLANK_END = 145,
    D3D12_MARKER = 35,
    D3D12_BEGIN = 36,
    D3D12_END = 37,
    D3D12_LIST_MARKER = 38,
    D3D12_EXECUTE = 139,
    D3D12_EXECUTE_END = 140,
    D3D12_COMPILE = 155,
    D3D12_COMPILE_END = 156,
};

static enum etl_layer layer_of(const struct etl_record *record)
{
    return record->id < DXGI_PRESENT   ? ETL_LAYER_D3D9
           : record->id < DXGI_OVERLAY ? ETL_LAYER_DXGI
                                       : ETL_LAYER_DXGI_OVERLAY;
}

static void read_present(struct etl_reader *reader, struct etl_record *record)
{
    enum etl_layer layer = layer_of(record);
    uint64_t swap_chain = etl_pointer(record);
    uint32_t flags = etl_u32(record);
    uint32_t interval = layer != ETL_LAYER_D3D9 ? etl_u32(record) : flags & D3DPRESENT_FORCEIMMEDIATE ? 0 : UINT32_MAX;
    if (!etl_is_whole(record))
        return;

    struct etl_thread *thread = etl_thread_of(reader, record);
    thread->is_testing = layer != ETL_LAYER_D3D9 && flags & DXGI_PRESENT_TEST;
    uint32_t id = etl_present_begin(reader, thread, layer);
    if (id && thread->layers == layer)
        timeline_span(reader->timeline, id)->value = swap_chain;
    etl_present_set_interval(reader, id, interval);
}

/* A Present that fails, as one does that may not wait, makes no frame. */
static void read_present_end(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_thread *thread = etl_thread_of(reader, record);
    bool failed = (int32_t)etl_u32(record) < 0, was_testing = thread->is_testing;
    uint32_t id = was_testing ? 0 : etl_present_end(reader, thread, layer_of(record));

    thread->is_testing = false;
    if (id && failed && !thread->layers) {
        timeline_span(reader->timeline, id)->kind = SPAN_CALL;
        timeline_span(reader->timeline, id)->name = etl_name(reader, "Present (failed)");
    }
}

static void read_vblank(struct etl_reader *reader, struct etl_record *record)
{
    etl_thread_of(reader, record)->awaits_vblank = record->id == DXGI_VBLANK;
    etl_call_mark(reader, record, SPAN_CALL, "WaitForVBlank", record->id == DXGI_VBLANK);
}

static void read_execute(struct etl_reader *reader, struct etl_record *record)
{
    etl_call_mark(reader, record, SPAN_CALL, "ExecuteCommandLists", record->id == D3D12_EXECUTE);
}

static void read_compile(struct etl_reader *reader, struct etl_record *record)
{
    etl_call_mark(reader, record, SPAN_COMPILE, "CreatePipelineState", record->id == D3D12_COMPILE);
}

/* These tell when the thread set a marker, not when the GPU came to it. */
static void read_marker(struct etl_reader *reader, struct etl_record *record)
{
    if (!markers_wants(&reader->markers, D3D12_NAME, record->guid))
        return;

    struct marker_place place = {etl_thread_track(reader, etl_thread_of(reader, record)), etl_name(reader, D3D12_NAME),
                                 reader->now};
    if (record->id == D3D12_END) {
        markers_end(&reader->markers, place);
        return;
    }
    etl_skip(record, 1, record->id == D3D12_LIST_MARKER ? 2 : 0);
    uint32_t metadata = etl_u32(record);
    struct cursor data = cursor_take(&record->payload, etl_u32(record));
    if (!etl_is_whole(record))
        return;

    /* One that is not decoded keeps its span, or its end would close the one around it. */
    reader->text.count = 0;
    if (markers_afford(&reader->markers, data.size))
        pix_decode(metadata, data, &reader->text);
    else
        buffer_add_text(&reader->text, "marker");
    markers_charge(&reader->markers, (uint64_t)reader->text.count * PIX_COST);
    uint32_t name = timeline_intern_part(reader->timeline, buffer_text(&reader->text), ETW_NAME_LIMIT);
    if (record->id == D3D12_BEGIN)
        markers_begin(&reader->markers, place, name);
    else
        markers_instant(&reader->markers, place, name);
}

const struct etl_handler etl_runtime_handlers[] = {
    {"Present", ETL_D3D9, D3D9_PRESENT, 0, 0, read_present},
    {"Present's end", ETL_D3D9, D3D9_PRESENT_END, 0, 0, read_present_end},
    {"Present", ETL_DXGI, DXGI_PRESENT, 0, 0, read_present},
    {"Present's end", ETL_DXGI, DXGI_PRESENT_END, 0, 0, read_present_end},
    {"overlay Present", ETL_DXGI, DXGI_OVERLAY, 0, 0, read_present},
    {"overlay Present's end", ETL_DXGI, DXGI_OVERLAY_END, 0, 0, read_present_end},
    {"WaitForVBlank", ETL_DXGI, DXGI_VBLANK, 0, 0, read_vblank},
    {"WaitForVBlank's end", ETL_DXGI, DXGI_VBLANK_END, 0, 0, read_vblank},
    {"SetMarker", ETL_D3D12, D3D12_MARKER, 0, 0, read_marker},
    {"BeginEvent", ETL_D3D12, D3D12_BEGIN, 0, 0, read_marker},
    {"EndEvent", ETL_D3D12, D3D12_END, 0, 0, read_marker},
    {"command list marker", ETL_D3D12, D3D12_LIST_MARKER, 0, 0, read_marker},
    {"ExecuteCommandLists", ETL_D3D12, D3D12_EXECUTE, 0, 0, read_execute},
    {"ExecuteCommandLists' end", ETL_D3D12, D3D12_EXECUTE_END, 0, 0, read_execute},
    {"pipeline creation", ETL_D3D12, D3D12_COMPILE, 0, 0, read_compile},
    {"pipeline creation's end", ETL_D3D12, D3D12_COMPILE_END, 0, 0, read_compile},
    {0},
};
