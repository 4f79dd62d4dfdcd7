/* Tells from a running program's records when it has hitched or frozen, and so when its ring is worth saving. */
#pragma once

#include "record/segment.h"

#define HITCH_WATCH_FRAMES 32 /* whose median is the usual frame. Nothing is a hitch until there are so many */
#define HITCH_WATCH_BACKLOG 4096
#define HITCH_WATCH_AFTER_S 1
#define HITCH_WATCH_FREEZE_S 3

/* Starts zeroed. Times are in ticks. */
struct hitch_watch {
    bool presents, is_frozen;
    size_t backlog_count;
    uint64_t backlog[HITCH_WATCH_BACKLOG]; /* ends of frames, in order: threads' batches come in any */
    uint64_t frames, frame_end;
    uint64_t lengths[HITCH_WATCH_FRAMES];
    uint64_t hitch_start, hitch_end; /* of the first that is not yet saved, or 0 */
};

void hitch_watch_observe(struct hitch_watch *watch, const void *records, size_t size);

/* True a moment after a hitch, until it is saved, and once during a freeze. All that was written before `now` has been
 * observed. */
bool hitch_watch_is_due(struct hitch_watch *watch, uint64_t now, uint64_t ticks_per_second, uint64_t least_length);

/* The start of the earliest frame that may yet be saved as a hitch or a freeze; `now` if there is none. */
uint64_t hitch_watch_anchor(const struct hitch_watch *watch, uint64_t now);

/* The ring has been saved, for whatever reason. */
void hitch_watch_saved(struct hitch_watch *watch);
