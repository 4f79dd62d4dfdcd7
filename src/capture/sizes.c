#include "capture/sizes.h"

static struct footprint find_usable(const struct profile *profile, const struct resource_desc *desc)
{
    const struct footprint *row = profile ? profile_find(profile, desc) : NULL;
    return row && row->size != PROFILE_REFUSED ? *row : (struct footprint){0};
}

struct footprint sizes_find(const struct profile *profile, struct resource_desc desc)
{
    struct footprint own = find_usable(profile, &desc);
    uint64_t usual = resource_default_alignment(&desc);

    if (own.size || (desc.alignment && desc.alignment != usual))
        return own;
    desc.alignment = desc.alignment ? 0 : usual;
    return find_usable(profile, &desc);
}

/* By the capture's own size queries, else by the annotation of `capture`. */
static struct footprint *answers_at_capture(const struct capture *capture)
{
    size_t count = capture->descriptions.count;
    struct footprint *answers = xcalloc(count, sizeof(*answers));
    struct profile asked = {.rows = xcalloc(count, sizeof(struct profile_row))};

    ARRAY_EACH (description, &capture->descriptions) {
        if (description->asked.size)
            asked.rows[asked.count++] = (struct profile_row){description->desc, description->asked};
    }
    profile_sort(&asked);
    for (size_t i = 0; i < count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        answers[i] = description->asked.size ? description->asked : sizes_find(&asked, description->desc);
        if (!answers[i].size)
            answers[i] = sizes_find(&capture->source, description->desc);
    }
    profile_free(&asked);
    return answers;
}

struct captured_size *sizes_captured(const struct capture *capture, const struct profile *source)
{
    struct captured_size *captured = xcalloc(capture->descriptions.count, sizeof(*captured));
    struct footprint *answers = answers_at_capture(capture);

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct resource_desc *desc = &capture->descriptions.items[i].desc;
        struct footprint answer = answers[i].size ? answers[i] : find_usable(source, desc);
        uint64_t size = answer.size ? answer.size : model_packed_size(desc);
        captured[i].size = max_u64(max_u64(size, 1), find_usable(&capture->repaired_for, desc).size);
        captured[i].alignment = answer.alignment;
    }
    free(answers);
    return captured;
}

uint64_t sizes_peak_bytes(const struct capture *capture, const struct captured_size *captured)
{
    uint64_t *sizes = xcalloc(capture->descriptions.count, sizeof(*sizes));

    for (size_t i = 0; i < capture->descriptions.count; i++)
        sizes[i] = min_u64(captured[i].size, HEAP_SIZE_LIMIT);
    uint64_t peak = capture_memory_peak(capture, NULL, sizes, UINT64_MAX).bytes;
    free(sizes);
    return peak;
}

static struct need need_of(const struct resource_desc *desc, struct footprint at_capture, const struct target *target)
{
    struct need need = {0};

    need.answer = target_need(target, desc, &need.footprint);
    if (need.answer == TARGET_REFUSED || need.answer == TARGET_UNKNOWN)
        need.footprint = (struct footprint){0, 1};
    /* Native Windows drivers are in no model, so a bound is never below what the capture's own driver said. */
    if (need.answer == TARGET_BOUNDED || need.answer == TARGET_UNKNOWN)
        need.footprint = footprint_max(need.footprint, at_capture);

    /* Every driver lays a buffer out alike, and reads nothing past its width. */
    if (desc->dimension == RESOURCE_BUFFER && need.answer != TARGET_REFUSED) {
        need.footprint.size = desc->width;
        if (target->has_profile && !(desc->flags & RESOURCE_TIGHT_ALIGNMENT))
            need.answer = TARGET_MEASURED;
    }
    return need;
}

struct need *sizes_needed(const struct capture *capture, const struct target *target)
{
    struct need *needs = xcalloc(capture->descriptions.count, sizeof(*needs));
    struct footprint *answers = answers_at_capture(capture);

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        /* The models are slow, and of a resource outside any heap only a driver's refusal matters. */
        if (description->placed || profile_find(&target->profile, &description->desc))
            needs[i] = need_of(&description->desc, answers[i], target);
        else
            needs[i] = (struct need){{0, 1}, TARGET_UNKNOWN};
    }
    free(answers);
    return needs;
}
