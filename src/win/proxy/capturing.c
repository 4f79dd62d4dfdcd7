#include "win/proxy/capturing.h"

#include "base/text.h"
#include "layout/profile.h"
#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/mutex.h"
#include "win/hook/path.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <winternl.h>

#define SEEN_SLOTS (1 << 20)
#define SEEN_PROBES 64

/* They reach the driver past Direct3D, so their work is not captured. */
static const struct {
    const wchar_t *file;
    const char *product;
} vendor_libraries[] = {
    {L"nvapi64.dll", "NVIDIA's NVAPI"},
    {L"_nvngx.dll", "NVIDIA's NGX"},
    {L"nvngx_dlss.dll", "DLSS"},
    {L"nvngx_dlssg.dll", "DLSS frame generation"},
    {L"nvngx_dlssd.dll", "DLSS ray reconstruction"},
    {L"sl.interposer.dll", "NVIDIA's Streamline"},
    {L"sl.reflex.dll", "NVIDIA's Reflex"},
    {L"GFSDK_Aftermath_Lib.x64.dll", "NVIDIA's Aftermath"},
    {L"amd_ags_x64.dll", "AMD's AGS"},
    {L"amdxcffx64.dll", "AMD's FSR 4"},
    {L"libxess.dll", "Intel's XeSS"},
    {L"libxess_fg.dll", "XeSS frame generation"},
    {L"libxell.dll", "Intel's XeLL"},
    {L"igdext64.dll", "Intel's driver extensions"},
};

static HANDLE sizes_file = INVALID_HANDLE_VALUE, sizes_mutex;
static _Atomic uint64_t *seen; /* hashes of what has been noted, so that the file stays small */

static void log_library(size_t index)
{
    static atomic_bool logged[COUNT_OF(vendor_libraries)];

    if (!atomic_exchange(&logged[index], true))
        log_line("vendor library: %ls (%s)", vendor_libraries[index].file, vendor_libraries[index].product);
}

/* The start of LDR_DLL_LOADED_NOTIFICATION_DATA, which no header has. */
struct dll_notification {
    ULONG flags;
    const UNICODE_STRING *path, *name;
};

static void CALLBACK dll_loaded(ULONG reason, const struct dll_notification *dll, void *context)
{
    size_t length = dll->name->Length / sizeof(wchar_t);

    (void)reason, (void)context;
    for (size_t i = 0; i < COUNT_OF(vendor_libraries); i++) {
        if (length == wcslen(vendor_libraries[i].file) &&
            !_wcsnicmp(dll->name->Buffer, vendor_libraries[i].file, length))
            log_library(i);
    }
}

static void watch_libraries(void)
{
    NTSTATUS(NTAPI * subscribe)
    (ULONG, void *, void *, void **) = module_export(GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    void *cookie;

    if (!subscribe || subscribe(0, dll_loaded, NULL, &cookie))
        log_warning("vendor libraries that are loaded from here on cannot be seen");
    for (size_t i = 0; i < COUNT_OF(vendor_libraries); i++) {
        if (GetModuleHandleW(vendor_libraries[i].file))
            log_library(i);
    }
}

/* Every process of the game appends to the one file, and Wine appends by a seek and a write. */
static void append(struct profile_line line)
{
    bool locked = mutex_lock(sizes_mutex);
    DWORD written;

    WriteFile(sizes_file, line.text, strlen(line.text), &written, NULL);
    if (locked)
        ReleaseMutex(sizes_mutex);
}

void capturing_configure(const struct settings *settings)
{
    char *name = settings_get(settings, "sizes"), *path = name && *name ? module_resolve(name) : NULL;
    wchar_t *wide = win32_wide(path);

    if (wide && (seen = calloc(SEEN_SLOTS, sizeof(*seen))))
        sizes_file = CreateFileW(wide, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                 OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (capturing_is_on()) {
        sizes_mutex = CreateMutexA(NULL, FALSE, "Local\\dxparity-sizes");
        append(profile_header_line());
    } else if (path) {
        log_warning("cannot write the sizes to %s (Windows error %lu)", path, GetLastError());
    }
    free(wide);
    free(name);
    free(path);
}

void capturing_watch_libraries(void)
{
    static atomic_bool started;

    if (capturing_is_on() && !atomic_exchange(&started, true))
        watch_libraries();
}

bool capturing_is_on(void)
{
    return sizes_file != INVALID_HANDLE_VALUE;
}

/* Also true once the table is full. */
static bool is_new(const struct profile_row *row)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < sizeof(*row); i++)
        hash = (hash ^ ((const uint8_t *)row)[i]) * UINT64_C(0x100000001b3);
    hash |= 1;
    for (size_t probe = 0; probe < SEEN_PROBES; probe++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&seen[((hash >> 32) + probe) % SEEN_SLOTS], &found, hash))
            return true;
        if (found == hash)
            return false;
    }
    return true;
}

/* Such a buffer takes its width on every driver. */
static bool is_plain_buffer(const struct resource_desc *desc)
{
    return desc->dimension == RESOURCE_BUFFER && !(desc->flags & RESOURCE_TIGHT_ALIGNMENT);
}

bool capturing_is_new_placement(const struct resource_desc *desc)
{
    return !is_plain_buffer(desc) && is_new(&(struct profile_row){*desc});
}

void capturing_note_size(struct resource_desc desc, struct footprint size)
{
    /* Allocators ask with an alignment of 0, and then place with the one that they were told. */
    if (desc.alignment == resource_default_alignment(&desc))
        desc.alignment = 0;

    const struct profile_row row = {desc, size};
    if (capturing_is_on() && !is_plain_buffer(&desc) && size.size <= PROFILE_ROW_SIZE_LIMIT && is_new(&row))
        append(profile_row_line(&row));
}
