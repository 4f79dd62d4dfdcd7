/* A fixed amount of memory that threads take blocks from without a lock. The lowest free block is taken first, so the
 * system commits only as many pages as were ever in use at once. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

#define POOL_BLOCK_SIZE ((size_t)32 * 1024)
#define POOL_ROW_BLOCKS 32 /* the bits of a row's word */
#define POOL_ROW_SIZE (POOL_BLOCK_SIZE * POOL_ROW_BLOCKS)
#define POOL_ROWS 32
#define POOL_SIZE (POOL_ROW_SIZE * POOL_ROWS)

struct pool {
    char *memory; /* POOL_SIZE bytes */
    _Atomic uint32_t taken[POOL_ROWS];
};

/* `size` is a multiple of POOL_BLOCK_SIZE, and at most POOL_ROW_SIZE. NULL if there is no room. */
void *pool_take(struct pool *pool, size_t size);

void pool_give(struct pool *pool, void *blocks, size_t size);
