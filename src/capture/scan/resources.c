/* Resource descriptions: where they are created, and what size the capturing driver gave them. */
#include "capture/scan/scan.h"

#define ALLOCATION_INFO1_SIZE 24
#define FORMAT_FEEDBACK_MIN_MIP 189
#define FORMAT_FEEDBACK_REGION_USED 190

static uint32_t add_description(struct scan *scan, struct resource_desc desc, struct cursor castable_formats)
{
    desc.castable = castable_formats.size > 0;

    uint32_t index = scan_description(scan, &desc);
    struct description *description = &scan->capture->descriptions.items[index];
    if (desc.castable && !description->castable_formats)
        description->castable_formats = intern_add(&scan->capture->strings, castable_formats.data,
                                                   min_u64(castable_formats.size, 4 * CASTABLE_FORMAT_LIMIT));
    return index;
}

static void note_traits(struct scan *scan, const struct resource_desc *desc)
{
    if (desc->layout == RESOURCE_LAYOUT_64K_STANDARD)
        scan_hazard(scan, HAZARD_STANDARD_SWIZZLE, 0);
    if (desc->layout == RESOURCE_LAYOUT_ROW_MAJOR && desc->dimension != RESOURCE_BUFFER)
        scan_hazard(scan, HAZARD_ROW_MAJOR_TEXTURES, 0);
    if (desc->flags & RESOURCE_CROSS_ADAPTER)
        scan_hazard(scan, HAZARD_CROSS_ADAPTER, 0);
    if (desc->flags & RESOURCE_TIGHT_ALIGNMENT)
        scan_use(scan, FEATURE_TIGHT_ALIGNMENT, 1);
    if (desc->format == FORMAT_FEEDBACK_MIN_MIP || desc->format == FORMAT_FEEDBACK_REGION_USED)
        scan_use(scan, FEATURE_SAMPLER_FEEDBACK, FEEDBACK_TIER_0_9);
}

/* Every creator goes on alike: a description, a state, a clear value, and in the newest ones castable formats. */
static uint32_t read_created_description(struct scan *scan, struct cursor *in)
{
    uint32_t call = scan->block.id;
    bool has_formats =
        call == CALL_CREATE_PLACED_2 || call == CALL_CREATE_COMMITTED_3 || call == CALL_CREATE_RESERVED_2;
    bool is_desc1 = call == CALL_CREATE_PLACED_1 || call == CALL_CREATE_PLACED_2 || call == CALL_CREATE_COMMITTED_2 ||
                    call == CALL_CREATE_COMMITTED_3;
    struct cursor formats = {0};

    parameter_enter_struct(in);
    struct resource_desc desc = parameter_desc(in, is_desc1 ? DESC1_SIZE : DESC_SIZE);
    if (has_formats) {
        cursor_skip(in, 4);
        parameter_pointer(in, CLEAR_VALUE_SIZE);
        cursor_skip(in, call == CALL_CREATE_PLACED_2 ? 4 : 8 + 4); /* the protected session, and the count */
        formats = parameter_pointer(in, 4);
    }
    note_traits(scan, &desc);
    return add_description(scan, desc, formats);
}

void scan_placed(struct scan *scan, struct cursor *in)
{
    uint64_t heap = cursor_u64(in);
    struct placement placement = {.offset = cursor_u64(in), .object = scan->created};
    struct object placed;

    placement.description = read_created_description(scan, in);
    const struct resource_desc *desc = &scan->capture->descriptions.items[placement.description].desc;
    if (!in->overrun && scan_require_size(scan, desc->width, "a resource") &&
        scan_place(scan, scan_find_heap(scan, heap), placement, &placed))
        objects_set(&scan->objects, scan->created, placed);
}

static void add_creation(struct scan *scan, struct creation creation)
{
    uint64_t key = (uint64_t)creation.description << 1 | creation.reserved;
    uint64_t subkey = hash_bytes(&creation.properties, sizeof(creation.properties));
    uint64_t number = map_get(&scan->creations, key, subkey);

    if (!number) {
        creation.frame = scan->frame;
        scan->capture->descriptions.items[creation.description].created = true;
        array_add(&scan->capture->creations, creation);
        map_put(&scan->creations, key, subkey, number = scan->capture->creations.count);
    }
    scan->capture->creations.items[number - 1].count++;
}

void scan_committed(struct scan *scan, struct cursor *in)
{
    struct creation creation = {0};

    parameter_enter_struct(in);
    creation.properties = scan_heap_properties(scan, in, NULL);
    creation.description = read_created_description(scan, in);
    add_creation(scan, creation);

    uint32_t allocation = scan_allocate(scan, (struct allocation){.index = creation.description});
    objects_set(&scan->objects, scan->created, (struct object){.kind = OBJECT_COMMITTED, .index = allocation});
}

void scan_reserved(struct scan *scan, struct cursor *in)
{
    uint32_t description = read_created_description(scan, in);
    uint32_t dimension = scan->capture->descriptions.items[description].desc.dimension;

    scan_use(scan, FEATURE_TILING, dimension == RESOURCE_3D ? 3 : 1);
    if (dimension != RESOURCE_BUFFER)
        scan_hazard(scan, HAZARD_TILED_TEXTURES, 0);
    add_creation(scan, (struct creation){.description = description, .reserved = true});
    scan_add_reserved(scan, scan->created);
}

static void keep_answer(struct scan *scan, struct resource_desc desc, struct cursor formats, struct footprint answer)
{
    /* Anything else is a driver's way of refusing the description. */
    if (answer.size && answer.size <= HEAP_SIZE_LIMIT && is_power_of_two(answer.alignment) &&
        answer.alignment <= ALIGNMENT_MSAA) {
        uint32_t index = add_description(scan, desc, formats);
        scan->capture->descriptions.items[index].asked = answer;
    }
}

void scan_size_query(struct scan *scan, struct cursor *in)
{
    uint32_t call = scan->block.id;
    size_t desc_size = call == CALL_ALLOCATION_INFO || call == CALL_ALLOCATION_INFO_1 ? DESC_SIZE : DESC1_SIZE;
    struct cursor rows = {0}, parts = {0};
    uint64_t row_count = 0;

    cursor_skip(in, 8); /* the node mask, and the count */
    struct cursor descs = parameter_pointer(in, desc_size);
    if (call == CALL_ALLOCATION_INFO_3) {
        parameter_pointer(in, 4);
        row_count = parameter_rows(in);
        rows = *in;
        for (uint64_t i = 0; i < row_count && !in->overrun; i++)
            parameter_row(in, 4);
    }
    if (call != CALL_ALLOCATION_INFO)
        parts = parameter_pointer(in, ALLOCATION_INFO1_SIZE);
    struct footprint total = {.size = cursor_u64(in)};
    total.alignment = cursor_u64(in);

    /* Several descriptions tell their own sizes only through the array of parts. */
    for (uint64_t i = 0; cursor_left(&descs) && total.size != UINT64_MAX && !in->overrun; i++) {
        struct resource_desc desc = parameter_desc(&descs, desc_size);
        struct cursor formats = i < row_count ? parameter_row(&rows, 4) : (struct cursor){0};
        cursor_skip(&parts, 8);
        struct footprint part = {.alignment = cursor_u64(&parts)};
        part.size = cursor_u64(&parts);
        keep_answer(scan, desc, formats, descs.size == desc_size ? total : part);
    }
}
