/* TRACE_EVENT_INFO, as Windows' tdh.h declares it and as merged .etl files hold it. */
#include "decode/etw/schemas.h"

#include "base/text.h"

#define STRING_USES \
    4 /* strings may be shared, but all together take at most this many times the size of their record */
#define PROPERTY_SIZE 24
#define MAP_ENTRY_SIZE 8
#define MAP_OF_BITS 0x2

enum info_offset {
    INFO_ID = 32,
    INFO_OPCODE = 37,
    INFO_PROVIDER_NAME = 52,
    INFO_TASK_NAME = 68,
    INFO_OPCODE_NAME = 72,
    INFO_MESSAGE = 76,
    INFO_PROPERTY_COUNT = 100,
    INFO_PROPERTIES = 112,
};

enum property_flag {
    PROPERTY_STRUCT = 0x1,
    PROPERTY_LENGTH_IS_FIELD = 0x2,
    PROPERTY_COUNT_IS_FIELD = 0x4,
    PROPERTY_FIXED_LENGTH = 0x10,
    PROPERTY_FIXED_COUNT = 0x20,
};

enum in_type {
    IN_COUNTED_WIDE_STRING = 300,
    IN_COUNTED_STRING = 301,
    IN_WIDE_CHARACTER = 306,
    IN_CHARACTER = 307,
    IN_SIZE = 308,
};

enum out_type {
    OUT_STRING = 1,
    OUT_BOOLEAN = 13,
    OUT_HEX8 = 16,
    OUT_HEX64 = 19,
    OUT_NTSTATUS = 31,
    OUT_HRESULT = 32,
    OUT_UTF8 = 35,
    OUT_CODE_POINTER = 37,
};

struct reader {
    struct etw_schemas *schemas;
    struct cursor info;
    struct buffer scratch;
    uint64_t string_bytes; /* read so far */
    uint32_t property_count;
    size_t count;
    struct etw_field fields[ETW_FIELD_LIMIT];
    uint16_t field_numbers[ETW_FIELD_LIMIT]; /* by property: the index of its field plus 1, once it is read */
};

static struct cursor info_at(const struct reader *reader, uint64_t offset)
{
    struct cursor in = reader->info;

    cursor_seek(&in, offset);
    return in;
}

static bool overuses_strings(const struct reader *reader)
{
    return reader->string_bytes > (uint64_t)reader->info.size * STRING_USES;
}

/* Windows ends most of these with a space. */
static const char *keep_string(struct reader *reader, uint32_t offset)
{
    struct cursor in = info_at(reader, offset);

    reader->scratch.count = 0;
    if (offset && !overuses_strings(reader)) {
        struct cursor string = take_string(&in, UNIT_WIDE);
        reader->string_bytes += string.size;
        append_string(&reader->scratch, string, UNIT_WIDE);
    }
    return etw_schemas_keep(reader->schemas, text_trim(buffer_text(&reader->scratch)));
}

static const char *keep_header_string(struct reader *reader, enum info_offset place)
{
    struct cursor in = info_at(reader, place);

    return keep_string(reader, cursor_u32(&in));
}

static enum etw_type type_of(uint16_t in_type)
{
    switch (in_type) {
    case IN_COUNTED_WIDE_STRING:
        return ETW_TYPE_COUNTED_WIDE_STRING;
    case IN_COUNTED_STRING:
        return ETW_TYPE_COUNTED_STRING;
    case IN_WIDE_CHARACTER:
        return ETW_TYPE_U16;
    case IN_CHARACTER:
        return ETW_TYPE_U8;
    case IN_SIZE:
        return ETW_TYPE_POINTER;
    default:
        return in_type == ETW_TYPE_STRUCT ? ETW_TYPE_UNKNOWN : min_u64(in_type, ETW_TYPE_UNKNOWN);
    }
}

static enum etw_style style_of(uint16_t in_type, uint16_t out_type)
{
    if (out_type == OUT_STRING || out_type == OUT_UTF8 || in_type == IN_WIDE_CHARACTER || in_type == IN_CHARACTER)
        return ETW_STYLE_CHARACTER;
    if ((out_type >= OUT_HEX8 && out_type <= OUT_HEX64) || out_type == OUT_NTSTATUS || out_type == OUT_HRESULT ||
        out_type == OUT_CODE_POINTER)
        return ETW_STYLE_HEX;
    return out_type == OUT_BOOLEAN ? ETW_STYLE_BOOL : ETW_STYLE_PLAIN;
}

static bool set_extent(const struct reader *reader, struct etw_extent *extent, uint16_t value, bool is_field,
                       bool is_fixed)
{
    if (is_field && (value >= reader->property_count || !reader->field_numbers[value]))
        return false;
    if (is_field)
        *extent = (struct etw_extent){ETW_EXTENT_FIELD, reader->field_numbers[value] - 1};
    else if (is_fixed)
        *extent = (struct etw_extent){ETW_EXTENT_FIXED, value};
    return true;
}

/* Members of structs come after all outer properties, and are moved here to follow their struct. */
static bool read_property(struct reader *reader, uint32_t index, int depth)
{
    if (index >= reader->property_count || reader->field_numbers[index] || depth > ETW_DEPTH_LIMIT)
        return false;

    struct cursor in = info_at(reader, INFO_PROPERTIES + (uint64_t)index * PROPERTY_SIZE);
    uint32_t flags = cursor_u32(&in);
    const char *name = keep_string(reader, cursor_u32(&in));
    uint16_t in_type = cursor_u16(&in), out_type = cursor_u16(&in);
    uint32_t map_name = cursor_u32(&in);
    uint16_t count = cursor_u16(&in), length = cursor_u16(&in);

    struct etw_field *field = &reader->fields[reader->count++];
    *field = (struct etw_field){cursor_over(name, strlen(name)), type_of(in_type), style_of(in_type, out_type)};
    if (map_name && !(flags & PROPERTY_STRUCT))
        field->map = (const struct etw_map *)(uintptr_t)map_get(
            &reader->schemas->maps, hash_bytes(reader->info.data, GUID_SIZE), (uintptr_t)keep_string(reader, map_name));
    if (in.overrun ||
        !set_extent(reader, &field->count, count, flags & PROPERTY_COUNT_IS_FIELD,
                    flags & PROPERTY_FIXED_COUNT || count > 1) ||
        !set_extent(reader, &field->length, length, flags & PROPERTY_LENGTH_IS_FIELD,
                    flags & PROPERTY_FIXED_LENGTH || length))
        return false;
    reader->field_numbers[index] = reader->count;
    if (!(flags & PROPERTY_STRUCT))
        return true;

    const uint32_t first_member = in_type, members = out_type;
    for (uint32_t i = 0; i < members; i++) {
        if (!read_property(reader, first_member + i, depth + 1))
            return false;
    }
    field->type = ETW_TYPE_STRUCT;
    field->inner = reader->fields + reader->count - field - 1;
    return true;
}

static bool read_info(struct reader *reader)
{
    struct cursor in = info_at(reader, INFO_PROPERTY_COUNT);

    reader->property_count = cursor_u32(&in);
    uint32_t outer_count = cursor_u32(&in);
    if (reader->info.size < INFO_PROPERTIES || reader->property_count > ETW_FIELD_LIMIT)
        return false;
    for (uint32_t i = 0; i < outer_count; i++) {
        if (!read_property(reader, i, 0))
            return false;
    }

    in = info_at(reader, INFO_ID);
    struct etw_schema schema = {.id = cursor_u16(&in), .symbol = ""};
    schema.version = cursor_u8(&in);
    schema.message = keep_header_string(reader, INFO_MESSAGE);
    schema.task = keep_header_string(reader, INFO_TASK_NAME);
    schema.opcode =
        reader->info.data[INFO_OPCODE] > ETW_OPCODE_STOP ? keep_header_string(reader, INFO_OPCODE_NAME) : "";
    const char *provider = keep_header_string(reader, INFO_PROVIDER_NAME);
    if (overuses_strings(reader))
        return false;
    schema.layout = etw_schemas_keep_layout(reader->schemas, reader->fields, reader->count);
    etw_schemas_add(reader->schemas, etw_schemas_add_provider(reader->schemas, reader->info.data, provider), schema);
    return true;
}

bool etw_schemas_add_event_info(struct etw_schemas *schemas, struct cursor info)
{
    struct reader reader = {.schemas = schemas, .info = cursor_take(&info, cursor_left(&info))};
    bool added = reader.info.data && read_info(&reader);

    array_free(&reader.scratch);
    return added;
}

bool etw_schemas_add_map_info(struct etw_schemas *schemas, struct cursor info)
{
    const uint8_t *guid = cursor_bytes(&info, GUID_SIZE);
    struct reader reader = {.schemas = schemas, .info = cursor_take(&info, cursor_left(&info))};
    struct cursor in = reader.info;
    uint32_t name = cursor_u32(&in), flags = cursor_u32(&in), count = cursor_u32(&in);

    cursor_skip(&in, sizeof(uint32_t)); /* the type of the values */
    struct cursor entries = cursor_take_items(&in, count, MAP_ENTRY_SIZE);
    if (!guid || in.overrun)
        return false;

    struct etw_map *map = arena_alloc(&schemas->arena, sizeof(*map) + count * sizeof(*map->items));
    map->of_bits = flags & MAP_OF_BITS;
    for (map->count = 0; map->count < count; map->count++) {
        map->items[map->count].name = keep_string(&reader, cursor_u32(&entries));
        map->items[map->count].value = cursor_u32(&entries);
    }
    const char *kept_name = keep_string(&reader, name);
    array_free(&reader.scratch);
    if (overuses_strings(&reader))
        return false;
    etw_map_sort(map);
    map_put(&schemas->maps, hash_bytes(guid, GUID_SIZE), (uintptr_t)kept_name, (uintptr_t)map);
    return true;
}
