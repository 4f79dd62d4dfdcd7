/* The hash by which vkd3d-proton names a shader. */
#pragma once

#include "base/util.h"

/* FNV-1, not 1a: vkd3d-proton's vkd3d_shader_hash(). */
static inline uint64_t shader_hash(const uint8_t *code, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < size; i++)
        hash = hash * UINT64_C(0x100000001b3) ^ code[i];
    return hash;
}
