/* AMD from Vega on: a surface is made of blocks of one size, and its smallest levels share one block, the tail. */
#include "layout/models/amd.h"

#define SMALL_BLOCK (4 * KIB)
#define NORMAL_BLOCK (64 * KIB)
#define HUGE_BLOCK (256 * KIB)
#define DCC_PIXEL_BYTES 16               /* blocks of DCC grow for pixels with more bytes, over all samples */
#define DCC_PIXEL_SAMPLES 4              /* or with more samples */
#define VEGA_HTILE_ALIGNMENT (256 * KIB) /* for Renoir; Vega 10 itself needs 64 KiB */
#define VEGA_MSAA_HTILE_ALIGNMENT (512 * KIB)
#define VEGA_DCC_CUBE_SIDE 512 /* the texels of a volume that one block of DCC describes, each way */

enum generation {
    VEGA,
    RDNA,
    RDNA3,
};

/* Metadata comes in blocks of its own, whose sizes follow from the chip's pipes and render back ends. */
struct chip {
    enum generation generation;
    uint64_t htile_block;
    uint64_t dcc_block;
    uint64_t cmask_block; /* 0 where there is neither CMASK nor FMASK */
};

static const struct chip vega = {VEGA, 64 * KIB, 16 * KIB, 8 * KIB};
static const struct chip navi10 = {RDNA, 32 * KIB, 4 * KIB, 4 * KIB};
static const struct chip navi21 = {RDNA, 64 * KIB, 8 * KIB, 8 * KIB};
static const struct chip navi31 = {RDNA3, 128 * KIB, 16 * KIB, 0};
static const struct chip vangogh = {RDNA, 8 * KIB, 4 * KIB, 4 * KIB};

struct swizzle {
    uint64_t block; /* in bytes; AMD_ROW_BYTES means linear */
    bool thick;     /* a block spans several slices of a volume */
};

/* In the order in which the driver tries them. */
static const struct swizzle swizzles[] = {
    {AMD_ROW_BYTES, false}, {SMALL_BLOCK, false}, {SMALL_BLOCK, true}, {NORMAL_BLOCK, false},
    {NORMAL_BLOCK, true},   {HUGE_BLOCK, false},  {HUGE_BLOCK, true},
};

static bool is_linear(struct swizzle swizzle)
{
    return swizzle.block == AMD_ROW_BYTES;
}

static struct extent block_extent(const struct surface *surface, struct swizzle swizzle)
{
    static const struct extent small_thick[] = {{16, 16, 16}, {8, 16, 16}, {8, 16, 8}, {8, 8, 8}, {4, 8, 8}};

    if (swizzle.thick && swizzle.block == NORMAL_BLOCK)
        return standard_tile(surface);
    if (swizzle.thick) {
        struct extent small = small_thick[log2_floor(surface->bytes)];
        uint64_t scale = swizzle.block == HUGE_BLOCK ? 4 : 1;

        return (struct extent){small.width * scale, small.height * scale, small.depth * scale};
    }

    /* The first doubling of the samples takes from the width, the next from the height. */
    return extent_div_up(extent_of_area(swizzle.block / surface->bytes), extent_of_area(surface->samples));
}

/* The largest level that starts the tail: half a block. */
static struct extent tail_extent(const struct surface *surface, struct swizzle swizzle)
{
    struct extent tail = block_extent(surface, swizzle);

    if (swizzle.thick && swizzle.block != NORMAL_BLOCK)
        tail.height /= 2;
    else
        tail.width /= 2;
    return tail;
}

/* RDNA halves the elements of level 0, not its texels, and rounds up. */
static struct extent rdna_level(const struct surface *surface, unsigned level)
{
    uint64_t step = UINT64_C(1) << level;

    return extent_div_up(surface_level(surface, 0), (struct extent){step, step, step});
}

/* How many levels a tail has room for. */
static unsigned rdna_tail_capacity(struct swizzle swizzle)
{
    if (swizzle.block == HUGE_BLOCK)
        return swizzle.thick ? 11 : 14;
    if (swizzle.block == NORMAL_BLOCK)
        return swizzle.thick ? 10 : 12;
    return swizzle.thick ? 5 : 8;
}

/* The first level in the tail, or the number of levels. A late tail starts where that of 4-byte elements would. */
static unsigned rdna_tail_level(const struct surface *surface, struct swizzle swizzle, bool late)
{
    struct extent tail = tail_extent(surface, swizzle);
    unsigned capacity = rdna_tail_capacity(swizzle);

    if (surface->mips == 1)
        return 1;
    if (late && surface->bytes < 4)
        tail = extent_div_up(tail, extent_of_area(4 / surface->bytes));

    for (unsigned level = 0; level < surface->mips; level++) {
        struct extent extent = rdna_level(surface, level);

        if (extent.width <= tail.width && extent.height <= tail.height && surface->mips - level <= capacity)
            return level;
    }
    return surface->mips;
}

/* Counts units of `unit` elements: whole ones for each level before the tail, and one for the tail. */
static uint64_t rdna_chain_units(const struct surface *surface, struct extent unit, unsigned tail_level)
{
    uint64_t units = tail_level < surface->mips;

    for (unsigned level = 0; level < tail_level; level++) {
        struct extent count = extent_div_up(rdna_level(surface, level), unit);

        units += count.width * count.height;
    }
    return units * div_up(surface->texels.depth, unit.depth) * surface->layers;
}

static unsigned vega_tail_level(const struct surface *surface, struct swizzle swizzle)
{
    struct extent block = block_extent(surface, swizzle);
    struct extent tail = tail_extent(surface, swizzle);
    struct extent extent = surface_level(surface, 0);

    for (unsigned level = 0; level < surface->mips; level++) {
        if (extent.width <= tail.width && extent.height <= tail.height &&
            (!swizzle.thick || extent.depth <= tail.depth))
            return level;
        extent = extent_minify(extent_round_up(extent, block), 1);
    }
    return surface->mips;
}

/* Vega puts all further levels in a strip along level 0's longer side. */
static uint64_t vega_blocks(const struct surface *surface, struct swizzle swizzle)
{
    struct extent count = extent_div_up(surface_level(surface, 0), block_extent(surface, swizzle));
    uint64_t last_level = min_u64(vega_tail_level(surface, swizzle), surface->mips - 1);

    if (last_level > 0) {
        bool tall = count.height > count.width && (!swizzle.thick || count.height >= count.depth);
        uint64_t *side = tall ? &count.width : &count.height;

        *side += max_u64(div_up(*side, 2), last_level > 2 ? 2 : 1);
    }
    return extent_volume(count) * surface->layers;
}

static uint64_t linear_size(const struct chip *chip, const struct surface *surface)
{
    uint64_t size = 0;

    for (unsigned level = 0; level < surface->mips; level++) {
        uint64_t width = rdna_level(surface, chip->generation == VEGA ? 0 : level).width;

        size += round_up(width * surface->bytes, AMD_ROW_BYTES) * rdna_level(surface, level).height;
    }
    return size * surface->texels.depth * surface->layers;
}

static uint64_t swizzled_size(const struct chip *chip, const struct surface *surface, struct swizzle swizzle, bool late)
{
    if (is_linear(swizzle))
        return linear_size(chip, surface);
    if (chip->generation == VEGA)
        return vega_blocks(surface, swizzle) * swizzle.block;

    unsigned tail_level = rdna_tail_level(surface, swizzle, late);
    return rdna_chain_units(surface, block_extent(surface, swizzle), tail_level) * swizzle.block;
}

static bool swizzle_is_allowed(const struct chip *chip, const struct surface *surface, struct swizzle swizzle)
{
    bool is_volume = surface->dimension == RESOURCE_3D;
    bool needs_large_blocks = surface->depth || surface->samples > 1;

    if (swizzle.block > max_u64(surface->block_limit, needs_large_blocks ? NORMAL_BLOCK : SMALL_BLOCK))
        return false;
    if (swizzle.block == HUGE_BLOCK && chip->generation != RDNA3)
        return false;
    if (is_linear(swizzle)) {
        bool never_linear = needs_large_blocks || (chip->generation == VEGA && surface_is_compressed(surface));

        return !never_linear && surface_level(surface, 0).height == 1;
    }
    if (surface->dimension == RESOURCE_1D && !surface->depth)
        return false;
    if (swizzle.thick)
        return is_volume;
    if (chip->generation == VEGA)
        return true;
    if (is_volume)
        return surface->texels.depth == 1 && swizzle.block > SMALL_BLOCK;
    return swizzle.block > SMALL_BLOCK || !needs_large_blocks;
}

/* A larger block wins unless it makes the surface more than one and a half times as large as the choice so far. */
static struct swizzle choose_swizzle(const struct chip *chip, const struct surface *surface)
{
    struct swizzle choice = swizzles[0];
    uint64_t choice_size = 0;

    for (size_t i = 0; i < COUNT_OF(swizzles); i++) {
        if (!swizzle_is_allowed(chip, surface, swizzles[i]))
            continue;

        uint64_t size = swizzled_size(chip, surface, swizzles[i], false);
        if (!choice_size || size * 2 <= choice_size * 3) {
            choice = swizzles[i];
            choice_size = size;
        }
    }
    return choice;
}

static bool has_late_tail(const struct chip *chip, const struct surface *surface, struct swizzle swizzle)
{
    return surface->depth || (chip->generation == RDNA3 && !swizzle.thick && swizzle.block >= NORMAL_BLOCK);
}

static struct footprint data_part(const struct chip *chip, const struct surface *surface, struct swizzle swizzle)
{
    return (struct footprint){swizzled_size(chip, surface, swizzle, has_late_tail(chip, surface, swizzle)),
                              swizzle.block};
}

/* Metadata in blocks of `block` bytes, each of which describes `pixels` pixels. */
static struct footprint metadata_part(const struct chip *chip, const struct surface *surface, struct swizzle swizzle,
                                      uint64_t block, uint64_t pixels)
{
    unsigned tail_level = rdna_tail_level(surface, swizzle, has_late_tail(chip, surface, swizzle));
    uint64_t size = rdna_chain_units(surface, extent_of_area(pixels), tail_level) * block;
    uint64_t alignment = chip->generation == VEGA ? max_u64(block, NORMAL_BLOCK) : block;

    return (struct footprint){round_up(size, alignment), alignment};
}

static struct footprint dcc_part(const struct chip *chip, const struct surface *surface, struct swizzle swizzle)
{
    if (chip->generation == VEGA && swizzle.thick && surface->mips == 1) {
        struct extent cube = {VEGA_DCC_CUBE_SIDE, VEGA_DCC_CUBE_SIDE, VEGA_DCC_CUBE_SIDE};
        uint64_t block = extent_volume(cube) * surface->bytes / AMD_DCC_RATIO;

        return (struct footprint){extent_volume(extent_div_up(surface->texels, cube)) * block, block};
    }

    uint64_t pixel_bytes = surface->bytes * surface->samples;
    uint64_t block =
        chip->dcc_block * max_u64(div_up(pixel_bytes, DCC_PIXEL_BYTES), surface->samples / DCC_PIXEL_SAMPLES);
    return metadata_part(chip, surface, swizzle, block, block * AMD_DCC_RATIO / pixel_bytes);
}

static void append_depth_parts(struct footprint *whole, const struct chip *chip, const struct surface *surface,
                               struct swizzle swizzle)
{
    if (surface->stencil) {
        struct surface stencil = surface_stencil(surface);

        footprint_append(whole, data_part(chip, &stencil, swizzle));
    }

    struct footprint htile =
        metadata_part(chip, surface, swizzle, chip->htile_block, chip->htile_block * AMD_HTILE_PIXELS);
    if (chip->generation == VEGA) {
        htile.alignment = surface->samples > 1 ? VEGA_MSAA_HTILE_ALIGNMENT : VEGA_HTILE_ALIGNMENT;
        htile.size = round_up(htile.size, htile.alignment);
    }
    footprint_append(whole, htile);
    footprint_append(whole, amd_clear_values(surface));
}

static void append_color_parts(struct footprint *whole, const struct chip *chip, const struct surface *surface,
                               struct swizzle swizzle)
{
    bool multisampled = surface->samples > 1;

    if (chip->cmask_block && multisampled) {
        struct surface fmask = amd_fmask(surface);

        footprint_append(whole, data_part(chip, &fmask, (struct swizzle){NORMAL_BLOCK, false}));
    }
    if (chip->cmask_block && (multisampled || chip->generation == VEGA))
        footprint_append(
            whole, metadata_part(chip, surface, swizzle, chip->cmask_block, chip->cmask_block * AMD_CMASK_PIXELS));

    footprint_append(whole, dcc_part(chip, surface, swizzle));
    footprint_append(whole, amd_clear_values(surface));
}

static struct footprint amd_layout(const struct chip *chip, const struct surface *surface)
{
    struct swizzle swizzle = choose_swizzle(chip, surface);
    struct footprint whole = data_part(chip, surface, swizzle);

    if (surface->depth)
        append_depth_parts(&whole, chip, surface, swizzle);
    else if (amd_has_color_metadata(surface) && !is_linear(swizzle))
        append_color_parts(&whole, chip, surface, swizzle);
    if (surface->shading_rate && chip->generation == RDNA3)
        whole = footprint_max(whole, data_part(chip, surface, (struct swizzle){NORMAL_BLOCK, false}));
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}

struct footprint vega_layout(const struct surface *surface)
{
    return amd_layout(&vega, surface);
}

struct footprint navi10_layout(const struct surface *surface)
{
    return amd_layout(&navi10, surface);
}

struct footprint navi21_layout(const struct surface *surface)
{
    return amd_layout(&navi21, surface);
}

struct footprint navi31_layout(const struct surface *surface)
{
    return amd_layout(&navi31, surface);
}

struct footprint vangogh_layout(const struct surface *surface)
{
    return amd_layout(&vangogh, surface);
}
