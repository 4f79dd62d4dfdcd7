#include "os/interrupt.h"

#include <signal.h>
#include <stdlib.h>
#include <windows.h>

static volatile LONG pending;
static unsigned holds;

static BOOL WINAPI note_event(DWORD event)
{
    pending = SIGINT;
    /* When the console closes, Windows ends the process as soon as this returns, and otherwise some seconds later. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

void interrupt_hold(void)
{
    if (!holds++)
        SetConsoleCtrlHandler(note_event, TRUE);
}

int interrupt_pending(void)
{
    return pending;
}

bool interrupt_came_from_terminal(void)
{
    return pending;
}

void interrupt_release(void)
{
    if (--holds)
        return;
    if (pending)
        exit((int)STATUS_CONTROL_C_EXIT);
    SetConsoleCtrlHandler(note_event, FALSE);
}
