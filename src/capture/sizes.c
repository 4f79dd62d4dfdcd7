#include "capture/sizes.h"

static uint64_t hash_as_placed(struct resource_desc desc)
{
    desc.alignment = desc.alignment ? desc.alignment : resource_default_alignment(&desc);
    return hash_bytes(&desc, sizeof(desc));
}

/* Allocators ask with an alignment of 0, and then create the resource with the alignment that they were told. */
static struct footprint *answers_at_capture(const struct capture *capture)
{
    const struct description *descriptions = capture->descriptions.items;
    struct footprint *answers = xcalloc(capture->descriptions.count, sizeof(*answers));
    struct map asked = {0};

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        if (descriptions[i].asked.size)
            map_put(&asked, hash_as_placed(descriptions[i].desc), 0, i + 1);
    }
    for (size_t i = 0; i < capture->descriptions.count; i++) {
        uint64_t twin = descriptions[i].asked.size ? i + 1 : map_get(&asked, hash_as_placed(descriptions[i].desc), 0);
        if (twin)
            answers[i] = descriptions[twin - 1].asked;
    }
    map_free(&asked);
    return answers;
}

static struct footprint find_usable(const struct profile *profile, const struct resource_desc *desc)
{
    const struct footprint *row = profile ? profile_find(profile, desc) : NULL;
    return row && row->size != PROFILE_REFUSED ? *row : (struct footprint){0};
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
