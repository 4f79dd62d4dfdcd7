#include "record/pool.h"

static uint32_t lowest_bits(size_t count)
{
    return UINT32_MAX >> (POOL_ROW_BLOCKS - count);
}

void *pool_take(struct pool *pool, size_t size)
{
    size_t count = size / POOL_BLOCK_SIZE;

    for (size_t row = 0; row < POOL_ROWS; row++) {
        uint32_t taken = atomic_load_explicit(&pool->taken[row], memory_order_relaxed);

        for (size_t first = 0; taken != UINT32_MAX && first + count <= POOL_ROW_BLOCKS;) {
            uint32_t wanted = lowest_bits(count) << first;

            if (taken & wanted)
                first++;
            else if (atomic_compare_exchange_weak(&pool->taken[row], &taken, taken | wanted))
                return pool->memory + row * POOL_ROW_SIZE + first * POOL_BLOCK_SIZE;
        }
    }
    return NULL;
}

void pool_give(struct pool *pool, void *blocks, size_t size)
{
    size_t block = (size_t)((char *)blocks - pool->memory) / POOL_BLOCK_SIZE;

    atomic_fetch_and(&pool->taken[block / POOL_ROW_BLOCKS],
                     ~(lowest_bits(size / POOL_BLOCK_SIZE) << block % POOL_ROW_BLOCKS));
}
