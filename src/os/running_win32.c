#include "os/running.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/win32.h"

#include <tlhelp32.h>

/* For free(), or NULL. */
static char *resolve_wide(const wchar_t *wide)
{
    char *path = xrequire(win32_text(wide)), *resolved = path_resolve(path, &(struct error){0});

    free(path);
    return resolved;
}

static void add_program(struct running_programs *programs, DWORD id)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id);
    wchar_t wide[4 * MAX_PATH];

    if (!process)
        return;
    char *exe = QueryFullProcessImageNameW(process, 0, wide, &(DWORD){COUNT_OF(wide)}) ? resolve_wide(wide) : NULL;
    if (exe)
        array_add(programs, (struct running_program){id, exe});
    CloseHandle(process);
}

void running_list(struct running_programs *programs)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {.dwSize = sizeof(entry)};

    if (snapshot == INVALID_HANDLE_VALUE)
        return;
    for (BOOL more = Process32FirstW(snapshot, &entry); more; more = Process32NextW(snapshot, &entry))
        add_program(programs, entry.th32ProcessID);
    CloseHandle(snapshot);
}

bool running_is_alive(uint64_t id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    bool is = process && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;

    if (process)
        CloseHandle(process);
    return is;
}

void running_find_dll(uint64_t id, const char *name, struct string_list *paths)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, (DWORD)id);
    MODULEENTRY32W entry = {.dwSize = sizeof(entry)};

    if (snapshot == INVALID_HANDLE_VALUE)
        return;
    for (BOOL more = Module32FirstW(snapshot, &entry); more; more = Module32NextW(snapshot, &entry)) {
        char *loaded = xrequire(win32_text(entry.szModule));
        char *path = text_equal_nocase(loaded, name) ? resolve_wide(entry.szExePath) : NULL;
        if (path)
            strings_take(paths, path);
        free(loaded);
    }
    CloseHandle(snapshot);
}

char *running_variable(uint64_t id, const char *name)
{
    (void)id, (void)name;
    return NULL;
}
