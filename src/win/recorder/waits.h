/* The waits and sleeps of the game's threads. */
#pragma once

#include "win/recorder/sync/open_waits.h"

#include <windows.h>

/* Hooks them, and the program's end. Calling it again does no harm. */
void waits_install(void);

struct wait {
    enum dxp_wait_kind kind; /* 0 for a sleep */
    bool for_all;
    const HANDLE *handles; /* may be none, as for a condition variable */
    DWORD count, milliseconds;
    const volatile void *address, *lock; /* what it waits on if not handles; a condition variable's lock */

    uint64_t start, end; /* the first is 0 unless it is recorded */
    DWORD result;        /* as WaitForMultipleObjects gives it */
    struct open_wait *open;
};

void wait_begin(struct wait *wait);

/* Returns `result`, and leaves the last error as the wait set it. */
DWORD wait_end(struct wait *wait, DWORD result);

/* Likewise, for a function that says only whether it succeeded. */
static inline BOOL wait_end_with(struct wait *wait, BOOL succeeded)
{
    bool timed_out = !succeeded && (GetLastError() == ERROR_TIMEOUT || GetLastError() == WAIT_TIMEOUT);

    wait_end(wait, timed_out ? WAIT_TIMEOUT : 0);
    return succeeded;
}

/* Sees every thread's waits during a recording. */
struct wait_observer {
    void (*before)(struct wait *wait);      /* may set `open`, if it knows what the wait is for */
    bool (*after)(const struct wait *wait); /* true if it has dealt with the wait, which is then not written here */
};

void waits_observe(const struct wait_observer *observer);

bool wait_was_ended_by(const struct wait *wait, HANDLE handle);

/* For an observer that held a sleep of this thread back. */
void waits_write_sleep(uint64_t start, uint64_t end);
