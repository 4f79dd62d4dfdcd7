#include "capture/support.h"

#include "base/text.h"

/* With `is_bound` a model's upper bound stands in for a size that is not measured, and otherwise the texels alone. */
static struct memory_peak find_peak(const struct check *check, const struct capture *capture, bool is_bound)
{
    uint64_t *sizes = xcalloc(capture->descriptions.count, sizeof(*sizes));

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        struct footprint need = check->needs[i].footprint;
        if (!description->created)
            continue;
        if (check->needs[i].answer != TARGET_MEASURED &&
            !(is_bound && model_bound(check->target->model, &description->desc, &need)))
            need.size = model_packed_size(&description->desc);
        sizes[i] = min_u64(need.size, HEAP_SIZE_LIMIT);
    }
    struct memory_peak peak = capture_memory_peak(capture, NULL, sizes, target_memory(check->target));
    free(sizes);
    return peak;
}

/* A profile's memory is what DXGI states, which a driver may exceed. A model's is all that the machine has. */
static void check_memory(struct check *check, const struct capture *capture)
{
    bool is_model = !check->target->has_profile;

    check->peak = find_peak(check, capture, false);
    if (is_model && check->peak.first_over != NEVER) {
        check->memory = VERDICT_WILL_FAIL;
        return;
    }
    if (is_model)
        check->peak = find_peak(check, capture, true);
    if (check->peak.first_over != NEVER)
        check->memory = VERDICT_MAY_FAIL;
}

void check_support(struct check *check, const struct capture *capture)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        struct feature_range offered = target_feature(check->target, feature);
        if (capture->uses[feature].level > offered.most)
            check->features[feature] = VERDICT_WILL_FAIL;
        else if (capture->uses[feature].level > offered.least)
            check->features[feature] = VERDICT_MAY_FAIL;
    }
    if (target_memory(check->target))
        check_memory(check, capture);
}

enum verdict check_support_verdict(const struct check *check)
{
    enum verdict worst = check->memory;

    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
        worst = max_u64(worst, check->features[feature]);
    return worst;
}

static const char *remedy_for(const struct capture *capture, enum feature feature)
{
    if (capture->uses[feature].is_replayers_own)
        return "Replay it on vkd3d-proton";
    switch (feature) {
    case FEATURE_RAY_TRACING:
    case FEATURE_MESH_SHADERS:
    case FEATURE_WORK_GRAPHS:
    case FEATURE_SHADING_RATE:
    case FEATURE_SAMPLER_FEEDBACK:
    case FEATURE_TILING:
        return "Turn it off in the game, or capture again with `dxparity capture --target`, which hides it";
    case FEATURE_GPU_UPLOAD_HEAPS:
        return "Turn on resizable BAR there, or capture again with `dxparity capture --target`, which hides them";
    case FEATURE_HEAP_TIER:
        return "Capture again with `dxparity capture --target`, which lowers the tier that the game sees";
    default:
        return "Use a newer runtime or driver, or capture again with `dxparity capture --target`, which hides it";
    }
}

char *check_describe_feature(const struct capture *capture, const struct check *check, enum feature feature)
{
    const struct feature_use *use = &capture->uses[feature];
    struct feature_range offered = target_feature(check->target, feature);
    struct feature_text used = feature_describe(feature, use->level);
    const char *remedy = remedy_for(capture, feature);

    if (check->features[feature] == VERDICT_WILL_FAIL)
        return xformat("%s needs %s, and the target has %s%s. %s", use->by, used.text,
                       offered.most || feature >= FEATURE_DEVICE ? "only " : "",
                       feature_describe(feature, offered.most).text, remedy);
    if (check->target->has_profile)
        return xformat("%s needs %s, and the profile does not say whether the target has that. `probe` asks it again",
                       use->by, used.text);
    return xformat("%s needs %s, which not every driver of this target has. `probe` asks the real one. %s", use->by,
                   used.text, remedy);
}

char *check_describe_memory(const struct check *check)
{
    return xformat("heaps and committed resources no longer fit in the target's %s of memory, and %s %s at the peak. "
                   "Capture at lower settings",
                   text_bytes(target_memory(check->target)).text,
                   check->memory == VERDICT_WILL_FAIL ? "need" : "may need", text_bytes(check->peak.bytes).text);
}
