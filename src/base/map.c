#include "base/map.h"

#include "base/alloc.h"
#include "base/cursor.h"

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 32) * HASH_MULTIPLIER;
    value = (value ^ value >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return value ^ value >> 32;
}

uint64_t hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t hash = mix(size), rest = 0;

    for (; size >= sizeof(hash); size -= sizeof(hash), bytes += sizeof(hash))
        hash = mix(hash + load_u64(bytes));
    while (size--)
        rest = rest << 8 | bytes[size];
    return mix(hash + rest);
}

static inline size_t home_slot(const struct map *map, uint64_t key, uint64_t subkey)
{
    return mix(key + mix(subkey)) & (map->capacity - 1);
}

/* The key's entry, or the empty one where it would go. */
static inline struct map_entry *find(const struct map *map, uint64_t key, uint64_t subkey)
{
    for (size_t slot = home_slot(map, key, subkey);; slot = (slot + 1) & (map->capacity - 1)) {
        struct map_entry *entry = &map->entries[slot];
        if (!entry->value || (entry->key[0] == key && entry->key[1] == subkey))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = xcalloc(map->capacity, sizeof(*map->entries));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value)
            *find(map, old.entries[i].key[0], old.entries[i].key[1]) = old.entries[i];
    }
    free(old.entries);
}

/* Moves later entries back into the hole, so that no search stops short of its key. */
static void close_hole(struct map *map, size_t hole)
{
    size_t mask = map->capacity - 1;

    for (size_t slot = (hole + 1) & mask; map->entries[slot].value; slot = (slot + 1) & mask) {
        const struct map_entry *entry = &map->entries[slot];
        if (((slot - home_slot(map, entry->key[0], entry->key[1])) & mask) >= ((slot - hole) & mask)) {
            map->entries[hole] = *entry;
            hole = slot;
        }
    }
    map->entries[hole].value = 0;
}

uint64_t map_get(const struct map *map, uint64_t key, uint64_t subkey)
{
    return map->count ? find(map, key, subkey)->value : 0;
}

uint64_t map_put(struct map *map, uint64_t key, uint64_t subkey, uint64_t value)
{
    if (map->count >= map->capacity / 4 * 3)
        grow(map);

    struct map_entry *entry = find(map, key, subkey);
    uint64_t old = entry->value;
    if (value) {
        *entry = (struct map_entry){{key, subkey}, value};
        map->count += !old;
    } else if (old) {
        close_hole(map, entry - map->entries);
        map->count--;
    }
    return old;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
