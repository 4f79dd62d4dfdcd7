#include "win/recorder/linux_ids.h"

#include "win/hook/module.h"
#include "win/recorder/host.h"

#include <stdlib.h>
#include <string.h>

#define PROC "\\\\?\\unix\\proc\\"
#define TGID_LABEL "\nTgid:"

/* Where glibc's thread descriptor keeps the thread's id. */
#define TID_OFFSET 0x2d0

static uint32_t process_id;
static bool has_descriptors;

/* An emulator on another kind of CPU has nothing behind the segment register, and macOS something else.
 * A 32-bit program in Wine's new WoW64 mode cannot reach the descriptor, and would crash trying. */
static bool is_wine_on_x64_linux(void)
{
    void (*get_host)(const char **, const char **) =
        module_export(GetModuleHandleA("ntdll.dll"), "wine_get_host_version");
    BOOL(WINAPI * get_machines)
    (HANDLE, USHORT *, USHORT *) = module_export(GetModuleHandleA("kernel32.dll"), "IsWow64Process2");
    const char *system = "", *release;
    USHORT own, native;

    if (!get_host || !get_machines || !get_machines(GetCurrentProcess(), &own, &native))
        return false;
    get_host(&system, &release);
    return !strcmp(system, "Linux") && native == IMAGE_FILE_MACHINE_AMD64 && sizeof(void *) == sizeof(uint64_t);
}

uint32_t linux_thread_id(void)
{
    char path[sizeof(PROC "self\\task\\4294967295")];
    uint32_t tid;

    if (!has_descriptors)
        return 0;
    /* Wine takes GS for Windows' thread block, and leaves FS to the C library. */
    __asm__ volatile("movl %%fs:%c1, %0" : "=r"(tid) : "i"(TID_OFFSET));

    /* The wineserver opens files, but attributes are read in the caller's process, so here "self" is the game. */
    snprintf(path, sizeof(path), PROC "self\\task\\%" PRIu32, tid);
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES ? tid : 0;
}

void linux_ids_start(void)
{
    char path[sizeof(PROC "4294967295\\status")];

    has_descriptors = is_wine_on_x64_linux();
    uint32_t tid = linux_thread_id();
    snprintf(path, sizeof(path), PROC "%" PRIu32 "\\status", tid);
    char *status = tid ? host_read(path) : NULL;
    const char *line = status ? strstr(status, TGID_LABEL) : NULL;

    process_id = line ? strtoul(line + strlen(TGID_LABEL), NULL, 10) : 0;
    has_descriptors = process_id != 0;
    free(status);
}

uint32_t linux_process_id(void)
{
    return process_id;
}
