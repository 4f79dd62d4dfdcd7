#include "win/recorder/sync/wakes.h"

#include "win/recorder/recorder.h"

#include <windows.h>

#define LOCK_TRIES 200

struct wake_bucket wake_buckets[1 << WAKE_BUCKET_BITS];

/* Gives up rather than block: the holder may have been preempted, or killed. */
static bool bucket_lock(struct wake_bucket *bucket)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (!atomic_flag_test_and_set_explicit(&bucket->is_locked, memory_order_acquire))
            return true;
        YieldProcessor();
    }
    return false;
}

void wakes_add(const volatile void *object)
{
    struct wake_bucket *bucket = wake_bucket_of(object);

    if (!bucket_lock(bucket))
        return;
    bucket->history[bucket->count++ % WAKE_HISTORY] =
        (struct wake){recorder_ticks(), GetCurrentThreadId(), (uint32_t)(uintptr_t)object};
    atomic_flag_clear_explicit(&bucket->is_locked, memory_order_release);
}

struct wake wakes_find(const volatile void *object, uint64_t start, uint64_t least_gap)
{
    struct wake_bucket *bucket = wake_bucket_of(object);
    struct wake latest = {.ticks = start}, apart = {0};

    if (!bucket_lock(bucket))
        return apart;
    for (uint32_t i = 0; i < WAKE_HISTORY; i++) {
        const struct wake *wake = &bucket->history[(bucket->count + i) % WAKE_HISTORY];

        if (wake->tag != (uint32_t)(uintptr_t)object || wake->ticks < latest.ticks || wake->tid == GetCurrentThreadId())
            continue;
        if (wake->ticks - latest.ticks >= least_gap)
            apart = *wake;
        latest = *wake;
    }
    atomic_flag_clear_explicit(&bucket->is_locked, memory_order_release);
    return apart.tid ? apart : latest;
}
