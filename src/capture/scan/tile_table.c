#include "capture/scan/tile_table.h"

#include <string.h>

#define PAGE_TILES 16

uint64_t *tile_table_find(const struct tile_table *table, struct tile_key key)
{
    uint64_t end = map_get(&table->pages, key.across, key.along / PAGE_TILES);
    return end ? &table->values.items[end - PAGE_TILES + key.along % PAGE_TILES] : NULL;
}

uint64_t *tile_table_add(struct tile_table *table, struct tile_key key)
{
    uint64_t *known = tile_table_find(table, key);

    if (known)
        return known;
    array_reserve(&table->values, PAGE_TILES);
    uint64_t *page = memset(table->values.items + table->values.count, 0, PAGE_TILES * sizeof(*page));
    table->values.count += PAGE_TILES;
    map_put(&table->pages, key.across, key.along / PAGE_TILES, table->values.count);
    return &page[key.along % PAGE_TILES];
}

void tile_table_free(struct tile_table *table)
{
    map_free(&table->pages);
    array_free(&table->values);
}
