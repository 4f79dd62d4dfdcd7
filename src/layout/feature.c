#include "layout/feature.h"

/* D3D12_FEATURE, and how many members its struct has. */
#define OPTIONS 0, 15
#define OPTIONS5 27, 3
#define OPTIONS6 30, 5
#define OPTIONS7 32, 2
#define OPTIONS12 41, 3
#define OPTIONS16 45, 2
#define OPTIONS21 53, 4
#define TIGHT_ALIGNMENT 54, 1

static const struct feature_kind kinds[FEATURE_COUNT] = {
    [FEATURE_RAY_TRACING] = {"ray_tracing", "ray tracing", .query = {OPTIONS5, 2}},
    [FEATURE_MESH_SHADERS] = {"mesh_shaders", "mesh shaders", .query = {OPTIONS7, 0}},
    [FEATURE_WORK_GRAPHS] = {"work_graphs", "work graphs", .query = {OPTIONS21, 0}},
    [FEATURE_SHADING_RATE] = {"variable_rate_shading", "variable-rate shading", .query = {OPTIONS6, 2}},
    [FEATURE_SAMPLER_FEEDBACK] = {"sampler_feedback", "sampler feedback", .query = {OPTIONS7, 1}},
    [FEATURE_ENHANCED_BARRIERS] = {"enhanced_barriers", "enhanced barriers", .query = {OPTIONS12, 1}},
    [FEATURE_TIGHT_ALIGNMENT] = {"tight_alignment", "tight alignment", .query = {TIGHT_ALIGNMENT, 0}},
    [FEATURE_GPU_UPLOAD_HEAPS] = {"gpu_upload_heaps", "GPU upload heaps", .query = {OPTIONS16, 1}},
    [FEATURE_TILING] = {"tiled_resources", "tiled resources", .query = {OPTIONS, 3}},
    [FEATURE_HEAP_TIER] = {"resource_heap_tier", "resource heap", .baseline = 1, .query = {OPTIONS, 14}},
    [FEATURE_SHADER_MODEL] = {"shader_model", "shader model", .baseline = 0x51},
    [FEATURE_LEVEL] = {"feature_level", "feature level", .baseline = 0xb000},
    [FEATURE_DEVICE] = {"device_interface", "ID3D12Device"},
    [FEATURE_LIST] = {"list_interface", "ID3D12GraphicsCommandList"},
    [FEATURE_QUEUE] = {"queue_interface", "ID3D12CommandQueue"},
    [FEATURE_RESOURCE] = {"resource_interface", "ID3D12Resource"},
    [FEATURE_HEAP] = {"heap_interface", "ID3D12Heap"},
    [FEATURE_FENCE] = {"fence_interface", "ID3D12Fence"},
};

const struct feature_kind *feature_kind(enum feature feature)
{
    return &kinds[feature];
}

struct feature_text feature_describe(enum feature feature, uint32_t level)
{
    const char *name = kinds[feature].name;
    struct feature_text out;

    if (feature >= FEATURE_DEVICE)
        snprintf(out.text, sizeof(out.text), "%s%.0u", name, level);
    else if (!level)
        snprintf(out.text, sizeof(out.text), "no %s", name);
    else if (feature == FEATURE_LEVEL)
        snprintf(out.text, sizeof(out.text), "%s %u_%u", name, level >> 12, level >> 8 & 0xf);
    else if (feature == FEATURE_SHADER_MODEL)
        snprintf(out.text, sizeof(out.text), "%s %u.%u", name, level >> 4, level & 0xf);
    else if (feature == FEATURE_RAY_TRACING)
        snprintf(out.text, sizeof(out.text), "%s tier %u.%u", name, level / 10, level % 10);
    else if (feature == FEATURE_SAMPLER_FEEDBACK)
        snprintf(out.text, sizeof(out.text), "%s tier %u.%u", name, level / 100, level / 10 % 10);
    else if (feature == FEATURE_SHADING_RATE || feature == FEATURE_TILING || feature == FEATURE_HEAP_TIER)
        snprintf(out.text, sizeof(out.text), "%s tier %u", name, level);
    else
        snprintf(out.text, sizeof(out.text), "%s", name);
    return out;
}
