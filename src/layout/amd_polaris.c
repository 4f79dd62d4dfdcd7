/* AMD before Vega: each level is laid out on its own, in macro tiles while it is large and in 8x8 tiles after that.
 * The kernel supplies the macro tiles' shapes; these are the largest that Polaris uses. */
#include "layout/amd.h"

#define MICRO_TILE_SIDE 8
#define LINEAR_MIN_ELEMENTS 64
#define LINEAR_MAX_ROWS 2
#define METADATA_TILE_SIDE 512
#define METADATA_ALIGNMENT (32 * KIB)
#define DCC_CHAIN_UNIT (128 * KIB)

static struct extent macro_tile(uint64_t bytes)
{
    return (struct extent){bytes == 16 ? 128 : 256, bytes == 1 ? 256 : 128, 1};
}

/* The elements of a level over all layers. With mips, each side and the number of layers is a power of two. */
static struct extent level_extent(const struct surface *surface, unsigned level)
{
    struct extent extent = surface_level(surface, level);

    extent.depth *= surface->layers;
    if (surface->mips == 1)
        return extent;

    /* Further levels take their width from level 0's padded one. */
    extent.width = max_u64(power_of_two_up(surface_level(surface, 0).width) >> level, 1);
    return (struct extent){extent.width, power_of_two_up(extent.height), power_of_two_up(extent.depth)};
}

static bool is_linear(const struct surface *surface)
{
    if (surface->depth || surface->samples > 1 || surface_is_compressed(surface))
        return false;
    return surface->dimension == RESOURCE_1D ||
           (surface->texels.width > MICRO_TILE_SIDE && surface->texels.height <= LINEAR_MAX_ROWS);
}

static struct footprint level_part(const struct surface *surface, unsigned level)
{
    struct extent extent = level_extent(surface, level);
    struct extent tile = macro_tile(surface->bytes);
    uint64_t bytes = surface->bytes * surface->samples;
    bool is_small = extent.width < tile.width || extent.height < tile.height;

    if (is_linear(surface))
        tile = (struct extent){max_u64(LINEAR_MIN_ELEMENTS, AMD_ROW_BYTES / bytes), 1, 1};
    else if (is_small && !surface->depth && surface->samples == 1)
        tile = (struct extent){max_u64(MICRO_TILE_SIDE, AMD_ROW_BYTES / MICRO_TILE_SIDE / bytes), MICRO_TILE_SIDE, 1};
    return (struct footprint){extent_volume(extent_round_up(extent, tile)) * bytes, extent_volume(tile) * bytes};
}

static struct footprint data_part(const struct surface *surface)
{
    struct footprint whole = {0, 1};

    for (unsigned level = 0; level < surface->mips; level++)
        footprint_append(&whole, level_part(surface, level));
    return whole;
}

/* HTILE or CMASK, which describe level 0. */
static struct footprint mask_part(const struct surface *surface, uint64_t pixels_per_byte)
{
    struct extent tile = {METADATA_TILE_SIDE, METADATA_TILE_SIDE, 1};
    uint64_t pixels = extent_volume(extent_round_up(level_extent(surface, 0), tile));

    return (struct footprint){pixels / pixels_per_byte, METADATA_ALIGNMENT};
}

static struct footprint dcc_part(const struct surface *surface, uint64_t data_size)
{
    uint64_t unit = surface->mips > 1 ? DCC_CHAIN_UNIT : METADATA_ALIGNMENT;

    return (struct footprint){round_up(div_up(data_size, AMD_DCC_RATIO), unit), METADATA_ALIGNMENT};
}

struct footprint polaris_layout(const struct surface *surface)
{
    struct footprint data = data_part(surface);
    struct footprint whole = data;

    if (surface->depth) {
        struct surface stencil = surface_stencil(surface);

        if (surface->stencil)
            footprint_append(&whole, data_part(&stencil));
        footprint_append(&whole, mask_part(surface, AMD_HTILE_PIXELS));
        footprint_append(&whole, amd_clear_values(surface));
    } else if (amd_has_color_metadata(surface) && !is_linear(surface)) {
        struct surface fmask = amd_fmask(surface);

        if (surface->samples > 1)
            footprint_append(&whole, data_part(&fmask));
        footprint_append(&whole, mask_part(surface, AMD_CMASK_PIXELS));
        footprint_append(&whole, dcc_part(surface, data.size));
        footprint_append(&whole, amd_clear_values(surface));
    }
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}
