/* Locks that DLLs and processes share by name. */
#pragma once

#include "base/util.h"

#include <windows.h>

#define MUTEX_TIMEOUT_MS 2000

/* Gives up after a while: a holder that a debugger has stopped must not hang the game. A dead holder's lock is free. */
static inline bool mutex_lock(HANDLE mutex)
{
    DWORD result = mutex ? WaitForSingleObject(mutex, MUTEX_TIMEOUT_MS) : WAIT_FAILED;

    return result == WAIT_OBJECT_0 || result == WAIT_ABANDONED;
}
