#include "render/captures/faults.h"

#include "base/text.h"
#include "layout/describe.h"

char *fault_describe(const struct capture *capture, const struct fault *fault)
{
    if (!fault->placement)
        return xformat("the driver refuses this resource: %s",
                       resource_describe(&capture->descriptions.items[fault->description].desc).text);

    struct label what = capture_placement_label(capture, fault->placement),
                 heap = capture_heap_label(capture, fault->heap);
    struct short_text offset = text_count(fault->placement->offset), size = text_count(fault->need.size);
    struct short_text lack = text_count(fault->bytes_short), alignment = text_bytes(fault->need.alignment);
    const char *needs = fault->certain ? "needs" : "may need";

    switch (fault->kind) {
    case FAULT_PAST_END:
        return xformat("%s %s %s bytes at offset %s, but %s has %s: %s bytes short", what.text, needs, size.text,
                       offset.text, heap.text, text_count(fault->heap->size).text, lack.text);
    case FAULT_MISALIGNED:
        return xformat("%s is misaligned: it %s an alignment of %s, but is at offset %s of %s", what.text, needs,
                       alignment.text, offset.text, heap.text);
    case FAULT_HEAP_MISALIGNED:
        return xformat("%s is misaligned: it %s an alignment of %s, but %s has %s", what.text, needs, alignment.text,
                       heap.text, text_bytes(fault->heap->alignment).text);
    case FAULT_OVERLAP:
        return xformat("%s %s %s bytes at offset %s of %s, and overlaps %s: %s bytes short%s", what.text, needs,
                       size.text, offset.text, heap.text, capture_placement_label(capture, fault->other).text,
                       lack.text, fault->may_be_alias ? ", unless the two were aliases at capture" : "");
    default:
        return xformat("the driver refuses %s, wherever it is placed", what.text);
    }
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
