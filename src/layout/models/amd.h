/* What all of AMD's generations have in common under RADV. */
#pragma once

#include "layout/models/chips.h"

#define AMD_ROW_BYTES 256        /* a linear row is a multiple of this */
#define AMD_DCC_RATIO 256        /* bytes of colour for one byte of DCC */
#define AMD_HTILE_PIXELS 16      /* pixels for one byte of HTILE */
#define AMD_CMASK_PIXELS 128     /* pixels for one byte of CMASK */
#define AMD_CLEAR_VALUE_BYTES 32 /* for each level: clear values and predicates */
#define AMD_FAST_CLEAR_AREA (512 * 512)

/* Only render targets that are worth a fast clear get DCC and CMASK. */
static inline bool amd_has_color_metadata(const struct surface *surface)
{
    return surface->render_target &&
           (surface->samples > 1 || surface->texels.width * surface->texels.height > AMD_FAST_CLEAR_AREA);
}

/* FMASK says which of a pixel's stored colours each sample has. */
static inline struct surface amd_fmask(const struct surface *surface)
{
    struct surface fmask = *surface;

    fmask.bytes = surface->samples <= 4 ? 1 : surface->samples / 2;
    fmask.samples = 1;
    return fmask;
}

/* These few bytes end a texture that has metadata, and often cost a whole further unit of its alignment. */
static inline struct footprint amd_clear_values(const struct surface *surface)
{
    return (struct footprint){AMD_CLEAR_VALUE_BYTES * (uint64_t)surface->mips, 1};
}
