#include "render/base64.h"

void base64_write(FILE *out, const struct buffer *bytes)
{
    enum {
        CHUNK = 3 * 4096
    };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *data = (const uint8_t *)bytes->items;
    char text[CHUNK / 3 * 4];

    for (size_t at = 0; at < bytes->count;) {
        size_t length = 0;
        for (; at < bytes->count && length < sizeof(text); at += 3) {
            size_t left = bytes->count - at;
            uint32_t word = data[at] << 16 | (left > 1 ? data[at + 1] << 8 : 0) | (left > 2 ? data[at + 2] : 0);
            for (size_t i = 0; i < 4; i++)
                text[length++] = i > left ? '=' : digits[word >> (18 - 6 * i) & 63];
        }
        fwrite(text, 1, length, out);
    }
}
