#include "win/recorder/session.h"

#include "base/text.h"
#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/recorder/clock.h"
#include "win/recorder/kept.h"
#include "win/recorder/threads.h"

#include <stdlib.h>
#include <string.h>

#define NUMBER_LIMIT 100000
#define CLOCKS_PER_S 4
#define SUFFIX_SIZE sizeof(".4294967295.tmp")

_Atomic uint32_t recorder_current_session;

static HANDLE file;
static _Atomic bool is_open;
static char *file_path;
static DWORD write_error;
static uint32_t latest_session;
static uint64_t clock_ticks; /* of the latest DXP_CLOCK */

static bool write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = offset >> 32};
    DWORD written;

    (void)context;
    if (!WriteFile(file, data, size, &written, &place))
        write_error = GetLastError();
    else
        write_error = written == size ? ERROR_SUCCESS : ERROR_DISK_FULL;
    return write_error == ERROR_SUCCESS;
}

static void hurry(void *wake)
{
    SetEvent(wake);
}

bool session_set_up(HANDLE wake)
{
    threads_writer.sink = (struct writer_sink){write_at, hurry, wake};
    threads_writer.pool.memory = VirtualAlloc(NULL, POOL_SIZE, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return threads_writer.pool.memory;
}

static struct short_text describe(DWORD code)
{
    struct short_text reason = {"the disk is full"};

    if (code == ERROR_PATH_NOT_FOUND)
        strcpy(reason.text, "there is no such folder");
    else if (code == ERROR_ACCESS_DENIED)
        strcpy(reason.text, "access is denied");
    else if (code != ERROR_DISK_FULL && code != ERROR_HANDLE_DISK_FULL)
        snprintf(reason.text, sizeof(reason.text), "Windows error %lu", code);
    return reason;
}

static bool put(struct dxp_head *record, size_t size, const char *text)
{
    return writer_put(&threads_writer, GetCurrentThreadId(), record, size, text, strlen(text));
}

static bool put_clock(struct dxp_clock clock)
{
    clock_ticks = clock.head.ticks;
    return put(&clock.head, sizeof(clock), "");
}

/* With two clocks, so that even this much of a file has a rate. */
static bool write_opening(void)
{
    struct dxp_clock first = clock_sample();
    struct dxp_head program = {.type = DXP_PROGRAM, .ticks = first.head.ticks};
    char *program_path = module_path(NULL);
    bool written = writer_begin(&threads_writer, ++latest_session, GetCurrentProcessId()) && put_clock(first) &&
                   put(&program, sizeof(program), program_path ? path_name(program_path) : "") &&
                   put_clock(clock_sample_after(&first));

    free(program_path);
    return written;
}

/* Moves `draft` to the first free name, which it leaves in `name`. Returns Windows' error. */
static DWORD take_name(const wchar_t *draft, const char *path, char *name)
{
    size_t stem_length = path_stem_length(path);
    DWORD result = ERROR_ALREADY_EXISTS;

    memcpy(name, path, strlen(path) + 1);
    for (unsigned number = 1; number < NUMBER_LIMIT && result == ERROR_ALREADY_EXISTS; number++) {
        if (number > 1)
            snprintf(name + stem_length, SUFFIX_SIZE, "-%u.dxp", number);
        wchar_t *wide = win32_wide(name);
        result = !wide ? ERROR_OUTOFMEMORY : MoveFileExW(draft, wide, 0) ? ERROR_SUCCESS : GetLastError();
        if (result != ERROR_SUCCESS && wide && GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES)
            result = ERROR_ALREADY_EXISTS;
        free(wide);
    }
    return result;
}

/* The file gets its name only once it would open, since the program may be killed at any moment. */
static DWORD create_file(const char *path, char *name)
{
    snprintf(name, strlen(path) + SUFFIX_SIZE, "%s.%lu.tmp", path, (DWORD)recorder_ticks());
    wchar_t *draft = win32_wide(name);
    DWORD result;

    if (!draft)
        return ERROR_OUTOFMEMORY;
    file = CreateFileW(draft, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, CREATE_NEW,
                       FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        result = GetLastError();
    } else if ((result = write_opening() ? take_name(draft, path, name) : write_error) != ERROR_SUCCESS) {
        CloseHandle(file);
        DeleteFileW(draft);
    }
    free(draft);
    return result;
}

bool session_begin(const char *path, struct error *err)
{
    char *name = malloc(strlen(path) + SUFFIX_SIZE);
    DWORD result = name ? create_file(path, name) : ERROR_OUTOFMEMORY;

    if (result != ERROR_SUCCESS) {
        free(name);
        return error_set(err, "cannot record to %s: %s", path, describe(result).text);
    }
    free(file_path);
    file_path = name;
    log_line("recording to %s", file_path);
    atomic_store(&is_open, true);
    atomic_store(&recorder_current_session, latest_session);
    kept_write_all();
    return true;
}

bool session_is_open(void)
{
    return atomic_load(&is_open);
}

const char *session_path(void)
{
    return file_path;
}

/* Cuts off the part of a batch that a failed write, or a flusher that was killed, may have left. */
static void close_file(bool complete)
{
    LARGE_INTEGER size = {.QuadPart = (LONGLONG)threads_writer.file_size};

    atomic_store(&recorder_current_session, 0);
    if (SetFilePointerEx(file, size, NULL, FILE_BEGIN))
        SetEndOfFile(file);
    atomic_store(&is_open, false);
    CloseHandle(file);
    if (!complete)
        log_error("the recording stopped early, and the program goes on: cannot write %s: %s", file_path,
                  describe(write_error).text);
}

void session_flush(void)
{
    if (!session_is_open()) {
        writer_discard(&threads_writer);
        return;
    }
    bool clock_is_due = recorder_ticks() - clock_ticks >= recorder_ticks_per_second() / CLOCKS_PER_S;
    if (!writer_flush(&threads_writer) || (clock_is_due && !put_clock(clock_sample())))
        close_file(false);
}

void session_end(void)
{
    atomic_store(&recorder_current_session, 0);
    bool complete = writer_flush(&threads_writer) && put_clock(clock_sample());
    struct dxp_head finish = {.type = DXP_FINISH, .ticks = clock_ticks};

    close_file(complete && put(&finish, sizeof(finish), ""));
}
