#include "win/recorder/file.h"

#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

#define NUMBER_LIMIT 100000
#define SUFFIX_SIZE sizeof(".4294967295.tmp")

bool recording_file_create(struct recording_file *file, const char *path)
{
    size_t size = strlen(path) + SUFFIX_SIZE;
    char *name = malloc(size);

    if (name)
        snprintf(name, size, "%s.%lu.tmp", path, (DWORD)recorder_ticks());
    wchar_t *draft = win32_wide(name);
    free(name);
    file->error = ERROR_OUTOFMEMORY;
    if (!draft)
        return false;

    HANDLE handle = CreateFileW(draft, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, CREATE_NEW,
                                FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        file->error = GetLastError();
        free(draft);
        return false;
    }
    file->handle = handle;
    file->draft = draft;
    return true;
}

bool recording_file_write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    struct recording_file *file = context;
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = offset >> 32};
    DWORD written;

    if (!WriteFile(file->handle, data, size, &written, &place))
        file->error = GetLastError();
    else
        file->error = written == size ? ERROR_SUCCESS : ERROR_DISK_FULL;
    return file->error == ERROR_SUCCESS;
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

bool recording_file_name(struct recording_file *file, const char *path)
{
    char *name = malloc(strlen(path) + SUFFIX_SIZE), *earlier = file->path;
    wchar_t *draft = file->draft;

    file->error = name ? take_name(draft, path, name) : ERROR_OUTOFMEMORY;
    if (file->error != ERROR_SUCCESS) {
        free(name);
        return false;
    }
    file->draft = NULL;
    file->path = name;
    free(draft);
    free(earlier);
    return true;
}

void recording_file_close(struct recording_file *file, uint64_t size)
{
    HANDLE handle = file->handle;
    wchar_t *draft = file->draft;

    file->handle = file->draft = NULL;
    if (handle && SetFilePointerEx(handle, (LARGE_INTEGER){.QuadPart = (LONGLONG)size}, NULL, FILE_BEGIN))
        SetEndOfFile(handle);
    if (handle)
        CloseHandle(handle);
    if (draft)
        DeleteFileW(draft);
    free(draft);
}

struct short_text recording_file_error(const struct recording_file *file)
{
    DWORD code = file->error;
    struct short_text reason = {"the disk is full"};

    if (code == ERROR_PATH_NOT_FOUND)
        strcpy(reason.text, "there is no such folder");
    else if (code == ERROR_ACCESS_DENIED)
        strcpy(reason.text, "access is denied");
    else if (code != ERROR_DISK_FULL && code != ERROR_HANDLE_DISK_FULL)
        snprintf(reason.text, sizeof(reason.text), "Windows error %lu", code);
    return reason;
}

bool recording_file_abandon(struct recording_file *file, const char *path, struct error *err)
{
    recording_file_close(file, 0);
    return error_set(err, "cannot record to %s: %s", path, recording_file_error(file).text);
}
