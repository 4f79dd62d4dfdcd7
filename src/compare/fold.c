/* What only one side tells apart would seem to vanish from the other. So it is compared as a whole. */
#include "compare/comparer.h"

/* The sides name things alike if this share of either's time is in causes that both have. */
#define COMMON_SHARE 0.5

struct folder {
    struct comparer *comparer;
    struct causes *causes;
    uint32_t count;        /* of the causes that the runs have; folding adds others */
    double *totals[SIDES]; /* by those */

    /* By side: whether all of its runs have it. */
    bool has_cpu_samples[SIDES], times_driver[SIDES], times_calls[SIDES];
};

typedef bool is_member_of(const struct cause *cause);

static bool is_gpu_work(const struct cause *cause)
{
    return cause->kind == CAUSE_PASS || cause->kind == CAUSE_WORK;
}

static bool is_vulkan_call(const struct cause *cause)
{
    return (cause->kind == CAUSE_CALL || cause->kind == CAUSE_WAIT) && cause->owner == OWNER_DRIVER;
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

static bool is_runtimes_module(const struct cause *cause)
{
    return cause_is_module(cause) && cause->owner == OWNER_RUNTIME;
}

static bool is_drivers_module(const struct cause *cause)
{
    return cause_is_module(cause) && cause->owner == OWNER_DRIVER;
}

static bool is_systems_module(const struct cause *cause)
{
    return cause_is_module(cause) && cause->owner == OWNER_SYSTEM;
}

/* What the cause counts as so far. The copy outlasts further causes. */
static struct cause current(const struct folder *folder, uint32_t id)
{
    return *causes_get(folder->causes, folder->comparer->folded.items[id]);
}

static bool is_named_alike(const struct folder *folder, is_member_of *is_member)
{
    double(*totals)[SIDES] = xcalloc(folder->causes->all.count + 1, sizeof(*totals));
    double all[SIDES] = {0}, common[SIDES] = {0};

    for (uint32_t id = 1; id <= folder->count; id++) {
        for (size_t side = 0; side < SIDES; side++)
            totals[folder->comparer->folded.items[id]][side] += folder->totals[side][id];
    }
    for (uint32_t id = 1; id <= folder->causes->all.count; id++) {
        for (size_t side = 0; side < SIDES && is_member(causes_get(folder->causes, id)); side++) {
            all[side] += totals[id][side];
            common[side] += totals[id][!side] > 0 ? totals[id][side] : 0;
        }
    }
    free(totals);
    return all[0] + all[1] <= 0 || common[0] > COMMON_SHARE * all[0] || common[1] > COMMON_SHARE * all[1];
}

static void fold_members(struct folder *folder, is_member_of *is_member, uint32_t whole)
{
    uint32_t *folded = folder->comparer->folded.items;

    for (uint32_t id = 1; id <= folder->count; id++)
        folded[id] = is_member(causes_get(folder->causes, folded[id])) ? whole : folded[id];
}

static uint32_t add_like(struct folder *folder, struct cause cause, enum cause_kind kind, uint32_t parent)
{
    struct cause_text text = {causes_text(folder->causes, cause.name), causes_text(folder->causes, cause.detail),
                              .owner = cause.owner};

    return causes_add(folder->causes, kind, parent, text);
}

/* All of a layer's modules, in a timed call or with 0 outside those. */
static uint32_t add_layer(struct folder *folder, enum owner owner, uint32_t call)
{
    static const char *const names[OWNERS] = {[OWNER_RUNTIME] = "The runtime's code",
                                              [OWNER_DRIVER] = "The driver's code",
                                              [OWNER_SYSTEM] = "The system's code",
                                              [OWNER_RECORDER] = "The recorder's code"};

    return causes_add(folder->causes, call ? CAUSE_MODULE_IN_CALL : CAUSE_MODULE, call,
                      (struct cause_text){names[owner], FROM_CPU_SAMPLES, .owner = owner});
}

/* Outside timed calls a module is one cause, whichever markers and tallied calls its time was taken from. */
static void gather_modules(struct folder *folder)
{
    uint32_t *folded = folder->comparer->folded.items;

    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = current(folder, id);
        if (cause_is_module(&cause) && !folder->comparer->comparison->has_cpu_samples)
            folded[id] = cause_without_samples(folder->causes, id);
        else if (cause.kind == CAUSE_MODULE)
            folded[id] = cause.owner == OWNER_GAME ? FIXED_OWN : add_like(folder, cause, CAUSE_MODULE, 0);
    }
}

/* Two systems, or two drivers, have different modules for the same job. */
static void pair_modules_by_layer(struct folder *folder, is_member_of *is_member, bool is_needed)
{
    if (!is_needed && is_named_alike(folder, is_member))
        return;
    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = current(folder, id);
        if (is_member(&cause))
            folder->comparer->folded.items[id] = add_layer(folder, cause.owner, cause.parent);
    }
}

/* By cause: its time on the critical path, less twice what the CPU samples there show. Negative if it mostly ran. */
static double *find_blocked_time(const struct folder *folder)
{
    double *blocked = xcalloc(folder->count + 1, sizeof(*blocked));

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &folder->comparer->comparison->sides[side].runs) {
            ARRAY_EACH (share, &run->shares[MEASURE_FRAME])
                blocked[share->cause] += share->critical;
            ARRAY_EACH (sample, &run->cpu_samples)
                blocked[sample->cause] -= 2 * (double)run->sample_period;
        }
    }
    return blocked;
}

/* A side without Vulkan's calls has their time in the Direct3D call around them, where only samples tell it apart, and
 * only while the thread runs. That of the runtime's own threads it has as latency. */
static void hide_vulkan_calls(struct folder *folder)
{
    struct cause_text text = {"The runtime and the driver, outside Direct3D's calls",
                              "their threads, and the latency of submissions", .owner = OWNER_RUNTIME};
    uint32_t below = causes_add(folder->causes, CAUSE_WAIT, 0, text), *folded = folder->comparer->folded.items;
    double *blocked = find_blocked_time(folder);

    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = *causes_get(folder->causes, cause_without_samples(folder->causes, id));
        bool ran = folder->comparer->comparison->has_cpu_samples && blocked[id] < 0;
        if (is_vulkan_call(&cause) && cause.parent)
            folded[id] = ran ? add_layer(folder, OWNER_DRIVER, cause.parent) : folded[cause.parent];
        else if (is_vulkan_call(&cause) || id == FIXED_LAUNCH ||
                 (cause.kind == CAUSE_THREAD && cause.owner == OWNER_RUNTIME))
            folded[id] = below;
    }
    free(blocked);
}

/* With samples on both sides the CPU's time still has its layers. */
static void hide_direct3d_calls(struct folder *folder)
{
    bool by_layer = folder->comparer->comparison->has_cpu_samples;

    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = current(folder, id);
        uint32_t *folded = &folder->comparer->folded.items[id];
        bool is_runtimes = cause.owner == OWNER_RUNTIME && cause.kind == CAUSE_THREAD;
        if (is_vulkan_call(&cause))
            *folded = add_like(folder, cause, cause.kind, 0);
        else if (by_layer && cause.owner != OWNER_UNKNOWN && cause.owner != OWNER_GAME &&
                 (cause_is_module(&cause) || is_direct3d_call(&cause) || is_runtimes))
            *folded = add_layer(folder, cause.owner, 0);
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

/* Whether some run times Vulkan's calls, and another does not. */
static bool lacks_vulkan_calls(const struct folder *folder)
{
    const struct comparison *comparison = folder->comparer->comparison;
    bool has_some = false;

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            has_some |= run->times_driver;
    }
    return has_some && !comparison->is_coarse && !(folder->times_driver[0] && folder->times_driver[1]);
}

static void fold_below_direct3d(struct folder *folder)
{
    struct comparison *comparison = folder->comparer->comparison;
    bool lacks_vulkan = lacks_vulkan_calls(folder);

    gather_modules(folder);
    if (folder->has_cpu_samples[0] != folder->has_cpu_samples[1])
        comparison_note(comparison, CAVEAT_NO_CPU_SAMPLES, field_side(folder->has_cpu_samples[0]));
    pair_modules_by_layer(folder, is_runtimes_module, false);
    pair_modules_by_layer(folder, is_drivers_module, lacks_vulkan);
    pair_modules_by_layer(folder, is_systems_module, false);
    if (lacks_vulkan) {
        hide_vulkan_calls(folder);
        comparison_note(comparison, CAVEAT_NO_VULKAN_CALLS, field_side(folder->times_driver[0]));
    }
}

void fold_to_common_detail(struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    struct folder folder = {comparer, &comparison->causes, comparison->causes.all.count};

    for (uint32_t id = 0; id <= folder.count; id++)
        array_add(&comparer->folded, id);
    survey(&folder);
    fold_below_direct3d(&folder);
    if (!is_named_alike(&folder, is_gpu_work)) {
        fold_members(&folder, is_gpu_work, FIXED_GPU);
        comparison_note(comparison, CAVEAT_UNLIKE_PASSES);
    }

    bool is_vulkan_only =
        folder.times_driver[0] && folder.times_driver[1] && folder.times_calls[0] != folder.times_calls[1];
    if (is_vulkan_only || !is_named_alike(&folder, is_direct3d_call)) {
        hide_direct3d_calls(&folder);
        comparison_note(comparison, (comparison->has_cpu_samples ? CAVEAT_CALLS_BY_LAYER : CAVEAT_UNLIKE_CALLS));
    }
    if (!is_named_alike(&folder, is_marker)) {
        fold_members(&folder, is_marker, comparer->folded.items[FIXED_OWN]);
        comparison_note(comparison, CAVEAT_UNLIKE_MARKERS);
    }
    if (!is_named_alike(&folder, is_worker))
        fold_members(&folder, is_worker, FIXED_THREADS);
    while (comparer->folded.count <= comparison->causes.all.count)
        array_add(&comparer->folded, comparer->folded.count);
    free(folder.totals[0]);
    free(folder.totals[1]);
}
