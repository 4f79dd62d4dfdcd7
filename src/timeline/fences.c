#include "timeline/fences.h"

/* How many larger values are tried when the exact one was signalled too late. */
#define VALUE_TRIES 8

static int compare_signals(const void *left, const void *right)
{
    const struct fence_signal *a = left, *b = right;

    if (a->fence != b->fence)
        return compare_u64(a->fence, b->fence);
    return a->value != b->value ? compare_u64(a->value, b->value) : compare_i64(a->time, b->time);
}

void fences_sort(fence_signals *signals)
{
    array_sort(signals, compare_signals);
}

/* The first signal that sorts after `key`. */
static size_t search(const fence_signals *signals, struct fence_signal key)
{
    size_t low = 0, high = signals->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_signals(&signals->items[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t fences_find(const fence_signals *signals, uint64_t fence, uint64_t value, int64_t time, bool may_come_later)
{
    const struct fence_signal *all = signals->items;
    size_t first = search(signals, (struct fence_signal){fence, value, INT64_MIN});

    for (int i = 0; i < VALUE_TRIES && first < signals->count && all[first].fence == fence; i++) {
        size_t later = search(signals, (struct fence_signal){fence, all[first].value, time});
        size_t end = search(signals, (struct fence_signal){fence, all[first].value, INT64_MAX});
        if (may_come_later && later < end && (later == first || all[later].time - time < time - all[later - 1].time))
            return all[later].id;
        if (later > first)
            return all[later - 1].id;
        first = end;
    }
    return 0;
}
