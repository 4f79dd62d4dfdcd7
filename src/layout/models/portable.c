/* Layouts that belong to no hardware: the software driver's, and those that Direct3D defines. */
#include "layout/models/chips.h"

#define CACHE_LINE 64
#define RASTER_BLOCK 4
#define ROW_MAJOR_PITCH 256
#define ROW_MAJOR_ELEMENTS 64 /* AMD before Vega pads a linear row to this as well */
#define ROW_MAJOR_PLACEMENT 512
#define STANDARD_TILE_BYTES (64 * KIB)

struct footprint lavapipe_layout(const struct surface *surface)
{
    uint64_t bytes = surface->wide_stencil ? 8 : surface->bytes;
    uint64_t size = 0;

    for (unsigned level = 0; level < surface->mips; level++) {
        struct extent extent = surface_level(surface, level);

        if (!surface_is_compressed(surface)) {
            extent.width = round_up(extent.width, max_u64(RASTER_BLOCK, CACHE_LINE / bytes));
            extent.height = round_up(extent.height, surface->dimension == RESOURCE_1D ? 1 : RASTER_BLOCK);
        }
        size += round_up(extent_volume(extent) * bytes * surface->layers, CACHE_LINE);
    }
    return (struct footprint){size * surface->samples, CACHE_LINE};
}

struct footprint row_major_layout(const struct surface *surface)
{
    uint64_t size = 0;

    for (unsigned level = 0; level < surface->mips; level++) {
        struct extent extent = surface_level(surface, level);
        uint64_t pitch = round_up(round_up(extent.width, ROW_MAJOR_ELEMENTS) * surface->bytes, ROW_MAJOR_PITCH);

        size += round_up(pitch * extent.height * extent.depth, ROW_MAJOR_PLACEMENT);
    }
    return (struct footprint){size * surface->layers * surface->samples * (1 + surface->stencil), ROW_MAJOR_PLACEMENT};
}

struct extent standard_tile(const struct surface *surface)
{
    static const struct extent volume_tiles[] = {{64, 32, 32}, {32, 32, 32}, {32, 32, 16}, {32, 16, 16}, {16, 16, 16}};
    uint64_t elements = STANDARD_TILE_BYTES / surface->bytes;

    if (surface->dimension == RESOURCE_1D)
        return (struct extent){elements, 1, 1};
    if (surface->dimension == RESOURCE_3D)
        return volume_tiles[log2_floor(surface->bytes)];
    return extent_div_up(extent_of_area(elements), extent_of_area(surface->samples));
}

/* Packing the small levels into shared tiles is the driver's choice, so each level gets tiles of its own. */
struct footprint standard_tile_layout(const struct surface *surface)
{
    struct footprint whole = {surface_tiled_size(surface, standard_tile(surface)), STANDARD_TILE_BYTES};

    if (surface->stencil) {
        struct surface stencil = surface_stencil(surface);

        whole.size += surface_tiled_size(&stencil, standard_tile(&stencil));
    }
    return whole;
}
