/* A layout in O(n log n) that keeps the items' order: each rests on what lay wholly below it while both were alive.
 * A complex group could enclose a texture that grows, so those groups go on top afterwards. */
#include "capture/repair/packer.h"

#include "capture/repair/skyline.h"

struct sweep {
    struct packer *packer;
    struct skyline skyline; /* over time: the highest end of what has settled */
    uint64_t tiles_end;     /* tiles stay distinct whatever their lifetimes */
};

static void rest_on_settled(struct sweep *sweep, uint32_t index)
{
    const struct item *item = &sweep->packer->items[index];
    uint64_t floor = skyline_height(&sweep->skyline, index, item->held);

    packer_lift(sweep->packer, index, item->kind == ITEM_TILE ? max_u64(floor, sweep->tiles_end) : floor);
}

static void settle(struct sweep *sweep, uint32_t index)
{
    const struct item *item = &sweep->packer->items[index];
    uint64_t end = packer_offset(sweep->packer, index) + item->reserved_size;

    skyline_raise(&sweep->skyline, index, item->held, end);
    if (item->kind == ITEM_TILE)
        sweep->tiles_end = max_u64(sweep->tiles_end, end);
}

static void place_simple_groups(struct sweep *sweep)
{
    const struct packer *packer = sweep->packer;

    for (size_t next = 0, below = 0; below < packer->count;) {
        bool starts = next < packer->count && packer->by_start[next].key < packer->by_end[below].key;
        uint32_t index = starts ? packer->by_start[next++].index : packer->by_end[below++].index;

        if (packer_group(packer, index)->is_complex)
            continue;
        if (starts)
            rest_on_settled(sweep, index);
        else
            settle(sweep, index);
    }
}

void packer_sweep(struct packer *packer)
{
    struct sweep sweep = {.packer = packer};

    skyline_init(&sweep.skyline, packer->count);
    place_simple_groups(&sweep);
    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_start[i].index;
        if (packer->groups[index].leader != index || !packer->groups[index].is_complex)
            continue;
        EACH_MEMBER (member, packer, index)
            rest_on_settled(&sweep, member);
        EACH_MEMBER (member, packer, index)
            settle(&sweep, member);
    }
    skyline_free(&sweep.skyline);
}
