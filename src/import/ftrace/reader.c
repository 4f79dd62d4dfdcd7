#include "import/ftrace/reader.h"

#include "base/text.h"
#include "import/notes.h"

/* CPUs that begin closer together than this were started together. */
#define START_SLACK NS_PER_MS

void ftrace_init(struct ftrace *ftrace, struct import *import)
{
    *ftrace = (struct ftrace){
        .import = import,
        .timeline = import->timeline,
        .complete_from = -TIME_LIMIT,
        .last_loss = -TIME_LIMIT,
        .markers = markers_for(import),
        .marker_provider = timeline_intern(import->timeline, "trace_marker"),
    };
    import->timeline->system = "Linux";
}

bool ftrace_is_within_limits(const struct ftrace *ftrace)
{
    return import_require_at_most(ftrace->import, ftrace->threads.count, TRACK_LIMIT, "threads") &&
           import_is_within_limits(ftrace->import);
}

bool ftrace_set_clock(struct ftrace *ftrace, struct slice name)
{
    if (slice_is(name, "mono"))
        ftrace->timeline->clock = CLOCK_KIND_MONOTONIC;
    else if (slice_is(name, "mono_raw"))
        ftrace->timeline->clock = CLOCK_KIND_MONOTONIC_RAW;
    else if (slice_is(name, "boot"))
        ftrace->timeline->clock = CLOCK_KIND_BOOT;
    return !slice_is(name, "counter") && !slice_is(name, "uptime") && !slice_is(name, "x86-tsc") &&
           !slice_is(name, "ppc-tb");
}

void ftrace_cpu_seen(struct ftrace *ftrace, uint32_t cpu, int64_t time)
{
    uint64_t known = map_get(&ftrace->cpu_starts, cpu, 0);

    if (!known || (uint64_t)time + 1 < known)
        map_put(&ftrace->cpu_starts, cpu, 0, (uint64_t)time + 1);
}

void ftrace_begin(struct ftrace *ftrace)
{
    int64_t last = 0;

    ftrace->start = TIME_LIMIT;
    for (size_t i = 0; i < ftrace->cpu_starts.capacity; i++) {
        int64_t time = (int64_t)ftrace->cpu_starts.entries[i].value - 1;
        ftrace->start = time < 0 ? ftrace->start : time_min(ftrace->start, time);
        last = time_max(last, time);
    }
    if (!ftrace->nothing_overwritten && last - ftrace->start >= START_SLACK)
        ftrace->complete_from = last;
}

static void count_unknown_layout(struct ftrace *ftrace, uint32_t name)
{
    map_put(&ftrace->unknown_layouts, name, 0, map_get(&ftrace->unknown_layouts, name, 0) + 1);
}

void ftrace_add(struct ftrace *ftrace, const struct ftrace_meaning *meaning, const struct ftrace_event *event)
{
    uint32_t fields = event->numbers_set | event->strings_set;

    timeline_count_event(ftrace->timeline, event->time);
    if (!meaning || import_skips(ftrace->import, event->time))
        return;
    if (!(meaning->needs & ~fields) || (meaning->or_needs && !(meaning->or_needs & ~fields)))
        meaning->read(ftrace, event);
    else
        count_unknown_layout(ftrace, timeline_intern(ftrace->timeline, meaning->name));
}

void ftrace_lose(struct ftrace *ftrace, uint64_t count, int64_t time)
{
    ftrace->lost += min_u64(count, UINT32_MAX);
    ftrace->last_loss = time_max(ftrace->last_loss, time);
}

/* A process is named after its main thread, and else after any. */
static void name_threads(struct ftrace *ftrace)
{
    struct timeline *timeline = ftrace->timeline;

    ARRAY_EACH (entry, &ftrace->threads) {
        const struct ftrace_thread *thread = *entry;
        if (!thread->track)
            continue;
        struct track *track = timeline_track(timeline, thread->track);
        struct process *process = timeline_process(timeline, track->process);
        uint64_t main = map_get(&ftrace->thread_ids, process->pid, 0);

        track->label = track->label ? track->label : timeline_intern(timeline, thread->name);
        if (!process->name && main)
            process->name = timeline_intern(timeline, ftrace->threads.items[main - 1]->name);
        process->name = process->name ? process->name : track->label;
    }
}

static void add_notes(struct ftrace *ftrace)
{
    struct timeline *timeline = ftrace->timeline;

    if (ftrace->complete_from > ftrace->start) {
        timeline->complete_from = time_max(timeline->complete_from, ftrace->complete_from);
        import_note(timeline, ftrace->has_switches || ftrace->lost ? IMPORT_LATE_RINGS : IMPORT_LATE_OR_IDLE_RINGS,
                    field_number(time_ms(ftrace->complete_from - ftrace->start), 3));
    }
    if (ftrace->lost)
        import_note(timeline, IMPORT_KERNEL_LOST_EVENTS);
    for (size_t i = 0; i < ftrace->unknown_layouts.capacity; i++) {
        const struct map_entry *entry = &ftrace->unknown_layouts.entries[i];
        if (entry->value)
            import_note(timeline, IMPORT_UNKNOWN_LAYOUT, field_count(entry->value),
                        field_text(timeline_text(timeline, entry->key[0])));
    }
}

void ftrace_finish(struct ftrace *ftrace)
{
    ftrace->lost = max_u64(ftrace->lost, ftrace->lost_in_all);
    ftrace->timeline->lost += ftrace->lost;
    add_notes(ftrace);
    ftrace_i915_finish(ftrace);
    ftrace_jobs_finish(ftrace);
    ftrace_markers_finish(ftrace);
    ftrace_cpu_finish(ftrace);
    name_threads(ftrace);

    array_free(&ftrace->threads);
    arena_free(&ftrace->arena);
    map_free(&ftrace->thread_ids);
    map_free(&ftrace->cpu_starts);
    map_free(&ftrace->unknown_layouts);
}
