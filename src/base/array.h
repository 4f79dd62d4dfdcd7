/* Growable arrays. A zeroed one is empty. The macros evaluate their array more than once. */
#pragma once

#include "base/alloc.h"

#define ARRAY(type)              \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Appends a value, which may be a compound literal. */
#define array_add(array, ...) \
    (array_reserve(array, 1), (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

/* Makes room for `more` further items. */
#define array_reserve(array, more)                                                                         \
    ((array)->capacity - (array)->count >= (more) && (array)->items                                        \
         ? (void)0                                                                                         \
         : (void)((array)->items = array_grow((array)->items, (array)->count + (more), &(array)->capacity, \
                                              array_item_size(array))))

#define array_item_size(array) sizeof(__typeof__(*(array)->items))
#define array_last(array) (&(array)->items[(array)->count - 1])
#define array_free(array) (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Stable, so that results do not depend on the C library. */
#define array_sort(array, compare) sort_stable((array)->items, (array)->count, array_item_size(array), compare)

#define array_reverse(array)                                                                 \
    for (size_t front_ = 0, back_ = (array)->count; front_ + 1 < back_; front_++, back_--) { \
        __typeof__(*(array)->items) item_ = (array)->items[front_];                          \
        (array)->items[front_] = (array)->items[back_ - 1];                                  \
        (array)->items[back_ - 1] = item_;                                                   \
    }

/* `item` points at each in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array)                                                                                    \
    for (__typeof__(*(array)->items) *(item) = (array)->items; (item) && (item) < (array)->items + (array)->count; \
         (item)++)

void *array_grow(void *items, size_t needed, size_t *capacity, size_t item_size) RETURNS_NONNULL;

struct keyed {
    uint64_t key;
    uint64_t index;
};

/* A stable radix sort, linear in `count`: for when there may be millions. */
void sort_keyed(struct keyed *items, size_t count);

/* The first of the sorted items whose key is at least `key`, or `count`. */
size_t search_keyed(const struct keyed *items, size_t count, uint64_t key);

/* In an array that is sorted by the int64_t `member`: the first position where that is at least `value`, or the count.
 */
#define array_search(array, member, value)                                \
    search_sorted((array)->items, (array)->count, array_item_size(array), \
                  offsetof(__typeof__(*(array)->items), member), value)

size_t search_sorted(const void *items, size_t count, size_t item_size, size_t offset, int64_t value);

/* A merge sort: linear on sorted input, and quick on input made of sorted runs. */
void sort_stable(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
