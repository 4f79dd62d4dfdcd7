#include "render/perfetto/protobuf.h"

#include <string.h>

#define VARINT_MOST_BYTES 10
#define VARINT_MORE 0x80

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_SIZED = 2,
};

static size_t encode_varint(char *bytes, uint64_t value)
{
    size_t size = 0;

    for (; value >= VARINT_MORE; value >>= 7)
        bytes[size++] = (char)(value | VARINT_MORE);
    bytes[size++] = (char)value;
    return size;
}

static void add_varint(struct buffer *out, uint64_t value)
{
    array_reserve(out, VARINT_MOST_BYTES);
    out->count += encode_varint(out->items + out->count, value);
}

static void add_tag(struct buffer *out, uint32_t field, enum wire_type type)
{
    add_varint(out, (uint64_t)field << 3 | type);
}

void protobuf_number(struct buffer *out, uint32_t field, uint64_t value)
{
    add_tag(out, field, WIRE_VARINT);
    add_varint(out, value);
}

void protobuf_fixed64(struct buffer *out, uint32_t field, uint64_t value)
{
    add_tag(out, field, WIRE_FIXED64);
    buffer_add_u64(out, value);
}

void protobuf_double(struct buffer *out, uint32_t field, double value)
{
    add_tag(out, field, WIRE_FIXED64);
    buffer_add(out, &value, sizeof(value));
}

/* Leaves one byte for the size, which is enough for most values. */
size_t protobuf_open(struct buffer *out, uint32_t field)
{
    add_tag(out, field, WIRE_SIZED);
    add_varint(out, 0);
    return out->count;
}

void protobuf_close(struct buffer *out, size_t opened)
{
    char bytes[VARINT_MOST_BYTES];
    size_t size = out->count - opened, more = encode_varint(bytes, size) - 1;

    if (more) {
        array_reserve(out, more);
        memmove(out->items + opened + more, out->items + opened, size);
        out->count += more;
    }
    memcpy(out->items + opened - 1, bytes, more + 1);
}
