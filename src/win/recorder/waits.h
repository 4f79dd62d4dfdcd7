/* Hooks on the waits and sleeps of the game's own modules. */
#pragma once

#include "base/util.h"

#include <windows.h>

/* From now on, the sleeps and long waits of threads that render are recorded. Calling it again does no harm. */
void waits_install(void);

struct wait {
    bool is_sleep, for_all;
    const HANDLE *handles; /* may be none, as for a condition variable */
    DWORD count, milliseconds;
    uint64_t start, end;
    DWORD result; /* as WaitForMultipleObjects gives it */
};

/* Sees every thread's waits during a recording. */
struct wait_observer {
    void (*before)(const struct wait *wait);
    bool (*after)(const struct wait *wait); /* true if it has dealt with the wait, which is then not written here */
};

void waits_observe(const struct wait_observer *observer);

bool wait_was_ended_by(const struct wait *wait, HANDLE handle);

/* For an observer that held a sleep of this thread back. */
void waits_write_sleep(uint64_t start, uint64_t end);
