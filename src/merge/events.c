/* Finds the same events in two traces by their rhythm: no two stretches of real frame times are alike. */
#include "merge/merge.h"

#include <string.h>

#define LEAST_EVENTS 8
#define WINDOW 48                      /* consecutive events that are looked for in the other trace */
#define PROBES 5                       /* places from which a window is taken, since the overlap may be anywhere */
#define TRIES 16                       /* pairs of series, the longest first */
#define SPREAD_LIMIT (500 * NS_PER_US) /* the mean disagreement within a window that matches */
#define SPREAD_FLOOR (2 * NS_PER_US)   /* rounding */
#define MARGIN 3                       /* by which the best place must beat every other */
#define TOLERANCE_SPREADS 8            /* how far an event may be from its partner */
#define LEAST_TOLERANCE (50 * NS_PER_US)
#define LEAST_PAIRED 0.8 /* of the events in the overlap */
#define BLOCK 256        /* pairs for each point of the map, which so follows drift */
#define FOLLOWING 16     /* pairs over which the expected offset adapts */

/* Once windows have been laid in so many places, no further pair of series is tried. */
#define PLACES_LIMIT 10000000

typedef ARRAY(int64_t) time_list;

/* One process's presents (without a name), or its markers of one name. */
struct series {
    uint32_t process, name;
    time_list times;
};

struct series_list {
    ARRAY(struct series) all;
    struct map ids; /* process and name -> in `all`, from 1, while they are gathered */
};

struct pair {
    int64_t time, offset; /* in the shorter series, and from there to the longer */
};

typedef ARRAY(struct pair) pair_list;

struct anchor {
    size_t index;
    double spread;
    int64_t offset;
};

static void add_time(struct series_list *list, uint32_t process, uint32_t name, int64_t time)
{
    size_t id = map_get(&list->ids, process, name);

    if (!id || !list->all.items) {
        array_add(&list->all, (struct series){process, name});
        map_put(&list->ids, process, name, id = list->all.count);
    }
    array_add(&list->all.items[id - 1].times, time);
}

static int compare_times(const void *a, const void *b)
{
    return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

/* Presents first, then the longest. */
static int compare_series(const void *first, const void *second)
{
    const struct series *a = first, *b = second;
    return !a->name != !b->name ? !b->name - !a->name : compare_u64(b->times.count, a->times.count);
}

static struct series_list list_series(const struct timeline *timeline)
{
    struct series_list list = {0};

    ARRAY_EACH (span, &timeline->spans) {
        uint32_t process = merge_owner(timeline, span);
        if (span->kind == SPAN_MARKER && span->name)
            add_time(&list, process, span->name, span->start);
        else if (span->kind == SPAN_PRESENT && process && !timeline_process(timeline, process)->frames.count)
            add_time(&list, process, 0, span->start);
    }
    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        ARRAY_EACH (frame, &timeline_process(timeline, id)->frames) {
            if (!(frame->flags & (FRAME_GENERATED | FRAME_SAMPLED)))
                add_time(&list, id, 0, frame->end);
        }
    }
    map_free(&list.ids);
    array_sort(&list.all, compare_series);
    while (list.all.count && array_last(&list.all)->times.count < LEAST_EVENTS)
        free(list.all.items[--list.all.count].times.items);
    ARRAY_EACH (series, &list.all)
        array_sort(&series->times, compare_times);
    return list;
}

static void free_series(struct series_list *list)
{
    ARRAY_EACH (series, &list->all)
        array_free(&series->times);
    array_free(&list->all);
}

static struct anchor compare_windows(const int64_t *a, const int64_t *b, size_t size)
{
    double mean = 0, spread = 0;

    for (size_t i = 0; i < size; i++)
        mean += (double)((b[i] - b[0]) - (a[i] - a[0]));
    mean /= (double)size;
    for (size_t i = 0; i < size; i++)
        spread += __builtin_fabs((double)((b[i] - b[0]) - (a[i] - a[0])) - mean);
    return (struct anchor){.spread = spread / (double)size + SPREAD_FLOOR,
                           .offset = b[0] - a[0] + time_from_double(mean)};
}

/* How far the window is from a steady beat. A steady one fits anywhere, even if there is room for only one place. */
static double unevenness(const int64_t *times, size_t size)
{
    return compare_windows(times, times + 1, size - 1).spread;
}

/* False unless the window that starts at `index` fits in exactly one place. */
static bool find_anchor(const time_list *shorter, const time_list *longer, size_t index, size_t size,
                        struct anchor *best, bool *is_ambiguous)
{
    double second = unevenness(shorter->items + index, size);

    *best = (struct anchor){.spread = __builtin_inf()};
    for (size_t at = 0; at + size <= longer->count; at++) {
        struct anchor here = compare_windows(shorter->items + index, longer->items + at, size);
        double loser = here.spread < best->spread ? best->spread : here.spread;
        second = loser < second ? loser : second;
        if (here.spread < best->spread)
            *best = here;
    }
    best->index = index;
    if (best->spread > SPREAD_LIMIT)
        return false;
    *is_ambiguous |= best->spread * MARGIN > second;
    return best->spread * MARGIN <= second;
}

static int64_t nearest(const time_list *times, int64_t time)
{
    size_t high = min_u64(search_sorted(times->items, times->count, sizeof(time), 0, time), times->count - 1);
    size_t low = high - (high > 0);

    return times->items[time - times->items[low] <= times->items[high] - time ? low : high];
}

/* Pairs events from the anchor outwards, one way. Returns how many lie where the other series could show them. */
static size_t pair_events(const time_list *shorter, const time_list *longer, struct anchor anchor, int step,
                          pair_list *pairs)
{
    int64_t tolerance = time_max(LEAST_TOLERANCE, (int64_t)(TOLERANCE_SPREADS * anchor.spread));
    size_t overlapping = 0;

    for (size_t i = anchor.index - (step < 0); i < shorter->count; i += step) {
        int64_t time = shorter->items[i], expected = time + anchor.offset;
        if (expected < longer->items[0] - tolerance || expected > *array_last(longer) + tolerance)
            break;
        int64_t miss = nearest(longer, expected) - expected;
        overlapping++;
        if (llabs(miss) <= tolerance) {
            array_add(pairs, (struct pair){time, anchor.offset + miss});
            anchor.offset += miss / FOLLOWING;
        }
    }
    return overlapping;
}

static int64_t quantile(time_list *values, double share)
{
    array_sort(values, compare_times);
    return values->items[(size_t)(share * (double)(values->count - 1))];
}

/* The error is what 95% of the pairs stay within. */
static struct clock_map map_pairs(pair_list *pairs)
{
    struct clock_map map = {.ns_per_tick = 1};
    size_t blocks = div_up(pairs->count, BLOCK);
    time_list values = {0};

    array_sort(pairs, compare_times);
    for (size_t block = 0; block < blocks; block++) {
        size_t first = pairs->count * block / blocks, end = pairs->count * (block + 1) / blocks;
        int64_t time = pairs->items[(first + end) / 2].time;
        values.count = 0;
        for (size_t i = first; i < end; i++)
            array_add(&values, pairs->items[i].offset);
        array_add(&map.points, (struct clock_point){time_key(time), time + quantile(&values, 0.5)});
    }
    clock_map_fit(&map, 1);
    values.count = 0;
    ARRAY_EACH (pair, pairs)
        array_add(&values, llabs(clock_map_time(&map, time_key(pair->time)) - pair->time - pair->offset));
    map.error = quantile(&values, 0.95);
    array_free(&values);
    return map;
}

static bool match_series(const time_list *placed, const time_list *later, struct event_match *match, bool *is_ambiguous)
{
    const time_list *shorter = later->count <= placed->count ? later : placed;
    const time_list *longer = shorter == later ? placed : later;
    size_t size = min_u64(WINDOW, max_u64(LEAST_EVENTS, shorter->count / 2));
    pair_list pairs = {0};
    struct anchor anchor;
    bool found = false;

    for (size_t probe = 0; !found && size <= shorter->count && probe < PROBES; probe++) {
        if (!find_anchor(shorter, longer, (shorter->count - size) * probe / (PROBES - 1), size, &anchor, is_ambiguous))
            continue;
        pairs.count = 0;
        size_t overlapping = pair_events(shorter, longer, anchor, 1, &pairs);
        overlapping += pair_events(shorter, longer, anchor, -1, &pairs);
        found = pairs.count >= LEAST_EVENTS && (double)pairs.count >= LEAST_PAIRED * (double)overlapping;
    }
    for (size_t i = 0; found && shorter == placed && i < pairs.count; i++)
        pairs.items[i] = (struct pair){pairs.items[i].time + pairs.items[i].offset, -pairs.items[i].offset};
    if (found)
        *match = (struct event_match){map_pairs(&pairs), pairs.count};
    array_free(&pairs);
    return found;
}

static uint64_t hash_name(const struct timeline *timeline, const struct series *series)
{
    const char *name = timeline_text(timeline, series->name);
    return hash_bytes(name, strlen(name));
}

bool merge_match_events(const struct timeline *placed, const struct timeline *later, struct event_match *match,
                        const char **why)
{
    struct series_list ours = list_series(placed), theirs = list_series(later);
    bool found = false, is_ambiguous = false;
    size_t tries = 0, places = 0;
    struct map their_names = {0};

    ARRAY_EACH (b, &theirs.all)
        map_put(&their_names, hash_name(later, b), 0, 1);
    ARRAY_EACH (a, &ours.all) {
        if (!map_get(&their_names, hash_name(placed, a), 0))
            continue;
        for (size_t i = 0; !found && tries < TRIES && places < PLACES_LIMIT && i < theirs.all.count; i++) {
            const struct series *b = &theirs.all.items[i];
            if (strcmp(timeline_text(placed, a->name), timeline_text(later, b->name)) != 0)
                continue;
            tries++;
            places += PROBES * max_u64(a->times.count, b->times.count);
            if (!(found = match_series(&a->times, &b->times, match, &is_ambiguous)))
                continue;
            match->marker = a->name ? timeline_text(placed, a->name) : NULL;
            match->placed_process = a->process;
            match->later_process = b->process;
        }
    }
    *why = !tries         ? "they have too few presents or markers in common"
           : is_ambiguous ? "their presents and markers fit in no one place better than in others"
                          : "their presents and markers follow different patterns, as those of two runs do";
    map_free(&their_names);
    free_series(&ours);
    free_series(&theirs);
    return found;
}
