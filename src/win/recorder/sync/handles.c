#include "win/recorder/sync/hooks.h"

#include "win/recorder/sync/wakes.h"
#include "win/recorder/waits.h"

enum {
    SLEEP,
    SLEEP_EX,
    SWITCH,
    SINGLE,
    SINGLE_EX,
    MULTIPLE,
    MULTIPLE_EX,
    MESSAGE,
    MESSAGE_EX,
    SIGNAL_AND_WAIT,
    PORT,
    PORT_EX,
    SET_EVENT,
    PULSE_EVENT,
    RELEASE_SEMAPHORE,
    RELEASE_MUTEX,
    POST,
    HOOK_COUNT,
};

static struct import_hook hooks[HOOK_COUNT];

static struct wait handles_begin(const HANDLE *handles, DWORD count, bool for_all, DWORD milliseconds)
{
    struct wait wait = {
        .kind = DXP_WAIT_HANDLE, .for_all = for_all, .handles = handles, .count = count, .milliseconds = milliseconds};

    wait_begin(&wait);
    return wait;
}

static struct wait sleep_begin(DWORD milliseconds)
{
    struct wait wait = {.milliseconds = milliseconds};

    wait_begin(&wait);
    return wait;
}

static void WINAPI game_sleep(DWORD milliseconds)
{
    struct wait wait = sleep_begin(milliseconds);

    IMPORT_NEXT(&hooks[SLEEP], game_sleep)(milliseconds);
    wait_end(&wait, 0);
}

static DWORD WINAPI game_sleep_ex(DWORD milliseconds, BOOL alertable)
{
    struct wait wait = sleep_begin(milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[SLEEP_EX], game_sleep_ex)(milliseconds, alertable));
}

static BOOL WINAPI game_switch(void)
{
    struct wait wait = sleep_begin(0);

    return wait_end(&wait, IMPORT_NEXT(&hooks[SWITCH], game_switch)());
}

static DWORD WINAPI wait_single(HANDLE handle, DWORD milliseconds)
{
    struct wait wait = handles_begin(&handle, 1, false, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[SINGLE], wait_single)(handle, milliseconds));
}

static DWORD WINAPI wait_single_ex(HANDLE handle, DWORD milliseconds, BOOL alertable)
{
    struct wait wait = handles_begin(&handle, 1, false, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[SINGLE_EX], wait_single_ex)(handle, milliseconds, alertable));
}

static DWORD WINAPI wait_multiple(DWORD count, const HANDLE *handles, BOOL all, DWORD milliseconds)
{
    struct wait wait = handles_begin(handles, count, all, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[MULTIPLE], wait_multiple)(count, handles, all, milliseconds));
}

static DWORD WINAPI wait_multiple_ex(DWORD count, const HANDLE *handles, BOOL all, DWORD milliseconds, BOOL alertable)
{
    struct wait wait = handles_begin(handles, count, all, milliseconds);

    return wait_end(&wait,
                    IMPORT_NEXT(&hooks[MULTIPLE_EX], wait_multiple_ex)(count, handles, all, milliseconds, alertable));
}

static DWORD WINAPI wait_message(DWORD count, const HANDLE *handles, BOOL all, DWORD milliseconds, DWORD mask)
{
    struct wait wait = handles_begin(handles, count, all, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[MESSAGE], wait_message)(count, handles, all, milliseconds, mask));
}

static DWORD WINAPI wait_message_ex(DWORD count, const HANDLE *handles, DWORD milliseconds, DWORD mask, DWORD flags)
{
    struct wait wait = handles_begin(handles, count, flags & MWMO_WAITALL, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[MESSAGE_EX], wait_message_ex)(count, handles, milliseconds, mask, flags));
}

static DWORD WINAPI signal_and_wait(HANDLE to_signal, HANDLE handle, DWORD milliseconds, BOOL alertable)
{
    struct wait wait = handles_begin(&handle, 1, false, milliseconds);

    wakes_note(to_signal);
    return wait_end(&wait,
                    IMPORT_NEXT(&hooks[SIGNAL_AND_WAIT], signal_and_wait)(to_signal, handle, milliseconds, alertable));
}

static BOOL WINAPI wait_port(HANDLE port, DWORD *size, ULONG_PTR *key, OVERLAPPED **overlapped, DWORD milliseconds)
{
    struct wait wait = {.kind = DXP_WAIT_COMPLETION_PORT, .milliseconds = milliseconds, .address = port};

    wait_begin(&wait);
    return wait_end_with(&wait, IMPORT_NEXT(&hooks[PORT], wait_port)(port, size, key, overlapped, milliseconds));
}

static BOOL WINAPI wait_port_ex(HANDLE port, void *entries, ULONG limit, ULONG *count, DWORD milliseconds,
                                BOOL alertable)
{
    struct wait wait = {.kind = DXP_WAIT_COMPLETION_PORT, .milliseconds = milliseconds, .address = port};

    wait_begin(&wait);
    return wait_end_with(
        &wait, IMPORT_NEXT(&hooks[PORT_EX], wait_port_ex)(port, entries, limit, count, milliseconds, alertable));
}

#define DEFINE_WAKE(index, function)                         \
    static BOOL WINAPI function(HANDLE handle)               \
    {                                                        \
        wakes_note(handle);                                  \
        return IMPORT_NEXT(&hooks[index], function)(handle); \
    }

DEFINE_WAKE(SET_EVENT, set_event)
DEFINE_WAKE(PULSE_EVENT, pulse_event)
DEFINE_WAKE(RELEASE_MUTEX, release_mutex)

static BOOL WINAPI release_semaphore(HANDLE handle, LONG count, LONG *earlier)
{
    wakes_note(handle);
    return IMPORT_NEXT(&hooks[RELEASE_SEMAPHORE], release_semaphore)(handle, count, earlier);
}

static BOOL WINAPI post(HANDLE port, DWORD size, ULONG_PTR key, OVERLAPPED *overlapped)
{
    wakes_note(port);
    return IMPORT_NEXT(&hooks[POST], post)(port, size, key, overlapped);
}

static struct import_hook hooks[HOOK_COUNT] = {
    [SLEEP] = IMPORT_HOOK(Sleep, game_sleep),
    [SLEEP_EX] = IMPORT_HOOK(SleepEx, game_sleep_ex),
    [SWITCH] = IMPORT_HOOK(SwitchToThread, game_switch),
    [SINGLE] = IMPORT_HOOK(WaitForSingleObject, wait_single),
    [SINGLE_EX] = IMPORT_HOOK(WaitForSingleObjectEx, wait_single_ex),
    [MULTIPLE] = IMPORT_HOOK(WaitForMultipleObjects, wait_multiple),
    [MULTIPLE_EX] = IMPORT_HOOK(WaitForMultipleObjectsEx, wait_multiple_ex),
    [MESSAGE] = IMPORT_HOOK(MsgWaitForMultipleObjects, wait_message),
    [MESSAGE_EX] = IMPORT_HOOK(MsgWaitForMultipleObjectsEx, wait_message_ex),
    [SIGNAL_AND_WAIT] = IMPORT_HOOK(SignalObjectAndWait, signal_and_wait),
    [PORT] = IMPORT_HOOK(GetQueuedCompletionStatus, wait_port),
    [PORT_EX] = IMPORT_HOOK(GetQueuedCompletionStatusEx, wait_port_ex),
    [SET_EVENT] = IMPORT_HOOK(SetEvent, set_event),
    [PULSE_EVENT] = IMPORT_HOOK(PulseEvent, pulse_event),
    [RELEASE_SEMAPHORE] = IMPORT_HOOK(ReleaseSemaphore, release_semaphore),
    [RELEASE_MUTEX] = IMPORT_HOOK(ReleaseMutex, release_mutex),
    [POST] = IMPORT_HOOK(PostQueuedCompletionStatus, post),
};

const struct hook_table handle_hooks = {hooks, HOOK_COUNT};
