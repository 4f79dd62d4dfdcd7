/* The greatest few of a set of keys. Those of a union follow from those of its parts, so of hashes they are a sample
 * that is the same however the set was divided. */
#pragma once

#include "base/util.h"

#define TOP_KEYS 12

/* The greatest first, then zeros. */
struct top_keys {
    uint32_t keys[TOP_KEYS];
};

static inline void top_keys_add(struct top_keys *top, uint32_t key)
{
    size_t place = 0;

    if (key <= top->keys[TOP_KEYS - 1])
        return;
    while (top->keys[place] > key)
        place++;
    if (top->keys[place] == key)
        return;
    for (size_t i = TOP_KEYS - 1; i > place; i--)
        top->keys[i] = top->keys[i - 1];
    top->keys[place] = key;
}

static inline void top_keys_add_all(struct top_keys *top, const struct top_keys *more)
{
    for (size_t i = 0; i < TOP_KEYS && more->keys[i]; i++)
        top_keys_add(top, more->keys[i]);
}

/* A width and a height as one key. */
static inline uint32_t size_key(uint32_t width, uint32_t height)
{
    return min_u64(width, UINT16_MAX) << 16 | min_u64(height, UINT16_MAX);
}
