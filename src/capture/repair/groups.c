/* Which items must move as one. */
#include "capture/repair/packer.h"

#include "base/map.h"

/* Deeper nests of buffers are left as one group, which is safe. */
#define SPLIT_DEPTH_LIMIT 16

static uint32_t find_leader(struct group *groups, uint32_t item)
{
    while (groups[item].leader != item)
        item = groups[item].leader = groups[groups[item].leader].leader;
    return item;
}

static void join(struct packer *packer, uint32_t a, uint32_t b)
{
    a = find_leader(packer->groups, a);
    b = find_leader(packer->groups, b);
    packer->groups[max_u64(a, b)].leader = min_u64(a, b);
}

/* Aliases that start together. With `keeps_heirs`, also a texture that is made again just as it was. */
static void join_same_start(struct packer *packer, const struct keyed *run, size_t count, struct map *last_alike)
{
    uint32_t alive_until = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t index = run[i].index;
        const struct item *item = &packer->items[index];
        if (index < alive_until)
            join(packer, run[i - 1].index, index);
        alive_until = max_u64(alive_until, item->released);

        uint64_t earlier = packer->keeps_heirs ? map_put(last_alike, item->description, 0, index + 1) : 0;
        if (earlier && packer->items[earlier - 1].old_offset == item->old_offset &&
            packer->evicted[earlier - 1] == packer->evicted[index])
            join(packer, earlier - 1, index);
    }
}

static void join_same_starts(struct packer *packer)
{
    struct map last_alike = {0};

    for (size_t first = 0, end = 0; first < packer->count; first = end) {
        while (end < packer->count && packer->by_start[end].key == packer->by_start[first].key)
            end++;
        if (end - first > 1)
            join_same_start(packer, packer->by_start + first, end - first, &last_alike);
    }
    map_free(&last_alike);
}

/* Every mapping of one tile, and the tiles of one range. */
static void join_tiles(struct packer *packer)
{
    uint32_t last = NO_ITEM, below = NO_ITEM;

    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_old_offset[i].index;
        const struct item *item = &packer->items[index];
        if (item->kind != ITEM_TILE)
            continue;
        if (last != NO_ITEM && packer->items[last].old_offset == item->old_offset)
            join(packer, last, index);
        else
            below = last;
        if (item->follows_tile && below != NO_ITEM)
            join(packer, below, index);
        last = index;
    }
}

static uint64_t extent_end(const struct packer *packer, struct keyed at, bool in_time)
{
    return in_time ? packer->items[at.index].released : at.key + packer->items[at.index].size[SIZE_CAPTURED];
}

/* Splits buffers wherever there is a gap in space, then each part wherever there is one in time, and so on in turn.
 * What cannot be split is joined. That finds the groups without visiting each overlapping pair. */
static void join_overlapping(struct packer *packer, struct keyed *part, size_t count, int depth, bool was_whole)
{
    bool in_time = depth % 2;

    for (size_t i = 0; i < count; i++)
        part[i].key = in_time ? part[i].index : packer->items[part[i].index].old_offset;
    sort_keyed(part, count);

    for (size_t first = 0, end; first < count; first = end) {
        uint64_t reach = extent_end(packer, part[first], in_time);
        for (end = first + 1; end < count && part[end].key < reach; end++)
            reach = max_u64(reach, extent_end(packer, part[end], in_time));

        bool whole = end - first == count;
        if (packer->keeps_heirs || end - first == 1 || (whole && was_whole) || depth == SPLIT_DEPTH_LIMIT) {
            for (size_t i = first + 1; i < end; i++)
                join(packer, part[first].index, part[i].index);
        } else {
            join_overlapping(packer, part + first, end - first, depth + 1, true);
        }
    }
}

static void join_buffers(struct packer *packer)
{
    ARRAY(struct keyed) buffers = {0};

    for (size_t i = 0; i < packer->count; i++) {
        if (packer->items[packer->by_old_offset[i].index].kind != ITEM_TEXTURE)
            array_add(&buffers, packer->by_old_offset[i]);
    }
    join_overlapping(packer, buffers.items, buffers.count, 0, false);
    array_free(&buffers);
}

static bool find_anchors(struct packer *packer)
{
    const struct item *items = packer->items;
    bool aligned = true;

    for (uint32_t i = 0; i < packer->count; i++) {
        packer->groups[i].leader = find_leader(packer->groups, i);
        struct group *group = packer_group(packer, i);
        if (items[i].alignment > items[group->anchor].alignment)
            group->anchor = i;
    }
    for (uint32_t i = 0; i < packer->count; i++) {
        struct group *group = packer_group(packer, i);
        if ((items[i].old_offset - items[group->anchor].old_offset) & (items[i].alignment - 1)) {
            group->strained = true;
            aligned = false;
        }
    }
    return aligned;
}

bool packer_form_groups(struct packer *packer)
{
    for (uint32_t i = 0; i < packer->count; i++)
        packer->groups[i] = (struct group){.leader = i, .anchor = i};
    join_same_starts(packer);
    join_tiles(packer);
    join_buffers(packer);
    return find_anchors(packer);
}
