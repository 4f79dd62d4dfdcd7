/* Which items must move as one: those that can share data. */
#include "capture/repair/packer.h"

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

    uint64_t offset_a = packer->items[a].old_offset, offset_b = packer->items[b].old_offset;
    if (offset_a != offset_b ? offset_a < offset_b : a < b)
        packer->groups[b].leader = a;
    else
        packer->groups[a].leader = b;
}

/* Textures that start together and are alive together. */
static void join_textures(struct packer *packer)
{
    uint32_t last = NO_ITEM, alive_until = 0;

    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_start[i].index;
        const struct item *item = &packer->items[index];
        if (item->kind != ITEM_TEXTURE)
            continue;
        if (last != NO_ITEM && packer->items[last].old_offset == item->old_offset && index < alive_until)
            join(packer, last, index);
        else
            alive_until = 0;
        alive_until = max_u64(alive_until, item->released);
        last = index;
    }
}

/* Every mapping of one tile, and the tiles of one range. */
static void join_tiles(struct packer *packer)
{
    uint32_t last = NO_ITEM, below = NO_ITEM;

    for (size_t i = 0; i < packer->count; i++) {
        uint32_t index = packer->by_start[i].index;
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
    return in_time ? packer->items[at.index].released : at.key + packer->items[at.index].captured_size;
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
        if (end - first == 1 || (whole && was_whole) || depth == SPLIT_DEPTH_LIMIT) {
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
        if (packer->items[packer->by_start[i].index].kind != ITEM_TEXTURE)
            array_add(&buffers, packer->by_start[i]);
    }
    join_overlapping(packer, buffers.items, buffers.count, 0, false);
    array_free(&buffers);
}

static void list_members(struct packer *packer)
{
    const struct item *items = packer->items;

    for (size_t i = packer->count; i--;) {
        uint32_t index = packer->by_start[i].index, leader = find_leader(packer->groups, index);
        struct group *group = &packer->groups[leader];

        packer->groups[index].leader = leader;
        if (index != leader) {
            packer->groups[index].next = group->next;
            group->next = index;
        }
        if (items[index].alignment > items[group->anchor].alignment)
            group->anchor = index;
        group->is_complex |= items[index].is_exclusive || items[index].old_offset != items[leader].old_offset;
    }
}

uint32_t packer_form_groups(struct packer *packer, const inheritance_list *inherited)
{
    const struct item *items = packer->items;

    packer->groups = xcalloc(packer->count, sizeof(*packer->groups));
    for (uint32_t i = 0; i < packer->count; i++)
        packer->groups[i] = (struct group){.leader = i, .next = NO_ITEM, .anchor = i};
    join_textures(packer);
    join_tiles(packer);
    join_buffers(packer);
    ARRAY_EACH (pair, inherited)
        join(packer, pair->predecessor, pair->successor);
    list_members(packer);

    for (uint32_t i = 0; i < packer->count; i++) {
        if ((items[i].old_offset - items[packer_group(packer, i)->anchor].old_offset) & (items[i].alignment - 1))
            return i;
    }
    return NO_ITEM;
}
