#include "capture/overlaps.h"

/* A Fenwick tree of `size` counters. */
static void tally_add(uint32_t *tally, size_t size, size_t position)
{
    for (; position < size; position |= position + 1)
        tally[position]++;
}

static uint32_t tally_within(const uint32_t *tally, const struct reach *reach)
{
    size_t first = reach->first, end = reach->end;
    uint32_t sum = 0;

    for (; end > first; end &= end - 1)
        sum += tally[end - 1];
    for (; first > end; first &= first - 1)
        sum -= tally[first - 1];
    return sum;
}

/* The first position after `from` with an offset of at least `offset`. It is nearly always close by. */
static uint32_t search_from(const struct keyed *by_offset, size_t count, size_t from, uint64_t offset)
{
    size_t step = 1;

    for (; from + step < count && by_offset[from + step].key < offset; step *= 2)
        from += step;
    return from + search_keyed(by_offset + from, min_u64(step, count - from), offset);
}

static bool find_reaches(struct overlaps *overlaps, const uint64_t *before, const uint64_t *after,
                         uint32_t *position_of)
{
    size_t count = overlaps->heap->placements.count;
    bool any = false;

    for (size_t position = 0; position < count; position++) {
        struct keyed at = overlaps->by_offset[position];
        uint32_t description = overlaps->heap->placements.items[at.index].description;
        struct reach *reach = &overlaps->reach[at.index];

        position_of[at.index] = position;
        if (after[description] <= before[description])
            continue;
        reach->first = search_from(overlaps->by_offset, count, position, at.key + before[description]);
        reach->end = search_from(overlaps->by_offset, count, position, at.key + after[description]);
        any |= reach->end > reach->first;
    }
    return any;
}

/* Alive with a placement are those created before it released, less those that had released when it was created. */
static void count_alive(struct overlaps *overlaps, const uint32_t *position_of)
{
    const struct placement *placements = overlaps->heap->placements.items;
    size_t count = overlaps->heap->placements.count;
    uint32_t *created = xcalloc(count, sizeof(*created)), *dead = xcalloc(count, sizeof(*dead));
    struct keyed *deaths = xcalloc(count, sizeof(*deaths));

    for (size_t i = 0; i < count; i++)
        deaths[i] = (struct keyed){min_u64(placements[i].released, count), i};
    sort_keyed(deaths, count);

    for (size_t now = 0, next = 0; now <= count; now++) {
        for (; next < count && deaths[next].key == now; next++) {
            struct reach *reach = &overlaps->reach[deaths[next].index];
            reach->count += tally_within(created, reach);
            if (now < count)
                tally_add(dead, count, position_of[deaths[next].index]);
        }
        if (now < count) {
            overlaps->reach[now].count -= tally_within(dead, &overlaps->reach[now]);
            tally_add(created, count, position_of[now]);
        }
    }
    free(deaths);
    free(dead);
    free(created);
}

void overlaps_count(struct overlaps *overlaps, const struct heap *heap, const uint64_t *before, const uint64_t *after)
{
    size_t count = heap->placements.count;
    uint32_t *position_of = xcalloc(count, sizeof(*position_of));

    *overlaps = (struct overlaps){heap, xcalloc(count, sizeof(struct keyed)), xcalloc(count, sizeof(struct reach))};
    for (size_t i = 0; i < count; i++)
        overlaps->by_offset[i] = (struct keyed){heap->placements.items[i].offset, i};
    sort_keyed(overlaps->by_offset, count);
    if (find_reaches(overlaps, before, after, position_of))
        count_alive(overlaps, position_of);
    free(position_of);
}

const struct placement *overlaps_next(const struct overlaps *overlaps, uint32_t index, size_t *position)
{
    const struct placement *placements = overlaps->heap->placements.items;

    while (*position < overlaps->reach[index].end) {
        uint32_t other = overlaps->by_offset[(*position)++].index;
        if (other < placements[index].released && index < placements[other].released)
            return &placements[other];
    }
    return NULL;
}

void overlaps_free(struct overlaps *overlaps)
{
    free(overlaps->by_offset);
    free(overlaps->reach);
}
