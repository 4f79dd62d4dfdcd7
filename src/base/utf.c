#include "base/utf.h"

#include "base/cursor.h"

static bool is_surrogate(uint32_t code)
{
    return code >= 0xd800 && code < 0xe000;
}

uint32_t utf8_next(const char **text, const char *end)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;

    if (bytes[0] < 0x80)
        return bytes[0];
    int more = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : bytes[0] >= 0xc0;
    if (!more || more > end - *text)
        return UTF_REPLACEMENT;

    uint32_t code = bytes[0] & (0x3f >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF_REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[more] || code > 0x10ffff || is_surrogate(code))
        return UTF_REPLACEMENT;
    *text += more;
    return code;
}

size_t utf8_put(char *out, uint32_t code)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    out[0] = (char)(lead[more] | code >> 6 * more);
    for (int i = 1; i <= more; i++)
        out[i] = (char)(0x80 | (code >> 6 * (more - i) & 0x3f));
    return more + 1;
}

size_t utf16_to_utf8(const void *utf16, size_t units, char *out, size_t out_size)
{
    struct cursor in = cursor_over(utf16, units * 2);
    size_t length = 0;

    for (uint32_t code; (code = cursor_u16(&in));) {
        if (is_surrogate(code)) {
            struct cursor ahead = in;
            uint32_t low = cursor_u16(&ahead);
            bool paired = code < 0xdc00 && low >= 0xdc00 && low < 0xe000;
            code = paired ? 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00) : UTF_REPLACEMENT;
            if (paired)
                in = ahead;
        }
        char bytes[4];
        size_t size = utf8_put(bytes, code);
        if (size >= out_size - length)
            break;
        memcpy(out + length, bytes, size);
        length += size;
    }
    out[length] = 0;
    return length;
}

bool utf_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}
