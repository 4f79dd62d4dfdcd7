/* Makes one timeline of several traces of one run. */
#pragma once

#include "timeline/clock_map.h"
#include "timeline/timeline.h"

/* One trace, not yet finished. */
struct source {
    const char *path;
    struct timeline timeline;
    int64_t offset;    /* of its first record from the first source's, if the user gave one; else TIME_UNKNOWN */
    bool is_recording; /* a .dxp */
    enum clock_kind own_clock; /* before it was moved */
    bool is_placed;            /* its times are on the first source's clock */

    /* If shared events aligned it: its `process` is `twin_process` of the source with the path `twin_path`. */
    const char *twin_path;
    uint32_t process, twin_process;
};

/* Before timeline_finish() a span may leave its process to its track. */
static inline uint32_t merge_owner(const struct timeline *timeline, const struct span *span)
{
    return span->process ? span->process : timeline_track(timeline, span->track)->process;
}

/* Moves every source to the first one's clock, and notes in `merged` how. */
bool merge_align(struct timeline *merged, struct source *sources, size_t count, struct error *err);

/* Events that two traces both show. */
struct event_match {
    struct clock_map map; /* from the later trace's times to the placed one's, with the error of that */
    size_t pairs;
    const char *marker; /* their name; NULL for presents */
    uint32_t placed_process, later_process;
};

/* After a failure `why` has the reason. After success the map's points are for array_free(). */
bool merge_match_events(const struct timeline *placed, const struct timeline *later, struct event_match *match,
                        const char **why);

/* The ids that a source's parts have in the merged timeline. */
struct source_ids {
    struct source *source;
    uint32_t *strings, *processes, *tracks, *spans; /* by the source's ids. Tracks and spans not yet added are 0 */
    bool *presents;                                 /* by the source's processes */
};

/* False if two of the sources have too many processes to compare each with each. */
bool merge_can_identify(const struct source *sources, size_t count, struct error *err);

/* Adds the strings, processes and threads. What an earlier source calls them stands. */
void merge_identify(struct timeline *merged, struct source_ids *all, size_t count);

/* Adds what the aligned sources show, each thing once. */
void merge_append(struct timeline *merged, struct source *sources, size_t count);

/* A sync point of `run --kernel`, which is no event of any program. */
bool merge_is_sync_marker(const struct timeline *timeline, const struct span *span);
