/* From a resource description to the surfaces that a runtime asks its driver for. */
#pragma once

#include "layout/models/surface.h"

#define TEXTURE_MAX_PLANES 3

struct texture {
    struct surface planes[TEXTURE_MAX_PLANES];
    unsigned plane_count;
    uint64_t packed_size;
    uint64_t alignment; /* Direct3D's, whatever the driver needs */
    bool may_be_linear;
    bool standard_tiles;
    bool needs_margin; /* the drivers' own layouts are known only in part */
};

/* False if no driver could create it. Otherwise every surface is within the limits of surface.h. */
bool texture_init(struct texture *texture, const struct resource_desc *desc);
