/* The shaders, which are compiled when the program starts, and their pipelines. */
#pragma once

#include "gpu.h"

/* Root descriptors only: on a driver without descriptor indexing, such as lavapipe 22, Wine 8 binds no table. */
enum root_parameter {
    ROOT_CONSTANTS,  /* b0 */
    ROOT_SHADOW_IN,  /* b1 */
    ROOT_SHADOW_OUT, /* u0 */
    ROOT_COUNT,
};

struct constants {
    float place[4]; /* a shape's centre and its half extent */
    float value[4]; /* the light's x and y, a sphere's hue, and 0 */
};

struct pipelines {
    ID3D12RootSignature *root;
    ID3D12PipelineState *shadows, *gbuffer, *lighting, *highlights, *post;
};

void pipelines_create(struct pipelines *pipelines, const struct gpu *gpu);

/* Replaces the shadows' pipeline, which must be idle, with one that draws the same and that no cache holds. */
void pipelines_replace_shadows(struct pipelines *pipelines, const struct gpu *gpu);
