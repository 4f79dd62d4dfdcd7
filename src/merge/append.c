/* Adds aligned traces to one timeline. Of what several show, the richest account is kept. */
#include "merge/merge.h"

#include "timeline/query.h"

#define TWIN_DISTANCE NS_PER_MS /* between two traces' times for one event */
#define TWIN_TRIES 64           /* spans on each side of that time */
#define KIND_BIT(kind) (UINT64_C(1) << (kind))

/* What is kept or left out as a whole. */
enum topic {
    TOPIC_FRAMES,    /* of a process */
    TOPIC_PIPELINES, /* of a process */
    TOPIC_GPU,       /* of a process */
    TOPIC_FLIPS,     /* of a process */
    TOPIC_MARKERS,   /* of a process, with one name */
    TOPIC_COUNTER,   /* likewise */
    TOPIC_CALLS,     /* of a thread */
    TOPIC_DRIVER,    /* of a thread */
    TOPIC_SCHEDULE,  /* of a thread */
    TOPIC_VSYNC,
};

struct subject {
    enum topic topic;
    uint64_t scope;
};

struct merger {
    struct timeline *merged;
    struct source_ids *all; /* the richest first */
    size_t count;
    struct map *kinds;                     /* for each source, by subject: a bit for each kind of span that it has */
    ARRAY(struct keyed) twins[SPAN_KINDS]; /* merged spans by time, listed when first needed */
};

static uint32_t owner_of(const struct source_ids *ids, const struct span *span)
{
    return ids->processes[merge_owner(&ids->source->timeline, span)];
}

static struct subject subject_of(const struct source_ids *ids, const struct span *span)
{
    uint64_t process = owner_of(ids, span);

    if (span->kind == SPAN_PRESENT)
        return (struct subject){TOPIC_FRAMES, process};
    if (span->kind == SPAN_MARKER || span->kind == SPAN_FRAME_MARK)
        return (struct subject){TOPIC_MARKERS, process << 32 | ids->strings[span->name]};
    if (span->kind == SPAN_VSYNC)
        return (struct subject){TOPIC_VSYNC};
    if (span->kind == SPAN_FLIP)
        return (struct subject){TOPIC_FLIPS, process};
    if (timeline_track(&ids->source->timeline, span->track)->kind != TRACK_THREAD)
        return (struct subject){TOPIC_GPU, process};
    if (span_is_drivers(span))
        return (struct subject){TOPIC_DRIVER, ids->tracks[span->track]};
    bool is_scheduling = span->kind == SPAN_RUNNING || span->kind == SPAN_BLOCKED || span->kind == SPAN_OFF_CPU ||
                         (span->kind == SPAN_SIGNAL && !span->object);
    return (struct subject){is_scheduling ? TOPIC_SCHEDULE : TOPIC_CALLS, ids->tracks[span->track]};
}

static struct subject subject_of_counter(const struct source_ids *ids, const struct track *track)
{
    return (struct subject){TOPIC_COUNTER, (uint64_t)ids->processes[track->process] << 32 | ids->strings[track->name]};
}

static void count_kind(struct map *kinds, struct subject subject, enum span_kind kind)
{
    uint64_t known = map_get(kinds, subject.topic, subject.scope);

    if (!(known & KIND_BIT(kind)))
        map_put(kinds, subject.topic, subject.scope, known | KIND_BIT(kind));
}

/* Frames without presents, pipelines and counters have no spans: they count as the poorest kind. */
static void take_census(const struct source_ids *ids, struct map *kinds)
{
    const struct timeline *timeline = &ids->source->timeline;

    ARRAY_EACH (span, &timeline->spans)
        count_kind(kinds, subject_of(ids, span), span->kind);
    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        if (timeline_process(timeline, id)->frames.count)
            count_kind(kinds, (struct subject){TOPIC_FRAMES, ids->processes[id]}, SPAN_MARKER);
        if (timeline_process(timeline, id)->pipelines.count)
            count_kind(kinds, (struct subject){TOPIC_PIPELINES, ids->processes[id]}, SPAN_MARKER);
    }
    ARRAY_EACH (track, &timeline->tracks) {
        if (track->samples.count)
            count_kind(kinds, subject_of_counter(ids, track), SPAN_MARKER);
    }
}

/* Passes beat bare work, which beats untimed packets, presents beat a log's frames, and a scheduler's view beats
 * a recording's waits. Ties go to the richer trace. */
static int worth(uint64_t kinds)
{
    return !!kinds + !!(kinds & KIND_BIT(SPAN_PRESENT)) + !!(kinds & KIND_BIT(SPAN_WORK)) +
           !!(kinds & KIND_BIT(SPAN_PASS)) + !!(kinds & KIND_BIT(SPAN_RUNNING));
}

/* A process's frames come from one trace, since two would number its swap chains differently. */
static bool is_told_better(const struct merger *merger, size_t index, struct subject subject, int64_t time)
{
    const struct timeline *own = &merger->all[index].source->timeline;
    int own_worth = worth(map_get(&merger->kinds[index], subject.topic, subject.scope));
    int64_t start = subject.topic == TOPIC_FRAMES ? own->start : time;
    int64_t end = subject.topic == TOPIC_FRAMES ? own->end : time;

    for (size_t i = 0; i < merger->count; i++) {
        const struct timeline *other = &merger->all[i].source->timeline;
        if (i != index && start <= other->end && end >= other->start &&
            worth(map_get(&merger->kinds[i], subject.topic, subject.scope)) + (i < index) > own_worth)
            return true;
    }
    return false;
}

/* Queues, engines and displays are added with their first span, so that none is left empty. */
static uint32_t add_track(struct timeline *merged, const struct source_ids *ids, uint32_t id)
{
    const struct track *from = timeline_track(&ids->source->timeline, id);

    if (!ids->tracks[id]) {
        array_add(&merged->tracks, (struct track){from->kind, ids->processes[from->process], from->number,
                                                  ids->strings[from->name], ids->strings[from->label]});
        ids->tracks[id] = merged->tracks.count;
    }
    return ids->tracks[id];
}

static void add_spans(struct merger *merger, size_t index)
{
    const struct source_ids *ids = &merger->all[index];
    const struct timeline *timeline = &ids->source->timeline;

    ARRAY_EACH (from, &timeline->spans) {
        if (merge_is_sync_marker(timeline, from) || is_told_better(merger, index, subject_of(ids, from), from->start))
            continue;
        struct span span = *from;
        span.track = add_track(merger->merged, ids, from->track);
        span.process = owner_of(ids, from);
        span.name = ids->strings[from->name];
        span.detail = ids->strings[from->detail];
        span.object = ids->strings[from->object];
        if (span.kind == SPAN_WORK && span.process)
            timeline_process(merger->merged, span.process)->work_has_gaps |=
                timeline_process(timeline, merge_owner(timeline, from))->work_has_gaps;
        ids->spans[timeline_span_id(timeline, from)] = timeline_add_span(merger->merged, span);
    }
}

/* Traces agree on when a call began, and on when the GPU was done with something. */
static int64_t telling_time(const struct span *span)
{
    return span->kind >= SPAN_PACKET ? span->end : span->start;
}

static uint32_t find_twin(struct merger *merger, const struct span *span, uint32_t process)
{
    const struct timeline *merged = merger->merged;
    __typeof__(merger->twins[0]) *twins = &merger->twins[span->kind];
    int64_t time = telling_time(span), least = TWIN_DISTANCE;
    uint32_t found = 0;

    if (!twins->items) {
        array_reserve(twins, 1);
        ARRAY_EACH (other, &merged->spans) {
            if (other->kind == span->kind)
                array_add(twins, (struct keyed){time_key(telling_time(other)), timeline_span_id(merged, other)});
        }
        sort_keyed(twins->items, twins->count);
    }
    size_t at = search_keyed(twins->items, twins->count, time_key(time));
    size_t first = search_keyed(twins->items, at, time_key(time - least));
    size_t end = min_u64(at + TWIN_TRIES, twins->count);
    for (size_t i = at - min_u64(at - first, TWIN_TRIES); i < end && twins->items[i].key < time_key(time + least);
         i++) {
        const struct span *other = timeline_span(merged, twins->items[i].index);
        if (other->process == process && llabs(telling_time(other) - time) < least) {
            least = llabs(telling_time(other) - time);
            found = twins->items[i].index;
        }
    }
    return found;
}

/* A link to a span that was left out goes to the other trace's account of it. */
static uint32_t follow_link(struct merger *merger, const struct source_ids *ids, uint32_t id)
{
    if (!id || ids->spans[id])
        return ids->spans[id];
    const struct span *span = timeline_span(&ids->source->timeline, id);
    return find_twin(merger, span, owner_of(ids, span));
}

static void link_spans(struct merger *merger, const struct source_ids *ids)
{
    const struct timeline *timeline = &ids->source->timeline;

    for (uint32_t id = 1; id <= timeline->spans.count; id++) {
        if (!ids->spans[id])
            continue;
        const struct span *from = timeline_span(timeline, id);
        struct span *span = timeline_span(merger->merged, ids->spans[id]);
        span->cause = follow_link(merger, ids, from->cause);
        span->origin = follow_link(merger, ids, from->origin);

        /* A flip may name the Present in place of its packet. */
        if (span->kind == SPAN_FLIP && from->origin && !span->origin)
            span->origin = follow_link(merger, ids, timeline_span(timeline, from->origin)->origin);
    }
}

/* Where another trace's account of the packet was kept, that gets the call. */
static void link_handovers(struct merger *merger, const struct source_ids *ids)
{
    const struct timeline *timeline = &ids->source->timeline;

    for (uint32_t id = 1; timeline->handovers.count && id <= timeline->spans.count; id++) {
        uint32_t call = follow_link(merger, ids, timeline_handover(timeline, id));
        uint32_t packet = call ? follow_link(merger, ids, id) : 0;

        if (packet && !timeline_handover(merger->merged, packet))
            timeline_set_handover(merger->merged, packet, call);
    }
}

static void add_pipelines(struct merger *merger, size_t index, uint32_t id)
{
    const struct source_ids *ids = &merger->all[index];
    const struct process *from = timeline_process(&ids->source->timeline, id);
    struct process *to = timeline_process(merger->merged, ids->processes[id]);
    uint32_t before = to->pass_paths.count;

    ARRAY_EACH (path, &from->pass_paths)
        array_add(&to->pass_paths,
                  (struct pass_path){path->parent ? before + path->parent : 0, ids->strings[path->name],
                                     ids->strings[path->key], add_track(merger->merged, ids, path->track)});
    ARRAY_EACH (use, &from->pass_uses)
        array_add(&to->pass_uses, (struct pass_use){before + use->pass, ids->strings[use->pipeline]});
    ARRAY_EACH (tally, &from->pipelines) {
        if (!is_told_better(merger, index, (struct subject){TOPIC_PIPELINES, ids->processes[id]}, tally->time))
            array_add(&to->pipelines,
                      (struct tally){tally->time, tally->spent, add_track(merger->merged, ids, tally->track),
                                     ids->strings[tally->name], tally->calls,
                                     .pass = tally->pass ? before + tally->pass : 0});
    }
}

static void add_frames(struct merger *merger, size_t index, uint32_t id)
{
    const struct source_ids *ids = &merger->all[index];
    const struct process *from = timeline_process(&ids->source->timeline, id);
    struct process *to = timeline_process(merger->merged, ids->processes[id]);

    ARRAY_EACH (tally, &from->tallies) {
        struct tally added = *tally;
        added.track = ids->tracks[tally->track];
        added.name = ids->strings[tally->name];
        if (!is_told_better(merger, index, (struct subject){TOPIC_CALLS, added.track}, tally->time))
            array_add(&to->tallies, added);
    }
    add_pipelines(merger, index, id);
    if (!to->memory.is_recorded)
        memory_use_copy(&to->memory, &from->memory, ids->strings);
    if (!to->work.count) {
        ARRAY_EACH (work, &from->work)
            array_add(&to->work, *work);
        to->failures = from->failures;
    }
    if (is_told_better(merger, index, (struct subject){TOPIC_FRAMES, ids->processes[id]}, 0))
        return;
    const char *measured_at = timeline_setting(&ids->source->timeline, id, SETTING_MEASURED_AT);
    if (measured_at)
        timeline_set(merger->merged, ids->processes[id], SETTING_MEASURED_AT, measured_at);
    to->pools_swap_chains |= from->pools_swap_chains;
    ARRAY_EACH (frame, &from->frames) {
        timeline_add_frame(merger->merged, ids->processes[id], *frame);
        array_last(&to->frames)->present = ids->spans[frame->present];
    }
}

/* A process's CPU samples come from one trace, since they must all stand for one period. */
static void add_cpu_samples(struct timeline *merged, const struct source_ids *ids)
{
    const struct timeline *timeline = &ids->source->timeline;
    bool *is_taken = xcalloc(timeline->processes.count + 1, sizeof(bool));
    uint32_t sites_before = merged->sites.count;

    ARRAY_EACH (site, &timeline->sites)
        timeline_add_site(merged,
                          (struct code_site){ids->strings[site->module], ids->strings[site->function], site->kind});
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        if (!track->process || !track->cpu_samples.count)
            continue;
        struct process *to = timeline_process(merged, ids->processes[track->process]);
        if (!to->sample_period) {
            to->sample_period = timeline_process(timeline, track->process)->sample_period;
            is_taken[track->process] = true;
        }
        if (!is_taken[track->process])
            continue;
        ARRAY_EACH (sample, &track->cpu_samples)
            timeline_add_cpu_sample(merged, ids->tracks[id],
                                    (struct cpu_sample){sample->time, sites_before + sample->site,
                                                        sample->caller ? sites_before + sample->caller : 0});
    }
    free(is_taken);
}

static void add_rest(struct merger *merger, size_t index)
{
    const struct source_ids *ids = &merger->all[index];
    const struct timeline *timeline = &ids->source->timeline;

    for (uint32_t id = 1; id <= timeline->processes.count; id++)
        add_frames(merger, index, id);
    ARRAY_EACH (track, &timeline->tracks) {
        ARRAY_EACH (sample, &track->samples) {
            if (!is_told_better(merger, index, subject_of_counter(ids, track), sample->time))
                timeline_add_sample(merger->merged, ids->processes[track->process],
                                    timeline_text(timeline, track->name), timeline_text(timeline, track->label),
                                    *sample);
        }
    }
}

static void add_totals(struct timeline *merged, const struct timeline *timeline)
{
    if (timeline->events) {
        merged->start = merged->events ? time_min(merged->start, timeline->start) : timeline->start;
        merged->end = merged->events ? time_max(merged->end, timeline->end) : timeline->end;
    }
    merged->events += timeline->events;
    merged->lost += timeline->lost;
    merged->loaded_at = time_max(merged->loaded_at, timeline->loaded_at);
    merged->complete_from = time_max(merged->complete_from, timeline->complete_from);
    merged->system = merged->system ? merged->system : timeline->system;
    merged->clock_error = time_max(merged->clock_error, timeline->clock_error);
    merged->clock_conflict = time_max(merged->clock_conflict, timeline->clock_conflict);
    if (merged->unix_offset == TIME_UNKNOWN)
        merged->unix_offset = timeline->unix_offset;
    notes_add_all(&merged->notes, &timeline->notes);
}

/* A recording from inside a process knows that process best, whatever else the kernel's trace has. */
static int richness(const struct source *source)
{
    uint64_t kinds = 0;

    ARRAY_EACH (span, &source->timeline.spans)
        kinds |= KIND_BIT(span->kind);
    return __builtin_popcountll(kinds) + source->is_recording * SPAN_KINDS;
}

static struct source_ids *order_sources(struct source *sources, size_t count)
{
    struct source_ids *all = xcalloc(count, sizeof(*all));
    struct keyed *order = xcalloc(count, sizeof(*order));

    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){INT32_MAX - richness(&sources[i]), i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++) {
        const struct timeline *timeline = &sources[order[i].index].timeline;
        all[i] = (struct source_ids){
            &sources[order[i].index],
            .strings = xcalloc(timeline->strings.strings.count + 1, sizeof(uint32_t)),
            .processes = xcalloc(timeline->processes.count + 1, sizeof(uint32_t)),
            .presents = xcalloc(timeline->processes.count + 1, sizeof(bool)),
            .tracks = xcalloc(timeline->tracks.count + 1, sizeof(uint32_t)),
            .spans = xcalloc(timeline->spans.count + 1, sizeof(uint32_t)),
        };
    }
    free(order);
    return all;
}

void merge_append(struct timeline *merged, struct source *sources, size_t count)
{
    struct merger merger = {merged, order_sources(sources, count), count, xcalloc(count, sizeof(struct map))};

    merged->clock = sources->timeline.clock;
    merge_identify(merged, merger.all, count);
    for (size_t i = 0; i < count; i++) {
        add_totals(merged, &sources[i].timeline);
        take_census(&merger.all[i], &merger.kinds[i]);
    }
    for (size_t i = 0; i < count; i++) {
        add_spans(&merger, i);
        add_rest(&merger, i);
        add_cpu_samples(merged, &merger.all[i]);
    }
    for (size_t i = 0; i < count; i++) {
        link_spans(&merger, &merger.all[i]);
        link_handovers(&merger, &merger.all[i]);
        map_free(&merger.kinds[i]);
        free(merger.all[i].strings);
        free(merger.all[i].processes);
        free(merger.all[i].presents);
        free(merger.all[i].tracks);
        free(merger.all[i].spans);
    }
    for (size_t kind = 0; kind < SPAN_KINDS; kind++)
        array_free(&merger.twins[kind]);
    free(merger.kinds);
    free(merger.all);
}
