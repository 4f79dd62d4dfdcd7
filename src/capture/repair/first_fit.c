/* A layout that uses holes: each group in turn takes the lowest place where it meets nothing but its aliases.
 * It visits every pair of items that are alive together, so it is within a limit of steps. */
#include "capture/repair/packer.h"

struct fitter {
    struct packer *packer;
    int64_t steps;
    bool *is_placed;
    uint32_t *outlived_by;       /* for each item: the nearest earlier one that is held for longer, or NO_ITEM */
    ARRAY(struct keyed) blocked; /* offsets from `key` up to `index`, which the current group's leader cannot take */
    uint64_t tiles_end;          /* tiles stay distinct whatever their lifetimes */
};

static bool may_share_bytes(const struct item *a, const struct item *b)
{
    return !a->is_exclusive && !b->is_exclusive && a->old_offset < b->old_offset + b->captured_size &&
           b->old_offset < a->old_offset + a->captured_size;
}

static void avoid(struct fitter *fitter, uint32_t member, uint32_t other)
{
    const struct packer *packer = fitter->packer;
    const struct item *items = packer->items;

    if (!fitter->is_placed[other] || may_share_bytes(&items[member], &items[other]))
        return;
    uint64_t above_leader = items[member].old_offset - items[packer->groups[member].leader].old_offset;
    uint64_t start = packer_offset(packer, other), end = start + items[other].reserved_size;
    uint64_t last_byte = above_leader + items[member].reserved_size - 1;
    if (end > above_leader)
        array_add(&fitter->blocked, (struct keyed){start - min_u64(start, last_byte), end - above_leader});
}

static void avoid_contemporaries(struct fitter *fitter, uint32_t member)
{
    const struct item *items = fitter->packer->items;

    for (uint32_t later = member + 1; later < items[member].held; later++, fitter->steps--)
        avoid(fitter, member, later);
    for (uint32_t earlier = member - 1; earlier != NO_ITEM; fitter->steps--) {
        if (items[earlier].held > member)
            avoid(fitter, member, earlier--);
        else
            earlier = fitter->outlived_by[earlier];
    }
}

static void place_group(struct fitter *fitter, uint32_t leader)
{
    struct packer *packer = fitter->packer;

    fitter->blocked.count = 0;
    EACH_MEMBER (member, packer, leader) {
        if (packer->items[member].kind == ITEM_TILE)
            packer_lift(packer, member, fitter->tiles_end);
        if (fitter->steps > 0)
            avoid_contemporaries(fitter, member);
    }
    sort_keyed(fitter->blocked.items, fitter->blocked.count);
    ARRAY_EACH (range, &fitter->blocked) {
        if (range->key <= packer_offset(packer, leader))
            packer_lift(packer, leader, range->index);
    }
    EACH_MEMBER (member, packer, leader) {
        fitter->is_placed[member] = true;
        if (packer->items[member].kind == ITEM_TILE)
            fitter->tiles_end = packer_offset(packer, member) + packer->items[member].reserved_size;
    }
}

static int64_t least_steps(const struct packer *packer)
{
    int64_t pairs = 0;

    for (size_t i = 0; i < packer->count; i++)
        pairs += (int64_t)(packer->items[i].held - i - 1);
    return 2 * pairs;
}

bool packer_first_fit(struct packer *packer, int64_t *steps)
{
    if (least_steps(packer) > *steps)
        return false;

    struct fitter fitter = {
        .packer = packer,
        .steps = *steps,
        .is_placed = xcalloc(packer->count, sizeof(bool)),
        .outlived_by = xcalloc(packer->count, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < packer->count; i++) {
        uint32_t earlier = i - 1;
        while (earlier != NO_ITEM && packer->items[earlier].held <= packer->items[i].held)
            earlier = fitter.outlived_by[earlier];
        fitter.outlived_by[i] = earlier;
    }
    for (size_t i = 0; i < packer->count && fitter.steps > 0; i++) {
        uint32_t index = packer->by_start[i].index;
        if (packer->groups[index].leader == index)
            place_group(&fitter, index);
    }
    array_free(&fitter.blocked);
    free(fitter.outlived_by);
    free(fitter.is_placed);
    *steps = fitter.steps;
    return fitter.steps > 0;
}
