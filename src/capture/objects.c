#include "capture/objects.h"

#define PAGE_OBJECTS 32

void objects_init(struct objects *objects)
{
    *objects = (struct objects){.bits = xcalloc(OBJECT_BIT_LIMIT / 64, sizeof(uint64_t))};
}

bool objects_mark(struct objects *objects, uint64_t id)
{
    if (id >= OBJECT_BIT_LIMIT)
        return true;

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
