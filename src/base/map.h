/* A hash map from a pair of numbers to a number. A zeroed one is empty, and the value 0 means absent. */
#pragma once

#include "base/util.h"

struct map_entry {
    uint64_t key[2];
    uint64_t value;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

uint64_t map_get(const struct map *map, uint64_t key, uint64_t subkey);

/* Returns the value that it replaces. Putting 0 removes the entry. */
uint64_t map_put(struct map *map, uint64_t key, uint64_t subkey, uint64_t value);

void map_free(struct map *map);

uint64_t hash_bytes(const void *data, size_t size);
