/* One plane of a texture as a driver sees it, and the arithmetic that all hardware families share. */
#pragma once

#include "layout/resource.h"

/* With these limits the largest surface has 2^53 bytes, so that no padding of it can overflow. */
#define SURFACE_MAX_SIDE 32768
#define SURFACE_MAX_SLICES 16384
#define SURFACE_MAX_SAMPLES 32

#define PAGE_BYTES (4 * KIB)

struct extent {
    uint64_t width;
    uint64_t height;
    uint64_t depth;
};

struct surface {
    enum resource_dimension dimension;
    struct extent texels; /* of level 0; the depth is 1 except in a volume */
    struct extent block;  /* the texels of one element */
    uint64_t bytes;       /* of one element, without stencil: 1, 2, 4, 8 or 16 */
    uint64_t layers;
    uint64_t samples;
    unsigned mips;
    bool depth;
    bool stencil;
    bool wide_stencil; /* where depth and stencil are interleaved, they take 8 bytes instead of 4 */
    bool render_target;
    bool shading_rate;    /* it must also fit the layout that the hardware reads shading rates from */
    uint64_t block_limit; /* the runtime asks the driver for tiles no larger than this */
};

/* The largest n with 2^n <= value; 0 for 0. */
unsigned log2_floor(uint64_t value);

/* The smallest power of two that is at least `value`, which must not exceed 2^63. */
uint64_t power_of_two_up(uint64_t value);

uint64_t extent_volume(struct extent extent);

/* How many units cover the extent, each way. */
struct extent extent_div_up(struct extent extent, struct extent unit);

struct extent extent_round_up(struct extent extent, struct extent unit);

/* The extent of a mip level, as the API defines it. */
struct extent extent_minify(struct extent extent, unsigned level);

/* A flat tile of `area` elements, a power of two: square, or else twice as wide as high. */
struct extent extent_of_area(uint64_t area);

/* The elements of a mip level. */
struct extent surface_level(const struct surface *surface, unsigned level);

/* The bytes of all levels, layers and samples, when each level is padded to whole tiles. */
uint64_t surface_tiled_size(const struct surface *surface, struct extent tile);

/* A single-sampled surface in which the samples of each texel lie side by side. */
struct surface surface_interleave_samples(const struct surface *surface);

/* The separate stencil plane of a depth surface. */
struct surface surface_stencil(const struct surface *surface);

bool surface_is_compressed(const struct surface *surface);

/* Puts `part` behind what `whole` holds, at the part's own alignment. */
void footprint_append(struct footprint *whole, struct footprint part);
