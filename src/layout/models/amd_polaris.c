/* AMD before Vega: each level is laid out on its own, in macro tiles while it is large and in 8x8 tiles after that.
 * The kernel supplies the macro tiles' shapes; these are the RX 580's. */
#include "layout/models/amd.h"

#define MICRO_TILE_SIDE 8
#define LINEAR_MIN_ELEMENTS 64
#define LINEAR_MAX_ROWS 2
#define THICK_MICRO_SLICES 4
#define THICK_MACRO_SLICES 8
#define THICK_MIN_WIDTH 64
#define THICK_GROWTH 3
#define THICK_MAX_TILE_BYTES (512 * KIB)
#define METADATA_TILE_SIDE 512
#define METADATA_ALIGNMENT (32 * KIB)
#define DCC_CHAIN_UNIT (128 * KIB)

static struct extent macro_tile(uint64_t bytes)
{
    return (struct extent){bytes == 16 ? 128 : 256, 128, 1};
}

/* The tile of a level too small for a macro tile. Flat colour is linear, or tiled at a linear surface's pitch. */
static struct extent small_tile(const struct surface *surface)
{
    uint64_t row = AMD_ROW_BYTES / surface->bytes;
    bool is_linear = surface->dimension == RESOURCE_1D || surface->texels.width > MICRO_TILE_SIDE;

    /* Depth shares its pitch with the stencil, whose elements are single bytes. */
    if (surface->depth)
        return (struct extent){AMD_ROW_BYTES / MICRO_TILE_SIDE, MICRO_TILE_SIDE, 1};
    if (surface->texels.height <= LINEAR_MAX_ROWS && !surface_is_compressed(surface))
        return (struct extent){max_u64(LINEAR_MIN_ELEMENTS, row), is_linear ? 1 : MICRO_TILE_SIDE, 1};
    return (struct extent){max_u64(MICRO_TILE_SIDE, row / MICRO_TILE_SIDE), MICRO_TILE_SIDE, 1};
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

static struct footprint tiled_part(const struct surface *surface, struct extent extent, struct extent tile)
{
    uint64_t bytes = surface->bytes * surface->samples;

    return (struct footprint){extent_volume(extent_round_up(extent, tile)) * bytes, extent_volume(tile) * bytes};
}

/* What has HTILE or FMASK keeps its macro tiles however small it is. */
static struct footprint data_part(const struct surface *surface, bool always_macro)
{
    struct extent macro = macro_tile(surface->bytes);
    struct footprint whole = {0, 1};

    for (unsigned level = 0; level < surface->mips; level++) {
        struct extent extent = level_extent(surface, level);
        bool use_macro = always_macro || (extent.width >= macro.width && extent.height >= macro.height);

        footprint_append(&whole, tiled_part(surface, extent, use_macro ? macro : small_tile(surface)));
    }
    return whole;
}

/* Newer drivers give a volume the first of several thick tiles that makes it at most three times as large. */
static struct footprint thick_part(const struct surface *surface)
{
    struct extent first = level_extent(surface, 0);
    struct extent thin = macro_tile(surface->bytes);
    struct extent macro = {max_u64(AMD_ROW_BYTES / surface->bytes, THICK_MIN_WIDTH), thin.height, 1};
    struct extent micro = small_tile(surface);
    uint64_t growth = THICK_GROWTH;
    uint64_t size = 0;

    /* One more, since the driver compares whole mip chains. */
    bool macro_fits = extent_volume(extent_round_up(first, macro)) <= extent_volume(first) * (THICK_GROWTH + 1);

    /* A compressed volume is judged by the thick tile, and then gets the wider thin one. */
    if (surface_is_compressed(surface)) {
        growth *= thin.width / macro.width;
        macro = thin;
    }
    macro.depth = THICK_MACRO_SLICES;
    micro.depth = THICK_MICRO_SLICES;
    for (unsigned level = 0; level < surface->mips; level++) {
        struct extent extent = level_extent(surface, level);
        uint64_t micro_size = tiled_part(surface, extent, micro).size;

        size += macro_fits ? min_u64(tiled_part(surface, extent, macro).size, micro_size * growth) : micro_size;
    }
    return (struct footprint){size, macro_fits ? THICK_MAX_TILE_BYTES : PAGE_BYTES};
}

/* HTILE or CMASK, which describe level 0. */
static struct footprint mask_part(const struct surface *surface, uint64_t pixels_per_byte)
{
    struct extent tile = {METADATA_TILE_SIDE, METADATA_TILE_SIDE, 1};
    uint64_t pixels = extent_volume(extent_round_up(level_extent(surface, 0), tile));

    return (struct footprint){round_up(pixels / pixels_per_byte, METADATA_ALIGNMENT), METADATA_ALIGNMENT};
}

static struct footprint dcc_part(const struct surface *surface, uint64_t data_size)
{
    uint64_t unit = surface->mips > 1 ? DCC_CHAIN_UNIT : METADATA_ALIGNMENT;

    return (struct footprint){round_up(div_up(data_size, AMD_DCC_RATIO), unit), METADATA_ALIGNMENT};
}

struct footprint polaris_layout(const struct surface *surface)
{
    bool always_macro = surface->samples > 1 || (surface->depth && surface->mips == 1);
    struct footprint data = data_part(surface, always_macro);

    if (surface->dimension == RESOURCE_3D)
        data = footprint_max(data, thick_part(surface));

    struct footprint whole = data;
    if (surface->depth) {
        struct surface stencil = surface_stencil(surface);

        if (surface->stencil)
            footprint_append(&whole, data_part(&stencil, always_macro));
        footprint_append(&whole, mask_part(surface, AMD_HTILE_PIXELS));
        footprint_append(&whole, amd_clear_values(surface));
    } else if (amd_has_color_metadata(surface)) {
        struct surface fmask = amd_fmask(surface);

        if (surface->samples > 1)
            footprint_append(&whole, data_part(&fmask, true));
        footprint_append(&whole, mask_part(surface, AMD_CMASK_PIXELS));
        footprint_append(&whole, dcc_part(surface, data.size));
        footprint_append(&whole, amd_clear_values(surface));
    }
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}
