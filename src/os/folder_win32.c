#include "os/folder_system.h"

#include "base/map.h"
#include "base/text.h"
#include "os/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>

#define PATH_UNITS 32768
#define LONG_PREFIX "\\\\?\\"
#define REMOTE_PREFIX LONG_PREFIX "UNC\\"

static HANDLE open_to_ask(const char *path, bool follows_links)
{
    return win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                      FILE_FLAG_BACKUP_SEMANTICS | (follows_links ? 0 : FILE_FLAG_OPEN_REPARSE_POINT));
}

/* Not every reparse point is a link: a file in OneDrive is one too. */
enum path_kind system_path_kind(const char *path, bool follows_links)
{
    HANDLE file = open_to_ask(path, follows_links);
    FILE_ATTRIBUTE_TAG_INFO about = {0};
    BY_HANDLE_FILE_INFORMATION plain = {0};

    if (file == INVALID_HANDLE_VALUE)
        return PATH_ABSENT;
    bool is_on_disk = GetFileType(file) == FILE_TYPE_DISK;
    GetFileInformationByHandle(file, &plain);
    GetFileInformationByHandleEx(file, FileAttributeTagInfo, &about, sizeof(about));
    CloseHandle(file);
    if (!follows_links && about.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
        IsReparseTagNameSurrogate(about.ReparseTag))
        return PATH_LINK;
    return !is_on_disk ? PATH_OTHER : plain.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

static char *plain_path(const wchar_t *wide)
{
    char *path = xrequire(win32_text(wide));
    char *plain = text_starts_with(path, REMOTE_PREFIX) ? xformat("\\\\%s", path + strlen(REMOTE_PREFIX))
                  : text_starts_with(path, LONG_PREFIX) ? xstrdup(path + strlen(LONG_PREFIX))
                                                        : xstrdup(path);
    free(path);
    return plain;
}

char *system_resolve(const char *path)
{
    HANDLE file = open_to_ask(path, true);

    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    wchar_t *wide = xcalloc(PATH_UNITS, sizeof(wchar_t)), *given = xrequire(win32_path(path));
    /* Some RAM disks cannot name a handle's file. */
    bool ok = win32_check(GetFinalPathNameByHandleW(file, wide, PATH_UNITS, 0) ||
                          GetFullPathNameW(given, PATH_UNITS, wide, NULL));
    char *resolved = ok ? plain_path(wide) : NULL;

    CloseHandle(file);
    free(given);
    free(wide);
    return resolved;
}

char *system_own_path(void)
{
    wchar_t *wide = xcalloc(PATH_UNITS, sizeof(wchar_t));
    char *path = win32_check(GetModuleFileNameW(NULL, wide, PATH_UNITS)) ? plain_path(wide) : NULL;
    char *resolved = path ? system_resolve(path) : NULL;

    free(path);
    free(wide);
    return resolved;
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *about)
{
    HANDLE file = open_to_ask(path, true);

    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool ok = GetFileInformationByHandle(file, about);
    CloseHandle(file);
    return ok;
}

/* Some network drives give every file the index 0, so the time is compared too. */
bool system_is_same_file(const char *a, const char *b)
{
    BY_HANDLE_FILE_INFORMATION first, second;

    return identify(a, &first) && identify(b, &second) && first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh && first.nFileIndexLow == second.nFileIndexLow &&
           !CompareFileTime(&first.ftLastWriteTime, &second.ftLastWriteTime);
}

void system_list(const char *folder, struct string_list *names)
{
    char *pattern = path_join(folder, "*");
    wchar_t *wide = xrequire(win32_path(pattern));
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(wide, &entry);

    if (listing != INVALID_HANDLE_VALUE) {
        do
            strings_take(names, xrequire(win32_text(entry.cFileName)));
        while (FindNextFileW(listing, &entry));
        FindClose(listing);
    }
    free(wide);
    free(pattern);
}

bool system_make_folder(const char *path)
{
    wchar_t *wide = xrequire(win32_path(path));
    bool ok = win32_check(CreateDirectoryW(wide, NULL));

    free(wide);
    return ok;
}

FILE *system_create(const char *path)
{
    HANDLE file = win32_open(path, GENERIC_WRITE | DELETE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);

    return file == INVALID_HANDLE_VALUE ? NULL : fdopen(_open_osfhandle((intptr_t)file, O_BINARY), "wb");
}

void system_sync(FILE *stream)
{
    _commit(fileno(stream));
}

/* After a failure: whether to try again. A virus scanner, a reader, or a process that has just ended may hold a file
 * for a moment, and the name of a deleted one stays taken until then. */
static bool may_pass(int *tries)
{
    enum {
        TRIES = 20,
        PAUSE_MS = 50
    };
    if ((errno != EBUSY && errno != EACCES) || ++*tries == TRIES)
        return false;
    Sleep(PAUSE_MS);
    return true;
}

bool system_rename(const char *from, const char *to, bool replaces)
{
    wchar_t *old_path = xrequire(win32_path(from)), *new_path = xrequire(win32_path(to));
    int tries = 0;
    bool ok;
    do
        ok =
            win32_check(MoveFileExW(old_path, new_path, replaces ? MOVEFILE_REPLACE_EXISTING : MOVEFILE_WRITE_THROUGH));
    while (!ok && may_pass(&tries));
    free(new_path);
    free(old_path);
    return ok;
}

/* As on Linux, a read-only file can be removed. */
bool system_remove(const char *path)
{
    wchar_t *wide = xrequire(win32_path(path));
    DWORD attributes = GetFileAttributesW(wide);
    attributes = attributes == INVALID_FILE_ATTRIBUTES ? 0 : attributes;
    int tries = 0;
    bool ok;
    if (attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesW(wide, FILE_ATTRIBUTE_NORMAL);
    do
        ok = win32_check(attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide) : DeleteFileW(wide));
    while (!ok && may_pass(&tries));
    free(wide);
    return ok;
}

/* The lock is a name that exists while a process holds it. */
bool folder_lock(struct folder_lock *lock, const char *folder, struct error *err)
{
    char *resolved = system_resolve(folder), name[48];

    if (!resolved)
        return error_errno(err, "cannot open the folder %s", folder);
    snprintf(name, sizeof(name), "dxparity-folder-%016" PRIx64, hash_bytes(resolved, strlen(resolved)));
    free(resolved);
    lock->handle = CreateMutexA(NULL, FALSE, name);
    if (lock->handle && GetLastError() != ERROR_ALREADY_EXISTS)
        return true;
    folder_unlock(lock);
    return error_set(err, "another dxparity is running in %s: let it end first", folder);
}

void folder_unlock(struct folder_lock *lock)
{
    if (lock->handle)
        CloseHandle(lock->handle);
    lock->handle = NULL;
}

void folder_sync(const char *folder)
{
    HANDLE handle = win32_open(folder, GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);

    if (handle != INVALID_HANDLE_VALUE) {
        FlushFileBuffers(handle);
        CloseHandle(handle);
    }
}
