/* Reading a part of a recording: the segments that --from and --to need, and a ring's, which starts in mid-run. */
#include "import/dxp/reader.h"

static bool lies_outside(const struct dxp_reader *reader, const struct dxp_segment *segment)
{
    int64_t first = dxp_time(reader, segment->first_ticks), last = dxp_time(reader, segment->last_ticks);
    int64_t from = time_sum(reader->timeline->start, reader->import->selection.from);

    return last < from ? import_skips(reader->import, last) : first > from && import_skips(reader->import, first);
}

static bool is_selected(void *user, const struct dxp_segment *segment)
{
    return !lies_outside(user, segment);
}

bool dxp_find_submitted_lists(struct dxp_reader *reader)
{
    const struct import_selection *selection = &reader->import->selection;
    struct dxp_walk walk;

    if (!selection->from)
        return true;
    if (!dxp_walk_open(&walk, reader->import))
        return false;
    walk.wants = is_selected;
    walk.user = reader;
    while (walk.version > 1 && dxp_walk_next(&walk)) {
        while (walk.record.head.type == DXP_SUBMIT && cursor_left(&walk.tail) >= sizeof(uint64_t))
            array_add(&reader->submitted, (struct keyed){cursor_u64(&walk.tail)});
    }
    dxp_walk_close(&walk);
    sort_keyed(reader->submitted.items, reader->submitted.count);
    return !error_is_set(reader->import->err);
}

bool dxp_wants_segment(void *user, const struct dxp_segment *segment)
{
    struct dxp_reader *reader = user;
    size_t next = search_keyed(reader->submitted.items, reader->submitted.count, max_u64(segment->first_recording, 1));

    if (!lies_outside(reader, segment) ||
        (next < reader->submitted.count && reader->submitted.items[next].key <= segment->last_recording))
        return true;
    reader->skipped.start =
        time_min(reader->skipped.start, dxp_time(reader, max_u64(segment->first_ticks, reader->ring_start)));
    reader->skipped.end = time_max(reader->skipped.end, dxp_time(reader, segment->last_ticks));
    return false;
}

bool dxp_outlasts_its_time(const struct dxp_head *head)
{
    return dxp_is_lasting(head->type) || head->type == DXP_LIST || head->type == DXP_LIST_EVENT ||
           head->type == DXP_STRETCH;
}

/* Of what began before a ring's start the file has only some. A call or a wait that ended after it counts from it. */
bool dxp_precedes_ring(const struct dxp_reader *reader, const union dxp_record *record)
{
    uint64_t ticks = record->head.ticks;

    if (ticks >= reader->ring_start || dxp_outlasts_its_time(&record->head))
        return false;
    if (record->head.type == DXP_CALL)
        ticks = record->call.end;
    else if (record->head.type == DXP_THREAD_WAIT)
        ticks = record->thread_wait.end;
    else if (record->head.type == DXP_VULKAN_CALL)
        ticks = record->vulkan_call.end;
    else if (record->head.type == DXP_OFF_CPU)
        ticks = record->off_cpu.end;
    return ticks < reader->ring_start;
}

void dxp_cut_at_ring_start(struct dxp_reader *reader)
{
    int64_t start = dxp_time(reader, reader->ring_start);

    for (size_t i = 0; reader->ring_start && i < reader->timeline->spans.count; i++) {
        struct span *span = &reader->timeline->spans.items[i];

        if (span->start >= start)
            continue;
        span->start = start;
        span->end = time_max(span->end, start);
        span->flags |= SPAN_INCOMPLETE;
    }
}
