#include "capture/scan/objects.h"

#include <string.h>

#define PAGE_OBJECTS 32

static void grow_bits(struct objects *objects, uint64_t id)
{
    uint64_t count = min_u64(round_up(2 * id + 1, 64), OBJECT_BIT_LIMIT);
    uint64_t *bits = xcalloc(count / 64, sizeof(*bits));

    if (objects->bits)
        memcpy(bits, objects->bits, objects->bit_count / 8);
    free(objects->bits);
    objects->bits = bits;
    objects->bit_count = count;
}

bool objects_mark(struct objects *objects, uint64_t id)
{
    if (id >= OBJECT_BIT_LIMIT)
        return true;
    if (id >= objects->bit_count)
        grow_bits(objects, id);

    uint64_t bit = UINT64_C(1) << id % 64;
    bool existed = objects->bits[id / 64] & bit;
    objects->bits[id / 64] |= bit;
    return existed;
}

static struct object *find_page(const struct objects *objects, uint64_t id)
{
    return (struct object *)(uintptr_t)map_get(&objects->pages, id / PAGE_OBJECTS, 0);
}

struct object *objects_find(const struct objects *objects, uint64_t id)
{
    struct object *page = find_page(objects, id);
    return page && page[id % PAGE_OBJECTS].kind != OBJECT_OTHER ? &page[id % PAGE_OBJECTS] : NULL;
}

void objects_set(struct objects *objects, uint64_t id, struct object object)
{
    struct object *page = find_page(objects, id);

    if (!page) {
        page = arena_alloc(&objects->arena, PAGE_OBJECTS * sizeof(*page));
        map_put(&objects->pages, id / PAGE_OBJECTS, 0, (uintptr_t)page);
    }
    page[id % PAGE_OBJECTS] = object;
}

void objects_free(struct objects *objects)
{
    free(objects->bits);
    map_free(&objects->pages);
    arena_free(&objects->arena);
}
