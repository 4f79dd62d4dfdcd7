#include "win/hook/pointer_map.h"

#include <stdlib.h>
#include <windows.h>

#define FIRST_CAPACITY 256

static SRWLOCK writer_lock = SRWLOCK_INIT;

/* The value goes in first: a reader that finds the key must find its value. */
static void table_put(struct pointer_table *table, const void *key, void *value)
{
    bool found;
    struct pointer_entry *entry = pointer_table_find(table, key, &found);

    atomic_store(&entry->value, value);
    atomic_store(&entry->key, key);
    table->count += !found;
}

static struct pointer_table *table_grow(struct pointer_table *old)
{
    size_t capacity = old ? (old->mask + 1) * 2 : FIRST_CAPACITY;
    struct pointer_table *table = calloc(1, sizeof(*table) + capacity * sizeof(table->entries[0]));

    if (!table)
        return NULL;
    table->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++) {
        if (old->entries[i].key)
            table_put(table, old->entries[i].key, old->entries[i].value);
    }
    return table;
}

bool pointer_map_put(struct pointer_map *map, const void *key, void *value)
{
    AcquireSRWLockExclusive(&writer_lock);
    struct pointer_table *table = atomic_load(&map->table);
    if (!table || table->count > table->mask / 2)
        table = table_grow(table);
    if (table) {
        table_put(table, key, value);
        atomic_store(&map->table, table);
    }
    ReleaseSRWLockExclusive(&writer_lock);
    return table != NULL;
}
