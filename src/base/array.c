#include "base/array.h"

#include <string.h>

void *array_grow(void *items, size_t needed, size_t *capacity, size_t item_size)
{
    *capacity = max_u64(max_u64(needed, 4), *capacity + *capacity / 2);
    return xrealloc(items, *capacity, item_size);
}

struct sorter {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare; /* room for half of the items */
};

static void merge_sort(const struct sorter *sorter, char *items, size_t count)
{
    if (count < 2)
        return;

    size_t size = sorter->size;
    char *right = items + count / 2 * size, *end = items + count * size;
    merge_sort(sorter, items, count / 2);
    merge_sort(sorter, right, count - count / 2);
    if (sorter->compare(right - size, right) <= 0)
        return;

    char *left = memcpy(sorter->spare, items, right - items), *left_end = left + (right - items);
    for (char *out = items; left < left_end; out += size) {
        char **from = right < end && sorter->compare(left, right) > 0 ? &right : &left;
        memcpy(out, *from, size);
        *from += size;
    }
}

void sort_stable(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;

    struct sorter sorter = {item_size, compare, xrealloc(NULL, count / 2, item_size)};
    merge_sort(&sorter, items, count);
    free(sorter.spare);
}
