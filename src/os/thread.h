/* Work that runs beside its caller. */
#pragma once

#include "base/util.h"

struct thread {
    void (*work)(void *context);
    void *context;
    uintptr_t handle;
    bool is_running;
};

/* Where no thread can be made, the work is done before this returns. `thread` must stay where it is. */
void thread_start(struct thread *thread, void (*work)(void *context), void *context);

/* For work that runs until it is told to stop. False where no thread can be made. */
bool thread_try_start(struct thread *thread, void (*work)(void *context), void *context);

/* Does nothing to a zeroed or joined thread. */
void thread_join(struct thread *thread);
