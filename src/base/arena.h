/* Many small allocations that are freed together. A zeroed arena is empty. */
#pragma once

#include "base/alloc.h"

struct arena {
    struct arena_chunk *newest;
};

/* Zeroed, aligned to 8 bytes, and never moved. */
void *arena_alloc(struct arena *arena, size_t size) RETURNS_NONNULL;

void arena_free(struct arena *arena);
