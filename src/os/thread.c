#include "os/thread.h"

#ifdef _WIN32
#include <windows.h>

static DWORD WINAPI enter(void *argument)
{
    const struct thread *thread = argument;

    thread->work(thread->context);
    return 0;
}

static bool create(struct thread *thread)
{
    thread->handle = (uintptr_t)CreateThread(NULL, 0, enter, thread, 0, NULL);
    return thread->handle;
}

static void await(const struct thread *thread)
{
    WaitForSingleObject((HANDLE)thread->handle, INFINITE);
    CloseHandle((HANDLE)thread->handle);
}
#else
#include <pthread.h>

static void *enter(void *argument)
{
    const struct thread *thread = argument;

    thread->work(thread->context);
    return NULL;
}

static bool create(struct thread *thread)
{
    pthread_t handle = 0;
    bool ok = !pthread_create(&handle, NULL, enter, thread);

    thread->handle = handle;
    return ok;
}

static void await(const struct thread *thread)
{
    pthread_join(thread->handle, NULL);
}
#endif

bool thread_try_start(struct thread *thread, void (*work)(void *context), void *context)
{
    *thread = (struct thread){work, context};
    thread->is_running = create(thread);
    return thread->is_running;
}

void thread_start(struct thread *thread, void (*work)(void *context), void *context)
{
    if (!thread_try_start(thread, work, context))
        work(context);
}

void thread_join(struct thread *thread)
{
    if (thread->is_running)
        await(thread);
    thread->is_running = false;
}
