#include "base/intern.h"

#include <string.h>

/* Strings of equal hash are told apart by the subkeys 0, 1, 2 and so on. For a new one, `*twin` is the first free. */
static uint32_t find(const struct intern *intern, const void *data, size_t size, uint64_t hash, uint64_t *twin)
{
    for (uint32_t id; (id = map_get(&intern->ids, hash, *twin)); ++*twin) {
        const struct interned *known = &intern->strings.items[id - 1];
        if (known->size == size && !memcmp(known->data, data, size))
            return id;
    }
    return 0;
}

uint32_t intern_find(const struct intern *intern, const void *data, size_t size)
{
    return find(intern, data, size, hash_bytes(data, size), &(uint64_t){0});
}

static struct interned copy_of(struct intern *intern, const void *data, size_t size)
{
    return (struct interned){memcpy(arena_alloc(&intern->arena, size + 1), data, size), size};
}

uint32_t intern_add(struct intern *intern, const void *data, size_t size)
{
    uint64_t hash = hash_bytes(data, size), twin = 0;
    uint32_t id = find(intern, data, size, hash, &twin);

    if (id || !size)
        return id;
    array_add(&intern->strings, copy_of(intern, data, size));
    map_put(&intern->ids, hash, twin, intern->strings.count);
    return intern->strings.count;
}

void intern_replace(struct intern *intern, uint32_t id, const void *data, size_t size)
{
    intern->strings.items[id - 1] = copy_of(intern, data, size);
}

void intern_free(struct intern *intern)
{
    array_free(&intern->strings);
    map_free(&intern->ids);
    arena_free(&intern->arena);
}
