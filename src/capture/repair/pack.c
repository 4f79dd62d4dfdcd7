#include "capture/repair/packer.h"

#include "capture/repair/skyline.h"

/* A layout within this fraction of the bytes that are alive at once is not worth improving. */
#define GOOD_ENOUGH 32

static struct packer packer_open(const struct item *items, size_t count)
{
    struct packer packer = {
        .items = items,
        .count = count,
        .by_start = xcalloc(count, sizeof(struct keyed)),
        .by_end = xcalloc(count, sizeof(struct keyed)),
    };

    for (size_t i = 0; i < count; i++) {
        packer.by_start[i] = (struct keyed){items[i].old_offset, i};
        packer.by_end[i] = (struct keyed){items[i].old_offset + items[i].captured_size, i};
    }
    sort_keyed(packer.by_start, count);
    sort_keyed(packer.by_end, count);
    return packer;
}

static void packer_close(struct packer *packer)
{
    free(packer->groups);
    free(packer->by_end);
    free(packer->by_start);
}

uint64_t *pack_find_gaps(const struct item *items, size_t count, uint64_t heap_size)
{
    struct packer packer = packer_open(items, count);
    uint64_t *gaps = xcalloc(count, sizeof(*gaps));
    struct skyline above; /* of inverted offsets, so that the nearest start is the highest value */

    skyline_init(&above, count);
    for (size_t i = count, next = count; i--;) {
        for (; packer.by_start[next - 1].key >= packer.by_end[i].key; next--) {
            struct keyed start = packer.by_start[next - 1];
            skyline_raise(&above, start.index, items[start.index].released, ~start.key);
        }
        uint32_t index = packer.by_end[i].index;
        uint64_t limit = min_u64(~skyline_height(&above, index, items[index].released), heap_size);
        gaps[index] = limit - min_u64(limit, items[index].old_offset);
    }
    skyline_free(&above);
    packer_close(&packer);
    return gaps;
}

static void start_layout(struct packer *packer, bool from_bottom)
{
    for (uint32_t i = 0; i < packer->count; i++) {
        if (packer->groups[i].leader == i) {
            packer->groups[i].shift = INT64_MIN;
            packer_lift(packer, i, from_bottom ? 0 : packer->items[i].old_offset);
        }
    }
}

static void keep_if_smaller(const struct packer *packer, struct packing *best)
{
    uint64_t end = 0;

    for (size_t i = 0; i < packer->count; i++)
        end = max_u64(end, packer_offset(packer, i) + packer->items[i].reserved_size);
    if (end >= best->end)
        return;
    best->end = end;
    for (size_t i = 0; i < packer->count; i++)
        best->offsets[i] = packer_offset(packer, i);
}

/* Without aliases no layout ends below the bytes that are alive at once. */
static bool is_good_enough(const struct packer *packer, uint64_t end)
{
    uint64_t *freed = xcalloc(packer->count + 1, sizeof(*freed)), alive = 0, peak = 0;
    bool is_simple = true;

    for (size_t i = 0; i < packer->count; i++) {
        alive += packer->items[i].reserved_size - freed[i];
        freed[packer->items[i].held] += packer->items[i].reserved_size;
        peak = max_u64(peak, alive);
        is_simple &= !packer_group(packer, i)->is_complex;
    }
    free(freed);
    return is_simple && end >= peak && end - peak <= peak / GOOD_ENOUGH;
}

/* Each attempt keeps less of the captured layout than the one before. */
static void find_layout(struct packer *packer, uint64_t heap_size, int64_t *steps, struct packing *best)
{
    for (int from_bottom = 0; from_bottom < 2 && best->end > heap_size; from_bottom++) {
        start_layout(packer, from_bottom);
        packer_sweep(packer);
        keep_if_smaller(packer, best);
    }
    if (best->end <= heap_size || is_good_enough(packer, best->end))
        return;
    start_layout(packer, true);
    if (packer_first_fit(packer, steps))
        keep_if_smaller(packer, best);
}

struct packing pack_items(const struct item *items, size_t count, const inheritance_list *inherited, uint64_t heap_size,
                          int64_t *steps)
{
    struct packer packer = packer_open(items, count);
    struct packing packing = {.misaligned = packer_form_groups(&packer, inherited)};

    if (packing.misaligned == NO_ITEM) {
        packing.offsets = xcalloc(count, sizeof(*packing.offsets));
        packing.end = UINT64_MAX;
        find_layout(&packer, heap_size, steps, &packing);
    }
    packer_close(&packer);
    return packing;
}
