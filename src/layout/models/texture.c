#include "layout/models/texture.h"

#include "layout/models/format.h"

#define FORMAT_R8_UINT 62
#define SMALL_TEXTURE_BYTES (64 * KIB)
#define COMMON_MAX_SAMPLES 8
#define MACROBLOCK_SIDE 16
#define FEEDBACK_MIN_REGION 4
#define FEEDBACK_CODES 16

static bool extent_is_valid(const struct resource_desc *desc)
{
    if (desc->dimension < RESOURCE_1D || desc->dimension > RESOURCE_3D)
        return false;
    if (!desc->width || desc->width > SURFACE_MAX_SIDE)
        return false;
    if (!desc->height || desc->height > (desc->dimension == RESOURCE_1D ? 1 : SURFACE_MAX_SIDE))
        return false;
    if (!desc->depth_or_array || desc->depth_or_array > SURFACE_MAX_SLICES)
        return false;
    return is_power_of_two(desc->samples) &&
           desc->samples <= (desc->dimension == RESOURCE_2D ? SURFACE_MAX_SAMPLES : 1);
}

static bool placement_is_valid(const struct resource_desc *desc)
{
    if (desc->layout > RESOURCE_LAYOUT_64K_STANDARD)
        return false;
    return !desc->alignment || (is_power_of_two(desc->alignment) && desc->alignment <= ALIGNMENT_MSAA);
}

static unsigned count_mips(const struct resource_desc *desc, struct extent texels)
{
    unsigned full_chain = log2_floor(max_u64(max_u64(texels.width, texels.height), texels.depth)) + 1;

    if (desc->samples > 1)
        return 1;
    return desc->mips && desc->mips < full_chain ? desc->mips : full_chain;
}

static struct surface first_plane(const struct resource_desc *desc, const struct format *format)
{
    bool is_volume = desc->dimension == RESOURCE_3D;
    struct surface plane = {
        .dimension = desc->dimension,
        .texels = {desc->width, desc->height, is_volume ? desc->depth_or_array : 1},
        .block = {format->block_width, format->block_height, 1},
        .bytes = format->bytes,
        .layers = is_volume ? 1 : desc->depth_or_array,
        .samples = desc->samples,
        .block_limit = UINT64_MAX,
    };

    plane.mips = count_mips(desc, plane.texels);
    plane.stencil = format->kind == FORMAT_DEPTH_STENCIL;
    plane.depth = plane.stencil || format->kind == FORMAT_DEPTH ||
                  (format->kind == FORMAT_ONE_CHANNEL && (desc->flags & RESOURCE_DEPTH_STENCIL));

    /* vkd3d-proton copies between depth and colour by drawing, so it makes such colour a render target unasked. */
    plane.render_target =
        (desc->flags & RESOURCE_RENDER_TARGET) || format->kind == FORMAT_ONE_CHANNEL || desc->samples > 1;

    /* Direct3D has no flag for a shading-rate image: any texture of the right shape may become one. */
    plane.shading_rate =
        desc->format == FORMAT_R8_UINT && desc->dimension == RESOURCE_2D && plane.mips == 1 && desc->samples == 1;
    return plane;
}

static struct surface chroma_plane(const struct surface *luma, const struct format_chroma *chroma)
{
    struct surface plane = *luma;

    plane.texels = extent_div_up(luma->texels, (struct extent){chroma->step_x, chroma->step_y, 1});
    plane.bytes = chroma->bytes;
    return plane;
}

/* Video hardware works on whole macroblocks. */
static void pad_to_macroblocks(struct texture *texture)
{
    for (unsigned i = 0; i < texture->plane_count; i++) {
        struct surface *plane = &texture->planes[i];

        plane->texels = extent_round_up(plane->texels, (struct extent){MACROBLOCK_SIDE, MACROBLOCK_SIDE, 1});
    }
}

/* The regions of a sampler feedback map, whose description has the extent of the texture that it watches. */
static struct extent feedback_regions(const struct resource_desc *desc, struct extent texels)
{
    struct extent region = {max_u64(desc->feedback_region[0], FEEDBACK_MIN_REGION),
                            max_u64(desc->feedback_region[1], FEEDBACK_MIN_REGION), 1};

    return extent_div_up(texels, region);
}

/* vkd3d-proton keeps one level, and grows it until the low four bits of each side name the region's size. */
static uint64_t feedback_side(uint64_t regions, uint32_t region)
{
    uint64_t code = log2_floor(max_u64(region, FEEDBACK_MIN_REGION));

    return regions + (code + FEEDBACK_CODES - regions % FEEDBACK_CODES) % FEEDBACK_CODES;
}

static void init_feedback(struct texture *texture, const struct resource_desc *desc)
{
    struct surface *map = &texture->planes[0];
    struct extent regions = feedback_regions(desc, map->texels);

    texture->packed_size = div_up(extent_volume(regions) * map->layers, 8); /* the format is opaque: a bit a region */
    map->texels.width = feedback_side(regions.width, desc->feedback_region[0]);
    map->texels.height = map->dimension == RESOURCE_1D ? 1 : feedback_side(regions.height, desc->feedback_region[1]);
    map->mips = 1;
}

static uint64_t packed_size(const struct texture *texture)
{
    uint64_t size = 0;

    for (unsigned i = 0; i < texture->plane_count; i++) {
        struct surface plane = texture->planes[i];

        /* Three of the eight bytes of D32_FLOAT_S8X24 hold nothing, and drivers with a stencil plane leave them out. */
        if (plane.stencil && plane.bytes == 8)
            plane.bytes = 5;
        size += surface_tiled_size(&plane, (struct extent){1, 1, 1});
    }
    return size;
}

static uint64_t direct3d_alignment(const struct resource_desc *desc, const struct format *format)
{
    if (desc->alignment)
        return max_u64(desc->alignment, ALIGNMENT_SMALL);
    if (desc->samples > 1)
        return ALIGNMENT_MSAA;

    /* Tight alignment is the small one wherever a description could have asked for that. */
    uint64_t slice = desc->width * desc->height * format->bytes / format->block_width / format->block_height;
    bool is_small = slice <= SMALL_TEXTURE_BYTES && !(desc->flags & (RESOURCE_RENDER_TARGET | RESOURCE_DEPTH_STENCIL));
    return is_small && (desc->flags & RESOURCE_TIGHT_ALIGNMENT) ? ALIGNMENT_SMALL : ALIGNMENT_DEFAULT;
}

bool texture_init(struct texture *texture, const struct resource_desc *desc)
{
    const struct format *format = format_find(desc->format);

    if (!format || !extent_is_valid(desc) || !placement_is_valid(desc))
        return false;
    if (desc->samples > 1 && format->block_width > 1)
        return false;

    struct surface *first = &texture->planes[0];
    *first = first_plane(desc, format);
    texture->plane_count = 1 + format->chroma.planes;
    for (unsigned i = 1; i < texture->plane_count; i++)
        texture->planes[i] = chroma_plane(first, &format->chroma);

    texture->packed_size = packed_size(texture);
    if (format->chroma.planes)
        pad_to_macroblocks(texture);
    if (format->kind == FORMAT_FEEDBACK)
        init_feedback(texture, desc);

    /* No hardware tiles 96-bit texels: they are linear, or else widened. */
    bool is_unusual = format->kind == FORMAT_VIDEO || !is_power_of_two(format->bytes);
    first->wide_stencil = first->stencil && format->bytes == 8;
    first->bytes = first->stencil ? 4 : power_of_two_up(format->bytes);

    texture->alignment = direct3d_alignment(desc, format);
    texture->may_be_linear = is_unusual || desc->layout == RESOURCE_LAYOUT_ROW_MAJOR;
    texture->standard_tiles = desc->layout >= RESOURCE_LAYOUT_64K_UNDEFINED;
    texture->needs_margin = is_unusual || format->kind == FORMAT_FEEDBACK || desc->samples > COMMON_MAX_SAMPLES ||
                            desc->layout != RESOURCE_LAYOUT_UNKNOWN;
    return true;
}
