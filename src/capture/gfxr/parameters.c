#include "capture/gfxr/parameters.h"

#define RECEIVED_OBJECT 0xc2
#define TAIL_SIZE (4 + 8 + 8 + 4) /* of a creation: attributes, address, object, result */

enum pointer_attribute {
    POINTER_NULL = 0x1,
    POINTER_ARRAY = 0x4,
    POINTER_STRING = 0x8,
    POINTER_WIDE_STRING = 0x10,
    POINTER_HAS_ADDRESS = 0x40,
    POINTER_HAS_DATA = 0x80,
    POINTER_2D = 0x100,
};

/* Reads a pointer's head, and returns how many items follow. */
static uint64_t read_head(struct cursor *in, bool counted_when_null)
{
    uint32_t attributes = cursor_u32(in);

    if (attributes & POINTER_NULL) {
        cursor_skip(in, counted_when_null ? 8 : 0);
        return 0;
    }
    if (attributes & POINTER_HAS_ADDRESS)
        cursor_skip(in, 8);
    uint64_t count =
        attributes & (POINTER_ARRAY | POINTER_STRING | POINTER_WIDE_STRING | POINTER_2D) ? cursor_u64(in) : 1;
    return attributes & POINTER_HAS_DATA ? count : 0;
}

struct cursor parameter_pointer(struct cursor *in, size_t item_size)
{
    return cursor_take_items(in, read_head(in, false), item_size);
}

void parameter_enter_struct(struct cursor *in)
{
    if (read_head(in, false) != 1)
        in->overrun = true;
}

uint64_t parameter_rows(struct cursor *in)
{
    return read_head(in, false);
}

struct cursor parameter_row(struct cursor *in, size_t item_size)
{
    return cursor_take_items(in, read_head(in, true), item_size);
}

struct resource_desc parameter_desc(struct cursor *in, size_t size)
{
    struct resource_desc desc = {0};

    desc.dimension = cursor_u32(in);
    desc.alignment = cursor_u64(in);
    desc.width = cursor_u64(in);
    desc.height = cursor_u32(in);
    desc.depth_or_array = cursor_u16(in);
    desc.mips = cursor_u16(in);
    desc.format = cursor_u32(in);
    desc.samples = cursor_u32(in);
    desc.quality = cursor_u32(in);
    desc.layout = cursor_u32(in);
    desc.flags = cursor_u32(in);
    if (size == DESC1_SIZE) {
        desc.feedback_region[0] = cursor_u32(in);
        desc.feedback_region[1] = cursor_u32(in);
        cursor_skip(in, 4);
    }
    return desc;
}

int32_t parameter_result(struct cursor *in)
{
    in->overrun |= in->size < 4;
    return in->size < 4 ? 0 : (int32_t)load_u32(in->data + in->size - 4);
}

uint64_t parameter_created(const struct cursor *in)
{
    if (in->size < TAIL_SIZE)
        return 0;
    const uint8_t *tail = in->data + in->size - TAIL_SIZE;
    return load_u32(tail) == RECEIVED_OBJECT && !load_u32(tail + 20) ? load_u64(tail + 12) : 0;
}

bool parameter_created_iid(const struct cursor *in, struct guid *iid)
{
    if (in->size < GUID_SIZE + TAIL_SIZE)
        return false;
    const uint8_t *end = in->data + in->size - TAIL_SIZE;
    memcpy(iid, end - GUID_SIZE, offsetof(struct guid, rest));
    memcpy(iid->rest, end - sizeof(iid->rest), sizeof(iid->rest));
    return true;
}

struct tile_update parameter_tile_update(struct cursor *in)
{
    struct tile_update update;

    update.resource = cursor_u64(in);
    update.region_count = cursor_u32(in);
    update.corners = parameter_pointer(in, TILE_CORNER_SIZE);
    update.boxes = parameter_pointer(in, TILE_BOX_SIZE);
    update.heap = cursor_u64(in);
    update.range_count = cursor_u32(in);
    update.flags = parameter_pointer(in, 4);
    update.starts = parameter_pointer(in, 4);
    update.counts = parameter_pointer(in, 4);

    /* A count is never trusted beyond the arrays that it counts. */
    if (update.region_count >
            max_u64(1, max_u64(update.corners.size / TILE_CORNER_SIZE, update.boxes.size / TILE_BOX_SIZE)) ||
        update.range_count >
            max_u64(1, max_u64(update.flags.size, max_u64(update.starts.size, update.counts.size)) / 4))
        in->overrun = true;
    return update;
}
