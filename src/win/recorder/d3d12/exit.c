#include "win/recorder/d3d12/exit.h"

#include "win/recorder/d3d12/thread.h"
#include "win/recorder/ending.h"

#define SETTLE_US 500000

static bool (*the_settle)(void);
static atomic_bool has_begun;

bool exit_has_begun(void)
{
    return has_begun;
}

/* A crash handler may exit from inside a call to the runtime, which must then be left alone. */
static void prepare(void)
{
    struct thread *thread = atomic_exchange(&has_begun, true) ? NULL : thread_enter();
    uint64_t deadline = recorder_ticks() + ticks_from_us(SETTLE_US);

    if (thread) {
        while (!the_settle() && recorder_ticks() < deadline)
            Sleep(1);
        thread_leave(thread);
    }
}

void exit_watch(bool (*settle)(void))
{
    the_settle = settle;
    ending_before_exit(prepare);
}
