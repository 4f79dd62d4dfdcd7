#include "win/hook/imports.h"

#include "win/hook/module.h"
#include "win/hook/slot.h"

#include <assert.h>
#include <string.h>
#include <winternl.h>

#define WINE_SIGNATURE "Wine builtin DLL" /* follows the DOS header */
#define MODULE_PATH_UNITS 1024
#define VARIABLE_HOOK_LIMIT 32
#define SEARCH_LIMIT (32 * MIB) /* of a section: reading a page that was never used makes it resident */

/* How the names of DLLs start that may lie beside a game without being its own. */
static const wchar_t *const foreign_prefixes[] = {
    L"dxparity.",
    L"d3d8.",
    L"d3d9.",
    L"d3d9_",
    L"d3d10",
    L"d3d11.",
    L"d3d12.",
    L"d3d12_",
    L"d3d12core.",
    L"d3d12sdk",
    L"d3dcompiler_",
    L"dxgi.",
    L"dxgi_",
    L"dxcore.",
    L"dxcompiler.",
    L"dxil.",
    L"dstorage",
    L"vulkan-1.",
    L"libvkd3d",
    L"wined3d.",
    L"nvapi",
    L"nvngx",
    L"_nvngx.",
    L"amdxc",
    L"amd_ags_",
    L"igxess",
    L"winpix",
    L"renderdoc.",
    L"steamclient",
    L"rtsshooks",
    L"gameoverlayrenderer",
    L"lsteamclient.",
    L"api-ms-win-",
    L"ucrtbase",
    L"coreclr.",
    L"clrjit.",
    L"libcef.",
    L"chrome_elf.",
    L"xaudio2",
};

struct visit {
    void (*visit)(HMODULE module, void *context);
    void *context;
};

struct patch {
    struct import_hook *hooks;
    size_t count, changed;
};

static bool starts_with(const wchar_t *text, const wchar_t *prefix)
{
    return !_wcsnicmp(text, prefix, wcslen(prefix));
}

/* Wine gives its own DLL the path of a file that it was loaded in place of. */
static bool is_windows_module(HMODULE module, const wchar_t *path)
{
    wchar_t folder[MAX_PATH];
    UINT length = GetSystemWindowsDirectoryW(folder, MAX_PATH);

    if (!memcmp((const IMAGE_DOS_HEADER *)module + 1, WINE_SIGNATURE, sizeof(WINE_SIGNATURE)))
        return true;
    return length && length < MAX_PATH && starts_with(path, folder) && path[length] == '\\' &&
           !starts_with(path + length, L"\\temp\\");
}

static bool read_path(HMODULE module, wchar_t path[MODULE_PATH_UNITS])
{
    path[MODULE_PATH_UNITS - 1] = 0;
    return module && GetModuleFileNameW(module, path, MODULE_PATH_UNITS - 1);
}

bool imports_is_game_module(HMODULE module)
{
    wchar_t path[MODULE_PATH_UNITS];

    if (module == GetModuleHandleW(NULL))
        return true;
    if (module == module_self() || !read_path(module, path) || is_windows_module(module, path))
        return false;

    const wchar_t *separator = wcsrchr(path, '\\');
    for (size_t i = 0; i < COUNT_OF(foreign_prefixes); i++) {
        if (starts_with(separator ? separator + 1 : path, foreign_prefixes[i]))
            return false;
    }
    return true;
}

static void NTAPI visit_entry(LDR_DATA_TABLE_ENTRY *entry, void *context, BOOLEAN *stop)
{
    const struct visit *visit = context;

    *stop = FALSE;
    if (imports_is_game_module(entry->DllBase))
        visit->visit(entry->DllBase, visit->context);
}

/* The documented ways to list modules give a snapshot, whose modules may be gone by the time that they are read. */
void imports_visit_game(void (*visit)(HMODULE module, void *context), void *context)
{
    NTSTATUS(NTAPI * enumerate)(void *reserved, __typeof__(visit_entry) *callback, void *context);

    enumerate = module_export(GetModuleHandleW(L"ntdll.dll"), "LdrEnumerateLoadedModules");
    if (enumerate)
        enumerate(NULL, visit_entry, &(struct visit){visit, context});
    else
        visit(GetModuleHandleW(NULL), context);
}

static const IMAGE_OPTIONAL_HEADER *image_header(HMODULE module)
{
    const char *base = (const char *)module;

    return &((const IMAGE_NT_HEADERS *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew))->OptionalHeader;
}

/* NULL unless the bytes are in the image and readable: packers wipe or unmap tables once the loader has used them. */
static void *image_at(HMODULE module, uintptr_t offset, size_t size)
{
    DWORD image_size = image_header(module)->SizeOfImage;
    MEMORY_BASIC_INFORMATION pages;

    if (!offset || offset > image_size || size > image_size - offset)
        return NULL;
    char *start = (char *)module + offset;
    for (char *at = start; at < start + size; at = (char *)pages.BaseAddress + pages.RegionSize) {
        if (!VirtualQuery(at, &pages, sizeof(pages)) || pages.State != MEM_COMMIT ||
            pages.Protect & (PAGE_NOACCESS | PAGE_GUARD))
            return NULL;
    }
    return start;
}

static bool is_windows_code(const void *function)
{
    wchar_t path[MODULE_PATH_UNITS];
    HMODULE module = module_at(function);

    return read_path(module, path) && is_windows_module(module, path);
}

/* `function` is what a call through the slot reaches now. A hook has one original, which was there before the hook was
 * anywhere, so hooks of several DLLs never form a loop. */
static bool patch_slot(struct import_hook *hook, void **slot, void *held, void *function)
{
    void *original = NULL;

    if (!function || function == hook->replacement)
        return false;
    if (!atomic_compare_exchange_strong(&hook->original, &original, function) && original != function &&
        !is_windows_code(function))
        return false;
    module_pin_self();
    return slot_exchange(slot, held, hook->replacement);
}

/* One DLL's part of an import table, as offsets in the image. */
struct import_list {
    DWORD dll_name, names, slots;
};

/* The name of an import, unless it has none. Only its page is checked, and only when that changes. */
static const char *import_name(HMODULE module, uintptr_t entry, uintptr_t *checked_page)
{
    const uintptr_t page_size = 4096, offset = entry + offsetof(IMAGE_IMPORT_BY_NAME, Name);

    if (IMAGE_SNAP_BY_ORDINAL(entry) || (offset / page_size != *checked_page && !image_at(module, offset, 1)))
        return NULL;
    *checked_page = offset / page_size;
    return (const char *)module + offset;
}

/* Old linkers write no list of names, so there a slot is known by the function that it holds. */
static bool is_import_of(const struct import_hook *hook, const char *name, HMODULE dll, const void *held)
{
    return name ? !strcmp(name, hook->name) : held == module_export(dll, hook->name);
}

static void patch_list(HMODULE module, struct import_list list, struct patch *patch)
{
    const char *dll_name = image_at(module, list.dll_name, 1);
    HMODULE dll = dll_name ? GetModuleHandleA(dll_name) : NULL;
    const uintptr_t *names = image_at(module, list.names, sizeof(*names));
    void **slots = image_at(module, list.slots, sizeof(*slots));
    uintptr_t checked_page = UINTPTR_MAX;

    if (!dll || !slots || imports_is_game_module(dll))
        return;
    for (size_t i = 0; slots[i] && (!names || names[i]); i++) {
        const char *name = names ? import_name(module, names[i], &checked_page) : NULL;
        void *held = slots[i];

        /* Another thread's load may not have filled the slot yet. */
        if (names && (!name || (uintptr_t)held == names[i]))
            continue;
        for (struct import_hook *hook = patch->hooks; hook < patch->hooks + patch->count; hook++) {
            if (!is_import_of(hook, name, dll, held))
                continue;
            /* Until its first call a delay-loaded slot leads to a stub that would overwrite the hook. */
            bool is_stub = module_at(held) == module;
            patch->changed += patch_slot(hook, &slots[i], held, is_stub ? module_export(dll, hook->name) : held);
        }
    }
}

static void patch_module(HMODULE module, void *patch)
{
    const IMAGE_OPTIONAL_HEADER *header = image_header(module);
    const IMAGE_IMPORT_DESCRIPTOR *plain;
    const IMAGE_DELAYLOAD_DESCRIPTOR *delayed;

    if (header->Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC ||
        header->NumberOfRvaAndSizes <= IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT)
        return;
    for (uintptr_t at = header->DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
         (plain = image_at(module, at, sizeof(*plain))) && plain->Name; at += sizeof(*plain))
        patch_list(module, (struct import_list){plain->Name, plain->OriginalFirstThunk, plain->FirstThunk}, patch);

    for (uintptr_t at = header->DataDirectory[IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress;
         (delayed = image_at(module, at, sizeof(*delayed))) && delayed->DllNameRVA; at += sizeof(*delayed)) {
        struct import_list list = {delayed->DllNameRVA, delayed->ImportNameTableRVA, delayed->ImportAddressTableRVA};
        if (delayed->Attributes.RvaBased)
            patch_list(module, list, patch);
    }
}

size_t imports_patch(HMODULE module, struct import_hook *hooks, size_t count)
{
    struct patch patch = {hooks, count};

    patch_module(module, &patch);
    return patch.changed;
}

size_t imports_patch_game(struct import_hook *hooks, size_t count)
{
    struct patch patch = {hooks, count};

    imports_visit_game(patch_module, &patch);
    return patch.changed;
}

/* Only between Windows' own functions: whoever asks may be a third party whose hook is our original. */
void *imports_redirect(struct import_hook *hook, void *function)
{
    void *original = NULL;

    if (!is_windows_code(function))
        return function;
    module_pin_self();
    if (atomic_compare_exchange_strong(&hook->original, &original, function) || is_windows_code(original))
        return hook->replacement;
    return function;
}

/* Two for each hook, and their range. */
struct exports {
    void *functions[2 * VARIABLE_HOOK_LIMIT];
    uintptr_t lowest, highest;
};

static struct exports find_exports(const struct import_hook *hooks, size_t count)
{
    const HMODULE dlls[] = {GetModuleHandleW(L"kernel32.dll"), GetModuleHandleW(L"kernelbase.dll")};
    struct exports exports = {.lowest = UINTPTR_MAX};

    assert(count <= VARIABLE_HOOK_LIMIT);
    for (size_t i = 0; i < 2 * count; i++) {
        exports.functions[i] = module_export(dlls[i % 2], hooks[i / 2].name);
        if (exports.functions[i]) {
            exports.lowest = min_u64(exports.lowest, (uintptr_t)exports.functions[i]);
            exports.highest = max_u64(exports.highest, (uintptr_t)exports.functions[i]);
        }
    }
    return exports;
}

static void patch_variable(void **variable, const struct exports *exports, struct import_hook *hooks, size_t count)
{
    void *held = *variable;

    if ((uintptr_t)held < exports->lowest || (uintptr_t)held > exports->highest)
        return;
    for (size_t i = 0; i < 2 * count; i++) {
        if (held == exports->functions[i])
            slot_exchange(variable, held, imports_redirect(&hooks[i / 2], held));
    }
}

void imports_patch_variables(HMODULE module, struct import_hook *hooks, size_t count)
{
    const IMAGE_NT_HEADERS *headers = CONTAINING_RECORD(image_header(module), IMAGE_NT_HEADERS, OptionalHeader);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    struct exports exports = find_exports(hooks, count);

    for (unsigned i = 0; i < headers->FileHeader.NumberOfSections; i++, section++) {
        size_t size = min_u64(section->Misc.VirtualSize, SEARCH_LIMIT);
        bool is_data =
            (section->Characteristics & (IMAGE_SCN_MEM_WRITE | IMAGE_SCN_MEM_EXECUTE)) == IMAGE_SCN_MEM_WRITE;
        void **variables = is_data ? image_at(module, section->VirtualAddress, size) : NULL;

        for (size_t at = 0; variables && at < size / sizeof(void *); at++)
            patch_variable(&variables[at], &exports, hooks, count);
    }
}
