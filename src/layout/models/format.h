/* DXGI formats. */
#pragma once

#include "base/util.h"

enum format_kind {
    FORMAT_COLOR,
    FORMAT_ONE_CHANNEL, /* colour that can be copied to and from depth or stencil */
    FORMAT_COMPRESSED,
    FORMAT_DEPTH,
    FORMAT_DEPTH_STENCIL,
    FORMAT_VIDEO, /* YUV, subsampled RGB, palettes and single bits */
    FORMAT_FEEDBACK,
};

/* The planes that follow the first in a planar format. Each has one element for `step_x` by `step_y` texels. */
struct format_chroma {
    uint8_t planes;
    uint8_t bytes;
    uint8_t step_x;
    uint8_t step_y;
};

/* A format is stored as elements of `bytes`, each holding `block_width` by `block_height` texels. */
struct format {
    const char *name;
    enum format_kind kind;
    uint8_t bytes;
    uint8_t block_width;
    uint8_t block_height;
    struct format_chroma chroma;
};

/* NULL unless a texture can have this format. */
const struct format *format_find(uint32_t format);

/* The name without its DXGI_FORMAT_ prefix, or NULL for a number that DXGI does not define. */
const char *format_name(uint32_t format);
