/* Threads, their spans, and the names of threads and processes. */
#include "import/etl/reader.h"

#define SID_HEAD_SIZE 8

enum lifetime_opcode {
    OPCODE_START = 1,
    OPCODE_END,
    OPCODE_RUNDOWN_START,
    OPCODE_RUNDOWN_END,
};

uint32_t etl_name(struct etl_reader *reader, const char *literal)
{
    uint32_t id = map_get(&reader->names, (uintptr_t)literal, 0);

    if (!id)
        map_put(&reader->names, (uintptr_t)literal, 0, id = timeline_intern(reader->timeline, literal));
    return id;
}

struct etl_thread *etl_thread_find(struct etl_reader *reader, uint32_t pid, uint32_t tid)
{
    struct etl_thread *thread = etl_lookup(&reader->threads, pid, tid);

    if (!thread) {
        thread = arena_alloc(&reader->arena, sizeof(*thread));
        *thread = (struct etl_thread){pid, tid, .fence_time = TIME_UNKNOWN, .off_since = TIME_UNKNOWN,
                                      .ready_since = TIME_UNKNOWN};
        map_put(&reader->threads, pid, tid, (uintptr_t)thread);
        if (!map_get(&reader->tid_holders, tid, 0))
            map_put(&reader->tid_holders, tid, 0, (uintptr_t)thread);
    }
    return thread;
}

struct etl_thread *etl_thread_by_tid(const struct etl_reader *reader, uint32_t tid)
{
    return tid && tid != ETL_NO_ID ? etl_lookup(&reader->tid_holders, tid, 0) : NULL;
}

struct etl_thread *etl_thread_of(struct etl_reader *reader, const struct etl_record *record)
{
    struct etl_thread *thread = etl_thread_find(reader, record->pid, record->tid);

    thread->logs = true;
    return thread;
}

uint32_t etl_thread_track(struct etl_reader *reader, struct etl_thread *thread)
{
    struct timeline *timeline = reader->timeline;

    if (!thread->track) {
        thread->track =
            timeline_add_track(timeline, TRACK_THREAD, timeline_add_process(timeline, thread->pid), thread->tid);
        timeline_track(timeline, thread->track)->label = thread->label;
        if (thread->pid == ETL_SYSTEM_PID)
            timeline_process(timeline, timeline_add_process(timeline, ETL_SYSTEM_PID))->name =
                etl_name(reader, "System");
    }
    return thread->track;
}

uint32_t etl_span_instant(struct etl_reader *reader, uint32_t track, enum span_kind kind, const char *literal)
{
    return timeline_add_span(reader->timeline,
                             (struct span){reader->now, reader->now, .track = track, .name = etl_name(reader, literal),
                                           .kind = kind, .process = timeline_track(reader->timeline, track)->process});
}

uint32_t etl_span_open(struct etl_reader *reader, uint32_t track, enum span_kind kind, const char *literal)
{
    uint32_t id = etl_span_instant(reader, track, kind, literal);
    struct span *span = timeline_span(reader->timeline, id);

    span->end = reader->timeline->end;
    span->flags = SPAN_INCOMPLETE;
    return id;
}

void etl_span_close(struct etl_reader *reader, uint32_t id)
{
    struct span *span = id ? timeline_span(reader->timeline, id) : NULL;

    if (span && span->flags & SPAN_INCOMPLETE) {
        span->end = reader->now;
        span->flags &= ~SPAN_INCOMPLETE;
    }
}

/* It gets no length, since any length would be reported as a stall that may never have been. */
void etl_span_abandon(struct etl_reader *reader, uint32_t id)
{
    struct span *span = id ? timeline_span(reader->timeline, id) : NULL;

    if (span && span->flags & SPAN_INCOMPLETE)
        span->end = span->start;
}

void etl_call_mark(struct etl_reader *reader, const struct etl_record *record, enum span_kind kind, const char *literal,
                   bool begins)
{
    uint32_t track = etl_thread_track(reader, etl_thread_of(reader, record));
    uint32_t open = map_put(&reader->calls, track, etl_name(reader, literal),
                            begins ? etl_span_open(reader, track, kind, literal) : 0);

    if (begins)
        etl_span_abandon(reader, open);
    else
        etl_span_close(reader, open);
}

uint32_t etl_read_name(struct etl_reader *reader, struct etl_record *record, enum unit unit)
{
    reader->text.count = 0;
    append_string(&reader->text, take_string(&record->payload, unit), unit);
    return timeline_intern(reader->timeline, buffer_text(&reader->text));
}

static void name_process(struct etl_reader *reader, struct etl_record *record, uint32_t pid, enum unit unit)
{
    struct timeline *timeline = reader->timeline;
    const char *path = timeline_text(timeline, etl_read_name(reader, record, unit)), *slash = strrchr(path, '\\');

    if (*path && etl_is_whole(record))
        timeline_process(timeline, timeline_add_process(timeline, pid))->name =
            timeline_intern(timeline, slash ? slash + 1 : path);
}

static void skip_sid(struct etl_record *record)
{
    struct cursor sid = cursor_take(&record->payload, SID_HEAD_SIZE);

    cursor_skip(&sid, 1);
    etl_skip(record, 0, cursor_u8(&sid));
}

static void survey_process(struct etl_reader *reader, struct etl_record *record)
{
    etl_skip(record, 1, 0);
    uint32_t pid = etl_u32(record);
    etl_skip(record, record->version >= 3, 3 + (record->version >= 4));

    struct cursor user = record->payload;
    if (cursor_u32(&user)) {
        etl_skip(record, 2, 0);
        skip_sid(record);
    } else {
        etl_skip(record, 0, 1);
    }
    name_process(reader, record, pid, UNIT_NARROW);
}

/* Version 3 has two sequence numbers, two words on elevation and a SID more than version 1. */
static void name_process_by_event(struct etl_reader *reader, struct etl_record *record, unsigned version)
{
    uint32_t pid = etl_u32(record);

    etl_skip(record, 0, version >= 3 ? 11 : version ? 5 : 4);
    if (version >= 3)
        skip_sid(record);
    name_process(reader, record, pid, UNIT_WIDE);
}

static void survey_process_start(struct etl_reader *reader, struct etl_record *record)
{
    name_process_by_event(reader, record, record->version);
}

/* Its versions are those of a start, less 2. */
static void survey_process_rundown(struct etl_reader *reader, struct etl_record *record)
{
    name_process_by_event(reader, record, record->version + 2);
}

static struct etl_thread *read_thread(struct etl_reader *reader, struct etl_record *record)
{
    uint32_t pid = etl_u32(record), tid = etl_u32(record);

    return etl_is_whole(record) ? etl_thread_find(reader, pid, tid) : NULL;
}

static void survey_thread_name(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_thread *thread = read_thread(reader, record);

    if (thread)
        thread->label = etl_read_name(reader, record, UNIT_WIDE);
}

/* Windows uses an id again, so its holder at the trace's start is whoever the opening rundown names. */
static void survey_thread(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_thread *thread = read_thread(reader, record);

    if (thread && record->id == OPCODE_RUNDOWN_START)
        map_put(&reader->tid_holders, thread->tid, 0, (uintptr_t)thread);
    if (!thread || record->version < 3)
        return;
    etl_skip(record, 7, 2);
    if (cursor_left(&record->payload) > UNIT_WIDE)
        thread->label = etl_read_name(reader, record, UNIT_WIDE);
}

static void read_thread_start(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_thread *thread = read_thread(reader, record);

    if (thread) {
        map_put(&reader->tid_holders, thread->tid, 0, (uintptr_t)thread);
        thread->off_since = TIME_UNKNOWN;
    }
}

const struct etl_handler etl_name_handlers[] = {
    {"process start", ETL_PROCESS, OPCODE_START, 2, 4, NULL, survey_process},
    {"process end", ETL_PROCESS, OPCODE_END, 2, 4, NULL, survey_process},
    {"process rundown", ETL_PROCESS, OPCODE_RUNDOWN_START, 2, 4, NULL, survey_process},
    {"process rundown", ETL_PROCESS, OPCODE_RUNDOWN_END, 2, 4, NULL, survey_process},
    {"process start", ETL_KERNEL_PROCESS, 1, 0, 5, NULL, survey_process_start},
    {"process rundown", ETL_KERNEL_PROCESS, 15, 0, 3, NULL, survey_process_rundown},
    {"thread start", ETL_THREAD, OPCODE_START, 1, 4, read_thread_start, survey_thread},
    {"thread end", ETL_THREAD, OPCODE_END, 1, 4, NULL, survey_thread},
    {"thread rundown", ETL_THREAD, OPCODE_RUNDOWN_START, 1, 4, NULL, survey_thread},
    {"thread rundown", ETL_THREAD, OPCODE_RUNDOWN_END, 1, 4, NULL, survey_thread},
    {"thread name", ETL_THREAD, 72, 2, 2, NULL, survey_thread_name},
    {0},
};
