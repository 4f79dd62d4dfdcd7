/* What each chip's Vulkan driver asks for one plane, metadata included, before a runtime has its say. */
#pragma once

#include "layout/models/surface.h"

typedef struct footprint chip_layout(const struct surface *surface);

chip_layout polaris_layout; /* amd_polaris.c */

chip_layout vega_layout; /* amd.c */
chip_layout navi10_layout;
chip_layout navi21_layout;
chip_layout navi31_layout;
chip_layout vangogh_layout;

chip_layout skylake_layout; /* intel.c */
chip_layout tiger_lake_layout;
chip_layout alchemist_layout;

chip_layout nvidia_layout; /* nvidia.c */

chip_layout lavapipe_layout; /* portable.c */

/* The layouts that Direct3D itself defines, which a description can demand of any chip. */
chip_layout row_major_layout;
chip_layout standard_tile_layout;

/* The shape of Direct3D's 64 KiB tile, in elements. */
struct extent standard_tile(const struct surface *surface);
