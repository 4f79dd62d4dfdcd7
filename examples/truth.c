#include "truth.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define NS_PER_S 1000000000
#define STATUS_CRASHED 3

static const char *const count_names[COUNT_KINDS] = {
    [COUNT_DRAWS] = "draws",
    [COUNT_DISPATCHES] = "dispatches",
    [COUNT_BARRIERS] = "barriers",
    [COUNT_DESCRIPTORS] = "descriptor calls",
    [COUNT_LISTS] = "command lists",
    [COUNT_PASSES] = "passes",
    [COUNT_QUEUE_SIGNALS] = "queue signals",
    [COUNT_QUEUE_WAITS] = "queue waits",
    [COUNT_PRESENTS] = "presents",
    [COUNT_MARKERS] = "markers",
};

static FILE *file;
static volatile LONG counts[COUNT_KINDS];

/* The module's name tells whose fault it may be. Its folder could name the user. */
static LONG WINAPI note_crash(EXCEPTION_POINTERS *exception)
{
    const char *address = exception->ExceptionRecord->ExceptionAddress;
    char path[MAX_PATH] = "";
    HMODULE module = NULL;

    if (GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &module))
        GetModuleFileNameA(module, path, sizeof(path) - 1);
    const char *separator = strrchr(path, '\\');
    truth_write("crash = exception 0x%08lx at %s+0x%llx", exception->ExceptionRecord->ExceptionCode,
                separator ? separator + 1 : "0", (unsigned long long)((uintptr_t)address - (uintptr_t)module));
    TerminateProcess(GetCurrentProcess(), STATUS_CRASHED);
    return EXCEPTION_EXECUTE_HANDLER;
}

static bool is_elevated(void)
{
    TOKEN_ELEVATION elevation = {0};
    HANDLE token;
    DWORD size;

    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
        GetTokenInformation(token, TokenElevation, &elevation, sizeof(elevation), &size);
        CloseHandle(token);
    }
    return elevation.TokenIsElevated;
}

void truth_open(const char *path)
{
    if (!(file = fopen(path, "wb"))) {
        perror(path);
        exit(1);
    }
    SetUnhandledExceptionFilter(note_crash);
    truth_write("pid = %lu", GetCurrentProcessId());
    truth_write("elevated = %d", is_elevated());
}

bool truth_is_open(void)
{
    return file != NULL;
}

void truth_write(const char *format, ...)
{
    char line[512];
    va_list args;

    if (!file)
        return;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    fprintf(file, "%s\n", line);
    fflush(file);
}

void truth_count(enum truth_count kind)
{
    if (file)
        InterlockedIncrement(&counts[kind]);
}

uint64_t truth_now(void)
{
    LARGE_INTEGER counter, frequency;

    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    return counter.QuadPart / frequency.QuadPart * NS_PER_S +
           counter.QuadPart % frequency.QuadPart * NS_PER_S / frequency.QuadPart;
}

void truth_finish(void)
{
    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        if (counts[kind])
            truth_write("count.%s = %ld", count_names[kind], counts[kind]);
    }
    truth_write("finished = 1");
}
