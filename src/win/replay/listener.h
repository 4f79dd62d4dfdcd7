/* Receives what another process gives to OutputDebugString, as a system-wide monitor and without debugging it. */
#pragma once

#include "base/util.h"

#include <windows.h>

/* A zeroed one hears nothing. */
struct listener {
    HANDLE ready, filled; /* events: the sender waits for the first, and sets the second */
    const struct debug_message *message;
};

/* Leaves it zeroed if there is another monitor. From now on a sender waits, for up to 10 s, for listener_follow(). */
void listener_open(struct listener *listener);

/* Writes the lines of `process` to `log` until it ends. False if the time is up first. */
bool listener_follow(const struct listener *listener, HANDLE process, DWORD limit_ms, HANDLE log);
