#include "layout/target.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

/* What vkd3d-proton 3.0.1 offers, by its device.c, from a GPU of feature level 12_0 such as Polaris up to the newest.
 * Tight alignment is in doubt everywhere, since Wine's own d3d12 and vkd3d-proton 2 lack it. */
static const struct feature_range model_features[FEATURE_COUNT] = {
    [FEATURE_RAY_TRACING] = {0, TIER_1_1},
    [FEATURE_MESH_SHADERS] = {0, TIER_1_0},
    [FEATURE_WORK_GRAPHS] = {0, 0}, /* only with VKD3D_CONFIG=enable_experimental_features */
    [FEATURE_SHADING_RATE] = {0, 2},
    [FEATURE_SAMPLER_FEEDBACK] = {0, FEEDBACK_TIER_0_9},
    [FEATURE_ENHANCED_BARRIERS] = {1, 1},
    [FEATURE_TIGHT_ALIGNMENT] = {0, 1},
    [FEATURE_GPU_UPLOAD_HEAPS] = {0, 1},
    [FEATURE_TILING] = {2, 4},
    [FEATURE_HEAP_TIER] = {2, 2},
    [FEATURE_SHADER_MODEL] = {0x66, 0x68},
    [FEATURE_LEVEL] = {0xc000, 0xc200},
    [FEATURE_DEVICE] = {12, 12},
    [FEATURE_LIST] = {10, 10},
    [FEATURE_QUEUE] = {0, 0},
    [FEATURE_RESOURCE] = {2, 2},
    [FEATURE_HEAP] = {1, 1},
    [FEATURE_FENCE] = {1, 1},
};

/* The Steam Deck's RDNA 2 has feature level 12_2, which takes these. */
static const uint32_t steam_deck_least[FEATURE_COUNT] = {
    [FEATURE_RAY_TRACING] = TIER_1_1,
    [FEATURE_MESH_SHADERS] = TIER_1_0,
    [FEATURE_SHADING_RATE] = 2,
    [FEATURE_SAMPLER_FEEDBACK] = FEEDBACK_TIER_0_9,
    [FEATURE_TILING] = 3,
    [FEATURE_LEVEL] = 0xc200,
};

#define STEAM_DECK_MEMORY (16 * GIB) /* all of it: the CPU and the GPU share it */

bool target_open(struct target *target, const char *name, struct error *err)
{
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        if (text_equal_nocase(name, model_name(model))) {
            *target = (struct target){.name = model_name(model), .model = model};
            return true;
        }
    }

    struct profile profile;
    errno = 0;
    if (profile_load(&profile, name, err)) {
        *target = (struct target){.name = name, .model = MODEL_ANY, .has_profile = true, .profile = profile};
        return true;
    }
    if (errno == ENOENT && !strpbrk(name, "./\\"))
        return error_set(err, "there is no target %s: give any, steam-deck, amd, intel, nvidia or a profile's path",
                         name);
    return false;
}

enum target_answer target_need(const struct target *target, const struct resource_desc *desc, struct footprint *need)
{
    const struct footprint *measured = profile_find(&target->profile, desc);

    if (measured && measured->size == PROFILE_REFUSED)
        return TARGET_REFUSED;
    if (measured) {
        *need = *measured;
        return TARGET_MEASURED;
    }
    return model_bound(target->model, desc, need) ? TARGET_BOUNDED : TARGET_UNKNOWN;
}

struct feature_range target_feature(const struct target *target, enum feature feature)
{
    const struct features *measured = &target->profile.features;
    struct feature_range range = model_features[feature];

    if (measured->is_known[feature])
        return (struct feature_range){measured->levels[feature], measured->levels[feature]};
    if (target->has_profile)
        range.most = UINT32_MAX;
    if (target->model == MODEL_STEAM_DECK)
        range.least = max_u64(range.least, steam_deck_least[feature]);
    return range;
}

uint64_t target_memory(const struct target *target)
{
    return target->model == MODEL_STEAM_DECK ? STEAM_DECK_MEMORY : target->profile.features.memory;
}

void target_close(struct target *target)
{
    profile_free(&target->profile);
}
