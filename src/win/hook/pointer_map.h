/* A map from an address to a pointer that any thread reads without a lock. A zeroed one is empty.
 * Nothing is ever removed or freed, since a reader may be anywhere in it. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

struct pointer_entry {
    _Atomic(const void *) key;
    _Atomic(void *) value;
};

struct pointer_table {
    size_t mask, count;
    struct pointer_entry entries[];
};

struct pointer_map {
    _Atomic(struct pointer_table *) table;
};

/* The entry of `key`, or the empty one that ends its search. `*found` tells which. */
static inline struct pointer_entry *pointer_table_find(struct pointer_table *table, const void *key, bool *found)
{

    for (size_t index = (uintptr_t)key * HASH_MULTIPLIER >> 32;; index++) {
        struct pointer_entry *entry = &table->entries[index & table->mask];
        const void *held = atomic_load_explicit(&entry->key, memory_order_acquire);

        *found = held != NULL;
        if (!held || held == key)
            return entry;
    }
}

/* NULL if absent, as the key NULL always is. */
static inline void *pointer_map_get(struct pointer_map *map, const void *key)
{
    struct pointer_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    bool found = false;
    struct pointer_entry *entry = table ? pointer_table_find(table, key, &found) : NULL;

    return found ? atomic_load_explicit(&entry->value, memory_order_acquire) : NULL;
}

/* False without memory. */
bool pointer_map_put(struct pointer_map *map, const void *key, void *value);
