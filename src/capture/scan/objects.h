/* Which of a capture's object numbers exist, and what each stands for.
 * The numbers count up from 1, so neighbours share a page and a walk through the file stays in the cache. */
#pragma once

#include "base/arena.h"
#include "base/map.h"

/* Whether an object with a larger number exists is not tracked. */
#define OBJECT_BIT_LIMIT (UINT64_C(1) << 28)

enum object_kind {
    OBJECT_OTHER,
    OBJECT_HEAP,      /* `heap` */
    OBJECT_PLACED,    /* placement `index` of `heap` */
    OBJECT_RESERVED,  /* `index` among the reserved resources */
    OBJECT_COMMITTED, /* allocation `index` */
    OBJECT_ADAPTER,   /* enumerated as number `index` */
};

struct object {
    uint32_t heap;
    uint32_t index : 28;
    uint32_t kind : 3;
    uint32_t released : 1; /* this interface's own count is 0 */
};

/* A zeroed one is empty. */
struct objects {
    uint64_t *bits;
    uint64_t bit_count;
    struct map pages;
    struct arena arena;
};

/* Marks the object as existing, and returns whether it was before. */
bool objects_mark(struct objects *objects, uint64_t id);

/* NULL for an object of kind OBJECT_OTHER. */
struct object *objects_find(const struct objects *objects, uint64_t id);

void objects_set(struct objects *objects, uint64_t id, struct object object);
void objects_free(struct objects *objects);
