#include "win/recorder/waits.h"

#include "win/hook/imports.h"
#include "win/recorder/recorder.h"

#define LEAST_SLEEP_US 100 /* below this it was a yield, of which a loop makes millions */
#define LEAST_WAIT_US 250
#define TICKS_BETWEEN_PATCHES 100 /* of the recorder's thread: a game goes on loading DLLs */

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
    CONDITION_CS,
    CONDITION_SRW,
    ADDRESS,
    HOOK_COUNT,
};

static struct import_hook hooks[HOOK_COUNT];
static _Atomic(const struct wait_observer *) the_observer;

void waits_observe(const struct wait_observer *observer)
{
    the_observer = observer;
}

bool wait_was_ended_by(const struct wait *wait, HANDLE handle)
{
    return wait->result < wait->count && (wait->for_all || wait->handles[wait->result] == handle);
}

static void write_if_long(enum dxp_call_kind kind, uint64_t start, uint64_t end, uint64_t least_us)
{
    struct dxp_call record = {{DXP_CALL, .arg = kind, .ticks = start}, end};

    if (end - start >= recorder_ticks_per_second() / 1000000 * least_us && recorder_is_render_thread())
        recorder_write(&record.head, sizeof(record), NULL, 0);
}

void waits_write_sleep(uint64_t start, uint64_t end)
{
    write_if_long(DXP_CALL_SLEEP, start, end, LEAST_SLEEP_US);
}

static struct wait wait_begin(const HANDLE *handles, DWORD count, bool for_all, DWORD milliseconds)
{
    struct wait wait = {false, for_all, handles, handles && count <= MAXIMUM_WAIT_OBJECTS ? count : 0, milliseconds};
    const struct wait_observer *observer = the_observer;

    if (!recorder_session())
        return wait;
    wait.start = recorder_ticks();
    if (observer && wait.count) {
        DWORD error = GetLastError();
        observer->before(&wait);
        SetLastError(error);
    }
    return wait;
}

static struct wait sleep_begin(DWORD milliseconds)
{
    struct wait wait = wait_begin(NULL, 0, false, milliseconds);

    wait.is_sleep = true;
    return wait;
}

/* Returns `result`, and leaves the last error as the wait set it. */
static DWORD wait_end(struct wait *wait, DWORD result)
{
    const struct wait_observer *observer = the_observer;

    if (!wait->start || !recorder_session())
        return result;
    DWORD error = GetLastError();
    wait->end = recorder_ticks();
    wait->result = result;
    bool dealt_with = observer && observer->after(wait);
    if (!dealt_with && wait->is_sleep)
        waits_write_sleep(wait->start, wait->end);
    else if (!dealt_with && wait->milliseconds)
        write_if_long(DXP_CALL_OTHER_WAIT, wait->start, wait->end, LEAST_WAIT_US);
    SetLastError(error);
    return result;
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
    struct wait wait = wait_begin(&handle, 1, false, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[SINGLE], wait_single)(handle, milliseconds));
}

static DWORD WINAPI wait_single_ex(HANDLE handle, DWORD milliseconds, BOOL alertable)
{
    struct wait wait = wait_begin(&handle, 1, false, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[SINGLE_EX], wait_single_ex)(handle, milliseconds, alertable));
}

static DWORD WINAPI wait_multiple(DWORD count, const HANDLE *handles, BOOL all, DWORD milliseconds)
{
    struct wait wait = wait_begin(handles, count, all, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[MULTIPLE], wait_multiple)(count, handles, all, milliseconds));
}

static DWORD WINAPI wait_multiple_ex(DWORD count, const HANDLE *handles, BOOL all, DWORD milliseconds, BOOL alertable)
{
    struct wait wait = wait_begin(handles, count, all, milliseconds);

    return wait_end(&wait,
                    IMPORT_NEXT(&hooks[MULTIPLE_EX], wait_multiple_ex)(count, handles, all, milliseconds, alertable));
}

static DWORD WINAPI wait_message(DWORD count, const HANDLE *handles, BOOL all, DWORD milliseconds, DWORD mask)
{
    struct wait wait = wait_begin(handles, count, all, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[MESSAGE], wait_message)(count, handles, all, milliseconds, mask));
}

static DWORD WINAPI wait_message_ex(DWORD count, const HANDLE *handles, DWORD milliseconds, DWORD mask, DWORD flags)
{
    struct wait wait = wait_begin(handles, count, flags & MWMO_WAITALL, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[MESSAGE_EX], wait_message_ex)(count, handles, milliseconds, mask, flags));
}

static DWORD WINAPI signal_and_wait(HANDLE to_signal, HANDLE handle, DWORD milliseconds, BOOL alertable)
{
    struct wait wait = wait_begin(&handle, 1, false, milliseconds);

    return wait_end(&wait,
                    IMPORT_NEXT(&hooks[SIGNAL_AND_WAIT], signal_and_wait)(to_signal, handle, milliseconds, alertable));
}

static BOOL WINAPI wait_condition_cs(void *condition, void *lock, DWORD milliseconds)
{
    struct wait wait = wait_begin(NULL, 0, false, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[CONDITION_CS], wait_condition_cs)(condition, lock, milliseconds));
}

static BOOL WINAPI wait_condition_srw(void *condition, void *lock, DWORD milliseconds, ULONG flags)
{
    struct wait wait = wait_begin(NULL, 0, false, milliseconds);

    return wait_end(&wait,
                    IMPORT_NEXT(&hooks[CONDITION_SRW], wait_condition_srw)(condition, lock, milliseconds, flags));
}

static BOOL WINAPI wait_address(volatile void *address, void *unwanted, SIZE_T size, DWORD milliseconds)
{
    struct wait wait = wait_begin(NULL, 0, false, milliseconds);

    return wait_end(&wait, IMPORT_NEXT(&hooks[ADDRESS], wait_address)(address, unwanted, size, milliseconds));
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
    [CONDITION_CS] = IMPORT_HOOK(SleepConditionVariableCS, wait_condition_cs),
    [CONDITION_SRW] = IMPORT_HOOK(SleepConditionVariableSRW, wait_condition_srw),
    [ADDRESS] = IMPORT_HOOK(WaitOnAddress, wait_address),
};

static void patch_now_and_then(void)
{
    static unsigned ticks;

    if (++ticks % TICKS_BETWEEN_PATCHES == 0)
        imports_patch_game(hooks, HOOK_COUNT);
}

void waits_install(void)
{
    static struct recorder_client client = {.tick = patch_now_and_then};
    static atomic_bool has_client;

    imports_patch_game(hooks, HOOK_COUNT);
    if (!atomic_exchange(&has_client, true))
        recorder_add_client(&client);
}
