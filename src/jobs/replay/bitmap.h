/* Reads a screenshot of the replayer's. */
#pragma once

#include "os/file.h"

#include <stdlib.h>

#define CHANNELS 3

/* It is read a row at a time, so that its size costs no memory. */
struct bitmap {
    char *path;
    struct input input;
    uint32_t width, height;
    uint64_t start;     /* of the rows */
    size_t step, pitch; /* the bytes of a pixel and of a row */
    bool is_top_down;
    uint8_t *row;
};

/* `image` starts zeroed, and is for bitmap_close() whatever the result. It takes `path` over. */
bool bitmap_open(struct bitmap *image, char *path, struct error *err);
void bitmap_close(struct bitmap *image);

/* Leaves the R, G, B bytes of the `y`th row from the top in `row`. */
bool bitmap_read_row(const struct bitmap *image, uint32_t y, struct error *err);

/* The largest in any channel. */
static inline uint32_t pixel_difference(const uint8_t *a, const uint8_t *b)
{
    return max_u64(abs(a[0] - b[0]), max_u64(abs(a[1] - b[1]), abs(a[2] - b[2])));
}
