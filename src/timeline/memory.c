#include "timeline/memory.h"

#include "base/text.h"
#include "timeline/query.h"

#include <string.h>

#define HEAP_KIND(name)                           \
    {                                             \
        name, COUNTER_MEMORY_PREFIX name " heaps" \
    }

static const struct {
    const char *name, *counter;
} heap_kinds[HEAP_KINDS] = {
    HEAP_KIND("default"), HEAP_KIND("upload"), HEAP_KIND("readback"), HEAP_KIND("custom"), HEAP_KIND("GPU upload"),
};

const char *heap_kind_name(enum heap_kind kind)
{
    return heap_kinds[kind].name;
}

const char *heap_kind_counter(enum heap_kind kind)
{
    return heap_kinds[kind].counter;
}

void memory_use_free(struct memory_use *use)
{
    ARRAY_EACH (holder, &use->holders)
        array_free(&holder->levels);
    array_free(&use->holders);
    array_free(&use->failures);
}

void memory_use_copy(struct memory_use *to, const struct memory_use *from, const uint32_t *strings)
{
    to->is_recorded = from->is_recorded;
    to->has_lost_holders = from->has_lost_holders;
    memcpy(to->unseen_failures, from->unseen_failures, sizeof(to->unseen_failures));
    ARRAY_EACH (holder, &from->holders) {
        struct holder copy = {strings[holder->name], strings[holder->key], holder->is_heap, holder->is_named,
                              holder->heap_kinds};

        ARRAY_EACH (level, &holder->levels)
            array_add(&copy.levels, *level);
        array_add(&to->holders, copy);
    }
    ARRAY_EACH (failure, &from->failures) {
        struct memory_failure copy = *failure;

        copy.call = strings[failure->call];
        copy.result = strings[failure->result];
        copy.place = strings[failure->place];
        array_add(&to->failures, copy);
    }
}

struct holder_level holder_at(const struct holder *holder, int64_t time)
{
    size_t later = array_search(&holder->levels, time, time + 1);

    return later ? holder->levels.items[later - 1] : (struct holder_level){0};
}

const struct track *memory_counter(const struct timeline *timeline, uint32_t process, const char *name)
{
    uint32_t text = intern_find(&timeline->strings, name, strlen(name));
    uint32_t id = text ? map_get(&timeline->track_ids, (uint64_t)TRACK_COUNTER << 32 | process, text) : 0;

    return id && timeline_track(timeline, id)->samples.count ? timeline_track(timeline, id) : NULL;
}

bool memory_is_derived_counter(const char *name)
{
    return text_starts_with(name, COUNTER_MEMORY_PREFIX);
}

static double highest(const struct track *track)
{
    double most = 0;

    for (size_t i = 0; track && i < track->samples.count; i++)
        most = track->samples.items[i].value > most ? track->samples.items[i].value : most;
    return most;
}

struct sample *gauge_excess(struct gauge gauge, size_t *count)
{
    sample_list excess = {0};

    for (size_t used = 0, allowed = 0; gauge.usage && gauge.budget;) {
        const sample_list *usage = &gauge.usage->samples, *budget = &gauge.budget->samples;
        int64_t time = time_min(used < usage->count ? usage->items[used].time : INT64_MAX,
                                allowed < budget->count ? budget->items[allowed].time : INT64_MAX);

        if (used == usage->count && allowed == budget->count)
            break;
        while (used < usage->count && usage->items[used].time == time)
            used++;
        while (allowed < budget->count && budget->items[allowed].time == time)
            allowed++;
        double limit = budget->items[allowed ? allowed - 1 : 0].value, value = used ? usage->items[used - 1].value : 0;
        array_add(&excess, (struct sample){time, limit > 0 && value > limit ? value - limit : 0});
    }
    *count = excess.count;
    return excess.items;
}

static bool passes_budget(struct gauge gauge)
{
    size_t count, at = 0;
    struct sample *excess = gauge_excess(gauge, &count);

    while (at < count && !excess[at].value)
        at++;
    free(excess);
    return at < count;
}

/* Wine's DXGI has a budget, but counts none of Direct3D 12's memory as used. */
struct gauge memory_gauge(const struct timeline *timeline, uint32_t process)
{
    struct gauge video = {GAUGE_VIDEO_MEMORY, memory_counter(timeline, process, COUNTER_MEMORY),
                          memory_counter(timeline, process, COUNTER_BUDGET)};
    struct gauge vulkan = {GAUGE_VULKAN, memory_counter(timeline, process, COUNTER_VULKAN_USAGE),
                           memory_counter(timeline, process, COUNTER_VULKAN_BUDGET)};
    struct gauge heaps = {GAUGE_DEFAULT_HEAPS, memory_counter(timeline, process, heap_kind_counter(HEAP_DEFAULT)),
                          video.budget};

    if (passes_budget(video))
        return video;
    if (vulkan.usage && vulkan.budget)
        return vulkan;
    return heaps.usage && heaps.budget && !highest(video.usage) ? heaps : video;
}
