#include "win/recorder/ending.h"

#include "win/recorder/control.h"
#include "win/recorder/recorder.h"

#define FIRST_EXCEPTION_CODE 0x80000000u

static void WINAPI exit_process(LONG status);
static BOOL WINAPI terminate_process(HANDLE process, UINT status);

static struct import_hook exit_hook = IMPORT_HOOK(RtlExitUserProcess, exit_process);
static struct import_hook terminate_hook = IMPORT_HOOK(TerminateProcess, terminate_process);
static LPTOP_LEVEL_EXCEPTION_FILTER earlier_filter;
static _Atomic(void (*)(void)) the_preparation;
static atomic_bool has_crashed;

const struct hook_table ending_hooks = {&terminate_hook, 1};

/* A crash handler's exit says less than the exception. */
static void note_status(DWORD status)
{
    if (status && !has_crashed)
        recorder_setting(DXP_KEY_ENDING, status >= FIRST_EXCEPTION_CODE ? "exit status 0x%08lx" : "exit status %lu",
                         status);
}

static void WINAPI exit_process(LONG status)
{
    void (*prepare)(void) = the_preparation;

    note_status(status);
    if (prepare)
        prepare();
    IMPORT_NEXT(&exit_hook, exit_process)(status);
}

static BOOL WINAPI terminate_process(HANDLE process, UINT status)
{
    if (recorder_session() && GetProcessId(process) == GetCurrentProcessId()) {
        note_status(status);
        control_secure_recording();
    }
    return IMPORT_NEXT(&terminate_hook, terminate_process)(process, status);
}

static LONG WINAPI filter(EXCEPTION_POINTERS *pointers)
{
    has_crashed = true;
    recorder_setting(DXP_KEY_ENDING, "exception 0x%08lx", pointers->ExceptionRecord->ExceptionCode);
    if (recorder_session())
        control_secure_recording();
    LONG verdict = earlier_filter ? earlier_filter(pointers) : EXCEPTION_CONTINUE_SEARCH;
    if (verdict == EXCEPTION_CONTINUE_EXECUTION) {
        /* This program mends its faults there, perhaps thousands, so it is left to it. */
        has_crashed = false;
        recorder_setting(DXP_KEY_ENDING, "%s", "");
        LPTOP_LEVEL_EXCEPTION_FILTER top = SetUnhandledExceptionFilter(earlier_filter);
        if (top != filter)
            SetUnhandledExceptionFilter(top);
    }
    return verdict;
}

/* Most programs call ExitProcess from the system's C library, so the hook goes under it, into kernel32. */
static void patch_kernel(HMODULE module, void *unused)
{
    (void)unused;
    if (module == GetModuleHandleW(NULL))
        imports_patch(GetModuleHandleW(L"kernel32.dll"), &exit_hook, 1);
}

void ending_watch(void)
{
    imports_visit_game(patch_kernel, NULL);
    earlier_filter = SetUnhandledExceptionFilter(filter);
}

void ending_before_exit(void (*prepare)(void))
{
    the_preparation = prepare;
}
