#include "win/hook/log.h"

#include "base/utf.h"
#include "win/hook/module.h"
#include "win/hook/mutex.h"
#include "win/hook/path.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define LINE_LIMIT 2048

static HANDLE log_file = INVALID_HANDLE_VALUE;
static HANDLE log_mutex; /* Wine appends by a seek and a write, so two processes could overwrite each other */

static bool is_log_or_empty(HANDLE file)
{
    char start[2];
    DWORD size = 0;

    if (GetFileType(file) != FILE_TYPE_DISK || !ReadFile(file, start, sizeof(start), &size, NULL) || !size)
        return true;
    return size == sizeof(start) && start[0] == '[' && start[1] >= '0' && start[1] <= '9';
}

/* Frees `path`. The first failure is kept in `err`. */
static bool try_open(char *path, struct error *err)
{
    wchar_t *wide = win32_wide(path);

    if (wide) {
        log_file = CreateFileW(wide, FILE_APPEND_DATA | FILE_READ_DATA, WIN32_SHARE_ALL, NULL, OPEN_ALWAYS,
                               FILE_ATTRIBUTE_NORMAL, NULL);
    }
    if (log_file != INVALID_HANDLE_VALUE && !is_log_or_empty(log_file)) {
        CloseHandle(log_file);
        log_file = INVALID_HANDLE_VALUE;
        if (!error_is_set(err))
            error_write(err, "%s is not a log of the proxy, so nothing is added to it", path);
    }
    if (log_file == INVALID_HANDLE_VALUE && !error_is_set(err))
        error_write(err, "cannot write the log to %s (Windows error %lu)", path ? path : LOG_FILE, GetLastError());
    free(wide);
    free(path);
    return log_file != INVALID_HANDLE_VALUE;
}

bool log_open(const struct settings *settings, struct error *err)
{
    char *wanted = settings_get(settings, "log");

    *err = (struct error){0};
    log_mutex = CreateMutexA(NULL, FALSE, "Local\\dxparity-log");
    bool opened = wanted && *wanted && try_open(module_resolve(wanted), err);
    if (!opened && !try_open(module_resolve(LOG_FILE), err))
        try_open(path_in_temp(LOG_FILE), err);
    free(wanted);
    return !error_is_set(err);
}

void log_line(const char *format, ...)
{
    char text[LINE_LIMIT], line[LINE_LIMIT * UTF8_BYTES_PER_UNIT + sizeof("[4294967295] \n")];
    va_list args;

    if (log_file == INVALID_HANDLE_VALUE)
        return;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);

    DWORD length = snprintf(line, sizeof(line), "[%lu] ", GetCurrentProcessId()), written;
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        uint32_t code = utf8_next(&at, end);
        length += utf8_put(line + length, utf_is_control(code) ? '?' : code);
    }
    line[length++] = '\n';

    bool locked = mutex_lock(log_mutex);
    WriteFile(log_file, line, length, &written, NULL);
    if (locked)
        ReleaseMutex(log_mutex);
}
