/* Upper bounds on what a family of drivers needs for a resource. */
#pragma once

#include "layout/resource.h"

enum model {
    MODEL_ANY,
    MODEL_STEAM_DECK,
    MODEL_AMD,
    MODEL_INTEL,
    MODEL_NVIDIA,
    MODEL_COUNT,
};

/* "any", "steam-deck", "amd", "intel" or "nvidia". */
const char *model_name(enum model model);

/* The most that any driver of the model answers for `desc`; the size is a multiple of the alignment.
 * False if no driver could create it (an unknown format, a zero or absurd extent). Never allocates. */
bool model_bound(enum model model, const struct resource_desc *desc, struct footprint *bound);

/* The bytes of the texels alone, which no driver can go below; a buffer's width. 0 if model_bound() is false. */
uint64_t model_packed_size(const struct resource_desc *desc);
