/* Heaps, and the names and lifetimes of what is in them. */
#include "capture/scan/scan.h"

#include "base/text.h"
#include "base/utf.h"

#define NAME_LIMIT 256
#define SIZE_MODEL_STEPS 2048 /* for a new kind of texture */

enum {
    HEAP_TYPE_CUSTOM = 4,
    HEAP_TYPE_GPU_UPLOAD = 5,
    HEAP_FLAG_SHARED = 0x1,
    HEAP_FLAG_SHARED_CROSS_ADAPTER = 0x20,
    HEAP_FLAGS_DENY = 0x4 | 0x40 | 0x80, /* buffers, render targets, other textures */
};

uint32_t scan_allocate(struct scan *scan, struct allocation allocation)
{
    allocation.frame = scan->frame;
    allocation.released = NEVER;
    allocation.holders = 1;
    array_add(&scan->capture->allocations, allocation);
    return scan->capture->allocations.count - 1;
}

void scan_release_allocation(struct scan *scan, struct allocation *allocation)
{
    if (!--allocation->holders)
        allocation->released = scan->capture->allocations.count;
}

struct allocation *scan_heap_allocation(const struct scan *scan, uint32_t heap)
{
    return &scan->capture->allocations.items[scan->capture->heaps.items[heap].allocation];
}

static uint32_t add_heap(struct scan *scan, uint64_t object, struct heap heap)
{
    uint32_t index = scan->capture->heaps.count;

    heap.object = object;
    heap.block = scan->block.offset;
    heap.frame = scan->frame;
    heap.allocation = scan_allocate(scan, (struct allocation){.index = index, .is_heap = true});
    array_add(&scan->capture->heaps, heap);
    objects_set(&scan->objects, object, (struct object){.kind = OBJECT_HEAP, .heap = index});
    return index;
}

struct heap_properties scan_heap_properties(struct scan *scan, struct cursor *in, uint64_t *alignment)
{
    struct heap_properties properties;

    properties.type = cursor_u32(in);
    properties.page_property = cursor_u32(in);
    properties.memory_pool = cursor_u32(in);
    cursor_skip(in, 8); /* node masks */
    if (alignment)
        *alignment = cursor_u64(in);
    properties.flags = cursor_u32(in);

    if (properties.type == HEAP_TYPE_CUSTOM)
        scan_hazard(scan, HAZARD_CUSTOM_HEAPS, 0);
    if (properties.type == HEAP_TYPE_GPU_UPLOAD)
        scan_use(scan, FEATURE_GPU_UPLOAD_HEAPS, 1);
    if (properties.flags & HEAP_FLAG_SHARED_CROSS_ADAPTER)
        scan_hazard(scan, HAZARD_CROSS_ADAPTER, 0);
    else if (properties.flags & HEAP_FLAG_SHARED)
        scan_hazard(scan, HAZARD_SHARED_OBJECTS, 0);
    return properties;
}

void scan_heap(struct scan *scan, struct cursor *in)
{
    struct heap heap = {.origin = HEAP_CREATED};

    parameter_enter_struct(in);
    in->overrun |= in->offset != HEAP_SIZE_AT;
    heap.size = cursor_u64(in);
    heap.properties = scan_heap_properties(scan, in, &heap.alignment);
    heap.alignment = heap.alignment ? heap.alignment : ALIGNMENT_DEFAULT;
    in->overrun |= !heap.size || !is_power_of_two(heap.alignment);
    if (__builtin_popcount(heap.properties.flags & HEAP_FLAGS_DENY) < 2)
        scan_use(scan, FEATURE_HEAP_TIER, 2);
    if (scan_require_size(scan, heap.size, "a heap"))
        add_heap(scan, scan->created, heap);
}

void scan_external_heap(struct scan *scan, struct cursor *in)
{
    /* The replayer uses each record up. In a trimmed capture, a file mapping's is under another number. */
    uint64_t size = map_put(&scan->external_memory, cursor_u64(in), 0, 0);

    if (!size)
        scan_hazard(scan, HAZARD_UNRECORDED_MEMORY, 0);
    if (scan->block.id == CALL_HEAP_FROM_ADDRESS_1)
        size = cursor_u64(in);
    if (scan_require_size(scan, size, "a heap"))
        add_heap(scan, scan->created,
                 (struct heap){.origin = HEAP_EXTERNAL, .size = size, .alignment = ALIGNMENT_DEFAULT});
}

uint32_t scan_find_heap(struct scan *scan, uint64_t object)
{
    const struct object *known = objects_find(&scan->objects, object);

    if (known && known->kind == OBJECT_HEAP)
        return known->heap;

    /* Only OpenSharedHandle makes an object that turns out to be a heap. Its size and alignment are not told. */
    bool exists = objects_mark(&scan->objects, object);
    if (!exists)
        scan_hazard(scan, HAZARD_EARLY_USE, object);
    return add_heap(scan, object,
                    (struct heap){.origin = exists ? HEAP_EXTERNAL : HEAP_MISSING, .alignment = ALIGNMENT_MSAA});
}

bool scan_place(struct scan *scan, uint32_t heap_index, struct placement placement, struct object *placed)
{
    struct capture *capture = scan->capture;
    struct heap *heap = &capture->heaps.items[heap_index];

    if (!scan_require_size(scan, placement.offset, "an offset"))
        return false;
    if (capture->resource_count + capture->tile_count == PLACEMENT_LIMIT)
        return error_at(scan->err, scan->block.offset,
                        "%s has more than %s placements and tile mappings, which is the limit: capture fewer frames",
                        capture->path, text_count(PLACEMENT_LIMIT).text);
    *(placement.is_tile ? &capture->tile_count : &capture->resource_count) += 1;
    struct description *description = &capture->descriptions.items[placement.description];
    if (!description->placed && description->desc.dimension != RESOURCE_BUFFER &&
        !scan_take_steps(scan, SIZE_MODEL_STEPS))
        return false;
    description->placed = true;

    placement.block = scan->block.offset;
    placement.frame = scan->frame;
    placement.released = NEVER;
    placement.holders = 1;
    *placed = (struct object){.kind = OBJECT_PLACED, .heap = heap_index, .index = heap->placements.count};
    array_add(&heap->placements, placement);
    scan_heap_allocation(scan, heap_index)->holders++;
    return true;
}

struct placement *scan_placement(const struct scan *scan, struct object placed)
{
    return &scan->capture->heaps.items[placed.heap].placements.items[placed.index];
}

void scan_release_placement(struct scan *scan, struct object placed)
{
    struct heap *heap = &scan->capture->heaps.items[placed.heap];
    struct placement *placement = scan_placement(scan, placed);

    if (!--placement->holders) {
        placement->released = heap->placements.count;
        scan_release_allocation(scan, scan_heap_allocation(scan, placed.heap));
    }
}

static void set_name(struct scan *scan, struct cursor text, bool wide)
{
    const struct object *object = objects_find(&scan->objects, scan->block.object);
    char name[NAME_LIMIT];

    if (!object || !text.size || (object->kind != OBJECT_HEAP && object->kind != OBJECT_PLACED))
        return;
    if (wide)
        utf16_to_utf8(text.data, text.size / 2, name, sizeof(name));
    else
        snprintf(name, sizeof(name), "%.*s", (int)text.size, (const char *)text.data);

    uint32_t id = intern_add(&scan->capture->strings, name, strlen(name));
    if (object->kind == OBJECT_HEAP)
        scan->capture->heaps.items[object->heap].name = id;
    else
        scan_placement(scan, *object)->name = id;
}

void scan_name(struct scan *scan, struct cursor *in)
{
    set_name(scan, parameter_pointer(in, 2), true);
}

/* Many engines name objects this way, and trimmed captures restore names so. */
void scan_private_data(struct scan *scan, struct cursor *in)
{
    enum {
        NAME_GUID = 0x429b8c22,
        WIDE_NAME_GUID = 0x4cca5fd8
    }; /* the first part of WKPDID_D3DDebugObjectName(W) */
    uint32_t guid = cursor_u32(in);

    cursor_skip(in, GUID_SIZE - 4 + 4);
    if (guid == NAME_GUID || guid == WIDE_NAME_GUID)
        set_name(scan, parameter_pointer(in, 1), guid == WIDE_NAME_GUID);
}
