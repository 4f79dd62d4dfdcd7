/* Aliases that start apart share no data, and may slide along each other. This keeps them from sliding apart. */
#include "capture/repair/packer.h"

#include "base/map.h"

#include <string.h>

#define PARTNER_TRIES 6

/* An alias that would still overlap on another driver is brought closer only if that costs this little. */
#define SPARE_FRACTION 64
#define SPARE_BYTES (256 * KIB)

/* Marks the items that overlap another while both are alive. `order` gives their offsets, sorted. */
static void mark_overlapping(struct packer *packer, const struct keyed *order, enum item_size size, bool *marks)
{
    struct skyline *skyline = &packer->skyline;

    skyline_clear(skyline);
    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = order[i].index;
        const struct item *item = &packer->items[index];
        marks[index] = skyline_height(skyline, index, item->released) > order[i].key;
        skyline_raise(skyline, index, item->released, order[i].key + item->size[size]);
    }

    /* From the top down, with offsets inverted so that the nearest start above is the highest value. */
    skyline_clear(skyline);
    for (size_t i = packer->count; i--;) {
        uint32_t index = order[i].index;
        const struct item *item = &packer->items[index];
        marks[index] |= ~skyline_height(skyline, index, item->released) < order[i].key + item->size[size];
        skyline_raise(skyline, index, item->released, ~order[i].key);
    }
}

struct keeper {
    struct packer *packer;
    enum item_size size; /* at which aliases should overlap */
    uint64_t ceiling;    /* which no item may pass for that */
    uint64_t widest;     /* the largest captured size */
    bool *aliased, *overlapping;
    struct keyed *order;
    struct map refused; /* pairs that cannot be tethered; and for each item, with NO_ITEM, how many */
    ARRAY(struct tether) wanted;
};

/* How far two items are from overlapping. */
static uint64_t gap_between(const struct keeper *keeper, uint32_t a, uint32_t b)
{
    const struct packer *packer = keeper->packer;
    uint32_t lower = packer_offset(packer, a) < packer_offset(packer, b) ? a : b, upper = lower == a ? b : a;
    uint64_t end = packer_offset(packer, lower) + packer->items[lower].size[keeper->size];

    return end > packer_offset(packer, upper) ? 0 : packer_offset(packer, upper) - end + 1;
}

/* The nearest of the item's aliases that is still worth trying, or NO_ITEM. */
static uint32_t nearest_partner(struct keeper *keeper, uint32_t index)
{
    struct packer *packer = keeper->packer;
    const struct item *item = &packer->items[index];
    const struct keyed *order = packer->by_old_offset;
    uint64_t least = UINT64_MAX, from = item->old_offset - min_u64(item->old_offset, keeper->widest);
    uint32_t nearest = NO_ITEM;

    for (size_t i = search_keyed(order, packer->count, from);
         least && packer->effort > 0 && i < packer->count &&
         order[i].key < item->old_offset + item->size[SIZE_CAPTURED];
         i++) {
        uint32_t other = order[i].index;
        packer->effort -= i % 16 == 0; /* a step here costs a small part of one in a sweep */
        if (other == index || other >= item->released || index >= packer->items[other].released ||
            order[i].key + packer->items[other].size[SIZE_CAPTURED] <= item->old_offset)
            continue;
        uint64_t gap = gap_between(keeper, index, other);
        if (gap < least && (!gap || !map_get(&keeper->refused, index, other))) {
            least = gap;
            nearest = other;
        }
    }
    return nearest;
}

/* Lists a tether for each alias that overlaps no partner. Returns the first such alias, or NO_ITEM. */
static uint32_t find_parted(struct keeper *keeper)
{
    struct packer *packer = keeper->packer;
    uint32_t first = NO_ITEM;

    /* Up to SIZE_NEEDED only aliases can overlap, so any overlap will do. Beyond it, it must be with a partner. */
    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_start[i].index;
        keeper->order[i] = (struct keyed){packer_offset(packer, index), index};
    }
    sort_keyed(keeper->order, packer->count);
    mark_overlapping(packer, keeper->order, min_u64(keeper->size, SIZE_NEEDED), keeper->overlapping);
    packer->effort -= 2 * (int64_t)packer->count;

    keeper->wanted.count = 0;
    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_old_offset[i].index;
        if (!keeper->aliased[index] || keeper->overlapping[index])
            continue;
        uint32_t partner = nearest_partner(keeper, index);
        if (partner != NO_ITEM && !gap_between(keeper, index, partner))
            continue;
        first = first == NO_ITEM ? index : first;
        if (partner != NO_ITEM && map_get(&keeper->refused, index, NO_ITEM) < PARTNER_TRIES)
            array_add(&keeper->wanted, (struct tether){{index, partner}, keeper->size});
    }
    return first;
}

struct snapshot {
    int64_t *shifts;
    size_t tethers;
};

static struct snapshot snapshot_take(const struct packer *packer)
{
    struct snapshot snapshot = {xcalloc(packer->count, sizeof(int64_t)), packer->tethers.count};

    for (size_t i = 0; i < packer->count; i++)
        snapshot.shifts[i] = packer->groups[i].shift;
    return snapshot;
}

static void snapshot_finish(struct packer *packer, struct snapshot snapshot, bool keep_changes)
{
    if (!keep_changes) {
        for (size_t i = 0; i < packer->count; i++)
            packer->groups[i].shift = snapshot.shifts[i];
        packer->tethers.count = snapshot.tethers;
    }
    free(snapshot.shifts);
}

/* Adds all the tethers if they can hold together, and otherwise tries each half. */
static void try_tethers(struct keeper *keeper, const struct tether *tethers, size_t count)
{
    struct packer *packer = keeper->packer;

    if (packer->effort <= 0)
        return;
    struct snapshot before = snapshot_take(packer);
    for (size_t i = 0; i < count; i++)
        array_add(&packer->tethers, tethers[i]);
    bool hold = packer_settle(packer) && packer_end(packer) <= keeper->ceiling;
    snapshot_finish(packer, before, hold);

    if (!hold && count > 1) {
        try_tethers(keeper, tethers, count / 2);
        try_tethers(keeper, tethers + count / 2, count - count / 2);
    } else if (!hold) {
        uint32_t item = tethers->items[0];
        map_put(&keeper->refused, item, tethers->items[1], 1);
        map_put(&keeper->refused, item, NO_ITEM, map_get(&keeper->refused, item, NO_ITEM) + 1);
    }
}

/* Returns an alias that still overlaps no partner at this size, or NO_ITEM. */
static uint32_t keep_at(struct keeper *keeper, enum item_size size, uint64_t ceiling)
{
    keeper->size = size;
    keeper->ceiling = ceiling;
    map_free(&keeper->refused);
    for (;;) {
        uint32_t parted = find_parted(keeper);
        if (!keeper->wanted.count || keeper->packer->effort <= 0)
            return parted;
        try_tethers(keeper, keeper->wanted.items, keeper->wanted.count);
    }
}

static uint32_t keep_at_every_size(struct keeper *keeper, uint64_t heap_size)
{
    struct packer *packer = keeper->packer;
    uint32_t lost = keep_at(keeper, SIZE_LARGEST, UINT64_MAX);
    uint64_t end = packer_end(packer), ceiling = max_u64(heap_size, end + max_u64(end / SPARE_FRACTION, SPARE_BYTES));

    for (int size = SIZE_NEEDED; size >= SIZE_CAPTURED && lost == NO_ITEM; size--) {
        struct snapshot before = snapshot_take(packer);
        bool all_kept = keep_at(keeper, size, ceiling) == NO_ITEM;
        snapshot_finish(packer, before, all_kept || keep_at(keeper, SIZE_LARGEST, ceiling) == NO_ITEM);
    }
    return lost;
}

uint32_t packer_keep_aliases(struct packer *packer, uint64_t heap_size)
{
    struct keeper keeper = {packer, .aliased = xcalloc(packer->count, sizeof(bool))};
    uint32_t lost = NO_ITEM;
    bool any_slides = false;

    /* Most heaps have no item that starts inside another, whatever their lifetimes. */
    for (size_t i = 0, reach = 0; i < packer->count; i++) {
        struct keyed at = packer->by_old_offset[i];
        keeper.widest = max_u64(keeper.widest, packer->items[at.index].size[SIZE_CAPTURED]);
        any_slides |= i && at.key < reach && at.key != packer->by_old_offset[i - 1].key;
        reach = max_u64(reach, at.key + packer->items[at.index].size[SIZE_CAPTURED]);
    }
    if (any_slides) {
        keeper.overlapping = xcalloc(packer->count, sizeof(bool));
        keeper.order = xcalloc(packer->count, sizeof(struct keyed));
        mark_overlapping(packer, packer->by_old_offset, SIZE_CAPTURED, keeper.aliased);
        if (memchr(keeper.aliased, true, packer->count))
            lost = keep_at_every_size(&keeper, heap_size);
    }
    array_free(&keeper.wanted);
    map_free(&keeper.refused);
    free(keeper.order);
    free(keeper.overlapping);
    free(keeper.aliased);
    return lost;
}
