#include "decode/append.h"

#include "base/utf.h"

#define BYTES_SHOWN 32

struct cursor take_string(struct cursor *in, enum unit unit)
{
    size_t left = cursor_left(in), size = 0;

    if (!left)
        return cursor_over(NULL, 0);
    const uint8_t *start = in->data + in->offset;
    while (left - size >= unit && (start[size] | start[size + unit - 1]))
        size += unit;
    cursor_skip(in, min_u64(size + unit, left));
    return cursor_over(start, size);
}

void append_string(struct buffer *text, struct cursor string, enum unit unit)
{
    size_t size = cursor_left(&string), space = (size + 1) * UTF8_BYTES_PER_UNIT;
    const char *at = (const char *)cursor_bytes(&string, size);

    if (!at)
        return;
    array_reserve(text, space);
    char *out = text->items + text->count;
    if (unit == UNIT_WIDE) {
        text->count += utf16_to_utf8(at, size / UNIT_WIDE, out, space);
        return;
    }
    for (const char *end = at + size; at < end && *at;) {
        const char *first = at;
        if ((uint8_t)*at < 0x80) {
            *out++ = *at++;
        } else {
            uint32_t code = utf8_next(&at, end);
            out += utf8_put(out, at - first == 1 ? (uint8_t)*first : code);
        }
    }
    text->count = out - text->items;
}

static inline void append_digits(struct buffer *text, uint64_t value, unsigned base, int least_digits)
{
    char digits[20], *const end = digits + sizeof(digits), *at = end;

    for (; value || end - at < least_digits; value /= base)
        *--at = "0123456789abcdef"[value % base];
    buffer_add(text, at, end - at);
}

void append_decimal(struct buffer *text, uint64_t value)
{
    append_digits(text, value, 10, 1);
}

void append_hex(struct buffer *text, uint64_t value, int least_digits)
{
    append_digits(text, value, 16, least_digits);
}

void append_guid(struct buffer *text, const uint8_t guid[GUID_SIZE])
{
    struct cursor in = cursor_over(guid, GUID_SIZE);

    append_hex(text, cursor_u32(&in), 8);
    for (int i = 0; i < 2; i++) {
        append_text(text, "-");
        append_hex(text, cursor_u16(&in), 4);
    }
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    append_text(text, "-");
    append_hex(text, rest >> 48, 4);
    append_text(text, "-");
    append_hex(text, rest << 16 >> 16, 12);
}

void append_bytes(struct buffer *text, struct cursor bytes)
{
    for (int i = 0; i < BYTES_SHOWN && cursor_left(&bytes); i++)
        append_hex(text, cursor_u8(&bytes), 2);
    if (cursor_left(&bytes))
        append_text(text, "...");
}

size_t cut_size(const char *text, size_t size, size_t limit)
{
    if (size <= limit)
        return size;
    while (limit && (text[limit] & 0xc0) == 0x80)
        limit--;
    return limit;
}
