#include "jobs/replay/bitmap.h"

#include "base/alloc.h"
#include "base/cursor.h"

#include <string.h>

#define SIDE_LIMIT 16384 /* Direct3D's */
#define HEADER_SIZE 34   /* as far as it matters */

/* An uncompressed BMP of 24 or 32 bits, whose rows rise unless its height is negative. */
static bool parse_header(struct bitmap *image, struct cursor in)
{
    const uint8_t *magic = cursor_bytes(&in, 10);
    image->start = cursor_u32(&in);
    cursor_skip(&in, 4);
    image->width = cursor_u32(&in);
    int64_t signed_height = (int32_t)cursor_u32(&in);
    uint32_t bits = cursor_u32(&in) >> 16, compression = cursor_u32(&in);
    image->height = llabs(signed_height);
    if (in.overrun || memcmp(magic, "BM", 2) != 0 || (bits != 24 && bits != 32) || compression || !image->width ||
        !image->height || image->width > SIDE_LIMIT || image->height > SIDE_LIMIT)
        return false;
    image->is_top_down = signed_height < 0;
    image->step = bits / 8;
    image->pitch = round_up(image->width * image->step, 4);
    return image->start + image->pitch * image->height <= image->input.size;
}

bool bitmap_open(struct bitmap *image, char *path, struct error *err)
{
    uint8_t header[HEADER_SIZE];
    image->path = path;
    if (!input_open(&image->input, image->path, err))
        return false;
    size_t size = min_u64(image->input.size, sizeof(header));
    if (!input_read(&image->input, 0, header, size, err))
        return false;
    if (!parse_header(image, cursor_over(header, size)))
        return error_set(err, "%s is cut short, or is not a BMP as the replayer writes it", image->path);
    image->row = xcalloc(image->pitch, 1);
    return true;
}

void bitmap_close(struct bitmap *image)
{
    input_close(&image->input);
    free(image->row);
    free(image->path);
}

bool bitmap_read_row(const struct bitmap *image, uint32_t y, struct error *err)
{
    uint64_t index = image->is_top_down ? y : image->height - 1 - y;
    uint8_t *out = image->row;
    if (!input_read(&image->input, image->start + index * image->pitch, out, image->pitch, err))
        return false;
    for (const uint8_t *pixel = out, *end = out + image->width * image->step; pixel < end; pixel += image->step) {
        const uint8_t rgb[CHANNELS] = {pixel[2], pixel[1], pixel[0]};
        memcpy(out, rgb, CHANNELS);
        out += CHANNELS;
    }
    return true;
}
