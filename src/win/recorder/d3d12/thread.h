/* What the Direct3D 12 hooks keep for each thread. */
#pragma once

#include "win/recorder/call_sums.h"
#include "win/recorder/d3d12/poll.h"
#include "win/recorder/d3d12/tally.h"

struct thread {
    uint32_t session;
    uint32_t depth; /* inside a hooked call, what the runtime or the recorder calls is not the game's */
    struct tally descriptors, descriptor_copies;
    struct call_sums calls;
    struct poll poll;
    struct thread *next;
};

/* Never NULL. */
struct thread *thread_get(void);

/* Starts a call. NULL if it is not the game's own; otherwise thread_leave() must follow. */
struct thread *thread_enter(void);

static inline void thread_leave(struct thread *thread)
{
    thread->depth--;
}

/* Writes what the thread holds back. */
void thread_flush(struct thread *thread);

/* At a recording's end: the counts of threads that have gone quiet. */
void threads_flush(void);

/* Writes a call that ends now. */
void call_write(enum dxp_call_kind kind, uint64_t start, uint64_t object, uint64_t fence, uint64_t value);
