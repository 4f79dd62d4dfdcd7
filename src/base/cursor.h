/* Bounded little-endian reads. A read past the end gives zeros and sets `overrun`, which stays set,
 * so that a parser reads a whole record and then checks once. */
#pragma once

#include "base/util.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read and written in the machine's byte order");

struct cursor {
    const uint8_t *data;
    size_t size;
    size_t offset;
    bool overrun;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
    return (struct cursor){.data = data, .size = size};
}

static inline size_t cursor_left(const struct cursor *in)
{
    return in->size - in->offset;
}

/* The next `size` bytes, or NULL if there are fewer. */
static inline const uint8_t *cursor_bytes(struct cursor *in, uint64_t size)
{
    if (size > cursor_left(in) || !in->data) {
        in->offset = in->size;
        in->overrun |= size > 0;
        return NULL;
    }
    in->offset += size;
    return in->data + in->offset - size;
}

static inline void cursor_skip(struct cursor *in, uint64_t size)
{
    cursor_bytes(in, size);
}

static inline void cursor_seek(struct cursor *in, uint64_t offset)
{
    in->offset = 0;
    cursor_skip(in, offset);
}

/* The next `count` items, as a cursor of their own. */
static inline struct cursor cursor_take_items(struct cursor *in, uint64_t count, uint64_t item_size)
{
    uint64_t size;
    const uint8_t *data = cursor_bytes(in, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
    return data ? cursor_over(data, size) : (struct cursor){.overrun = in->overrun};
}

static inline struct cursor cursor_take(struct cursor *in, uint64_t size)
{
    return cursor_take_items(in, size, 1);
}

/* An unsigned number of up to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    const uint8_t *data = cursor_bytes(in, size);
    if (data)
        memcpy(&value, data, min_u64(size, sizeof(value)));
    return value;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
    return cursor_uint(in, 1);
}

static inline uint16_t cursor_u16(struct cursor *in)
{
    return cursor_uint(in, 2);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    return cursor_uint(in, 4);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
    return cursor_uint(in, 8);
}

/* For inner loops that have checked their bounds themselves. */
static inline uint32_t load_u32(const void *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof(value));
    return value;
}

static inline uint64_t load_u64(const void *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof(value));
    return value;
}
