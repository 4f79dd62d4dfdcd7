/* Tile mappings. A heap's tile is a placement for as long as any reserved resource maps it. */
#include "capture/scan/scan.h"

#include "base/text.h"

/* The first tile of a row or a range is not in the cache, and takes as long as this many others. */
#define JUMP_STEPS 8
#define PAGE_STEPS 64 /* for a new page in the table of a reserved resource */

/* Walks the tiles of some regions. A region without a box runs on along x: where its rows wrap depends on the driver.
 * So one tile may go by two coordinates, and then only seems to stay mapped for longer. */
struct walk {
    struct cursor corners, boxes;
    uint32_t regions_left;
    uint32_t x, y, z, subresource;
    uint64_t width, height, count, step;
};

static bool walk_next_region(struct walk *walk)
{
    if (!walk->regions_left)
        return false;
    walk->regions_left--;
    walk->x = cursor_u32(&walk->corners);
    walk->y = cursor_u32(&walk->corners);
    walk->z = cursor_u32(&walk->corners);
    walk->subresource = cursor_u32(&walk->corners);

    uint64_t count = cursor_u32(&walk->boxes);
    bool is_box = cursor_u32(&walk->boxes);
    uint64_t width = cursor_u32(&walk->boxes), height = cursor_u16(&walk->boxes), depth = cursor_u16(&walk->boxes);
    if (!walk->boxes.size)
        count = walk->corners.size ? 1 : STEP_LIMIT; /* one tile, or the whole resource */
    walk->count = is_box ? width * height * depth : count;
    walk->width = is_box ? width : count;
    walk->height = is_box ? height : 1;
    walk->step = 0;
    return true;
}

static bool walk_next(struct walk *walk, struct tile_key *key)
{
    while (walk->step == walk->count) {
        if (!walk_next_region(walk))
            return false;
    }
    uint64_t step = walk->step++, row = step / walk->width;
    key->across = (uint64_t)walk->subresource << 32 | (uint32_t)(walk->z + row / walk->height);
    key->along = (walk->y + row % walk->height) << 32 | (uint32_t)(walk->x + step % walk->width);
    return true;
}

static uint64_t walk_length(struct walk walk)
{
    uint64_t length = 0;

    while (walk_next_region(&walk))
        length += min_u64(walk.count, STEP_LIMIT + 1);
    return length;
}

static uint64_t walk_rows(struct walk walk)
{
    uint64_t rows = 0;

    while (walk_next_region(&walk))
        rows += walk.count ? min_u64(walk.count / walk.width, STEP_LIMIT) : 1;
    return rows;
}

/* A table's value for a tile's placement; never 0. */
static uint64_t tile_pack(struct object placed)
{
    return ((uint64_t)placed.heap << 32 | placed.index) + 1;
}

static struct object tile_unpack(uint64_t tile)
{
    return (struct object){.kind = OBJECT_PLACED, .heap = (tile - 1) >> 32, .index = (uint32_t)(tile - 1)};
}

/* Takes a hold on a heap's tile. Returns 0 on failure. */
static uint64_t hold_tile(struct scan *scan, uint32_t heap, uint64_t number, uint64_t resource)
{
    static const struct resource_desc desc = {.dimension = RESOURCE_BUFFER,
                                              .width = TILE_SIZE,
                                              .height = 1,
                                              .depth_or_array = 1,
                                              .mips = 1,
                                              .samples = 1,
                                              .layout = RESOURCE_LAYOUT_ROW_MAJOR};
    uint64_t *latest = tile_table_add(&scan->tiles, (struct tile_key){heap, number});

    if (*latest && scan_placement(scan, tile_unpack(*latest))->holders) {
        scan_placement(scan, tile_unpack(*latest))->holders++;
        return *latest;
    }
    struct placement placement = {.offset = number * TILE_SIZE,
                                  .object = resource,
                                  .description = scan_description(scan, &desc),
                                  .is_tile = true};
    struct object placed;
    if (!scan_place(scan, heap, placement, &placed))
        return 0;
    *latest = tile_pack(placed);
    return *latest;
}

/* Points a coordinate at a tile that is already held, or at none. */
static bool set_mapping(struct scan *scan, struct reserved_resource *resource, struct tile_key key, uint64_t tile)
{
    uint64_t *mapping = tile_table_find(&resource->tiles, key);

    if (!mapping && !tile)
        return true;
    if (!mapping) {
        *tile_table_add(&resource->tiles, key) = tile;
        return scan_take_steps(scan, PAGE_STEPS);
    }
    if (*mapping)
        scan_release_placement(scan, tile_unpack(*mapping));
    *mapping = tile;
    return true;
}

struct reserved_resource *scan_add_reserved(struct scan *scan, uint64_t object)
{
    objects_set(&scan->objects, object, (struct object){.kind = OBJECT_RESERVED, .index = scan->reserved.count});
    array_add(&scan->reserved, (struct reserved_resource){.holders = 1});
    return array_last(&scan->reserved);
}

static struct reserved_resource *find_reserved(struct scan *scan, uint64_t id)
{
    const struct object *object = objects_find(&scan->objects, id);

    if (object && object->kind == OBJECT_RESERVED)
        return &scan->reserved.items[object->index];
    if (!objects_mark(&scan->objects, id))
        scan_hazard(scan, HAZARD_EARLY_USE, id);
    return scan_add_reserved(scan, id);
}

void scan_unmap_all(struct scan *scan, struct reserved_resource *resource)
{
    ARRAY_EACH (tile, &resource->tiles.values) {
        if (*tile)
            scan_release_placement(scan, tile_unpack(*tile));
    }
    tile_table_free(&resource->tiles);
}

struct range {
    uint32_t flag;
    uint64_t start, count;
};

static bool map_range(struct scan *scan, const struct tile_update *update, struct walk *walk, struct range range)
{
    struct reserved_resource *resource = find_reserved(scan, update->resource);
    bool maps = tile_range_maps(update, range.flag);
    uint32_t heap = maps ? scan_find_heap(scan, update->heap) : 0;
    struct tile_key key;

    if (!scan_take_steps(scan, range.count))
        return false;
    for (uint64_t i = 0; i < range.count && walk_next(walk, &key); i++) {
        uint64_t along = range.flag & TILE_RANGE_REUSE ? 0 : i;
        uint64_t tile = maps ? hold_tile(scan, heap, range.start + along, update->resource) : 0;
        if (maps && !tile)
            return false;
        if (tile && along)
            scan_placement(scan, tile_unpack(tile))->follows_tile = true;
        if (!(range.flag & TILE_RANGE_SKIP) && !set_mapping(scan, resource, key, tile))
            return false;
    }
    return true;
}

/* A lone range without a count covers the regions. Only the driver knows how many tiles a whole resource has,
 * so that is taken to reach the heap's end. */
static uint64_t implied_count(struct scan *scan, const struct tile_update *update, const struct walk *walk,
                              struct range range)
{
    if (update->corners.size || update->boxes.size)
        return update->range_count == 1 ? walk_length(*walk) : 1;
    if (!tile_range_maps(update, range.flag)) {
        if (!(range.flag & TILE_RANGE_SKIP))
            scan_unmap_all(scan, find_reserved(scan, update->resource));
        return 0;
    }
    uint32_t heap = scan_find_heap(scan, update->heap);
    uint64_t tiles = scan->capture->heaps.items[heap].size / TILE_SIZE;
    return tiles > range.start ? tiles - range.start : 1;
}

void scan_update_tiles(struct scan *scan, struct cursor *in)
{
    struct tile_update update = parameter_tile_update(in);
    struct walk walk = {update.corners, update.boxes, .regions_left = update.region_count};

    if (in->overrun || !scan_take_steps(scan, (walk_rows(walk) + update.range_count) * JUMP_STEPS))
        return;
    for (uint32_t i = 0; i < update.range_count; i++) {
        struct range range = {.flag = cursor_u32(&update.flags), .start = cursor_u32(&update.starts)};
        range.count = update.counts.size ? cursor_u32(&update.counts) : implied_count(scan, &update, &walk, range);
        if (!map_range(scan, &update, &walk, range))
            return;
    }
    const struct object *heap = objects_find(&scan->objects, update.heap);
    if (heap && heap->kind == OBJECT_HEAP) {
        array_add(&scan->capture->heaps.items[heap->heap].tile_calls, scan->block.offset);
    }
}

void scan_copy_tiles(struct scan *scan, struct cursor *in)
{
    struct walk to = {.regions_left = 1}, from = {.regions_left = 1};
    uint64_t destination = cursor_u64(in);
    struct tile_key key;

    to.corners = parameter_pointer(in, TILE_CORNER_SIZE);
    uint64_t source = cursor_u64(in);
    from.corners = parameter_pointer(in, TILE_CORNER_SIZE);
    to.boxes = from.boxes = parameter_pointer(in, TILE_BOX_SIZE);
    if (in->overrun || !to.boxes.size || !scan_take_steps(scan, walk_length(to)) ||
        !scan_take_steps(scan, 2 * walk_rows(to) * JUMP_STEPS))
        return;

    /* The two regions may overlap, so every tile is held before any mapping changes. */
    ARRAY(uint64_t) tiles = {0};
    for (const struct reserved_resource *resource = find_reserved(scan, source); walk_next(&from, &key);) {
        const uint64_t *mapping = tile_table_find(&resource->tiles, key);
        uint64_t tile = mapping ? *mapping : 0;
        if (tile)
            scan_placement(scan, tile_unpack(tile))->holders++;
        array_add(&tiles, tile);
    }
    struct reserved_resource *resource = find_reserved(scan, destination);
    for (size_t i = 0; i < tiles.count && walk_next(&to, &key); i++) {
        if (!set_mapping(scan, resource, key, tiles.items[i]))
            break;
    }
    array_free(&tiles);
}
