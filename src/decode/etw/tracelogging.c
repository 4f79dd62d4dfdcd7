#include "decode/etw/tracelogging.h"

#include "decode/append.h"

#define MORE_FOLLOWS 0x80
#define IN_TYPE_MASK 0x1f
#define IN_SHAPE_MASK 0x60
#define IN_FIXED_ARRAY 0x20
#define IN_COUNTED_ARRAY 0x40
#define IN_CUSTOM 0x60

enum out_type {
    OUT_STRING = 2,
    OUT_BOOLEAN = 3,
    OUT_HEX = 4,
    OUT_NTSTATUS = 14,
    OUT_HRESULT = 15,
    OUT_UTF8 = 35,
    OUT_CODE_POINTER = 37,
};

/* The size counts its own two bytes. */
static struct cursor take_body(struct cursor metadata)
{
    size_t size = max_u64(cursor_u16(&metadata), sizeof(uint16_t)) - sizeof(uint16_t);

    return cursor_take(&metadata, min_u64(size, cursor_left(&metadata)));
}

static void skip_tags(struct cursor *in)
{
    while (cursor_u8(in) & MORE_FOLLOWS)
        continue;
}

static enum etw_style style_of(uint8_t out_type)
{
    if (out_type == OUT_STRING || out_type == OUT_UTF8)
        return ETW_STYLE_CHARACTER;
    if (out_type == OUT_HEX || out_type == OUT_NTSTATUS || out_type == OUT_HRESULT || out_type == OUT_CODE_POINTER)
        return ETW_STYLE_HEX;
    return out_type == OUT_BOOLEAN ? ETW_STYLE_BOOL : ETW_STYLE_PLAIN;
}

/* With a struct's members. False at the end. */
static bool parse_field(struct tracelogging *schema, struct cursor *in, int depth)
{
    struct etw_field field = {.name = take_string(in, UNIT_NARROW)};
    uint8_t in_type = cursor_u8(in), out_type = in_type & MORE_FOLLOWS ? cursor_u8(in) : 0;
    uint8_t shape = in_type & IN_SHAPE_MASK;

    if (out_type & MORE_FOLLOWS)
        skip_tags(in);
    out_type &= ~MORE_FOLLOWS;
    field.type = min_u64(in_type & IN_TYPE_MASK, ETW_TYPE_UNKNOWN);
    field.style = style_of(out_type);
    if (field.type == ETW_TYPE_BINARY || shape == IN_CUSTOM)
        field.type = ETW_TYPE_COUNTED_BINARY;
    if (shape == IN_CUSTOM)
        cursor_skip(in, cursor_u16(in));
    else if (shape == IN_FIXED_ARRAY)
        field.count = (struct etw_extent){ETW_EXTENT_FIXED, cursor_u16(in)};
    else if (shape == IN_COUNTED_ARRAY)
        field.count.kind = ETW_EXTENT_PREFIXED;
    if (in->overrun || schema->count == ETW_FIELD_LIMIT || depth > ETW_DEPTH_LIMIT)
        return false;

    size_t index = schema->count++;
    bool complete = true;
    for (int i = 0; field.type == ETW_TYPE_STRUCT && i < out_type && complete; i++)
        complete = parse_field(schema, in, depth + 1);
    field.inner = schema->count - index - 1;
    schema->fields[index] = field;
    return complete;
}

void tracelogging_parse(struct tracelogging *schema, struct cursor metadata)
{
    struct cursor in = take_body(metadata);

    skip_tags(&in);
    schema->name = take_string(&in, UNIT_NARROW);
    schema->count = 0;
    while (parse_field(schema, &in, 0))
        continue;
}

struct cursor tracelogging_provider_name(struct cursor metadata)
{
    struct cursor in = take_body(metadata);

    return take_string(&in, UNIT_NARROW);
}
