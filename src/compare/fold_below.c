/* Brings what lies below Direct3D to the level that both sides show. */
#include "compare/folder.h"

/* A cause that only one side shows stays apart if it is this many times all in which the other could hold it. */
#define BEYOND_DOUBT 3

/* Nanoseconds a frame on a side's critical path. */
struct path_time {
    double all[SIDES], sampled[SIDES];
};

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

/* The same cause, whatever it lies in. */
static uint32_t add_whole(struct folder *folder, struct cause cause)
{
    struct cause_text text = {causes_text(folder->causes, cause.name), causes_text(folder->causes, cause.detail),
                              .owner = cause.owner};

    return causes_add(folder->causes, cause_is_module(&cause) ? CAUSE_MODULE : cause.kind, 0, text);
}

uint32_t folder_add_layer(struct folder *folder, enum owner owner)
{
    static const char *const names[OWNERS] = {[OWNER_RUNTIME] = "The runtime's code",
                                              [OWNER_DRIVER] = "The driver's code",
                                              [OWNER_SYSTEM] = "The system's code",
                                              [OWNER_RECORDER] = "The recorder's code"};

    return causes_add(folder->causes, CAUSE_MODULE, 0,
                      (struct cause_text){names[owner], FROM_CPU_SAMPLES, .owner = owner});
}

/* A module or a call of Vulkan is one cause, whichever markers and calls its time lies in. */
static void gather(struct folder *folder)
{
    uint32_t *folded = folder->comparer->folded.items;

    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = folder_current(folder, id);
        if (cause_is_module(&cause) && !folder->comparer->comparison->has_cpu_samples)
            folded[id] = cause_without_samples(folder->causes, id);
        else if (cause_is_module(&cause) || is_vulkan_call(&cause))
            folded[id] = cause.owner == OWNER_GAME ? FIXED_OWN : add_whole(folder, cause);
    }
}

/* Two systems, or two drivers, have different modules for the same job. */
static void pair_modules_by_layer(struct folder *folder, is_member_of *is_member, bool is_needed)
{
    if (!is_needed && folder_names_alike(folder, is_member))
        return;
    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = folder_current(folder, id);
        if (is_member(&cause))
            folder->comparer->folded.items[id] = folder_add_layer(folder, cause.owner);
    }
}

/* A side without samples has the time in which a thread did not run as that thread's own. */
static void hide_blocking(struct folder *folder, size_t poorer)
{
    static const uint32_t unseen[] = {FIXED_IN_SYSTEM, FIXED_PREEMPTED};

    for (size_t i = 0; i < COUNT_OF(unseen); i++) {
        if (!folder->totals[poorer][unseen[i]])
            folder->comparer->folded.items[unseen[i]] = FIXED_OWN;
    }
}

static struct path_time *find_path_times(const struct folder *folder)
{
    struct path_time *times = xcalloc(folder->count + 1, sizeof(*times));

    for (size_t index = 0; index < SIDES; index++) {
        const struct side *side = &folder->comparer->comparison->sides[index];
        ARRAY_EACH (run, &side->runs) {
            double weight = 1 / ((double)run->frames.count * (double)side->runs.count);
            ARRAY_EACH (share, &run->shares[MEASURE_FRAME])
                times[share->cause].all[index] += weight * share->critical;
            ARRAY_EACH (sample, &run->cpu_samples)
                times[sample->cause].sampled[index] += weight * (double)run->sample_period;
        }
    }
    return times;
}

/* Whether it lies on the way from Direct3D's calls to the GPU and back, which only Vulkan's calls divide. */
static bool is_under_way(const struct folder *folder, uint32_t id)
{
    const struct cause *cause = causes_get(folder->causes, cause_without_samples(folder->causes, id));
    bool is_added_work = id == FIXED_IN_BATCH || (cause->kind == CAUSE_WORK && cause->owner == OWNER_RUNTIME);

    return cause_is_latency(id) || (is_vulkan_call(cause) && !cause->parent) ||
           (cause->kind == CAUSE_THREAD && cause->owner == OWNER_RUNTIME) ||
           (is_added_work && folder->comparer->comparison->measure == MEASURE_FRAME);
}

/* A side without Vulkan's calls has their time in the Direct3D call around them. Samples tell it apart there, except in
 * Present, and while the thread is blocked. */
static uint32_t hide_nested_call(struct folder *folder, uint32_t call, bool has_run)
{
    const struct cause *cause = causes_get(folder->causes, call);

    if (has_run && folder->comparer->comparison->has_cpu_samples && cause->kind == CAUSE_CALL &&
        cause->owner == OWNER_RUNTIME)
        return folder_add_layer(folder, OWNER_DRIVER);
    return call;
}

static void hide_vulkan_calls(struct folder *folder, size_t poorer)
{
    struct cause_text text = {"The runtime and the driver, outside Direct3D's calls",
                              "their threads, and the latency to the GPU and back", .owner = OWNER_RUNTIME};
    uint32_t under_way = causes_add(folder->causes, CAUSE_WAIT, 0, text), *folded = folder->comparer->folded.items;
    struct path_time *times = find_path_times(folder);
    double doubt = 0;

    for (uint32_t id = 1; id <= folder->count; id++) {
        enum owner owner = causes_get(folder->causes, id)->owner;
        doubt += owner == OWNER_RUNTIME || owner == OWNER_DRIVER || owner == OWNER_UNKNOWN ? times[id].all[poorer] : 0;
    }
    for (uint32_t id = 1; id <= folder->count; id++) {
        struct cause cause = *causes_get(folder->causes, id);
        const struct path_time *time = &times[id];
        if (!time->all[poorer] && time->all[!poorer] > BEYOND_DOUBT * doubt)
            continue;
        if (is_under_way(folder, id))
            folded[id] = under_way;
        else if (cause_is_module(&cause) && cause.parent == FIXED_PRESENT)
            folded[id] = FIXED_PRESENT;
        else if (is_vulkan_call(&cause))
            folded[id] = hide_nested_call(folder, cause.parent, 2 * time->sampled[!poorer] > time->all[!poorer]);
    }
    free(times);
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

void fold_below_direct3d(struct folder *folder)
{
    struct comparison *comparison = folder->comparer->comparison;
    bool lacks_vulkan = lacks_vulkan_calls(folder);

    gather(folder);
    if (folder->has_cpu_samples[0] != folder->has_cpu_samples[1]) {
        hide_blocking(folder, folder->has_cpu_samples[0]);
        comparison_note(comparison, CAVEAT_NO_CPU_SAMPLES, field_side(folder->has_cpu_samples[0]));
    }
    pair_modules_by_layer(folder, is_runtimes_module, false);
    pair_modules_by_layer(folder, is_drivers_module, lacks_vulkan);
    pair_modules_by_layer(folder, is_systems_module, false);
    if (lacks_vulkan) {
        hide_vulkan_calls(folder, folder->times_driver[0]);
        comparison_note(comparison, CAVEAT_NO_VULKAN_CALLS, field_side(folder->times_driver[0]));
    }
}
