#include "base/arena.h"

#define CHUNK_SIZE (64 * KIB)

struct arena_chunk {
    struct arena_chunk *older;
    uint64_t used, size;
    uint64_t data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = arena->newest;

    size = round_up(size, sizeof(chunk->data[0]));
    if (!chunk || size > chunk->size - chunk->used) {
        size_t capacity = max_u64(size, CHUNK_SIZE);
        chunk = xcalloc(1, sizeof(*chunk) + capacity);
        chunk->older = arena->newest;
        chunk->size = capacity;
        arena->newest = chunk;
    }
    chunk->used += size;
    return (char *)chunk->data + chunk->used - size;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        free(chunk);
    }
}
