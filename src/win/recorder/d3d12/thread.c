#include "win/recorder/d3d12/thread.h"

#include "win/hook/pointer_map.h"

#include <stdlib.h>

/* By the address of the thread's TEB. That is quicker than mingw's thread-locals, and leaves the last error alone.
 * Later threads reuse the addresses, so nothing needs freeing. */
static struct pointer_map threads;
static _Atomic(struct thread *) all_threads;

/* NtCurrentTeb() does the same, but GCC 12 takes its offset for a null pointer's and warns. */
static inline void *thread_key(void)
{
    void *teb;

    __asm__ volatile("movq %%gs:0x30, %0" : "=r"(teb));
    return teb;
}

static struct thread *thread_new(void)
{
    static struct thread unrecorded = {.depth = UINT32_MAX / 2};
    struct thread *thread = calloc(1, sizeof(*thread));

    if (!thread || !pointer_map_put(&threads, thread_key(), thread)) {
        free(thread);
        return &unrecorded;
    }
    thread->descriptors = tally_new();
    thread->descriptor_copies = tally_new();
    call_sums_register(&thread->calls);
    thread->next = atomic_load(&all_threads);
    while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread))
        continue;
    return thread;
}

struct thread *thread_get(void)
{
    struct thread *thread = pointer_map_get(&threads, thread_key());
    uint32_t session = recorder_session();

    if (!thread)
        thread = thread_new();
    if (thread->session != session) {
        thread->session = session;
        thread->poll = (struct poll){0};
        tally_clear(&thread->descriptors);
        tally_clear(&thread->descriptor_copies);
    }
    return thread;
}

void thread_flush(struct thread *thread)
{
    poll_finish(&thread->poll);
    tally_write(&thread->descriptors, DXP_TALLY_DESCRIPTOR);
    tally_write(&thread->descriptor_copies, DXP_TALLY_DESCRIPTOR_COPY);
}

struct thread *thread_enter(void)
{
    struct thread *thread = thread_get();

    if (thread->depth)
        return NULL;
    thread_flush(thread);
    thread->depth++;
    return thread;
}

void threads_flush(void)
{
    thread_flush(thread_get());
    for (struct thread *thread = atomic_load(&all_threads); thread; thread = thread->next) {
        struct tally descriptors = thread->descriptors, copies = thread->descriptor_copies;

        if (thread->session == recorder_session()) {
            tally_write(&descriptors, DXP_TALLY_DESCRIPTOR);
            tally_write(&copies, DXP_TALLY_DESCRIPTOR_COPY);
        }
    }
    call_sums_finish();
}

void call_write(enum dxp_call_kind kind, uint64_t start, uint64_t object, uint64_t fence, uint64_t value)
{
    struct dxp_call record = {{DXP_CALL, .arg = kind, .ticks = start}, recorder_ticks(), object, fence, value};

    recorder_write(&record.head, sizeof(record), NULL, 0);
}
