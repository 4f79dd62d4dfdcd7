/* NVIDIA's block-linear layout, as NVK chooses it. It keeps no metadata in the texture's memory. */
#include "layout/models/chips.h"

#define TILE_WIDTH_BYTES 64
#define TILE_MIN_ROWS 8
#define TILE_MAX_ROWS 256
#define TILE_MAX_SLICES 32
#define BIG_PAGE_BYTES (64 * KIB)

/* The smallest tile that covers a level's rows and slices, as far as tiles go. */
static struct extent level_tile(struct extent level, uint64_t bytes)
{
    return (struct extent){
        .width = TILE_WIDTH_BYTES / bytes,
        .height = min_u64(power_of_two_up(max_u64(level.height, TILE_MIN_ROWS)), TILE_MAX_ROWS),
        .depth = min_u64(power_of_two_up(level.depth), TILE_MAX_SLICES),
    };
}

static struct footprint block_linear(const struct surface *surface, uint64_t bytes)
{
    uint64_t first_tile = extent_volume(level_tile(surface_level(surface, 0), bytes)) * bytes;
    uint64_t layer = 0;

    for (unsigned level = 0; level < surface->mips; level++) {
        struct extent extent = surface_level(surface, level);

        layer += extent_volume(extent_round_up(extent, level_tile(extent, bytes))) * bytes;
    }

    /* Depth has page kinds of its own, which are mapped in big pages. */
    uint64_t alignment = max_u64(first_tile, surface->depth ? BIG_PAGE_BYTES : PAGE_BYTES);
    return (struct footprint){round_up(round_up(layer, first_tile) * surface->layers, alignment), alignment};
}

struct footprint nvidia_layout(const struct surface *surface)
{
    struct surface enlarged = surface_interleave_samples(surface);

    if (surface->wide_stencil) {
        struct footprint whole = block_linear(&enlarged, 8);

        /* Copies of the stencil go through a scratch plane. */
        footprint_append(&whole, block_linear(&enlarged, 4));
        return whole;
    }

    /* A volume that is rendered to gets flat tiles instead, which never take more. */
    return block_linear(&enlarged, surface->bytes);
}
