/* Intel's layout, as ANV chooses it: a layer is one sheet that holds all levels, and sheets are stacked. */
#include "layout/models/chips.h"

#define TILE_WIDTH_BYTES 128
#define TILE_ROWS 32
#define LARGE_TILE_BYTES (64 * KIB)
#define AUX_MAP_PITCH_BYTES 512
#define AUX_MAP_ALIGNMENT (64 * KIB)
#define AUX_MAP_RATIO 256
#define HIZ_BYTES 16
#define CCS_RATIO 512
#define CCS_LAYER_ROWS 256
#define CCS_TILE_ROWS 512
#define CLEAR_STATE_BYTES 4 /* for each subresource, after a page for the clear colours */

enum generation {
    SKYLAKE,
    TIGER_LAKE,
    ALCHEMIST,
};

/* All in elements. */
struct tiling {
    struct extent level; /* what each level is padded to */
    uint64_t layer_rows; /* each layer's height */
    struct extent tile;  /* and the whole stack */
};

/* Level 1 lies below level 0, and the others in a column to the right of level 1. */
static struct extent sheet_extent(const struct surface *surface, struct extent padding)
{
    struct extent top = extent_round_up(surface_level(surface, 0), padding);
    struct extent left = {0};
    struct extent right = {0};

    for (unsigned level = 1; level < surface->mips; level++) {
        struct extent extent = extent_round_up(surface_level(surface, level), padding);

        if (level == 1) {
            left = extent;
        } else {
            right.width = max_u64(right.width, extent.width);
            right.height += extent.height;
        }
    }
    return (struct extent){max_u64(top.width, left.width + right.width),
                           top.height + max_u64(left.height, right.height), 1};
}

static uint64_t stack_size(const struct surface *surface, struct tiling tiling)
{
    struct extent stack = sheet_extent(surface, tiling.level);
    uint64_t layer_rows = surface->dimension == RESOURCE_3D ? tiling.tile.height : tiling.layer_rows;

    stack.height = round_up(stack.height, layer_rows) * surface->texels.depth * surface->layers * surface->samples;
    return extent_volume(extent_round_up(stack, tiling.tile)) * surface->bytes;
}

static struct extent page_tile(enum generation generation, uint64_t bytes)
{
    return (struct extent){(generation == SKYLAKE ? TILE_WIDTH_BYTES : AUX_MAP_PITCH_BYTES) / bytes, TILE_ROWS, 1};
}

static uint64_t part_alignment(enum generation generation)
{
    return generation == TIGER_LAKE ? AUX_MAP_ALIGNMENT : PAGE_BYTES;
}

/* Levels follow each other in one row, and each layer counts as a few rows. */
static struct footprint line_part(enum generation generation, const struct surface *surface)
{
    uint64_t unit = generation == ALCHEMIST ? 128 : 64;
    uint64_t size = surface_tiled_size(surface, (struct extent){unit, 1, 1});

    return (struct footprint){size, part_alignment(generation)};
}

/* Alchemist has multisampling and shading rates only in 64 KiB tiles, each holding up to four samples of its texels. */
static struct footprint large_tile_part(const struct surface *surface)
{
    struct surface tiled = *surface;

    tiled.samples = min_u64(surface->samples, 4);

    struct extent tile = standard_tile(&tiled);
    tile.width = max_u64(tile.width, AUX_MAP_PITCH_BYTES / surface->bytes);
    return (struct footprint){surface_tiled_size(surface, tile), LARGE_TILE_BYTES};
}

static struct footprint color_part(enum generation generation, const struct surface *surface)
{
    struct tiling tiling = {{16, 4, 1}, 1, page_tile(generation, surface->bytes)};

    if (generation == ALCHEMIST && surface->samples > 1)
        return large_tile_part(surface);
    if (generation == ALCHEMIST)
        tiling.level.width = max_u64(TILE_WIDTH_BYTES / surface->bytes, 16);
    else if (surface_is_compressed(surface))
        tiling.level.width = 4;
    return (struct footprint){stack_size(surface, tiling), part_alignment(generation)};
}

/* Depth and stencil interleave their samples, after padding to an even number of pixels. */
static struct surface depth_samples(const struct surface *surface)
{
    struct surface even = *surface;

    if (surface->samples > 1)
        even.texels = extent_round_up(surface->texels, (struct extent){2, 2, 1});
    return surface_interleave_samples(&even);
}

static struct footprint depth_part(enum generation generation, const struct surface *surface)
{
    struct surface enlarged = depth_samples(surface);
    struct tiling tiling = {{8, 4, 1}, generation == SKYLAKE ? 1 : 8, page_tile(generation, surface->bytes)};
    bool is_stencil = surface->bytes == 1;

    if (generation == ALCHEMIST && surface->samples > 1)
        return large_tile_part(&enlarged);
    if (is_stencil && generation == SKYLAKE)
        tiling = (struct tiling){{8, 8, 1}, 1, {64, 64, 1}};
    else if (is_stencil)
        tiling.level = (struct extent){16, 8, 1};
    else if (surface->bytes == 2)
        tiling.level = (struct extent){surface->samples > 1 ? 16 : 8, 8, 1};
    return (struct footprint){stack_size(&enlarged, tiling), part_alignment(generation)};
}

/* Hierarchical depth: one element for 8x4 pixels, whatever the samples. */
static struct footprint hiz_part(enum generation generation, const struct surface *surface)
{
    struct surface hiz = *surface;
    struct tiling tiling = {{2, generation == SKYLAKE ? 2 : 4, 1}, 1, {16, 16, 1}};

    hiz.block = (struct extent){8, 4, 1};
    hiz.bytes = HIZ_BYTES;
    hiz.samples = 1;
    return (struct footprint){stack_size(&hiz, tiling), part_alignment(generation)};
}

/* The multisample control surface says which of a pixel's stored colours each sample has. */
static struct footprint mcs_part(enum generation generation, const struct surface *surface)
{
    struct surface mcs = *surface;

    mcs.bytes = surface->samples <= 4 ? 1 : surface->samples / 2;
    mcs.samples = 1;
    return color_part(generation, &mcs);
}

/* Skylake's colour compression is a surface of its own. */
static struct footprint ccs_part(const struct surface *surface)
{
    struct extent tile = {PAGE_BYTES * CCS_RATIO / CCS_TILE_ROWS / surface->bytes, CCS_TILE_ROWS, 1};
    struct tiling tiling = {{128, 64, 1}, CCS_LAYER_ROWS, tile};

    return (struct footprint){stack_size(surface, tiling) / CCS_RATIO, PAGE_BYTES};
}

/* Tiger Lake's compression state is a fixed share of the data, which newer drivers keep behind it.
 * Alchemist's is outside the texture's memory. */
static void append_data(struct footprint *whole, enum generation generation, struct footprint data)
{
    footprint_append(whole, data);
    if (generation == TIGER_LAKE)
        footprint_append(whole, (struct footprint){round_up(data.size, AUX_MAP_ALIGNMENT) / AUX_MAP_RATIO, PAGE_BYTES});
}

static struct footprint clear_state_part(const struct surface *surface)
{
    uint64_t subresources = surface->mips * surface->layers * surface->texels.depth;

    return (struct footprint){PAGE_BYTES + subresources * CLEAR_STATE_BYTES, PAGE_BYTES};
}

static struct footprint intel_layout(enum generation generation, const struct surface *surface)
{
    struct footprint whole = {0, 1};

    if (surface->depth) {
        struct surface stencil = surface_stencil(surface);

        append_data(&whole, generation, depth_part(generation, surface));
        footprint_append(&whole, hiz_part(generation, surface));
        footprint_append(&whole, clear_state_part(surface));
        if (surface->stencil)
            append_data(&whole, generation, depth_part(generation, &stencil));
        return whole;
    }
    if (surface->dimension == RESOURCE_1D)
        return line_part(generation, surface);

    append_data(&whole, generation, color_part(generation, surface));
    if (surface_is_compressed(surface))
        return whole;
    if (surface->samples > 1)
        footprint_append(&whole, mcs_part(generation, surface));
    else if (generation == SKYLAKE && surface->bytes >= 4)
        footprint_append(&whole, ccs_part(surface));
    footprint_append(&whole, clear_state_part(surface));
    if (surface->shading_rate && generation == ALCHEMIST)
        return footprint_max(whole, large_tile_part(surface));
    return whole;
}

struct footprint skylake_layout(const struct surface *surface)
{
    return intel_layout(SKYLAKE, surface);
}

struct footprint tiger_lake_layout(const struct surface *surface)
{
    return intel_layout(TIGER_LAKE, surface);
}

struct footprint alchemist_layout(const struct surface *surface)
{
    return intel_layout(ALCHEMIST, surface);
}
