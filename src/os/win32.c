#include "os/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#define SHORT_PATH_LIMIT (MAX_PATH - 12) /* that of a folder, which must leave room for a name */
#define ELEVATION_REQUIRED 740           /* which mingw-w64 10 does not name */

wchar_t *win32_wide(const char *text)
{
    int units = text ? MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0) : 0;
    wchar_t *wide = units > 0 ? calloc(units, sizeof(wchar_t)) : NULL;

    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, units);
    return wide;
}

char *win32_text(const wchar_t *wide)
{
    int size = wide ? WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL) : 0;
    char *text = size > 0 ? malloc(size) : NULL;

    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* "C:\x" becomes "\\?\C:\x", and "\\server\x" becomes "\\?\UNC\server\x". Such a path must be a full one. */
wchar_t *win32_path(const char *path)
{
    static const wchar_t local[] = L"\\\\?\\", remote[] = L"\\\\?\\UNC";
    wchar_t *wide = win32_wide(path);
    DWORD units = wide ? GetFullPathNameW(wide, 0, NULL, NULL) : 0;

    if (!wide || (units < SHORT_PATH_LIMIT && wcslen(wide) < SHORT_PATH_LIMIT))
        return wide;
    wchar_t *lifted = calloc(COUNT_OF(remote) + units, sizeof(wchar_t));
    wchar_t *full = lifted ? lifted + COUNT_OF(remote) : NULL;
    if (!full || !units || GetFullPathNameW(wide, units, full, NULL) >= units) {
        free(lifted);
        return wide;
    }
    bool has_form = !wcsncmp(full, local, wcslen(local)) || !wcsncmp(full, L"\\\\.\\", wcslen(local));
    bool is_remote = !has_form && full[0] == '\\';
    const wchar_t *prefix = has_form ? L"" : is_remote ? remote : local;
    wmemcpy(lifted, prefix, wcslen(prefix) + 1);
    wmemmove(lifted + wcslen(prefix), full + is_remote, wcslen(full + is_remote) + 1);
    free(wide);
    return lifted;
}

bool win32_check(bool ok)
{
    static const struct {
        DWORD code;
        int number;
    } meanings[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},   {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_BAD_NETPATH, ENOENT},      {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_ACCESS_DENIED, EACCES},    {ELEVATION_REQUIRED, EPERM},
        {ERROR_SHARING_VIOLATION, EBUSY}, {ERROR_USER_MAPPED_FILE, EBUSY},
        {ERROR_FILE_EXISTS, EEXIST},      {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DISK_FULL, ENOSPC},        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_INVALID_NAME, EINVAL},     {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_DELETE_PENDING, EBUSY},    {ERROR_LOCK_VIOLATION, EBUSY},
        {ERROR_INVALID_DRIVE, ENOENT},    {ERROR_BAD_NET_NAME, ENOENT},
        {ERROR_BAD_EXE_FORMAT, ENOEXEC},  {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
    };
    DWORD code = GetLastError();

    if (ok)
        return true;
    errno = EIO;
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (meanings[i].code == code)
            errno = meanings[i].number;
    }
    return false;
}

HANDLE win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t *wide = win32_path(path);
    HANDLE file =
        wide ? CreateFileW(wide, access, WIN32_SHARE_ALL, NULL, disposition, flags, NULL) : INVALID_HANDLE_VALUE;

    win32_check(file != INVALID_HANDLE_VALUE);
    free(wide);
    return file;
}

const char *win32_wine_version(void)
{
    const char *(*get_version)(void) = (void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version");

    return get_version ? get_version() : NULL;
}
