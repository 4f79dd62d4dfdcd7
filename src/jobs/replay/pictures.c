#include "jobs/replay/pictures.h"

#include "base/png.h"
#include "jobs/replay/bitmap.h"
#include "jobs/replay/images.h"

#include <string.h>

#define BACKGROUND_DIMMING 3

/* The pixels of a screenshot that become one of its picture. */
struct cell {
    uint32_t sums[CHANNELS], count;
    bool differs; /* any does, so that a single one shows in a picture of any frame */
};

struct picture {
    struct bitmap source;
    uint32_t scale, width, height;
    struct cell *cells;
};

static bool open_picture(struct picture *picture, const char *folder, uint32_t frame, struct error *err)
{
    const struct bitmap *source = &picture->source;

    if (!bitmap_open(&picture->source, screenshot_path(folder, frame), err))
        return false;
    picture->scale = (max_u64(source->width, source->height) - 1) / PICTURE_SIDE_LIMIT + 1;
    picture->width = (source->width - 1) / picture->scale + 1;
    picture->height = (source->height - 1) / picture->scale + 1;
    picture->cells = xcalloc((size_t)picture->width * picture->height, sizeof(struct cell));
    return true;
}

static struct cell *cell_at(const struct picture *picture, uint32_t x, uint32_t y)
{
    return &picture->cells[y / picture->scale * picture->width + x / picture->scale];
}

static bool add_row(const struct picture *picture, uint32_t y, struct error *err)
{
    if (y >= picture->source.height)
        return true;
    if (!bitmap_read_row(&picture->source, y, err))
        return false;
    for (size_t x = 0; x < picture->source.width; x++) {
        struct cell *cell = cell_at(picture, x, y);
        for (size_t i = 0; i < CHANNELS; i++)
            cell->sums[i] += picture->source.row[x * CHANNELS + i];
        cell->count++;
    }
    return true;
}

/* Rows come from the top down. */
static void mark_row(const struct picture *a, const struct picture *b, uint32_t y, struct pixel_box *box)
{
    for (size_t x = 0; x < a->source.width; x++) {
        if (pixel_difference(a->source.row + x * CHANNELS, b->source.row + x * CHANNELS) <= CHANNEL_TOLERANCE)
            continue;
        cell_at(a, x, y)->differs = true;
        if (!box->width)
            *box = (struct pixel_box){x, y};
        uint32_t right = max_u64(box->x + box->width, x + 1);
        box->x = min_u64(box->x, x);
        box->width = right - box->x;
        box->height = y + 1 - box->y;
    }
}

/* The difference is magenta over a dim, grey A. */
static void encode(struct buffer *out, const struct picture *picture, bool is_difference)
{
    size_t count = (size_t)picture->width * picture->height;
    uint8_t *rgb = xcalloc(count, CHANNELS);

    for (size_t at = 0; at < count; at++) {
        const struct cell *cell = &picture->cells[at];
        uint8_t *pixel = rgb + at * CHANNELS;
        for (size_t i = 0; i < CHANNELS; i++)
            pixel[i] = cell->sums[i] / cell->count;
        if (is_difference && cell->differs)
            memcpy(pixel, (const uint8_t[CHANNELS]){UINT8_MAX, 0, UINT8_MAX}, CHANNELS);
        else if (is_difference)
            memset(pixel, (pixel[0] + pixel[1] + pixel[2]) / (CHANNELS * BACKGROUND_DIMMING), CHANNELS);
    }
    png_encode(out, rgb, picture->width, picture->height);
    free(rgb);
}

bool pictures_make(struct compared_image *frame, const char *a_folder, const char *b_folder, bool wants_pictures,
                   struct error *err)
{
    struct picture a = {0}, b = {0};
    bool ok = open_picture(&a, a_folder, frame->frame, err) && open_picture(&b, b_folder, frame->frame, err);
    bool is_alike = a.source.width == b.source.width && a.source.height == b.source.height;

    for (uint32_t y = 0; ok && y < max_u64(a.source.height, b.source.height); y++) {
        ok = add_row(&a, y, err) && add_row(&b, y, err);
        if (ok && is_alike)
            mark_row(&a, &b, y, &frame->box);
    }
    if (ok && wants_pictures) {
        encode(&frame->pictures[PICTURE_A], &a, false);
        encode(&frame->pictures[PICTURE_B], &b, false);
        if (is_alike)
            encode(&frame->pictures[PICTURE_DIFFERENCE], &a, true);
    }
    bitmap_close(&a.source);
    bitmap_close(&b.source);
    free(a.cells);
    free(b.cells);
    return ok;
}
