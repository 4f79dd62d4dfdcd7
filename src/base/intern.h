/* Numbers distinct byte strings 1, 2, 3 and so on, and keeps one copy of each. The empty string is 0. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

struct interned {
    const void *data; /* aligned to 8 bytes, followed by a zero byte, and never moved */
    size_t size;
};

struct intern {
    ARRAY(struct interned) strings;
    struct map ids;
    struct arena arena;
};

uint32_t intern_add(struct intern *intern, const void *data, size_t size);

/* 0 if it was never added. */
uint32_t intern_find(const struct intern *intern, const void *data, size_t size);

/* The id keeps its number and gets other bytes, by which it cannot be found. */
void intern_replace(struct intern *intern, uint32_t id, const void *data, size_t size);

static inline const void *intern_get(const struct intern *intern, uint32_t id)
{
    return id ? intern->strings.items[id - 1].data : "";
}

void intern_free(struct intern *intern);
