/* A number for each tile's coordinate, 0 at first. Calls name runs of tiles, so neighbours share a page. */
#pragma once

#include "base/array.h"
#include "base/map.h"

/* A zeroed one is empty. */
struct tile_table {
    struct map pages; /* a page's coordinate -> where it ends in `values` */
    ARRAY(uint64_t) values;
};

/* Neighbours differ by 1 in `along`. */
struct tile_key {
    uint64_t across, along;
};

/* NULL if the number is 0 and has no place yet. Valid until the next tile_table_add(). */
uint64_t *tile_table_find(const struct tile_table *table, struct tile_key key);

/* The same, but makes the place. */
uint64_t *tile_table_add(struct tile_table *table, struct tile_key key) RETURNS_NONNULL;

void tile_table_free(struct tile_table *table);
