#include "layout/models/surface.h"

unsigned log2_floor(uint64_t value)
{
    return value ? 63 - __builtin_clzll(value) : 0;
}

uint64_t power_of_two_up(uint64_t value)
{
    return value <= 1 ? 1 : UINT64_C(2) << log2_floor(value - 1);
}

uint64_t extent_volume(struct extent extent)
{
    return extent.width * extent.height * extent.depth;
}

struct extent extent_div_up(struct extent extent, struct extent unit)
{
    return (struct extent){div_up(extent.width, unit.width), div_up(extent.height, unit.height),
                           div_up(extent.depth, unit.depth)};
}

struct extent extent_round_up(struct extent extent, struct extent unit)
{
    return (struct extent){round_up(extent.width, unit.width), round_up(extent.height, unit.height),
                           round_up(extent.depth, unit.depth)};
}

struct extent extent_minify(struct extent extent, unsigned level)
{
    return (struct extent){max_u64(extent.width >> level, 1), max_u64(extent.height >> level, 1),
                           max_u64(extent.depth >> level, 1)};
}

struct extent extent_of_area(uint64_t area)
{
    unsigned bits = log2_floor(area);

    return (struct extent){UINT64_C(1) << (bits - bits / 2), UINT64_C(1) << (bits / 2), 1};
}

struct extent surface_level(const struct surface *surface, unsigned level)
{
    return extent_div_up(extent_minify(surface->texels, level), surface->block);
}

uint64_t surface_tiled_size(const struct surface *surface, struct extent tile)
{
    uint64_t elements = 0;

    for (unsigned level = 0; level < surface->mips; level++)
        elements += extent_volume(extent_round_up(surface_level(surface, level), tile));
    return elements * surface->bytes * surface->samples * surface->layers;
}

struct surface surface_interleave_samples(const struct surface *surface)
{
    struct surface enlarged = *surface;
    struct extent grid = extent_of_area(surface->samples);

    enlarged.texels.width *= grid.width;
    enlarged.texels.height *= grid.height;
    enlarged.samples = 1;
    return enlarged;
}

struct surface surface_stencil(const struct surface *surface)
{
    struct surface stencil = *surface;

    stencil.bytes = 1;
    return stencil;
}

bool surface_is_compressed(const struct surface *surface)
{
    return surface->block.height > 1;
}

void footprint_append(struct footprint *whole, struct footprint part)
{
    whole->size = round_up(whole->size, part.alignment) + part.size;
    whole->alignment = max_u64(whole->alignment, part.alignment);
}
