#include "win/recorder/d3d12/exit.h"

#include "win/hook/imports.h"
#include "win/recorder/d3d12/thread.h"

#define SETTLE_US 500000

static void WINAPI exit_process(LONG status);

static struct import_hook hook = IMPORT_HOOK(RtlExitUserProcess, exit_process);
static bool (*the_settle)(void);
static atomic_bool has_begun;

bool exit_has_begun(void)
{
    return has_begun;
}

/* A crash handler may exit from inside a call to the runtime, which must then be left alone. */
static void WINAPI exit_process(LONG status)
{
    struct thread *thread = atomic_exchange(&has_begun, true) ? NULL : thread_enter();
    uint64_t deadline = recorder_ticks() + ticks_from_us(SETTLE_US);

    if (thread) {
        while (!the_settle() && recorder_ticks() < deadline)
            Sleep(1);
        thread_leave(thread);
    }
    IMPORT_NEXT(&hook, exit_process)(status);
}

/* Most programs call ExitProcess from the system's C library, so the hook goes under it, into kernel32. */
static void patch_kernel(HMODULE module, void *unused)
{
    (void)unused;
    if (module == GetModuleHandleW(NULL))
        imports_patch(GetModuleHandleW(L"kernel32.dll"), &hook, 1);
}

void exit_watch(bool (*settle)(void))
{
    the_settle = settle;
    imports_visit_game(patch_kernel, NULL);
}
