#include "win/recorder/sync/hooks.h"

#include "win/recorder/recorder.h"
#include "win/recorder/sync/wakes.h"
#include "win/recorder/waits.h"

enum {
    ACQUIRE,
    ACQUIRE_SHARED,
    ENTER,
    RELEASE,
    RELEASE_SHARED,
    LEAVE,
    CONDITION_CS,
    CONDITION_SRW,
    WAKE_CONDITION,
    WAKE_ALL_CONDITION,
    ADDRESS,
    WAKE_ADDRESS,
    WAKE_ALL_ADDRESS,
    SWITCH_FIBER,
    HOOK_COUNT,
};

typedef void WINAPI lock_function(void *lock);

static struct import_hook hooks[HOOK_COUNT];

static __attribute__((noinline)) void wait_for_lock(enum dxp_wait_kind kind, lock_function *acquire, void *lock)
{
    struct wait wait = {.kind = kind, .milliseconds = INFINITE, .address = lock};

    wait_begin(&wait);
    acquire(lock);
    wait_end(&wait, 0);
}

/* A lock that is free costs no reading of the clock. */
#define DEFINE_ACQUIRE(index, function, try_function, kind)                  \
    static void WINAPI function(void *lock)                                  \
    {                                                                        \
        if (!try_function(lock))                                             \
            wait_for_lock(kind, IMPORT_NEXT(&hooks[index], function), lock); \
    }

DEFINE_ACQUIRE(ACQUIRE, acquire_exclusive, TryAcquireSRWLockExclusive, DXP_WAIT_SRW_LOCK)
DEFINE_ACQUIRE(ACQUIRE_SHARED, acquire_shared, TryAcquireSRWLockShared, DXP_WAIT_SRW_LOCK)
DEFINE_ACQUIRE(ENTER, enter_section, TryEnterCriticalSection, DXP_WAIT_CRITICAL_SECTION)

#define DEFINE_WAKE(index, function)                  \
    static void WINAPI function(void *object)         \
    {                                                 \
        wakes_note(object);                           \
        IMPORT_NEXT(&hooks[index], function)(object); \
    }

DEFINE_WAKE(RELEASE, release_exclusive)
DEFINE_WAKE(RELEASE_SHARED, release_shared)
DEFINE_WAKE(LEAVE, leave_section)
DEFINE_WAKE(WAKE_CONDITION, wake_condition)
DEFINE_WAKE(WAKE_ALL_CONDITION, wake_all_condition)
DEFINE_WAKE(WAKE_ADDRESS, wake_address)
DEFINE_WAKE(WAKE_ALL_ADDRESS, wake_all_address)

/* The call gives up the lock, past its hook. */
static struct wait condition_begin(void *condition, void *lock, DWORD milliseconds)
{
    struct wait wait = {.kind = DXP_WAIT_CONDITION, .milliseconds = milliseconds, .address = condition, .lock = lock};

    wakes_note(lock);
    wait_begin(&wait);
    return wait;
}

static BOOL WINAPI wait_condition_cs(void *condition, void *lock, DWORD milliseconds)
{
    struct wait wait = condition_begin(condition, lock, milliseconds);

    return wait_end_with(&wait, IMPORT_NEXT(&hooks[CONDITION_CS], wait_condition_cs)(condition, lock, milliseconds));
}

static BOOL WINAPI wait_condition_srw(void *condition, void *lock, DWORD milliseconds, ULONG flags)
{
    struct wait wait = condition_begin(condition, lock, milliseconds);

    return wait_end_with(&wait,
                         IMPORT_NEXT(&hooks[CONDITION_SRW], wait_condition_srw)(condition, lock, milliseconds, flags));
}

static BOOL WINAPI wait_address(volatile void *address, void *unwanted, SIZE_T size, DWORD milliseconds)
{
    struct wait wait = {.kind = DXP_WAIT_ADDRESS, .milliseconds = milliseconds, .address = address};

    wait_begin(&wait);
    return wait_end_with(&wait, IMPORT_NEXT(&hooks[ADDRESS], wait_address)(address, unwanted, size, milliseconds));
}

static void WINAPI switch_fiber(void *fiber)
{
    static atomic_bool is_noted;

    if (!is_noted && !atomic_exchange(&is_noted, true))
        recorder_note(
            "The program switches fibers. A fiber's wait for another does not show, and a marker that is open "
            "across a switch takes in the other fiber's work.");
    IMPORT_NEXT(&hooks[SWITCH_FIBER], switch_fiber)(fiber);
}

static struct import_hook hooks[HOOK_COUNT] = {
    [ACQUIRE] = IMPORT_HOOK(AcquireSRWLockExclusive, acquire_exclusive),
    [ACQUIRE_SHARED] = IMPORT_HOOK(AcquireSRWLockShared, acquire_shared),
    [ENTER] = IMPORT_HOOK(EnterCriticalSection, enter_section),
    [RELEASE] = IMPORT_HOOK(ReleaseSRWLockExclusive, release_exclusive),
    [RELEASE_SHARED] = IMPORT_HOOK(ReleaseSRWLockShared, release_shared),
    [LEAVE] = IMPORT_HOOK(LeaveCriticalSection, leave_section),
    [CONDITION_CS] = IMPORT_HOOK(SleepConditionVariableCS, wait_condition_cs),
    [CONDITION_SRW] = IMPORT_HOOK(SleepConditionVariableSRW, wait_condition_srw),
    [WAKE_CONDITION] = IMPORT_HOOK(WakeConditionVariable, wake_condition),
    [WAKE_ALL_CONDITION] = IMPORT_HOOK(WakeAllConditionVariable, wake_all_condition),
    [ADDRESS] = IMPORT_HOOK(WaitOnAddress, wait_address),
    [WAKE_ADDRESS] = IMPORT_HOOK(WakeByAddressSingle, wake_address),
    [WAKE_ALL_ADDRESS] = IMPORT_HOOK(WakeByAddressAll, wake_all_address),
    [SWITCH_FIBER] = IMPORT_HOOK(SwitchToFiber, switch_fiber),
};

const struct hook_table lock_hooks = {hooks, HOOK_COUNT};
