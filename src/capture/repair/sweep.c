/* Finds the lowest offsets that keep the items' order: each rests on what lay wholly below it while both were alive. */
#include "capture/repair/packer.h"

/* Added to an evicted item's place in the order: above any real offset and size. */
#define EVICTED (UINT64_C(1) << 50)

/* Groups that still move after so many sweeps are taken to be pushing each other up for ever. */
#define SWEEP_LIMIT 12

void packer_order(struct packer *packer)
{
    size_t count = 0;

    for (int evicted = 0; evicted < 2; evicted++) {
        for (size_t i = 0; i < packer->count; i++) {
            struct keyed at = packer->by_old_offset[i];
            if (packer->evicted[at.index] != evicted)
                continue;
            at.key += evicted * EVICTED;
            packer->by_start[count] = at;
            at.key += packer->items[at.index].size[SIZE_CAPTURED];
            packer->by_end[count++] = at;
        }
    }
    sort_keyed(packer->by_end, count);
}

/* Moves the item's group up until the item is at `offset` or above, and every member is aligned. */
static void lift(struct packer *packer, uint32_t index, uint64_t offset)
{
    struct group *group = packer_group(packer, index);
    const struct item *anchor = &packer->items[group->anchor];
    int64_t shift = (int64_t)(offset - packer->items[index].old_offset);

    shift += (int64_t)(-(anchor->old_offset + shift) & (anchor->alignment - 1));
    group->shift = shift > group->shift ? shift : group->shift;
}

void packer_reset(struct packer *packer)
{
    for (size_t i = 0; i < packer->count; i++)
        packer->groups[i].shift = INT64_MIN;
    for (uint32_t i = 0; i < packer->count; i++)
        lift(packer, i, packer->compacts || packer->evicted[i] ? 0 : packer->items[i].old_offset);
}

/* True if nothing had to move after something came to rest on it. */
static bool sweep(struct packer *packer)
{
    uint64_t tiles_end = 0; /* tiles stay distinct whatever their lifetimes */
    bool settled = true;

    skyline_clear(&packer->skyline);
    for (size_t i = 0; i < packer->count; i++)
        packer->groups[i].supports = packer->groups[i].strained = false;

    for (size_t i = 0, below = 0; i < packer->count; i++) {
        for (; packer->by_end[below].key <= packer->by_start[i].key; below++) {
            uint32_t index = packer->by_end[below].index;
            const struct item *item = &packer->items[index];
            uint64_t end = packer_offset(packer, index) + item->size[SIZE_NEEDED];
            skyline_raise(&packer->skyline, index, item->held, end);
            if (item->kind == ITEM_TILE)
                tiles_end = max_u64(tiles_end, end);
            packer_group(packer, index)->supports = true;
        }

        uint32_t index = packer->by_start[i].index;
        uint64_t floor = skyline_height(&packer->skyline, index, packer->items[index].held);
        if (packer->items[index].kind == ITEM_TILE)
            floor = max_u64(floor, tiles_end);
        if (floor > packer_offset(packer, index)) {
            struct group *group = packer_group(packer, index);
            lift(packer, index, floor);
            group->strained |= group->supports;
            settled &= !group->supports;
        }
    }
    return settled;
}

/* True if every tether holds. Otherwise the lower end of each slack one is lifted to reach the upper. */
static bool pull_tethers(struct packer *packer)
{
    bool held = true;

    ARRAY_EACH (tether, &packer->tethers) {
        for (int side = 0; side < 2; side++) {
            uint32_t lower = tether->items[side];
            uint64_t upper = packer_offset(packer, tether->items[!side]),
                     size = packer->items[lower].size[tether->size];
            if (packer_offset(packer, lower) + size <= upper) {
                lift(packer, lower, upper - size + 1);
                held = false;
            }
        }
    }
    return held;
}

bool packer_settle(struct packer *packer)
{
    pull_tethers(packer);
    for (int i = 0; i < SWEEP_LIMIT && packer->effort > 0; i++) {
        packer->effort -= (int64_t)packer->count;
        bool settled = sweep(packer);
        if (pull_tethers(packer) && settled)
            return true;
    }
    return false;
}

uint64_t packer_end(const struct packer *packer)
{
    uint64_t end = 0;

    for (size_t i = 0; i < packer->count; i++)
        end = max_u64(end, packer_offset(packer, i) + packer->items[i].size[SIZE_NEEDED]);
    return end;
}
