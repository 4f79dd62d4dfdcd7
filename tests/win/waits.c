/* Ways to wait and to end that the examples lack.
 *
 *     waits.exe others                                the main thread waits for "Waker" in each of them
 *     waits.exe event|call|poll|queue|deadlock        waits for ever
 *     waits.exe exit|crash|terminate|mend             ends so; the last mends a fault and exits well
 *     waits.exe cost                                  prints the ticks of an SRW lock and a critical section */
#include <dxparity.h>

#include "lanes.h"

#include <stdio.h>
#include <stdlib.h>

#define STATUS 3
#define NEVER 7

typedef BOOL WINAPI address_wait(volatile void *address, void *unwanted, SIZE_T size, DWORD milliseconds);
typedef void WINAPI address_wake(void *address);

static address_wait *volatile early_wait;
static address_wake *volatile early_wake;
static volatile LONG flag;
static HANDLE port;
static SRWLOCK locks[2];
static CONDITION_VARIABLE condition;
static void *cpp_mutex, *cpp_condition, *main_fiber;

static void *find(const char *dll, const char *name)
{
    void *function = (void *)GetProcAddress(LoadLibraryA(dll), name);

    check(function ? S_OK : E_FAIL);
    return function;
}

#define CPP(name, ...) ((int (*)())find("msvcp140.dll", name))(__VA_ARGS__)

static DWORD WINAPI run_waker(void *parameter)
{
    void (*wake)(void) = parameter;

    dxparity_thread_name("Waker");
    Sleep(DELAY_MS);
    wake();
    return 0;
}

static HANDLE start_waker(const char *name, void (*wake)(void))
{
    flag = FALSE;
    dxparity_mark(name);
    return CreateThread(NULL, 0, run_waker, wake, 0, NULL);
}

static void set_flag(void)
{
    flag = TRUE;
}

static void wake_early(void)
{
    flag = TRUE;
    early_wake((void *)&flag);
}

static void wake_late(void)
{
    flag = TRUE;
    ((address_wake *)find("kernelbase.dll", "WakeByAddressAll"))((void *)&flag);
}

static void wake_cpp(void)
{
    CPP("_Mtx_lock", cpp_mutex);
    flag = TRUE;
    CPP("_Mtx_unlock", cpp_mutex);
    CPP("_Cnd_signal", cpp_condition);
}

static void wake_port(void)
{
    PostQueuedCompletionStatus(port, 0, 0, NULL);
}

static void wake_and_hold(void)
{
    AcquireSRWLockExclusive(locks);
    flag = TRUE;
    WakeAllConditionVariable(&condition);
    Sleep(DELAY_MS);
    dxparity_mark("Releases");
    ReleaseSRWLockExclusive(locks);
}

static void WINAPI run_fiber(void *unused)
{
    (void)unused;
    SwitchToFiber(main_fiber);
}

static void wait_by_address(address_wait *wait)
{
    LONG unset = FALSE;

    while (!flag)
        wait(&flag, &unset, sizeof(unset), INFINITE);
}

static void run_others(void)
{
    ULONG_PTR key;
    OVERLAPPED *overlapped;
    DWORD size;

    start_waker("early", wake_early);
    wait_by_address(early_wait);
    start_waker("late", wake_late);
    wait_by_address(find("kernelbase.dll", "WaitOnAddress"));

    CPP("_Mtx_init", &cpp_mutex, 1);
    CPP("_Cnd_init", &cpp_condition);
    CPP("_Mtx_lock", cpp_mutex);
    start_waker("cpp", wake_cpp);
    while (!flag)
        CPP("_Cnd_wait", cpp_condition, cpp_mutex);

    port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    start_waker("port", wake_port);
    GetQueuedCompletionStatus(port, &size, &key, &overlapped, INFINITE);

    AcquireSRWLockExclusive(locks);
    start_waker("held", wake_and_hold);
    while (!flag)
        SleepConditionVariableSRW(&condition, locks, INFINITE, 0);

    WaitForSingleObject(start_waker("join", set_flag), INFINITE);
    start_waker("yields", set_flag);
    while (!flag)
        SwitchToThread();
    dxparity_mark("timeout");
    check(SleepConditionVariableSRW(&condition, locks, DELAY_MS, 0) || GetLastError() != ERROR_TIMEOUT ? E_FAIL : S_OK);

    main_fiber = ConvertThreadToFiber(NULL);
    SwitchToFiber(CreateFiber(0, run_fiber, NULL));
}

static void take_other_order(void)
{
    AcquireSRWLockExclusive(&locks[1]);
    flag = TRUE;
    AcquireSRWLockExclusive(&locks[0]);
}

static void freeze(const char *how)
{
    device_open();
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    ID3D12Fence *upload;

    check(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&upload));
    ID3D12Fence_SetName(upload, L"Upload");
    ID3D12Fence_SetName(fence, L"Frame");
    ID3D12CommandQueue_SetName(lane.queue, L"Graphics");
    record_two_passes(&lane);
    if (!strcmp(how, "queue")) {
        check(ID3D12CommandQueue_Wait(lane.queue, upload, NEVER));
        lane_submit(&lane, 1);
        lane_drain(&lane);
    } else if (!strcmp(how, "deadlock")) {
        AcquireSRWLockExclusive(&locks[0]);
        start_waker("deadlock", take_other_order);
        while (!flag)
            Sleep(1);
        AcquireSRWLockExclusive(&locks[1]);
    } else if (!strcmp(how, "poll")) {
        check(ID3D12Fence_Signal(upload, NEVER - 1));
        while (ID3D12Fence_GetCompletedValue(upload) < NEVER)
            Sleep(1);
    } else {
        check(ID3D12Fence_SetEventOnCompletion(upload, NEVER, strcmp(how, "call") ? event : NULL));
        WaitForSingleObject(event, INFINITE);
    }
}

static LONG WINAPI mend(EXCEPTION_POINTERS *pointers)
{
    (void)pointers;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void run_cost(void)
{
    CRITICAL_SECTION section;
    double srw = 0, critical = 0;

    InitializeCriticalSection(&section);
    for (int round = 0; round < ROUNDS; round++) {
        UINT64 start = __builtin_ia32_rdtsc();
        for (int i = 0; i < CALLS; i++) {
            AcquireSRWLockExclusive(locks);
            ReleaseSRWLockExclusive(locks);
        }
        keep_best(&srw, start, CALLS);
        start = __builtin_ia32_rdtsc();
        for (int i = 0; i < CALLS; i++) {
            EnterCriticalSection(&section);
            LeaveCriticalSection(&section);
        }
        keep_best(&critical, start, CALLS);
    }
    printf("%f %f\n", srw, critical);
}

int main(int argc, char **argv)
{
    const char *mode = argc == 2 ? argv[1] : "";

    early_wait = find("kernelbase.dll", "WaitOnAddress");
    early_wake = find("kernelbase.dll", "WakeByAddressSingle");
    LoadLibraryA("msvcp140.dll");
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    if (!strcmp(mode, "mend"))
        SetUnhandledExceptionFilter(mend);
    dxparity_thread_name("Main");

    if (!strcmp(mode, "others"))
        run_others();
    else if (!strcmp(mode, "cost"))
        run_cost();
    else if (!strcmp(mode, "exit"))
        return STATUS;
    else if (!strcmp(mode, "terminate"))
        TerminateProcess(GetCurrentProcess(), STATUS);
    else if (!strcmp(mode, "crash") || !strcmp(mode, "mend"))
        RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, NULL);
    else
        freeze(mode);
    return 0;
}
