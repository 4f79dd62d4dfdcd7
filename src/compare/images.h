/* Whether the sides drew the same images. */
#pragma once

#include "base/buffer.h"

enum image_outcome {
    IMAGE_MATCHES,
    IMAGE_UNKNOWN, /* of a frame: it differs, but two replays of A differ nearly as much */
    IMAGE_DIFFERS,
};

enum picture_kind {
    PICTURE_A,
    PICTURE_B,
    PICTURE_DIFFERENCE,
    PICTURE_KINDS,
};

struct pixel_box {
    uint32_t x, y, width, height;
};

struct compared_image {
    uint32_t frame;
    enum image_outcome outcome;
    uint32_t width, height, b_width, b_height;
    double percent;                        /* of the pixels differ */
    double again_percent;                  /* likewise between two replays of A; NAN if it was not replayed again */
    struct pixel_box box;                  /* around those; empty for images of two sizes */
    struct buffer pictures[PICTURE_KINDS]; /* small PNG files, or empty */
};

struct image_check {
    enum image_outcome outcome; /* the worst of its frames' */
    double tolerance_percent;
    ARRAY(struct compared_image) frames;
    char *failure; /* why there are none, or NULL */
};
