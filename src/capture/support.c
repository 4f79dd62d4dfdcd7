#include "capture/support.h"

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
