/* Which thread woke a waiter. A waiter watches its handle or address, and only then is a signal on that noted. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

#define WAKE_BUCKET_BITS 10
#define WAKE_HISTORY 7

struct wake {
    uint64_t ticks;
    uint32_t tid; /* 0 for none */
    uint32_t tag; /* of the object, since several share a bucket */
};

struct wake_bucket {
    _Alignas(64) _Atomic uint32_t watchers;
    atomic_flag is_locked;
    uint32_t count; /* ever */
    struct wake history[WAKE_HISTORY];
};

extern struct wake_bucket wake_buckets[1 << WAKE_BUCKET_BITS];

static inline struct wake_bucket *wake_bucket_of(const volatile void *object)
{
    return &wake_buckets[(uintptr_t)object * HASH_MULTIPLIER >> (64 - WAKE_BUCKET_BITS)];
}

void wakes_add(const volatile void *object);

/* Call it before the signal itself, so that the waiter finds it. */
static inline void wakes_note(const volatile void *object)
{
    if (__builtin_expect(atomic_load_explicit(&wake_bucket_of(object)->watchers, memory_order_relaxed), 0))
        wakes_add(object);
}

static inline void wakes_watch(const volatile void *object)
{
    wake_bucket_of(object)->watchers++;
}

static inline void wakes_unwatch(const volatile void *object)
{
    wake_bucket_of(object)->watchers--;
}

/* The latest signal since `start`. With `least_gap`, the latest that came so long after the one before, if any did. */
struct wake wakes_find(const volatile void *object, uint64_t start, uint64_t least_gap);
