/* When each frame reached the screen: as a log states it, or by the flips that lead back to its Present. */
#include "analysis/analyser.h"

#include <math.h>

/* From a flip to its packet, and to the call. */
#define ORIGIN_STEPS 2

/* Presents without a flip for longer than this were shown in a way that the trace does not follow, or were hidden. */
#define LONGEST_DROP (250 * NS_PER_MS)

/* The first flip of each Present. */
struct flips {
    struct map by_present;
    bool *has_some;     /* by process */
    time_list *unowned; /* by process: the times of those that lead to no Present */
    bool *has_vsyncs;   /* by track */
};

static uint32_t present_of(const struct timeline *timeline, const struct span *flip)
{
    const struct span *span = flip;

    for (int i = 0; i < ORIGIN_STEPS && span->origin && span->kind != SPAN_PRESENT; i++)
        span = timeline_span(timeline, span->origin);
    return span->kind == SPAN_PRESENT && span->start <= flip->start ? timeline_span_id(timeline, span) : 0;
}

static void add_flip(struct flips *flips, const struct timeline *timeline, const struct span *flip)
{
    uint32_t present = present_of(timeline, flip), known = map_get(&flips->by_present, present, 0);

    if (!present) {
        array_add(&flips->unowned[flip->process], flip->start);
    } else if (!known || flip->start < timeline_span(timeline, known)->start) {
        map_put(&flips->by_present, present, 0, timeline_span_id(timeline, flip));
        flips->has_some[timeline_span(timeline, present)->process] = true;
    }
}

static struct flips find_flips(const struct analyser *analyser)
{
    const struct timeline *timeline = analyser->timeline;
    struct flips flips = {.has_some = xcalloc(timeline->processes.count + 1, sizeof(bool)),
                          .unowned = xcalloc(timeline->processes.count + 1, sizeof(time_list)),
                          .has_vsyncs = xcalloc(timeline->tracks.count + 1, sizeof(bool))};

    ARRAY_EACH (display, &analyser->displays) {
        SPANS_STARTING (span, timeline, *display, LAYER_INSTANTS, ALL_TIME) {
            flips.has_vsyncs[*display] |= span->kind == SPAN_VSYNC;
            if (span->kind == SPAN_FLIP)
                add_flip(&flips, timeline, span);
        }
    }
    for (size_t id = 0; id <= timeline->processes.count; id++) {
        if (flips.unowned[id].count)
            times_sort(&flips.unowned[id]);
    }
    return flips;
}

static void free_flips(struct flips *flips, const struct timeline *timeline)
{
    for (size_t id = 0; id <= timeline->processes.count; id++)
        array_free(&flips->unowned[id]);
    map_free(&flips->by_present);
    free(flips->has_vsyncs);
    free(flips->unowned);
    free(flips->has_some);
}

struct follower {
    const struct timeline *timeline;
    const struct flips *flips;
    uint32_t process;
    const struct frame *frames;
    struct frame_screen *screens;
    size_t *previous; /* by frame: that of its swap chain before it, from 1; or 0 */
};

static const struct span *flip_of(const struct follower *follower, size_t frame)
{
    uint32_t id = map_get(&follower->flips->by_present, follower->frames[frame].present, 0);

    return id ? timeline_span(follower->timeline, id) : NULL;
}

/* Whether a Present without a flip is a dropped one. A flip that is only deduced from the end of a wait, as in a queue
 * profile, comes for a dropped frame too. */
static bool shows_drops(const struct follower *follower, const struct span *flip)
{
    return !follower->timeline->lost && flip->start >= follower->timeline->complete_from &&
           (!(flip->flags & SPAN_INFERRED) || follower->flips->has_vsyncs[flip->track]);
}

/* Joins a shown frame to the last one of its swap chain, over those that have no flip. */
static void join_shown(const struct follower *follower, size_t frame, const struct span *flip)
{
    const time_list *unowned = &follower->flips->unowned[follower->process];
    size_t before = follower->previous[frame];
    const struct span *last = NULL;

    while (before && !(last = flip_of(follower, before - 1)))
        before = follower->previous[before - 1];
    if (!last || flip->start < last->start)
        return;
    if (before != follower->previous[frame] &&
        (!shows_drops(follower, last) || flip->start - last->start > LONGEST_DROP ||
         times_count_until(unowned, flip->start) != times_count_until(unowned, last->start)))
        return;
    for (size_t at = follower->previous[frame]; at != before; at = follower->previous[at - 1])
        follower->screens[at - 1].fate = FATE_DROPPED;
    follower->screens[frame].interval = follower->screens[before - 1].displayed = (float)(flip->start - last->start);

    /* It was replaced at the very flip that was to show it. */
    if (flip->start == last->start && shows_drops(follower, last))
        follower->screens[before - 1].fate = FATE_DROPPED;
}

static void follow_flips(struct follower *follower, size_t count)
{
    struct map lasts = {0};

    follower->previous = xcalloc(count, sizeof(*follower->previous));
    for (size_t i = 0; i < count; i++) {
        const struct span *flip = flip_of(follower, i);
        size_t before = follower->previous[i] = map_put(&lasts, follower->frames[i].swap_chain, 0, i + 1);
        uint32_t earlier = before ? follower->frames[before - 1].present : 0;
        if (!flip)
            continue;
        follower->screens[i] = (struct frame_screen){
            .latency = (float)(flip->start - timeline_span(follower->timeline, follower->frames[i].present)->start),
            .display_latency = earlier ? (float)(flip->start - timeline_span(follower->timeline, earlier)->end) : 0,
            .fate = shows_drops(follower, flip) ? FATE_SHOWN : FATE_UNKNOWN,
        };
        join_shown(follower, i, flip);
    }
    free(follower->previous);
    map_free(&lasts);
}

/* By the process's frames. For free(). NULL if the trace tells nothing of the screen. */
static struct frame_screen *find_screens(const struct timeline *timeline, const struct flips *flips, uint32_t id)
{
    const struct process *process = timeline_process(timeline, id);
    bool is_stated = false;

    ARRAY_EACH (frame, &process->frames)
        is_stated |= frame->screen.fate != FATE_UNKNOWN || frame->screen.latency > 0 || frame->screen.interval > 0;
    if (!is_stated && !flips->has_some[id])
        return NULL;

    struct frame_screen *screens = xcalloc(process->frames.count, sizeof(*screens));
    for (size_t i = 0; is_stated && i < process->frames.count; i++)
        screens[i] = process->frames.items[i].screen;
    if (!is_stated)
        follow_flips(&(struct follower){timeline, flips, id, process->frames.items, screens}, process->frames.count);
    return screens;
}

struct collector {
    const struct frame *frames;
    const struct frame_screen *screens;
    struct process_summary *summary;
    time_list intervals, variations, latencies, display_latencies;
    struct map last_intervals; /* by swap chain */
};

static void add_if_known(time_list *times, float time)
{
    if (time > 0)
        array_add(times, time_from_double(time));
}

static void add_change(struct collector *collector, struct frame_summary *entry, const struct frame *frame)
{
    float interval = collector->screens[frame - collector->frames].interval;

    if (!(interval >= 1))
        return;
    int64_t time = time_from_double(interval);
    int64_t last = (int64_t)map_put(&collector->last_intervals, frame->swap_chain, 0, (uint64_t)time);

    array_add(&collector->intervals, time);
    entry->changes.time += interval;
    entry->changes.count++;
    if (last) {
        array_add(&collector->variations, llabs(time - last));
        entry->changes.variation += (float)llabs(time - last);
        entry->changes.variations++;
    }
}

/* The player sees generated frames, so they count among the intervals. All else is of rendered frames. */
static void collect(struct collector *collector, struct frame_summary *entry)
{
    struct smoothness *smoothness = &collector->summary->smoothness;
    const struct frame *first = entry->frame;

    entry->screen = collector->screens[entry->frame - collector->frames];
    smoothness->shown += entry->screen.fate == FATE_SHOWN;
    smoothness->dropped += entry->screen.fate == FATE_DROPPED;
    add_if_known(&collector->latencies, entry->screen.latency);
    add_if_known(&collector->display_latencies, entry->screen.display_latency);
    while (first > collector->frames && first[-1].flags & FRAME_GENERATED)
        first--;
    for (const struct frame *frame = first; frame <= entry->frame; frame++) {
        if (!collector->summary->swap_chain || frame->swap_chain == entry->frame->swap_chain)
            add_change(collector, entry, frame);
    }
}

static void summarise(const struct timeline *timeline, const struct flips *flips, struct process_summary *summary)
{
    struct frame_screen *screens = summary->sampled ? NULL : find_screens(timeline, flips, summary->process);
    struct collector collector = {timeline_process(timeline, summary->process)->frames.items, screens, summary};

    for (size_t i = 0; screens && i < summary->firsts.count; i++)
        collect(&collector, &summary->firsts.items[i]);
    for (size_t i = 0; screens && i < summary->frames.count; i++)
        collect(&collector, &summary->frames.items[i]);
    summary->smoothness.displayed = times_take_distribution(&collector.intervals);
    summary->smoothness.displayed_variation = times_take_distribution(&collector.variations);
    summary->smoothness.latency = times_take_distribution(&collector.latencies);
    summary->smoothness.display_latency = times_take_distribution(&collector.display_latencies);
    map_free(&collector.last_intervals);
    free(screens);
}

void screen_find(const struct analyser *analyser)
{
    struct flips flips = find_flips(analyser);

    ARRAY_EACH (summary, &analyser->analysis->processes)
        summarise(analyser->timeline, &flips, summary);
    free_flips(&flips, analyser->timeline);
}
