#include "capture/repair/packer.h"

#include <string.h>

/* The most work for keeping the aliases of one layout together, in items swept. */
#define EFFORT_BASE 20000000
#define EFFORT_SWEEPS 64

/* Forming the groups takes about as long as this many sweeps. */
#define GROUPING_SWEEPS 2

/* Evicting around one group may show up another. The later half of the steps may part textures from buffers. */
#define EVICTION_STEPS 6

static bool keeps_any_gap(const struct item *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (items[i].keeps_gap)
            return true;
    }
    return false;
}

/* The capturing driver's size cannot have reached past the next thing above, or past the heap's end. */
static void keep_gaps(struct packer *packer, struct item *items, uint64_t heap_size)
{
    skyline_clear(&packer->skyline);
    for (size_t i = packer->count, above = packer->count; i--;) {
        for (; packer->by_start[above - 1].key >= packer->by_end[i].key; above--) {
            struct keyed next = packer->by_start[above - 1];
            skyline_raise(&packer->skyline, next.index, items[next.index].released, ~next.key);
        }
        uint32_t index = packer->by_end[i].index;
        struct item *item = &items[index];
        if (!item->keeps_gap)
            continue;
        uint64_t limit = min_u64(~skyline_height(&packer->skyline, index, item->released), heap_size);
        uint64_t gap = limit - min_u64(limit, item->old_offset);
        item->size[SIZE_NEEDED] = max_u64(item->size[SIZE_NEEDED], min_u64(gap, item->size[SIZE_LARGEST]));
    }
}

static bool arrange(struct packer *packer)
{
    packer->tethers.count = 0;
    packer->effort = packer->shared->layouts - GROUPING_SWEEPS * (int64_t)packer->count;

    bool fits = packer_form_groups(packer);
    if (fits) {
        packer_reset(packer);
        fits = packer_settle(packer);
    }
    packer->shared->layouts = packer->effort;
    return fits;
}

/* Takes at most half of what is left, so that one tangled heap does not starve the rest. */
static uint32_t keep_aliases(struct packer *packer, uint64_t heap_size)
{
    int64_t wanted = EFFORT_BASE + EFFORT_SWEEPS * (int64_t)packer->count, half = packer->shared->aliases / 2;
    int64_t granted = packer->effort = wanted < half ? wanted : half;
    uint32_t lost = packer_keep_aliases(packer, heap_size);

    packer->shared->aliases -= granted - packer->effort;
    return lost;
}

/* A texture that lies between two members of a group cannot grow there. Evicts each such texture, with those that
 * start with it. If a buffer starts there too, it does so only when `parts_buffers`, and returns that texture. */
static uint32_t evict_enclosed(struct packer *packer, bool parts_buffers)
{
    const struct item *items = packer->items;
    uint32_t *highest = xcalloc(packer->count, sizeof(*highest)), culprit = NO_ITEM;
    bool *has_buffer = xcalloc(packer->count, sizeof(bool)), *enclosed = xcalloc(packer->count, sizeof(bool));

    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_old_offset[i].index, leader = packer->groups[index].leader;
        highest[leader] = index;
        has_buffer[leader] |= items[index].kind != ITEM_TEXTURE;
    }

    /* The skyline holds, for each moment, the start of the highest member of any strained group begun so far. */
    skyline_clear(&packer->skyline);
    for (size_t i = 0, begun = 0; i < packer->count; i++) {
        struct keyed at = packer->by_old_offset[i];
        for (; begun < packer->count && packer->by_old_offset[begun].key <= at.key; begun++) {
            uint32_t member = packer->by_old_offset[begun].index, leader = packer->groups[member].leader;
            if (packer->groups[leader].strained)
                skyline_raise(&packer->skyline, member, items[member].held, items[highest[leader]].old_offset + 1);
        }
        const struct item *item = &items[at.index];
        bool moves = item->size[SIZE_NEEDED] > item->size[SIZE_CAPTURED] || item->old_offset % item->alignment;
        uint64_t top = parts_buffers ? skyline_height(&packer->skyline, 0, packer->count)
                                     : skyline_height(&packer->skyline, at.index, item->held);
        if (item->kind == ITEM_TEXTURE && (moves || parts_buffers) && top > at.key)
            enclosed[packer->groups[at.index].leader] = true;
    }

    for (uint32_t i = 0; i < packer->count; i++) {
        uint32_t leader = packer->groups[i].leader;
        if (items[i].kind != ITEM_TEXTURE || !enclosed[leader] || (has_buffer[leader] && !parts_buffers))
            continue;
        packer->evicted[i] = true;
        culprit = has_buffer[leader] && culprit == NO_ITEM ? i : culprit;
    }
    free(enclosed);
    free(has_buffer);
    free(highest);
    packer_order(packer);
    return culprit;
}

static uint32_t first_strained(const struct packer *packer)
{
    for (uint32_t i = 0; i < packer->count; i++) {
        if (packer_group(packer, i)->strained)
            return packer_group(packer, i)->anchor;
    }
    return 0;
}

/* Each step gives up more of the original layout, until everything fits. */
static struct packing attempt(struct packer *packer, uint64_t heap_size)
{
    struct packing packing = {.culprit = NO_ITEM};

    if (packer->shared->layouts <= 0)
        return (struct packing){PACK_EXHAUSTED};
    bool evicts = !arrange(packer), fits = !evicts;

    for (int step = 0; !fits && !packer->keeps_heirs && step < EVICTION_STEPS && packer->shared->layouts > 0; step++) {
        uint32_t parted = evict_enclosed(packer, step >= EVICTION_STEPS / 2);
        packing.culprit = packing.culprit == NO_ITEM ? parted : packing.culprit;
        fits = arrange(packer);
    }
    if (fits) {
        if (packing.culprit == NO_ITEM)
            packing.culprit = keep_aliases(packer, heap_size);
        packing.outcome = packing.culprit == NO_ITEM ? PACK_FAITHFUL : PACK_SPLITS_ALIAS;
        packing.end = packer_end(packer);
        packing.offsets = xcalloc(packer->count, sizeof(*packing.offsets));
        for (size_t i = 0; i < packer->count; i++)
            packing.offsets[i] = packer_offset(packer, i);
    } else {
        packing =
            (struct packing){packer->shared->layouts > 0 ? PACK_IMPOSSIBLE : PACK_EXHAUSTED, first_strained(packer)};
    }

    if (evicts && !packer->keeps_heirs) {
        memset(packer->evicted, 0, packer->count * sizeof(bool));
        packer_order(packer);
    }
    return packing;
}

/* The first of the two, unless the second is more faithful or makes the heap smaller. */
static struct packing choose(struct packing first, struct packing second, uint64_t heap_size)
{
    bool takes_second =
        second.outcome != first.outcome ? second.outcome < first.outcome : max_u64(second.end, heap_size) < first.end;

    free(takes_second ? first.offsets : second.offsets);
    return takes_second ? second : first;
}

static struct packing attempt_both_ways(struct packer *packer, uint64_t heap_size)
{
    packer->compacts = false;
    struct packing in_place = attempt(packer, heap_size);
    if (in_place.outcome == PACK_FAITHFUL && in_place.end <= heap_size)
        return in_place;
    packer->compacts = true;
    return choose(in_place, attempt(packer, heap_size), heap_size);
}

struct packing pack_items(struct item *items, size_t count, uint64_t heap_size, struct effort *effort)
{
    struct packer packer = {
        .items = items,
        .count = count,
        .shared = effort,
        .keeps_heirs = true,
        .evicted = xcalloc(count, sizeof(bool)),
        .by_old_offset = xcalloc(count, sizeof(struct keyed)),
        .by_start = xcalloc(count, sizeof(struct keyed)),
        .by_end = xcalloc(count, sizeof(struct keyed)),
        .groups = xcalloc(count, sizeof(struct group)),
    };

    skyline_init(&packer.skyline, count);
    for (size_t i = 0; i < count; i++)
        packer.by_old_offset[i] = (struct keyed){items[i].old_offset, i};
    sort_keyed(packer.by_old_offset, count);
    packer_order(&packer);
    if (keeps_any_gap(items, count))
        keep_gaps(&packer, items, heap_size);

    struct packing packing = attempt_both_ways(&packer, heap_size);
    if (packing.outcome != PACK_FAITHFUL) {
        packer.keeps_heirs = false;
        struct packing loose = attempt_both_ways(&packer, heap_size);
        loose.parts_heirs = true;
        /* What is impossible with heirs need not be so without. */
        if (packing.outcome == PACK_IMPOSSIBLE && loose.outcome == PACK_EXHAUSTED)
            packing.outcome = PACK_EXHAUSTED;
        packing = choose(packing, loose, UINT64_MAX);
    }

    skyline_free(&packer.skyline);
    array_free(&packer.tethers);
    free(packer.groups);
    free(packer.by_end);
    free(packer.by_start);
    free(packer.by_old_offset);
    free(packer.evicted);
    return packing;
}
