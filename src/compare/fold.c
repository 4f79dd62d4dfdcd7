/* What only one side tells apart would seem to vanish from the other. So it is compared as a whole. */
#include "compare/folder.h"

static bool is_gpu_work(const struct cause *cause)
{
    return cause->kind == CAUSE_PASS || cause->kind == CAUSE_WORK;
}

static bool is_direct3d_call(const struct cause *cause)
{
    return (cause->kind == CAUSE_CALL && !is_vulkan_call(cause)) || cause->kind == CAUSE_RECORDING;
}

static bool is_marker(const struct cause *cause)
{
    return cause->kind == CAUSE_MARKER;
}

static bool is_worker(const struct cause *cause)
{
    return cause->kind == CAUSE_WORKER;
}

static void fold_members(struct folder *folder, is_member_of *is_member, uint32_t whole)
{
    uint32_t *folded = folder->comparer->folded.items;

    for (uint32_t id = 1; id <= folder->count; id++)
        folded[id] = is_member(causes_get(folder->causes, folded[id])) ? whole : folded[id];
}

/* With samples on both sides the CPU's time still has its layers. */
static void hide_direct3d_calls(struct folder *folder)
{
    bool by_layer = folder->comparer->comparison->has_cpu_samples;

    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = folder_current(folder, id);
        uint32_t *folded = &folder->comparer->folded.items[id];
        bool is_runtimes = cause.owner == OWNER_RUNTIME && cause.kind == CAUSE_THREAD;
        if (by_layer && cause.owner != OWNER_UNKNOWN &&
            (cause_is_module(&cause) || is_direct3d_call(&cause) || is_runtimes))
            *folded = folder_add_layer(folder, cause.owner);
        else if (is_direct3d_call(&cause) || *folded == FIXED_BEFORE_LIST || (!by_layer && *folded == FIXED_OWN))
            *folded = FIXED_CPU;
    }
}

static void survey(struct folder *folder)
{
    struct comparison *comparison = folder->comparer->comparison;

    for (size_t side = 0; side < SIDES; side++) {
        folder->totals[side] = xcalloc(folder->count + 1, sizeof(double));
        folder->has_cpu_samples[side] = folder->times_driver[side] = folder->times_calls[side] = !comparison->is_coarse;
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            ARRAY_EACH (share, &run->shares[comparison->measure])
                folder->totals[side][share->cause] += share->total;
            folder->has_cpu_samples[side] &= run->sample_period > 0;
            folder->times_driver[side] &= run->times_driver;
            folder->times_calls[side] &= run->times_calls;
        }
    }
    comparison->has_cpu_samples = folder->has_cpu_samples[0] && folder->has_cpu_samples[1];
}

void fold_to_common_detail(struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    struct folder folder = {comparer, &comparison->causes, comparison->causes.all.count};

    for (uint32_t id = 0; id <= folder.count; id++)
        array_add(&comparer->folded, id);
    survey(&folder);
    fold_below_direct3d(&folder);
    if (!folder_names_alike(&folder, is_gpu_work)) {
        fold_members(&folder, is_gpu_work, FIXED_GPU);
        comparison_note(comparison, CAVEAT_UNLIKE_PASSES);
    }

    bool is_vulkan_only =
        folder.times_driver[0] && folder.times_driver[1] && folder.times_calls[0] != folder.times_calls[1];
    if (is_vulkan_only || !folder_names_alike(&folder, is_direct3d_call)) {
        hide_direct3d_calls(&folder);
        comparison_note(comparison, (comparison->has_cpu_samples ? CAVEAT_CALLS_BY_LAYER : CAVEAT_UNLIKE_CALLS));
    }
    if (!folder_names_alike(&folder, is_marker)) {
        fold_members(&folder, is_marker, comparer->folded.items[FIXED_OWN]);
        comparison_note(comparison, CAVEAT_UNLIKE_MARKERS);
    }
    if (!folder_names_alike(&folder, is_worker))
        fold_members(&folder, is_worker, FIXED_THREADS);
    while (comparer->folded.count <= comparison->causes.all.count)
        array_add(&comparer->folded, comparer->folded.count);
    free(folder.totals[0]);
    free(folder.totals[1]);
}
