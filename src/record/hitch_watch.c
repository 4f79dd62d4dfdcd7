#include "record/hitch_watch.h"

#define HITCH_FACTOR 2 /* as in analysis/hitches.c */

static void insert_sorted(uint64_t *items, size_t count, uint64_t value)
{
    for (; count && items[count - 1] > value; count--)
        items[count] = items[count - 1];
    items[count] = value;
}

/* A Present that failed shows no frame. */
static bool is_present(const struct dxp_head *record)
{
    return record->type == DXP_PRESENT && ((const struct dxp_present *)record)->result >= 0;
}

void hitch_watch_observe(struct hitch_watch *watch, const void *records, size_t size)
{
    DXP_EACH_RECORD (record, records, size) {
        if (is_present(record) && !watch->presents) {
            watch->presents = true;
            watch->frames = watch->frame_end = watch->backlog_count = 0;
        }
        if ((watch->presents ? is_present(record) : record->type == DXP_FRAME) &&
            watch->backlog_count < HITCH_WATCH_BACKLOG)
            insert_sorted(watch->backlog, watch->backlog_count++, record->ticks);
    }
}

static uint64_t usual_length(const struct hitch_watch *watch)
{
    uint64_t sorted[HITCH_WATCH_FRAMES];

    for (size_t i = 0; i < HITCH_WATCH_FRAMES; i++)
        insert_sorted(sorted, i, watch->lengths[i]);
    return sorted[HITCH_WATCH_FRAMES / 2];
}

static bool is_hitch(const struct hitch_watch *watch, uint64_t length, uint64_t least_length)
{
    return watch->frames >= HITCH_WATCH_FRAMES && length >= least_length && length > HITCH_FACTOR * usual_length(watch);
}

static void end_frame(struct hitch_watch *watch, uint64_t end, uint64_t least_length)
{
    if (end <= watch->frame_end)
        return;
    if (watch->frame_end) {
        if (!watch->hitch_end && is_hitch(watch, end - watch->frame_end, least_length)) {
            watch->hitch_start = watch->frame_end;
            watch->hitch_end = end;
        }
        watch->lengths[watch->frames++ % HITCH_WATCH_FRAMES] = end - watch->frame_end;
    }
    watch->frame_end = end;
    watch->is_frozen = false;
}

bool hitch_watch_is_due(struct hitch_watch *watch, uint64_t now, uint64_t ticks_per_second, uint64_t least_length)
{
    bool has_overflowed = watch->backlog_count == HITCH_WATCH_BACKLOG;
    size_t done = 0;

    while (done < watch->backlog_count && watch->backlog[done] <= now)
        end_frame(watch, watch->backlog[done++], least_length);
    watch->backlog_count -= done;
    memmove(watch->backlog, watch->backlog + done, watch->backlog_count * sizeof(*watch->backlog));
    if (has_overflowed) /* the frames that did not fit are no hitch */
        watch->frame_end = watch->backlog_count = 0;

    if (watch->hitch_end && now >= watch->hitch_end + HITCH_WATCH_AFTER_S * ticks_per_second)
        return true;
    if (watch->is_frozen || !watch->frame_end || now < watch->frame_end ||
        !is_hitch(watch, now - watch->frame_end, max_u64(least_length, HITCH_WATCH_FREEZE_S * ticks_per_second)))
        return false;
    watch->is_frozen = true;
    return true;
}

uint64_t hitch_watch_anchor(const struct hitch_watch *watch, uint64_t now)
{
    if (watch->hitch_end)
        return watch->hitch_start;
    return watch->frame_end && watch->frames >= HITCH_WATCH_FRAMES ? watch->frame_end : now;
}

void hitch_watch_saved(struct hitch_watch *watch)
{
    watch->hitch_start = watch->hitch_end = 0;
}
