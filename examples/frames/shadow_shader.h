/* The compute shader, assembled here because Wine 8's HLSL compiler knows no buffers. In HLSL it would be:
 *
 *     float noise = value.y;
 *     noise = frac(noise) * frac(noise) + salt;          // `steps` times
 *     shadows.Store(0, asuint(value.x + noise * value.w));
 *
 * Since value.w is 0, the steps cost time and change nothing. */
#pragma once

#include <stdint.h>

#define SHADOW_GROUP_SIZE 8
#define SHADOW_STEP_LIMIT 256
#define SHADOW_WORD_LIMIT 4096

struct shadow_shader {
    uint32_t words[SHADOW_WORD_LIMIT]; /* a DXBC container */
    uint32_t count;
};

void shadow_shader_assemble(struct shadow_shader *shader, unsigned steps, float salt);
