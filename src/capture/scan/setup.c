/* The program's set-up: its name, adapter and window, and features that show only in a call's parameters. */
#include "capture/scan/scan.h"

#include "base/utf.h"

#define METADATA_TEXT_SIZE 256

static void note_window(struct scan *scan, struct cursor *in)
{
    struct capture *capture = scan->capture;
    uint32_t width = cursor_u32(in), height = cursor_u32(in);

    capture->window_width = max_u64(capture->window_width, width);
    capture->window_height = max_u64(capture->window_height, height);
}

void scan_swap_chain(struct scan *scan, struct cursor *in)
{
    uint32_t call = scan->block.id;
    bool windowed = true;

    cursor_skip(in, call == CALL_CREATE_SWAP_CHAIN || call == CALL_CREATE_SWAP_CHAIN_FOR_COMPOSITION ? 8 : 16);
    parameter_enter_struct(in);
    note_window(scan, in);
    if (call == CALL_CREATE_SWAP_CHAIN) {
        cursor_skip(in, 44); /* from the refresh rate to the window */
        windowed = cursor_u32(in);
    } else if (call == CALL_CREATE_SWAP_CHAIN_FOR_HWND) {
        cursor_skip(in, 40); /* from the format to the flags */
        struct cursor fullscreen = parameter_pointer(in, 20);
        cursor_skip(&fullscreen, 16);
        windowed = !fullscreen.size || cursor_u32(&fullscreen);
    }
    if (!windowed)
        scan_hazard(scan, HAZARD_FULLSCREEN, 0);
}

void scan_resize(struct scan *scan, struct cursor *in)
{
    cursor_skip(in, 4);
    note_window(scan, in);
}

void scan_fullscreen(struct scan *scan, struct cursor *in)
{
    if (cursor_u32(in))
        scan_hazard(scan, HAZARD_FULLSCREEN, 0);
}

void scan_adapter(struct scan *scan, struct cursor *in)
{
    objects_set(&scan->objects, scan->created, (struct object){.kind = OBJECT_ADAPTER, .index = cursor_u32(in)});
}

void scan_device(struct scan *scan, struct cursor *in)
{
    const struct object *adapter = objects_find(&scan->objects, cursor_u64(in));

    scan_device_level(scan, cursor_u32(in));
    if (adapter && adapter->kind == OBJECT_ADAPTER && adapter->index)
        scan_hazard(scan, HAZARD_ADAPTER_INDEX, adapter->index);
}

void scan_query_heap(struct scan *scan, struct cursor *in)
{
    enum {
        PIPELINE_STATISTICS_1 = 7
    };

    parameter_enter_struct(in);
    if (cursor_u32(in) == PIPELINE_STATISTICS_1)
        scan_hazard(scan, HAZARD_MESH_STATISTICS, 0);
}

void scan_structure_copy(struct scan *scan, struct cursor *in)
{
    enum {
        COPY_MODE_COMPACT = 1
    };

    cursor_skip(in, 16);
    if (cursor_u32(in) > COPY_MODE_COMPACT)
        scan_hazard(scan, HAZARD_SERIALIZED_STRUCTURES, 0);
}

static void read_exe(struct scan *scan, struct cursor *in)
{
    cursor_skip(in, 2 * METADATA_TEXT_SIZE + 16); /* its versions */

    const char *name = (const char *)cursor_bytes(in, METADATA_TEXT_SIZE);
    if (name && *name) {
        scan->capture->exe_name = intern_add(&scan->capture->strings, name, strnlen(name, METADATA_TEXT_SIZE));
        scan_hazard(scan, HAZARD_EXE_NAME, 0);
    }
}

static void read_adapter(struct scan *scan, struct cursor *in)
{
    const uint8_t *wide_name = cursor_bytes(in, METADATA_TEXT_SIZE);
    char name[METADATA_TEXT_SIZE];

    if (wide_name && !scan->capture->adapter_name)
        scan->capture->adapter_name = intern_add(&scan->capture->strings, name,
                                                 utf16_to_utf8(wide_name, METADATA_TEXT_SIZE / 2, name, sizeof(name)));
}

static void read_external_memory(struct scan *scan, struct cursor *in)
{
    uint64_t address = cursor_u64(in);
    map_put(&scan->external_memory, address, 0, cursor_u64(in));
}

static bool read_fields(struct scan *scan, call_reader *read)
{
    const struct block *block = &scan->block;
    struct cursor in;

    if (!reader_bytes(&scan->reader, block->body, min_u64(block->end - block->body, 4 * KIB), &in, scan->err))
        return false;
    cursor_skip(&in, 8); /* the thread */
    read(scan, &in);
    return true;
}

bool scan_metadata(struct scan *scan)
{
    switch (scan->block.id & 0xffff) {
    case METADATA_EXE:
        return read_fields(scan, read_exe);
    case METADATA_ADAPTER:
        return read_fields(scan, read_adapter);
    case METADATA_HEAP_MEMORY:
        return read_fields(scan, read_external_memory);
    case METADATA_RESOURCE_VALUES:
        scan->capture->optimized = true;
        return true;
    case METADATA_OLD_ACCELERATION_STRUCTURE:
    case METADATA_ACCELERATION_STRUCTURE:
        scan_hazard(scan, HAZARD_ACCELERATION_STRUCTURES, 0);
        scan_use_by(scan, FEATURE_RAY_TRACING, TIER_1_0, "the acceleration structures in the trimmed state");
        return true;
    case METADATA_BEGIN_CONTENTS:
    case METADATA_SUBRESOURCE_CONTENTS:
        scan_use_replayers_copies(scan, "the replayer's upload of the trimmed state");
        return true;
    default:
        return true;
    }
}
