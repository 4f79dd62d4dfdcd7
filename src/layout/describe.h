/* A resource description in words. */
#pragma once

#include "layout/resource.h"

struct desc_text {
    char text[192];
};

/* "2D 1280x540 D32_FLOAT, 4 mips, depth-stencil", or "buffer of 65,536 bytes". */
struct desc_text resource_describe(const struct resource_desc *desc);
