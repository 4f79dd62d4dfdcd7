#include "analysis/memory.h"

#include "analysis/analysis.h"

#include <assert.h>
#include <math.h>

/* One counter, or the sum of two. Either may be NULL. */
struct level {
    const struct track *parts[2];
};

struct peak {
    double bytes;
    struct interval time;
};

static double level_at(const void *source, int64_t time)
{
    const struct level *level = source;
    double sum = 0;

    for (size_t i = 0; i < COUNT_OF(level->parts); i++)
        sum += level->parts[i] ? counter_at(&level->parts[i]->samples, time) : 0;
    return sum;
}

static double holder_bytes_at(const void *holder, int64_t time)
{
    return (double)holder_at(holder, time).bytes;
}

/* For a sum, its time is that of one part's sample. */
static struct peak find_peak(struct level level, struct interval range)
{
    struct peak peak = {-1};

    for (size_t part = 0; part < COUNT_OF(level.parts); part++) {
        const sample_list *samples = level.parts[part] ? &level.parts[part]->samples : &(sample_list){0};
        size_t later = array_search(samples, time, range.start + 1);

        for (size_t i = later ? later - 1 : 0;
             i < samples->count && (i <= later || samples->items[i].time <= range.end); i++) {
            int64_t start = time_min(time_max(samples->items[i].time, range.start), range.end);
            int64_t end = i + 1 < samples->count ? time_min(samples->items[i + 1].time - 1, range.end) : range.end;

            if (level_at(&level, start) > peak.bytes)
                peak = (struct peak){level_at(&level, start), {start, time_max(start, end)}};
        }
    }
    return peak;
}

static double peak_bytes(const struct track *track, struct interval range)
{
    return track ? find_peak((struct level){{track}}, range).bytes : 0;
}

/* A program frees its memory after its last frame. Without frames, that is the fall with which the level ends. */
static struct interval growth_time(const struct process_summary *summary, const struct track *track,
                                   struct interval range)
{
    const struct sample *first = track->samples.items, *last = array_last(&track->samples);

    if (summary->frames.count > 1)
        return interval_clip(range, (struct interval){time_max(first->time, summary->frames.items->frame->start),
                                                      array_last(&summary->frames)->end});
    while (first < last && !first->value)
        first++;
    int64_t end = range.end;
    for (; last > first && last->value < last[-1].value; last--)
        end = last->time - 1;
    return interval_clip(range, (struct interval){first->time, end});
}

/* A leak levels off too, once there is nothing left to take. */
static struct growth find_growth(struct process_summary *summary, struct level level, struct interval time)
{
    struct memory_summary *memory = &summary->memory;
    struct growth growth = growth_find(level_at, &level, time, summary);
    int64_t full_at = time.end;

    ARRAY_EACH (group, &memory->failures) {
        if (group->first->lacks_memory && !group->first->fell_back)
            full_at = time_min(full_at, group->first->time);
    }
    if (growth.kind == GROWTH_STEADY || full_at == time.end)
        return growth;
    struct growth before =
        growth_find(level_at, &level, interval_clip(time, (struct interval){time.start, full_at}), summary);
    memory->grew_until_failure |= before.kind == GROWTH_STEADY;
    return before.kind == GROWTH_STEADY ? before : growth;
}

static uint64_t most_bytes(const struct holder *holder, struct interval range)
{
    uint64_t most = holder_at(holder, range.start).bytes;

    ARRAY_EACH (level, &holder->levels)
        most = level->time > range.start && level->time <= range.end ? max_u64(most, level->bytes) : most;
    return most;
}

static bool is_chief(const struct holder_share *share)
{
    return share->bytes || share->growth.kind == GROWTH_STEADY;
}

static int compare_shares(const void *left, const void *right)
{
    const struct holder_share *a = left, *b = right;

    return a->bytes != b->bytes ? compare_u64(b->bytes, a->bytes) : is_chief(b) - is_chief(a);
}

/* Holders are read at the peak's end, by when what was created last has its name. */
static void find_holders(struct process_summary *summary, const struct memory_use *use, int64_t peak_end,
                         struct interval range, struct interval time)
{
    struct memory_summary *memory = &summary->memory;

    ARRAY_EACH (holder, &use->holders) {
        struct holder_level level = holder_at(holder, peak_end);
        struct holder_share share = {holder, level.bytes, level.count, most_bytes(holder, range), {GROWTH_NONE}};

        if (memory->growth.kind == GROWTH_UNKNOWN)
            share.growth.kind = GROWTH_UNKNOWN;
        else if (share.most_bytes >= GROWTH_LEAST_BYTES && holder->levels.count > 2)
            share.growth = growth_find(holder_bytes_at, holder, time, summary);
        if (memory->growth.kind == GROWTH_STEADY)
            share.gain =
                holder_bytes_at(holder, memory->growth.time.end) - holder_bytes_at(holder, memory->growth.time.start);
        memory->chief_holders += is_chief(&share);
        if (share.most_bytes)
            array_add(&memory->holders, share);
    }
    array_sort(&memory->holders, compare_shares);
}

static void measure_heaps(const struct timeline *timeline, struct process_summary *summary, struct interval range)
{
    struct memory_summary *memory = &summary->memory;
    struct level all = {{memory_counter(timeline, summary->process, COUNTER_HEAPS)}};

    memory->has_heaps = all.parts[0];
    if (!memory->has_heaps)
        return;
    struct peak peak = find_peak(all, range);
    struct interval time = growth_time(summary, all.parts[0], range);
    memory->peak = peak.bytes;
    memory->peak_time = peak.time.start;
    memory->at_start = level_at(&all, time.start);
    memory->at_end = level_at(&all, time.end);
    for (enum heap_kind kind = 0; kind < HEAP_KINDS; kind++) {
        struct level level = {{memory_counter(timeline, summary->process, heap_kind_counter(kind))}};
        memory->peak_by_kind[kind] = level_at(&level, peak.time.end);
    }
    memory->growth = find_growth(summary, all, time);
    time.end = memory->growth.time.end;
    find_holders(summary, &timeline_process(timeline, summary->process)->memory, peak.time.end, range, time);
}

static void measure_vulkan(const struct timeline *timeline, struct process_summary *summary, struct interval range)
{
    struct memory_summary *memory = &summary->memory;
    struct level all = {{memory_counter(timeline, summary->process, COUNTER_VULKAN_LOCAL),
                         memory_counter(timeline, summary->process, COUNTER_VULKAN_SYSTEM)}};

    memory->has_vulkan = all.parts[0];
    if (!memory->has_vulkan)
        return;
    memory->vulkan_peak = find_peak(all, range).bytes;
    memory->vulkan_local = peak_bytes(all.parts[0], range);
    memory->vulkan_system = peak_bytes(all.parts[1], range);
    memory->fallen_back = peak_bytes(memory_counter(timeline, summary->process, COUNTER_VULKAN_FALLEN_BACK), range);
    memory->vulkan_growth = find_growth(summary, all, growth_time(summary, all.parts[0], range));
}

static void measure_budget(const struct timeline *timeline, struct process_summary *summary, struct interval range)
{
    struct memory_summary *memory = &summary->memory;
    struct gauge gauge = memory_gauge(timeline, summary->process);
    size_t count;

    if (!gauge.usage)
        return;
    struct sample *excess = gauge_excess(gauge, &count);
    int64_t worst_at = find_peak((struct level){{gauge.usage}}, range).time.start;
    double worst = 0;

    for (size_t i = 0; i < count && excess[i].time <= range.end; i++) {
        struct interval time = {excess[i].time, i + 1 < count ? excess[i + 1].time : timeline->end};

        if (excess[i].value <= 0 || (time.start < range.start && time.end <= range.start))
            continue;
        if (!summary->over_budget) {
            memory->passed_at = time_max(time.start, range.start);
            memory->starts_over_budget = !i || time.start < range.start || excess[i - 1].value > 0;
        }
        summary->over_budget += time_max(1, interval_length(interval_clip(time, range)));
        worst_at = excess[i].value > worst ? time_max(time.start, range.start) : worst_at;
        worst = fmax(worst, excess[i].value);
    }
    memory->gauge = gauge.kind;
    summary->peak_memory = counter_at(&gauge.usage->samples, worst_at);
    summary->peak_budget = gauge.budget ? counter_at(&gauge.budget->samples, worst_at) : 0;
    free(excess);
}

static int compare_groups(const void *left, const void *right)
{
    return compare_u64(((const struct failure_group *)right)->count, ((const struct failure_group *)left)->count);
}

static void group_failures(struct memory_summary *memory, const struct memory_use *use, struct interval range)
{
    struct map ids = {0};

    ARRAY_EACH (failure, &use->failures) {
        uint64_t key = (uint64_t)failure->call << 32 | failure->result, subkey = 2 * (uint64_t)failure->place;
        if (failure->time < range.start || failure->time > range.end)
            continue;
        uint64_t id = map_get(&ids, key, subkey + failure->fell_back);
        if (!id) {
            array_add(&memory->failures, (struct failure_group){failure, .least_bytes = UINT64_MAX});
            map_put(&ids, key, subkey + failure->fell_back, id = memory->failures.count);
        }
        assert(memory->failures.items);
        struct failure_group *group = &memory->failures.items[id - 1];
        group->last = failure;
        group->count++;
        group->least_bytes = min_u64(group->least_bytes, failure->bytes);
        group->most_bytes = max_u64(group->most_bytes, failure->bytes);
        memory->fell_back += failure->fell_back;
        memory->failed[failure->source] += !failure->fell_back;
    }
    array_sort(&memory->failures, compare_groups);
    map_free(&ids);
}

void memory_find(const struct analysis *analysis, struct process_summary *summary)
{
    const struct timeline *timeline = analysis->timeline;
    struct interval range = interval_clip(analysis->options.range, (struct interval){timeline->start, timeline->end});

    summary->memory = (struct memory_summary){.peak = NAN,
                                              .at_start = NAN,
                                              .at_end = NAN,
                                              .vulkan_peak = NAN,
                                              .vulkan_local = NAN,
                                              .vulkan_system = NAN,
                                              .fallen_back = NAN,
                                              .passed_at = TIME_UNKNOWN};
    group_failures(&summary->memory, &timeline_process(timeline, summary->process)->memory, range);
    measure_heaps(timeline, summary, range);
    measure_vulkan(timeline, summary, range);
    measure_budget(timeline, summary, range);
}

void memory_summary_free(struct memory_summary *memory)
{
    array_free(&memory->holders);
    array_free(&memory->failures);
}
