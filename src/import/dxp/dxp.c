/* Our own recordings. The file is walked twice: first for clocks and names, which any record may need. */
#include "import/dxp/reader.h"

#include "base/text.h"
#include "import/notes.h"

#define CLOCK_SPACING (100 * NS_PER_MS)
#define CLOCK_READING_ERROR NS_PER_US /* the recorder keeps the quickest of several readings */

#define QUEUE_LIMIT 50000
#define OBJECT_NAME_LIMIT KIB /* the text of every pass may repeat it. The recorder keeps less */

/* A hole in a file reads as any number of unknown lists and missing timestamps. */
#define BLANKS_EXEMPT 1000000
#define BLANKS_PER_RECORD 16

static uint32_t tail_text(struct dxp_reader *reader, struct cursor tail)
{
    return timeline_intern_part(reader->timeline, tail.data, tail.size);
}

static struct dxp_setting take_setting(struct dxp_reader *reader, struct cursor tail)
{
    struct timeline *timeline = reader->timeline;
    const char *key = timeline_text(timeline, tail_text(reader, tail));

    cursor_skip(&tail, strlen(key) + 1);
    return (struct dxp_setting){key,
                                timeline_text(timeline, tail_text(reader, cursor_take(&tail, cursor_left(&tail))))};
}

static void read_setting(struct dxp_reader *reader, struct cursor tail)
{
    struct dxp_setting setting = take_setting(reader, tail);

    if (!dxp_is_etw_change(setting.key))
        timeline_set(reader->timeline, reader->process, setting.key, setting.value);
}

static void read_clock(struct dxp_reader *reader, const struct dxp_clock *clock)
{
    struct timeline *timeline = reader->timeline;
    int64_t time = time_from_double((double)clock->counter / (double)clock->frequency * NS_PER_S);

    array_add(&reader->clock.points, (struct clock_point){clock->head.ticks, time});
    timeline->clock = CLOCK_KIND_QPC;
    if (!clock->unix_ns || clock->unix_ns > TIME_LIMIT)
        return;
    array_add(&timeline->sync_points, (struct sync_point){time, (int64_t)clock->unix_ns, CLOCK_READING_ERROR});
    if (timeline->unix_offset == TIME_UNKNOWN)
        timeline->unix_offset = (int64_t)clock->unix_ns - time;
}

static void read_preliminary(struct dxp_reader *reader, const struct dxp_walk *walk)
{
    const union dxp_record *record = &walk->record;

    if (record->head.type == DXP_CLOCK && record->clock.frequency) {
        read_clock(reader, &record->clock);
    } else if (record->head.type == DXP_OBJECT_NAME) {
        map_put(&reader->names, record->object.object, 0,
                timeline_intern_part(reader->timeline, walk->tail.data, min_u64(walk->tail.size, OBJECT_NAME_LIMIT)));
    } else if (record->head.type == DXP_QUEUE) {
        dxp_queue(reader, record->object.object)->kind = record->head.arg;
    } else if (record->head.type == DXP_CODE_SITE) {
        dxp_read_code_site(reader, &record->code_site, walk->tail);
    } else if (record->head.type == DXP_LINUX_THREAD) {
        map_put(&reader->thread_ids, record->linux_thread.tid, 0, record->head.arg);
    } else if (record->head.type == DXP_RING_START) {
        reader->ring_start = record->head.ticks;
    } else if (record->head.type == DXP_SETTING) {
        struct dxp_setting setting = take_setting(reader, walk->tail);
        reader->is_layer_alone |= !strcmp(setting.key, DXP_KEY_VULKAN_ALONE);
        dxp_survey_etw_change(reader, setting, record->head.ticks);
    }
}

/* A thread has one track, whichever system's number a record knows it by. */
static uint32_t thread_track(struct dxp_reader *reader, uint32_t tid)
{
    uint32_t linux_tid = tid & DXP_NATIVE_THREAD ? tid - DXP_NATIVE_THREAD : 0;
    uint32_t known = linux_tid ? map_get(&reader->thread_ids, linux_tid, 0) : 0;
    uint32_t id = timeline_add_track(reader->timeline, TRACK_THREAD, reader->process, known ? known : tid);

    if (linux_tid)
        timeline_track(reader->timeline, id)->linux_tid = linux_tid;
    return id;
}

static struct marker_place place_of(const struct dxp_reader *reader, uint32_t source, uint32_t thread, int64_t time)
{
    return (struct marker_place){thread, reader->sources[source == DXP_SOURCE_D3DPERF], time};
}

/* False if the record is not one of the program's own events. */
static bool read_own_event(struct dxp_reader *reader, const struct dxp_walk *walk, uint32_t thread, int64_t time)
{
    struct timeline *timeline = reader->timeline;
    const union dxp_record *record = &walk->record;
    struct marker_place place = place_of(reader, record->head.arg, thread, time);

    if ((record->head.type == DXP_MARK || record->head.type == DXP_BEGIN) &&
        !markers_wants(&reader->markers, timeline_text(timeline, place.provider), NULL))
        return true;
    switch (record->head.type) {
    case DXP_MARK:
        markers_instant(&reader->markers, place, tail_text(reader, walk->tail));
        return true;
    case DXP_BEGIN:
        markers_begin(&reader->markers, place, tail_text(reader, walk->tail));
        return true;
    case DXP_END:
        markers_end(&reader->markers, place);
        return true;
    case DXP_COUNTER:
        timeline_add_sample(timeline, reader->process, timeline_text(timeline, tail_text(reader, walk->tail)), "",
                            (struct sample){time, record->counter.value});
        return true;
    case DXP_FRAME:
        array_add(&reader->inference.frame_marks, (struct frame_end){time});
        timeline_add_span(timeline, (struct span){time, time, .track = thread,
                                                  .name = timeline_intern(timeline, "Frame"), .kind = SPAN_FRAME_MARK});
        return true;
    case DXP_ETW:
        dxp_read_etw(reader, &record->etw, walk->tail, thread, time);
        return true;
    default:
        return false;
    }
}

/* False if the record is not about the recording itself. */
static bool read_fact(struct dxp_reader *reader, const struct dxp_walk *walk, int64_t time)
{
    struct timeline *timeline = reader->timeline;
    const union dxp_record *record = &walk->record;
    uint32_t name, thread;

    switch (record->head.type) {
    case DXP_PROGRAM:
        timeline_process(timeline, reader->process)->name = tail_text(reader, walk->tail);
        return true;
    case DXP_SETTING:
        read_setting(reader, walk->tail);
        return true;
    case DXP_NOTE:
        import_note(timeline, IMPORT_RECORDER_SAYS, field_text(timeline_text(timeline, tail_text(reader, walk->tail))));
        return true;
    case DXP_THREAD_NAME:
        name = tail_text(reader, walk->tail);
        thread = thread_track(reader, record->head.arg);

        /* Linux keeps only the start of a name, and calls a thread without one after its process. */
        if (timeline_track(timeline, thread)->number == record->head.arg || !timeline_track(timeline, thread)->label)
            timeline_track(timeline, thread)->label = name;
        return true;
    case DXP_LINUX_THREAD:
        thread = timeline_add_track(timeline, TRACK_THREAD, reader->process, record->head.arg);
        timeline_track(timeline, thread)->linux_tid = record->linux_thread.tid;
        timeline_process(timeline, reader->process)->linux_pid = record->linux_thread.pid;
        return true;
    case DXP_LOADED:
        timeline->loaded_at = time;
        import_note(timeline, IMPORT_STATE_UPLOAD);
        return true;
    case DXP_RING_START:
        import_note(timeline, record->head.arg ? IMPORT_RING_CUT_SHORT : IMPORT_FROM_RING);
        return true;
    case DXP_FINISH:
        reader->finished = true;
        timeline_process(timeline, reader->process)->recorded_until = time;
        return true;
    default:
        return record->head.type == DXP_CODE_SITE || record->head.type == DXP_CLOCK ||
               record->head.type == DXP_OBJECT_NAME || record->head.type == DXP_QUEUE ||
               dxp_read_memory_level(reader, walk);
    }
}

/* False at the end, or with the import's error set. */
static bool next_record(struct dxp_reader *reader, struct dxp_walk *walk)
{
    return import_require_at_most(reader->import, reader->queues.count, QUEUE_LIMIT, "queues") &&
           import_require_at_most(reader->import, reader->blanks,
                                  BLANKS_EXEMPT + BLANKS_PER_RECORD * reader->timeline->events,
                                  "unknown command lists and missing timestamps") &&
           import_is_within_limits(reader->import) && dxp_walk_next(walk);
}

static bool is_left_out(const struct dxp_reader *reader, const union dxp_record *record, int64_t time)
{
    return dxp_precedes_ring(reader, record) ||
           (!dxp_outlasts_its_time(&record->head) && import_skips(reader->import, time));
}

static bool read_records(struct dxp_reader *reader, struct dxp_walk *walk)
{
    struct timeline *timeline = reader->timeline;
    int64_t ring_start = reader->ring_start ? dxp_time(reader, reader->ring_start) : -TIME_LIMIT;
    uint32_t thread = 0, tid = 0;

    while (next_record(reader, walk)) {
        int64_t time = dxp_time(reader, walk->record.head.ticks);
        timeline_count_event(timeline, time_max(time, ring_start));
        reader->markers.compression = walk->stored ? walk->decoded / walk->stored : 0;
        bool is_fact = read_fact(reader, walk, time);
        if (is_fact ? !walk->follows_loss : is_left_out(reader, &walk->record, time))
            continue;
        if (!thread || tid != walk->tid)
            thread = thread_track(reader, walk->tid);
        tid = walk->tid;
        for (uint32_t source = 0; walk->follows_loss && source < COUNT_OF(reader->sources); source++)
            markers_abandon(&reader->markers, place_of(reader, source, thread, time));
        if (!is_fact && !read_own_event(reader, walk, thread, time) && !dxp_read_direct3d(reader, walk, thread, time) &&
            !dxp_read_wait(reader, &walk->record, thread, time) &&
            !dxp_read_sample(reader, &walk->record, thread, time) && !dxp_read_vulkan(reader, walk, thread, time))
            reader->unknown_records++;
    }
    dxp_walk_close(walk);
    timeline->start = time_min(timeline->start, reader->skipped.start);
    timeline->end = time_max(timeline->end, reader->skipped.end);
    return !error_is_set(reader->import->err);
}

static void note_shortcomings(const struct dxp_reader *reader, const struct dxp_walk *walk)
{
    struct timeline *timeline = reader->timeline;
    const char *path = reader->import->input.path;
    const char *ending = timeline_setting(timeline, reader->process, DXP_KEY_ENDING);

    timeline->lost += walk->lost;
    timeline_process(timeline, reader->process)->shows_wakers =
        timeline_setting(timeline, reader->process, DXP_KEY_WAITS);
    if (ending && *ending)
        import_note(timeline, IMPORT_BAD_ENDING, field_text(ending));
    if (!reader->finished) {
        timeline_process(timeline, reader->process)->is_unclosed = true;
        timeline_process(timeline, reader->process)->recorded_until = timeline->end;
        import_note(timeline, IMPORT_NOT_CLOSED, field_path(path));
    }
    if (reader->unknown_records)
        import_note(timeline, IMPORT_UNKNOWN_RECORDS, field_path(path), field_count(reader->unknown_records));
}

/* A program that was killed at once leaves less than two readings of the clock. */
static void fit_cpu_clock(struct dxp_reader *reader, uint64_t records)
{
    const double typical_ns_per_tick = 1 / 3.0;

    if (clock_map_fit(&reader->clock, CLOCK_SPACING))
        return;
    if (!reader->clock.points.count)
        array_add(&reader->clock.points, (struct clock_point){0});
    reader->clock.ns_per_tick = typical_ns_per_tick;
    if (records)
        import_note(reader->timeline, IMPORT_UNCALIBRATED_COUNTER, field_path(reader->import->input.path));
}

static bool read_twice(struct dxp_reader *reader)
{
    struct timeline *timeline = reader->timeline;
    struct dxp_walk walk;
    uint64_t records = 0, first_ticks = UINT64_MAX;

    if (!dxp_walk_open(&walk, reader->import))
        return false;
    reader->process = timeline_add_process(timeline, walk.pid);
    timeline_process(timeline, reader->process)->shows_waits = true;
    for (; next_record(reader, &walk); records++) {
        first_ticks = min_u64(first_ticks, walk.record.head.ticks);
        read_preliminary(reader, &walk);
    }
    dxp_walk_close(&walk);
    if (error_is_set(reader->import->err))
        return false;
    fit_cpu_clock(reader, records);
    dxp_order_etw_changes(reader);

    timeline->start = records ? dxp_time(reader, max_u64(first_ticks, reader->ring_start)) : 0;
    if (!dxp_find_submitted_lists(reader) || !dxp_walk_open(&walk, reader->import))
        return false;
    walk.wants = dxp_wants_segment;
    walk.user = reader;
    if (!read_records(reader, &walk))
        return false;
    dxp_finish_memory(reader);
    dxp_finish_etw(reader);
    dxp_finish_samples(reader);
    dxp_estimate_tallies(reader);
    dxp_order_list_events(reader);
    dxp_add_open_waits(reader);
    dxp_prepare_vulkan(reader);
    dxp_play_queues(reader);
    dxp_count_work(reader, walk.lost);
    dxp_finish_vulkan(reader);
    dxp_note_stuck_queues(reader);
    dxp_cut_at_ring_start(reader);
    note_shortcomings(reader, &walk);
    return true;
}

static bool read_recording(struct import *import)
{
    struct timeline *timeline = import->timeline;
    struct dxp_reader reader = {import, timeline, .markers = markers_for(import), .skipped = {TIME_LIMIT, -TIME_LIMIT}};

    reader.sources[DXP_SOURCE_DXPARITY] = timeline_intern(timeline, "dxparity");
    reader.sources[DXP_SOURCE_D3DPERF] = timeline_intern(timeline, "D3DPERF");
    bool ok = read_twice(&reader);

    markers_finish(&reader.markers, timeline->end);
    dxp_free_inference(&reader);
    dxp_free_etw(&reader);
    dxp_free_vulkan(&reader.vulkan);
    ARRAY_EACH (queue, &reader.queues) {
        array_free(&queue->clock.points);
        array_free(&queue->steps);
        array_free(&queue->open_passes);
    }
    array_free(&reader.queues);
    array_free(&reader.lists);
    intern_free(&reader.list_works);
    array_free(&reader.events);
    array_free(&reader.timestamps);
    array_free(&reader.sightings);
    array_free(&reader.samples);
    dxp_free_memory(&reader.memory);
    array_free(&reader.off_cpu);
    array_free(&reader.open_waits);
    map_free(&reader.open_wait_ids);
    array_free(&reader.signals);
    array_free(&reader.queue_waiters);
    array_free(&reader.clock.points);
    array_free(&reader.text);
    array_free(&reader.submitted);
    map_free(&reader.names);
    map_free(&reader.queue_ids);
    map_free(&reader.list_ids);
    map_free(&reader.time_ids);
    map_free(&reader.presenters);
    map_free(&reader.site_ids);
    map_free(&reader.thread_ids);
    return ok;
}

static bool recognises(struct cursor start)
{
    return cursor_u64(&start) == load_u64(DXP_MAGIC);
}

static bool is_large(struct import *import)
{
    struct dxp_walk walk;

    return dxp_walk_open(&walk, import) &&
           import->input.size >= (walk.version > 1 ? LARGE_COMPACT_RECORDING_SIZE : LARGE_TRACE_SIZE);
}

const struct importer dxp_importer = {.recognises_bytes = recognises, .read = read_recording, .is_large = is_large};
