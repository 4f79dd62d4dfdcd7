#include "import/ftrace/reader.h"

#include "base/text.h"

/* CPUs that begin closer together than this were started together. */
#define START_SLACK NS_PER_MS

#define THREAD_LIMIT 250000

void ftrace_init(struct ftrace *ftrace, struct import *import)
{
    *ftrace = (struct ftrace){
        .import = import,
        .timeline = import->timeline,
        .complete_from = -TIME_LIMIT,
        .last_loss = -TIME_LIMIT,
        .markers = {import->timeline, .providers = import->providers},
        .marker_provider = timeline_intern(import->timeline, "trace_marker"),
    };
}

bool ftrace_is_within_limits(const struct ftrace *ftrace)
{
    return import_require_at_most(ftrace->import, ftrace->threads.count, THREAD_LIMIT, "threads") &&
           import_is_within_limits(ftrace->import) &&
           import_require_room(ftrace->import, ftrace->jobs.all.count * WEIGHT_JOB);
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
    if (!meaning)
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

struct ftrace_thread *ftrace_thread(struct ftrace *ftrace, uint32_t tid)
{
    uint64_t id = map_get(&ftrace->thread_ids, tid, 0);

    if (!id) {
        array_add(&ftrace->threads, arena_alloc(&ftrace->arena, sizeof(struct ftrace_thread)));
        (*array_last(&ftrace->threads))->tid = tid;
        map_put(&ftrace->thread_ids, tid, 0, id = ftrace->threads.count);
    }
    return ftrace->threads.items[id - 1];
}

void ftrace_thread_name(struct ftrace_thread *thread, struct slice name)
{
    size_t size = min_u64(name.size, sizeof(thread->name) - 1);

    if (size && !slice_is(name, "<...>")) {
        memcpy(thread->name, name.text, size);
        thread->name[size] = 0;
    }
}

uint32_t ftrace_thread_track(struct ftrace *ftrace, struct ftrace_thread *thread)
{
    if (!thread->track) {
        uint32_t process = timeline_add_process(ftrace->timeline, thread->tgid ? thread->tgid : thread->tid);
        thread->track = timeline_add_track(ftrace->timeline, TRACK_THREAD, process, thread->tid);
    }
    return thread->track;
}

uint32_t ftrace_thread_process(struct ftrace *ftrace, struct ftrace_thread *thread)
{
    uint32_t track = ftrace_thread_track(ftrace, thread);
    return timeline_track(ftrace->timeline, track)->process;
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
        timeline_note(timeline,
                      "The kernel's trace is incomplete for its first %.3f ms, until every CPU's ring has begun%s.",
                      time_ms(ftrace->complete_from - ftrace->start),
                      ftrace->has_switches || ftrace->lost ? ": frame times and blocked threads count only after that"
                                                           : ", unless those CPUs had nothing to record");
    }
    if (ftrace->lost)
        timeline_note(timeline,
                      "The kernel lost events: record with a larger buffer (trace-cmd's -b, or buffer_size_kb).");
    for (size_t i = 0; i < ftrace->unknown_layouts.capacity; i++) {
        const struct map_entry *entry = &ftrace->unknown_layouts.entries[i];
        if (entry->value)
            timeline_note(timeline, "%s %s event%s of an unknown layout: counted, but not read.",
                          text_count(entry->value).text, timeline_text(timeline, entry->key[0]),
                          text_plural(entry->value));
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
