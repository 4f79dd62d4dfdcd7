#include "win/proxy/etw/hooks.h"

#include "win/hook/module.h"
#include "win/proxy/etw/calls.h"
#include "win/proxy/etw/providers.h"

#define NOTIFICATION_LOADED 1

/* LDR_DLL_NOTIFICATION_DATA */
struct notification {
    ULONG flags;
    const void *path, *name;
    HMODULE module;
    ULONG size;
};

/* What all proxies of a process share. */
struct owner {
    void (*settle)(void);
};

enum function {
    GET_PROC_ADDRESS,
    LOAD_LIBRARY_A,
    LOAD_LIBRARY_W,
    LOAD_LIBRARY_EX_A,
    LOAD_LIBRARY_EX_W,
    SET_EXCEPTION_FILTER,
    FUNCTION_COUNT,
};

static struct import_hook hooks[FUNCTION_COUNT];
static struct owner *owner;

static void *WINAPI get_proc_address(HMODULE module, const char *name)
{
    void *function = IMPORT_NEXT(&hooks[GET_PROC_ADDRESS], get_proc_address)(module, name);

    return function && !IS_INTRESOURCE(name) ? etw_calls_replace(module, name, function) : function;
}

/* The recorder cannot be loaded while a DLL's constructors register providers. The next hooks are the first moments
 * after that: when LoadLibrary returns, and when the program's C runtime starts, ahead of its own constructors. */
static void *settled(void *result)
{
    providers_settle();
    return result;
}

static HMODULE WINAPI load_library_a(const char *name)
{
    return settled(IMPORT_NEXT(&hooks[LOAD_LIBRARY_A], load_library_a)(name));
}

static HMODULE WINAPI load_library_w(const wchar_t *name)
{
    return settled(IMPORT_NEXT(&hooks[LOAD_LIBRARY_W], load_library_w)(name));
}

static HMODULE WINAPI load_library_ex_a(const char *name, HANDLE file, DWORD flags)
{
    return settled(IMPORT_NEXT(&hooks[LOAD_LIBRARY_EX_A], load_library_ex_a)(name, file, flags));
}

static HMODULE WINAPI load_library_ex_w(const wchar_t *name, HANDLE file, DWORD flags)
{
    return settled(IMPORT_NEXT(&hooks[LOAD_LIBRARY_EX_W], load_library_ex_w)(name, file, flags));
}

static void *WINAPI set_exception_filter(void *filter)
{
    return settled(IMPORT_NEXT(&hooks[SET_EXCEPTION_FILTER], set_exception_filter)(filter));
}

static struct import_hook hooks[] = {
    [GET_PROC_ADDRESS] = IMPORT_HOOK(GetProcAddress, get_proc_address),
    [LOAD_LIBRARY_A] = IMPORT_HOOK(LoadLibraryA, load_library_a),
    [LOAD_LIBRARY_W] = IMPORT_HOOK(LoadLibraryW, load_library_w),
    [LOAD_LIBRARY_EX_A] = IMPORT_HOOK(LoadLibraryExA, load_library_ex_a),
    [LOAD_LIBRARY_EX_W] = IMPORT_HOOK(LoadLibraryExW, load_library_ex_w),
    [SET_EXCEPTION_FILTER] = IMPORT_HOOK(SetUnhandledExceptionFilter, set_exception_filter),
};

static void patch_module(HMODULE module, void *context)
{
    (void)context;
    etw_calls_patch(module);
    imports_patch(module, hooks, COUNT_OF(hooks));
}

/* The loader calls this when a module's imports are filled in, and before its DllMain. */
static void CALLBACK on_module(ULONG reason, const struct notification *notification, void *context)
{
    DWORD last_error = GetLastError();

    if (reason != NOTIFICATION_LOADED)
        providers_forget_code(notification->module, notification->size);
    else if (!providers_are_unwanted() && imports_is_game_module(notification->module))
        patch_module(notification->module, context);
    SetLastError(last_error);
}

/* The loader's lock keeps proxies from doing this at once. */
static bool claim_process(void)
{
    HANDLE memory = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof(*owner),
                                       module_shared_name("etw").text);

    owner = memory ? MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, sizeof(*owner)) : NULL;
    if (!owner || owner->settle)
        return false;
    owner->settle = providers_settle;
    return true;
}

void etw_hooks_attach(void)
{
    LONG(NTAPI * watch)(ULONG flags, __typeof__(on_module) *callback, void *context, void **cookie);
    void *cookie;

    if (!claim_process())
        return;
    module_pin_self();
    imports_visit_game(patch_module, NULL);
    watch = module_export(GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    if (watch)
        watch(0, on_module, NULL, &cookie);
}

void etw_hooks_start(void)
{
    if (owner)
        owner->settle();
}
