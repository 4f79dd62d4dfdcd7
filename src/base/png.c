#include "base/png.h"

#include <assert.h>
#include <zlib.h>

#define CHANNELS 3
#define COLOR_TYPE_RGB 2
#define FILTER_SUB 1

static void add_big_endian(struct buffer *out, uint32_t value)
{
    buffer_add_u32(out, __builtin_bswap32(value));
}

static void add_chunk(struct buffer *out, const char *type, const void *data, size_t size)
{
    add_big_endian(out, size);
    size_t start = out->count;
    buffer_add_text(out, type);
    buffer_add(out, data, size);
    add_big_endian(out, crc32(0, (const uint8_t *)out->items + start, out->count - start));
}

void png_encode(struct buffer *out, const uint8_t *rgb, uint32_t width, uint32_t height)
{
    size_t pitch = (size_t)width * CHANNELS, size = (pitch + 1) * height;
    uLongf packed_size = compressBound(size);
    uint8_t *rows = xcalloc(size, 1), *packed = xcalloc(packed_size, 1), *at = rows;
    struct buffer header = {0};

    for (const uint8_t *row = rgb; row < rgb + pitch * height; row += pitch) {
        *at++ = FILTER_SUB;
        for (size_t i = 0; i < pitch; i++)
            *at++ = row[i] - (i < CHANNELS ? 0 : row[i - CHANNELS]);
    }
    int result = compress(packed, &packed_size, rows, size);
    assert(result == Z_OK);
    (void)result;

    add_big_endian(&header, width);
    add_big_endian(&header, height);
    buffer_add(&header, (const uint8_t[]){8, COLOR_TYPE_RGB, 0, 0, 0}, 5);
    buffer_add_text(out, "\x89PNG\r\n\x1a\n");
    add_chunk(out, "IHDR", header.items, header.count);
    add_chunk(out, "IDAT", packed, packed_size);
    add_chunk(out, "IEND", "", 0);
    array_free(&header);
    free(packed);
    free(rows);
}
