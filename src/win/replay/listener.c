#include "win/replay/listener.h"

#include <string.h>

struct debug_message {
    DWORD pid;
    char text[4096 - sizeof(DWORD)];
};

void listener_open(struct listener *listener)
{
    HANDLE mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof(struct debug_message),
                                        L"DBWIN_BUFFER");

    *listener = (struct listener){0};
    if (!mapping)
        return;
    if (GetLastError() != ERROR_ALREADY_EXISTS) {
        struct listener opened = {CreateEventW(NULL, FALSE, FALSE, L"DBWIN_BUFFER_READY"),
                                  CreateEventW(NULL, FALSE, FALSE, L"DBWIN_DATA_READY"),
                                  MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0)};
        if (opened.ready && opened.filled && opened.message) {
            *listener = opened;
            return;
        }
    }
    CloseHandle(mapping);
}

static void write_line(const struct debug_message *message, HANDLE log)
{
    DWORD length = strnlen(message->text, sizeof(message->text)), written;

    WriteFile(log, message->text, length, &written, NULL);
    if (length && message->text[length - 1] != '\n')
        WriteFile(log, "\n", 1, &written, NULL);
}

bool listener_follow(const struct listener *listener, HANDLE process, DWORD limit_ms, HANDLE log)
{
    /* The lower index wins, so the last line is read even if the process has ended since. */
    const HANDLE handles[] = {listener->filled, process};
    uint64_t deadline = GetTickCount64() + limit_ms;

    if (!listener->message)
        return WaitForSingleObject(process, limit_ms) != WAIT_TIMEOUT;
    for (uint64_t now; (now = GetTickCount64()) < deadline;) {
        SetEvent(listener->ready);
        DWORD woken = WaitForMultipleObjects(COUNT_OF(handles), handles, FALSE, deadline - now);
        if (woken != WAIT_OBJECT_0)
            return woken != WAIT_TIMEOUT;
        if (listener->message->pid == GetProcessId(process))
            write_line(listener->message, log);
    }
    return false;
}
