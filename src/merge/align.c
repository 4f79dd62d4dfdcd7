/* Puts traces on one clock: by a clock that they share, by sync points, by shared events, or as the user says. */
#include "merge/merge.h"

#include "base/sync_marker.h"
#include "base/text.h"
#include "merge/notes.h"

#include <string.h>

#define DAY_TOLERANCE (5 * NS_PER_S) /* some traces give the time of day in whole seconds */
#define SYNC_SPACING (100 * NS_PER_MS)
#define TEXT_RESOLUTION NS_PER_US /* of the kernel's text */

enum verdict {
    ALIGNED,
    UNRELATED, /* nothing ties the two, which leaves other ways open */
    OTHER_RUN,
};

static void move_time(int64_t *time, const struct clock_map *map)
{
    *time = clock_map_time(map, time_key(*time));
}

static void move_timeline(struct timeline *timeline, const struct clock_map *map)
{
    int64_t old_start = timeline->start;

    ARRAY_EACH (span, &timeline->spans) {
        move_time(&span->start, map);
        move_time(&span->end, map);
    }
    ARRAY_EACH (track, &timeline->tracks) {
        ARRAY_EACH (sample, &track->samples)
            move_time(&sample->time, map);
        ARRAY_EACH (sample, &track->cpu_samples)
            move_time(&sample->time, map);
    }
    ARRAY_EACH (process, &timeline->processes) {
        ARRAY_EACH (frame, &process->frames) {
            move_time(&frame->start, map);
            move_time(&frame->end, map);
        }
        move_time(&process->recorded_until, map);
        ARRAY_EACH (work, &process->work)
            move_time(&work->time, map);
        ARRAY_EACH (tally, &process->tallies)
            move_time(&tally->time, map);
        ARRAY_EACH (tally, &process->pipelines)
            move_time(&tally->time, map);
        ARRAY_EACH (failure, &process->memory.failures)
            move_time(&failure->time, map);
        ARRAY_EACH (holder, &process->memory.holders) {
            ARRAY_EACH (level, &holder->levels)
                move_time(&level->time, map);
        }
    }
    ARRAY_EACH (point, &timeline->sync_points)
        move_time(&point->time, map);
    if (timeline->loaded_at > -TIME_LIMIT)
        move_time(&timeline->loaded_at, map);
    if (timeline->complete_from > -TIME_LIMIT)
        move_time(&timeline->complete_from, map);
    move_time(&timeline->start, map);
    move_time(&timeline->end, map);
    if (timeline->unix_offset != TIME_UNKNOWN)
        timeline->unix_offset -= timeline->start - old_start;
}

bool merge_is_sync_marker(const struct timeline *timeline, const struct span *span)
{
    return span->kind == SPAN_MARKER && text_starts_with(timeline_text(timeline, span->name), SYNC_MARKER_PREFIX);
}

/* A marker's time of day was read after the marker before it was written, and before it was itself. */
static void read_sync_markers(struct timeline *timeline)
{
    int64_t previous = TIME_UNKNOWN;
    uint64_t unix_ns;

    ARRAY_EACH (span, &timeline->spans) {
        if (!merge_is_sync_marker(timeline, span) ||
            !text_to_u64(timeline_text(timeline, span->name) + strlen(SYNC_MARKER_PREFIX), &unix_ns) ||
            unix_ns > TIME_LIMIT)
            continue;
        if (previous != TIME_UNKNOWN && previous <= span->start) {
            int64_t half = (span->start - previous) / 2;
            array_add(&timeline->sync_points,
                      (struct sync_point){previous + half, (int64_t)unix_ns, half + TEXT_RESOLUTION});
        }
        previous = span->start;
        if (merge_owner(timeline, span)) /* the tracer does not belong in the report */
            timeline_process(timeline, merge_owner(timeline, span))->shows_waits = false;
    }
}

/* Negative if they overlap. */
static int64_t gap_between(const struct timeline *placed, int64_t start, int64_t end)
{
    return time_max(placed->start, start) - time_min(placed->end, end);
}

static enum verdict require_overlap(const struct source *placed, int64_t start, int64_t end, struct error *why)
{
    int64_t gap = gap_between(&placed->timeline, start, end);

    if (gap <= 0)
        return ALIGNED;
    error_write(why, "it %s %.3f s %s %s %s, so they are not of one run",
                start > placed->timeline.end ? "begins" : "ends", (double)gap / NS_PER_S,
                start > placed->timeline.end ? "after" : "before", placed->path,
                start > placed->timeline.end ? "ends" : "begins");
    return OTHER_RUN;
}

/* A placed source has a clock only while its times are still that clock's. */
static enum verdict align_by_clock(struct timeline *merged, const struct source *placed, struct source *later,
                                   struct error *why)
{
    static const char *const names[] = {
        [CLOCK_KIND_QPC] = "QueryPerformanceCounter",
        [CLOCK_KIND_MONOTONIC] = "CLOCK_MONOTONIC",
        [CLOCK_KIND_MONOTONIC_RAW] = "CLOCK_MONOTONIC_RAW",
        [CLOCK_KIND_BOOT] = "CLOCK_BOOTTIME",
    };
    const struct timeline *a = &placed->timeline, *b = &later->timeline;
    bool knows_day = a->unix_offset != TIME_UNKNOWN && b->unix_offset != TIME_UNKNOWN;

    if (a->clock == CLOCK_KIND_OWN || a->clock != b->clock)
        return UNRELATED;
    double apart = knows_day ? __builtin_fabs((double)a->unix_offset - (double)b->unix_offset) : 0;
    if (apart > DAY_TOLERANCE) {
        error_write(why, "its clock and that of %s began %.0f s apart, so they are of different boots or machines",
                    placed->path, apart / NS_PER_S);
        return OTHER_RUN;
    }
    if (require_overlap(placed, b->start, b->end, why) != ALIGNED)
        return OTHER_RUN;
    merge_note(merged, knows_day ? MERGE_BY_CLOCK : MERGE_BY_UNCONFIRMED_CLOCK, field_path(later->path),
               field_path(placed->path), field_text(names[a->clock]));
    return ALIGNED;
}

static struct clock_map map_day(const struct timeline *timeline, bool to_day)
{
    struct clock_map map = {.ns_per_tick = 1};

    ARRAY_EACH (point, &timeline->sync_points) {
        array_add(&map.points, (struct clock_point){time_key(to_day ? point->time : point->unix_ns),
                                                    to_day ? point->unix_ns : point->time, point->error});
    }
    clock_map_fit(&map, SYNC_SPACING);
    return map;
}

static void move_source(struct source *source, const struct clock_map *map)
{
    move_timeline(&source->timeline, map);
    source->timeline.clock = CLOCK_KIND_OWN;
}

static enum verdict align_by_sync_points(struct timeline *merged, const struct source *placed, struct source *later,
                                         struct error *why)
{
    if (!placed->timeline.sync_points.count || !later->timeline.sync_points.count)
        return UNRELATED;
    struct clock_map to_day = map_day(&later->timeline, true), from_day = map_day(&placed->timeline, false);
    int64_t ends[] = {later->timeline.start, later->timeline.end};

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        move_time(&ends[i], &to_day);
        move_time(&ends[i], &from_day);
    }
    enum verdict verdict = require_overlap(placed, ends[0], ends[1], why);
    if (verdict == ALIGNED) {
        move_source(later, &to_day);
        move_source(later, &from_day);
        merge_note(merged, MERGE_BY_SYNC_POINTS, field_path(later->path), field_path(placed->path),
                   field_number(time_ms(to_day.error + from_day.error), 3));
    }
    array_free(&to_day.points);
    array_free(&from_day.points);
    return verdict;
}

static enum verdict align_by_events(struct timeline *merged, const struct source *placed, struct source *later,
                                    struct error *why)
{
    struct event_match match;
    const char *reason;

    if (!merge_match_events(&placed->timeline, &later->timeline, &match, &reason)) {
        error_write(why, "it shares no clock and no sync points with %s, and %s", placed->path, reason);
        return UNRELATED;
    }
    move_source(later, &match.map);
    later->twin_path = placed->path;
    later->process = match.later_process;
    later->twin_process = match.placed_process;
    merge_note(merged, match.marker ? MERGE_BY_MARKERS : MERGE_BY_PRESENTS, field_path(later->path),
               field_path(placed->path), field_id(match.pairs), field_text(match.marker ? match.marker : ""),
               field_number(time_ms(match.map.error), 3));
    array_free(&match.map.points);
    return ALIGNED;
}

static void align_by_offset(struct timeline *merged, const struct source *first, struct source *later)
{
    struct clock_point point = {time_key(later->timeline.start), first->timeline.start + later->offset};

    move_source(later, &(struct clock_map){.points = {&point, 1, 1}, .ns_per_tick = 1});
    later->is_placed = true;
    merge_note(merged, MERGE_BY_OFFSET, field_path(later->path), field_number(time_ms(later->offset), 3),
               field_path(first->path));
}

/* The most exact method first. Events are not asked about a pair that a clock has shown to be of two runs. */
static bool place(struct timeline *merged, struct source *sources, size_t count, struct source *later,
                  struct error *why)
{
    static __typeof__(align_by_clock) *const methods[] = {align_by_clock, align_by_sync_points, align_by_events};
    bool *is_other_run = xcalloc(count, sizeof(bool));
    bool has_proof = false;

    for (size_t method = 0; method < COUNT_OF(methods) && !later->is_placed; method++) {
        for (size_t i = 0; i < count && !later->is_placed; i++) {
            struct error reason = {0};
            if (!sources[i].is_placed || is_other_run[i])
                continue;
            enum verdict verdict = methods[method](merged, &sources[i], later, &reason);
            if (!has_proof && error_is_set(&reason))
                *why = reason;
            later->is_placed = verdict == ALIGNED;
            is_other_run[i] = verdict == OTHER_RUN;
            has_proof |= is_other_run[i];
        }
    }
    free(is_other_run);
    return later->is_placed;
}

bool merge_align(struct timeline *merged, struct source *sources, size_t count, struct error *err)
{
    const struct source *left = NULL;
    struct error why = {0};

    for (size_t i = 0; i < count; i++) {
        sources[i].own_clock = sources[i].timeline.clock;
        read_sync_markers(&sources[i].timeline);
        if (i && sources[i].offset != TIME_UNKNOWN)
            align_by_offset(merged, sources, &sources[i]);
    }
    sources->is_placed = true;

    /* A trace may be tied to the first only through one that is named after it. */
    for (bool progress = true; progress;) {
        progress = false;
        left = NULL;
        for (struct source *later = sources + 1; later < sources + count; later++) {
            struct error reason = {0};
            if (!later->is_placed && place(merged, sources, count, later, &reason))
                progress = true;
            if (!later->is_placed && !left) {
                left = later;
                why = reason;
            }
        }
    }
    return !left || error_set(err,
                              "cannot align %s: %s. To merge it anyway, say with --offset when it begins, from the "
                              "start of %s",
                              left->path, why.text, sources->path);
}
