/* A model is a set of chips. Its bound is the most that any of them needs under either runtime. */
#include "layout/model.h"

#include "layout/models/chips.h"
#include "layout/models/texture.h"

#define BUFFER_MAX_BYTES (UINT64_C(1) << 48)
#define BUFFER_TIGHT_ALIGNMENT 256
#define MARGIN_DIVISOR 8
#define MARGIN_BYTES (64 * KIB)

#define IN(model) (1U << (model))

static const struct {
    chip_layout *layout;
    unsigned models; /* besides MODEL_ANY, which has them all */
} chips[] = {
    {vangogh_layout, IN(MODEL_AMD) | IN(MODEL_STEAM_DECK)},
    {polaris_layout, IN(MODEL_AMD)},
    {vega_layout, IN(MODEL_AMD)},
    {navi10_layout, IN(MODEL_AMD)},
    {navi21_layout, IN(MODEL_AMD)},
    {navi31_layout, IN(MODEL_AMD)},
    {skylake_layout, IN(MODEL_INTEL)},
    {tiger_lake_layout, IN(MODEL_INTEL)},
    {alchemist_layout, IN(MODEL_INTEL)},
    {nvidia_layout, IN(MODEL_NVIDIA)},
    {lavapipe_layout, 0},
};

const char *model_name(enum model model)
{
    static const char *const names[MODEL_COUNT] = {"any", "steam-deck", "amd", "intel", "nvidia"};

    return (unsigned)model < MODEL_COUNT ? names[model] : NULL;
}

static bool buffer_bound(const struct resource_desc *desc, struct footprint *bound)
{
    uint64_t alignment = desc->flags & RESOURCE_TIGHT_ALIGNMENT ? BUFFER_TIGHT_ALIGNMENT : ALIGNMENT_DEFAULT;

    if (!desc->width || desc->width > BUFFER_MAX_BYTES)
        return false;
    *bound = (struct footprint){round_up(desc->width, alignment), alignment};
    return true;
}

/* Neither runtime reports a driver's larger alignment. They add the excess, so as to shift the image themselves.
 * Wine's vkd3d needs the more of the two: it rounds to the driver's alignment first, and takes MSAA for 64 KiB. */
static uint64_t runtime_size(struct footprint driver, uint64_t alignment)
{
    uint64_t promised = min_u64(alignment, ALIGNMENT_DEFAULT);
    uint64_t excess = driver.alignment > promised ? driver.alignment - promised : 0;

    return round_up(driver.size, driver.alignment) + excess;
}

static uint64_t limited_size(chip_layout *layout, const struct texture *texture, uint64_t block_limit)
{
    struct footprint whole = {0, 1};

    for (unsigned i = 0; i < texture->plane_count; i++) {
        struct surface plane = texture->planes[i];

        plane.block_limit = block_limit;
        footprint_append(&whole, layout(&plane));
    }
    return runtime_size(whole, texture->alignment);
}

/* vkd3d-proton asks a driver that can be asked for tiles within Direct3D's alignment, which changes the layout. */
static uint64_t chip_size(chip_layout *layout, const struct texture *texture)
{
    uint64_t size = limited_size(layout, texture, UINT64_MAX);

    for (uint64_t limit = ALIGNMENT_DEFAULT; limit >= texture->alignment; limit /= ALIGNMENT_DEFAULT / ALIGNMENT_SMALL)
        size = max_u64(size, limited_size(layout, texture, limit));
    return size;
}

static uint64_t texture_size(enum model model, const struct texture *texture)
{
    uint64_t size = 0;

    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (model == MODEL_ANY || (chips[i].models & IN(model)))
            size = max_u64(size, chip_size(chips[i].layout, texture));
    }
    if (texture->may_be_linear)
        size = max_u64(size, chip_size(row_major_layout, texture));
    if (texture->standard_tiles)
        size = max_u64(size, chip_size(standard_tile_layout, texture));
    if (texture->needs_margin)
        size += size / MARGIN_DIVISOR + MARGIN_BYTES;
    return size;
}

bool model_bound(enum model model, const struct resource_desc *desc, struct footprint *bound)
{
    struct texture texture;

    if ((unsigned)model >= MODEL_COUNT)
        return false;
    if (desc->dimension == RESOURCE_BUFFER)
        return buffer_bound(desc, bound);
    if (!texture_init(&texture, desc))
        return false;

    *bound = (struct footprint){round_up(texture_size(model, &texture), texture.alignment), texture.alignment};
    return true;
}

uint64_t model_packed_size(const struct resource_desc *desc)
{
    struct footprint bound;
    struct texture texture;

    if (desc->dimension == RESOURCE_BUFFER)
        return buffer_bound(desc, &bound) ? desc->width : 0;
    return texture_init(&texture, desc) ? texture.packed_size : 0;
}
