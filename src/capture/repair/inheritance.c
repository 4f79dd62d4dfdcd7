/* Which resources can read what a released one left. That is a buffer on bytes where the last thing created was a
 * buffer, and a texture that is made again just as and where the last one was. */
#include "capture/repair/pack.h"

#include "capture/repair/skyline.h"

/* The heap is cut into cells at every item's start and end. */
struct cells {
    uint32_t first, end;
};

struct finder {
    struct item *items;
    struct cells *covered; /* for each item */
    bool *is_overwritten;  /* for each item: a texture has taken some of its bytes since its release */
    struct skyline latest; /* over cells: the last item created there, plus 1 */
    ARRAY(struct cells) pending;
    inheritance_list found;
};

/* Returns how many cells there are. */
static size_t cut_into_cells(const struct item *items, size_t count, struct cells *covered)
{
    struct keyed *edges = xcalloc(2 * count, sizeof(*edges));
    uint32_t cell = 0;

    for (size_t i = 0; i < count; i++) {
        edges[2 * i] = (struct keyed){items[i].old_offset, 2 * i};
        edges[2 * i + 1] = (struct keyed){items[i].old_offset + items[i].written_size, 2 * i + 1};
    }
    sort_keyed(edges, 2 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        struct cells *range = &covered[edges[i].index / 2];
        cell += i && edges[i].key != edges[i - 1].key;
        *(edges[i].index % 2 ? &range->end : &range->first) = cell;
    }
    free(edges);
    return cell;
}

static void note_succession(struct finder *finder, uint32_t predecessor, uint32_t successor, struct cells shared)
{
    struct item *old = &finder->items[predecessor];
    const struct item *new = &finder->items[successor];
    bool are_buffers = old->kind != ITEM_TEXTURE && new->kind != ITEM_TEXTURE;
    bool is_remade = old->description == new->description &&
                     old->old_offset == new->old_offset &&shared.first == finder->covered[successor].first;

    /* Aliases are tied by other rules, and so are the mappings of one tile. */
    if (old->released > successor || (old->kind == ITEM_TILE && new->kind == ITEM_TILE))
        return;
    if (!are_buffers && !is_remade) {
        finder->is_overwritten[predecessor] = true;
        return;
    }
    old->held = max_u64(old->held, successor);
    old->is_exclusive |= are_buffers && finder->is_overwritten[predecessor];
    if (!finder->found.count || array_last(&finder->found)->predecessor != predecessor ||
        array_last(&finder->found)->successor != successor)
        array_add(&finder->found, (struct inheritance){predecessor, successor});
}

/* The latest item in a range of cells has all of its part of that range. Earlier ones show on either side. */
static void visit_predecessors(struct finder *finder, uint32_t successor)
{
    array_add(&finder->pending, finder->covered[successor]);
    while (finder->pending.count) {
        struct cells range = finder->pending.items[--finder->pending.count];
        uint64_t latest = range.first < range.end ? skyline_height(&finder->latest, range.first, range.end) : 0;
        if (!latest)
            continue;

        struct cells own = finder->covered[latest - 1];
        struct cells shared = {max_u64(range.first, own.first), min_u64(range.end, own.end)};
        note_succession(finder, latest - 1, successor, shared);
        array_add(&finder->pending, (struct cells){range.first, shared.first});
        array_add(&finder->pending, (struct cells){shared.end, range.end});
    }
}

inheritance_list inheritance_find(struct item *items, size_t count)
{
    struct finder finder = {.items = items};
    bool any_follows_release = false;

    for (size_t i = 0; i < count; i++)
        any_follows_release |= items[i].released < count;
    if (!any_follows_release)
        return finder.found;

    finder.covered = xcalloc(count, sizeof(*finder.covered));
    finder.is_overwritten = xcalloc(count, sizeof(bool));
    skyline_init(&finder.latest, cut_into_cells(items, count, finder.covered));
    for (uint32_t i = 0; i < count; i++) {
        visit_predecessors(&finder, i);
        skyline_raise(&finder.latest, finder.covered[i].first, finder.covered[i].end, i + 1);
    }
    skyline_free(&finder.latest);
    array_free(&finder.pending);
    free(finder.is_overwritten);
    free(finder.covered);
    return finder.found;
}
