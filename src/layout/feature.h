/* The optional parts of Direct3D 12 that a capture can use and a target can lack. A game may call all of this.
 * Each has a level, which is Direct3D's own number for it. A higher level includes the lower ones. */
#pragma once

#include "base/util.h"

enum feature {
    FEATURE_RAY_TRACING,
    FEATURE_MESH_SHADERS,
    FEATURE_WORK_GRAPHS,
    FEATURE_SHADING_RATE,
    FEATURE_SAMPLER_FEEDBACK,
    FEATURE_ENHANCED_BARRIERS,
    FEATURE_TIGHT_ALIGNMENT,
    FEATURE_GPU_UPLOAD_HEAPS,
    FEATURE_TILING,
    FEATURE_HEAP_TIER,
    FEATURE_SHADER_MODEL,
    FEATURE_LEVEL,

    /* The level of these is the version of an interface. */
    FEATURE_DEVICE,
    FEATURE_LIST,
    FEATURE_QUEUE,
    FEATURE_RESOURCE,
    FEATURE_HEAP,
    FEATURE_FENCE,
    FEATURE_COUNT,
};

enum {
    TIER_1_0 = 10, /* of ray tracing, mesh shaders and work graphs */
    TIER_1_1 = 11,
    FEEDBACK_TIER_0_9 = 90,
};

/* Where CheckFeatureSupport gives a level. Each of these structs is made of 32-bit members. */
struct feature_query {
    uint32_t id;      /* D3D12_FEATURE */
    uint32_t members; /* 0 if the feature is asked about in another way */
    uint32_t member;
};

struct feature_kind {
    const char *key;   /* in a profile and in JSON */
    const char *name;  /* for people */
    uint32_t baseline; /* the level that every runtime has */
    struct feature_query query;
};

const struct feature_kind *feature_kind(enum feature feature);

/* "ray tracing tier 1.1", "shader model 6.6", "ID3D12Device10". For a level of 0, "no ray tracing". */
struct feature_text {
    char text[64];
};

struct feature_text feature_describe(enum feature feature, uint32_t level);

/* What one real runtime offers. A zeroed one tells nothing. */
struct features {
    bool is_known[FEATURE_COUNT];
    uint32_t levels[FEATURE_COUNT];
    uint64_t memory; /* video memory and shared system memory together, in bytes; 0 if unknown */
};
