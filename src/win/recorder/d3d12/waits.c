#include "win/recorder/d3d12/waits.h"

#include "win/recorder/d3d12/thread.h"
#include "win/recorder/dxgi/swap_chain.h"
#include "win/recorder/waits.h"

#define BUCKET_COUNT 256
#define BUCKET_SIZE 16     /* the oldest gives way: programs arm events that they never wait for */
#define STALE_WAIT_US 1000 /* a wait this long, for a fence that had got there before, was for something else */

struct armed {
    HANDLE event;
    struct fence *fence; /* held */
    uint64_t value, choice;
    bool was_reached; /* when a wait began */
};

static struct bucket {
    SRWLOCK lock;
    _Atomic uint32_t count;
    struct armed items[BUCKET_SIZE];
} buckets[BUCKET_COUNT];

/* Handles are multiples of 4. */
static struct bucket *bucket_of(HANDLE event)
{
    return &buckets[(uintptr_t)event / 4 % BUCKET_COUNT];
}

static void bucket_remove(struct bucket *bucket, uint32_t index)
{
    object_drop(&bucket->items[index].fence->object);
    for (bucket->count--; index < bucket->count; index++)
        bucket->items[index] = bucket->items[index + 1];
}

static void bucket_remove_choice(struct bucket *bucket, uint64_t choice)
{
    for (uint32_t i = bucket->count; choice && i--;) {
        if (bucket->items[i].choice == choice)
            bucket_remove(bucket, i);
    }
}

void fence_waits_arm(HANDLE event, struct fence *fence, uint64_t value, uint64_t choice)
{
    struct bucket *bucket = bucket_of(event);

    swap_chain_forget_handle(event);
    AcquireSRWLockExclusive(&bucket->lock);
    /* A program need not wait for what it armed, and may arm the same again. */
    for (uint32_t i = bucket->count; i--;) {
        const struct armed *old = &bucket->items[i];

        if (old->event == event && old->fence == fence && (old->value == value || fence_has_reached(fence, old->value)))
            bucket_remove(bucket, i);
    }
    if (bucket->count == BUCKET_SIZE)
        bucket_remove(bucket, 0);
    object_hold(&fence->object);
    bucket->items[bucket->count++] = (struct armed){event, fence, value, choice};
    ReleaseSRWLockExclusive(&bucket->lock);
}

void fence_wait_write(enum dxp_call_kind kind, uint64_t start, uint64_t end, struct fence *fence, uint64_t value)
{
    struct dxp_call record = {{DXP_CALL, .arg = kind, .ticks = start}, end, 0, object_id(&fence->object), value};

    recorder_write(&record.head, sizeof(record), NULL, 0);
}

static void before_wait(struct wait *wait)
{
    for (DWORD h = 0; h < wait->count; h++) {
        struct bucket *bucket = bucket_of(wait->handles[h]);

        if (!wait->open && wait->milliseconds && swap_chain_of_handle(wait->handles[h]))
            wait->open = open_wait_begin(DXP_WAIT_SWAP_CHAIN, wait->start, 0, 0);
        if (!bucket->count)
            continue;
        AcquireSRWLockExclusive(&bucket->lock);
        for (struct armed *armed = bucket->items; armed < bucket->items + bucket->count; armed++) {
            if (armed->event != wait->handles[h])
                continue;
            armed->was_reached = fence_has_reached(armed->fence, armed->value);
            if (!armed->was_reached && !wait->open && wait->milliseconds)
                wait->open =
                    open_wait_begin(DXP_WAIT_FENCE, wait->start, object_id(&armed->fence->object), armed->value);
        }
        ReleaseSRWLockExclusive(&bucket->lock);
    }
}

/* The fences are asked, since the event may have been set for an earlier value, or be another with the same handle. */
static bool explain_signal(const struct wait *wait, struct bucket *bucket, HANDLE event)
{
    bool is_short = wait->end - wait->start < ticks_from_us(STALE_WAIT_US), explained = false;
    uint64_t choice = 0;

    for (uint32_t i = bucket->count; i--;) {
        const struct armed *armed = &bucket->items[i];

        if (armed->event != event || !(armed->was_reached || fence_has_reached(armed->fence, armed->value)))
            continue;
        if (!armed->was_reached || is_short) {
            fence_wait_write(DXP_CALL_FENCE_WAIT, wait->start, wait->end, armed->fence, armed->value);
            explained = true;
        }
        choice = max_u64(choice, armed->choice);
        bucket_remove(bucket, i);
    }
    bucket_remove_choice(bucket, choice);
    return explained;
}

static const struct armed *first_pending(const struct bucket *bucket, HANDLE event)
{
    for (const struct armed *armed = bucket->items; armed < bucket->items + bucket->count; armed++) {
        if (armed->event == event && !armed->was_reached)
            return armed;
    }
    return NULL;
}

/* A wait with a timeout of 0 is a look at the fence, and a loop of them is a spin. */
static bool explain_look(const struct wait *wait, struct bucket *bucket, HANDLE event, struct poll *poll)
{
    for (const struct armed *armed = bucket->items; armed < bucket->items + bucket->count; armed++) {
        if (armed->event != event)
            continue;
        bool reached = wait_was_ended_by(wait, event) && fence_has_reached(armed->fence, armed->value);
        uint64_t id = object_id(&armed->fence->object);
        if (!poll_look(poll, id, armed->value - !reached, wait->start, wait->end) && reached)
            fence_wait_write(DXP_CALL_FENCE_SEEN, wait->start, wait->end, armed->fence, armed->value);
        if (reached)
            bucket_remove(bucket, armed - bucket->items);
        return true;
    }
    return false;
}

static bool explain_handle(const struct wait *wait, HANDLE handle, struct thread *thread)
{
    struct bucket *bucket = bucket_of(handle);
    bool ended_it = wait_was_ended_by(wait, handle), timed_out = wait->result == WAIT_TIMEOUT, explained = false;
    uint64_t swap_chain = wait->milliseconds && (ended_it || timed_out) ? swap_chain_of_handle(handle) : 0;

    if (swap_chain) {
        call_write(DXP_CALL_LATENCY_WAIT, wait->start, swap_chain, 0, 0);
        return true;
    }
    if (!bucket->count || !(ended_it || timed_out))
        return false;
    AcquireSRWLockExclusive(&bucket->lock);
    if (!wait->milliseconds) {
        explained = explain_look(wait, bucket, handle, &thread->poll);
    } else if (!(explained = ended_it && explain_signal(wait, bucket, handle))) {
        const struct armed *pending = first_pending(bucket, handle);

        if ((explained = pending != NULL))
            fence_wait_write(DXP_CALL_FENCE_TIMEOUT, wait->start, wait->end, pending->fence, pending->value);
    }
    ReleaseSRWLockExclusive(&bucket->lock);
    return explained;
}

static bool after_wait(const struct wait *wait)
{
    struct thread *thread = thread_get();
    bool explained = false;

    if (thread->depth)
        return true;
    if (!wait->kind)
        return poll_sleep(&thread->poll, wait->milliseconds, wait->start, wait->end);
    for (DWORD i = 0; i < wait->count; i++)
        explained |= explain_handle(wait, wait->handles[i], thread);
    if (wait->milliseconds && (wait->count || wait->end - wait->start > ticks_from_us(STALE_WAIT_US)))
        thread_flush(thread);
    return explained;
}

void fence_waits_install(void)
{
    static const struct wait_observer observer = {before_wait, after_wait};

    waits_observe(&observer);
    waits_install();
}
