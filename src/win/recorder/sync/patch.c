#include "win/recorder/sync/patch.h"

#include "win/hook/pointer_map.h"

#include <string.h>

/* They lie in Windows' folder, but wait on the game's behalf. */
static const wchar_t *const cpp_libraries[] = {
    L"msvcp140.dll", L"msvcp140_atomic_wait.dll", L"concrt140.dll", L"msvcp120.dll", L"msvcr120.dll", L"vcomp140.dll"};

static FARPROC WINAPI get_proc_address(HMODULE module, const char *name);

static struct import_hook lookup_hook = IMPORT_HOOK(GetProcAddress, get_proc_address);
static _Atomic(const struct hook_table *const *) the_tables;
static struct pointer_map searched; /* modules */

static FARPROC WINAPI get_proc_address(HMODULE module, const char *name)
{
    void *function = (void *)IMPORT_NEXT(&lookup_hook, get_proc_address)(module, name);

    for (const struct hook_table *const *table = the_tables; function && !IS_INTRESOURCE(name) && *table; table++) {
        for (size_t i = 0; i < (*table)->count; i++) {
            if (!strcmp(name, (*table)->hooks[i].name))
                return (FARPROC)imports_redirect(&(*table)->hooks[i], function);
        }
    }
    return (FARPROC)function;
}

static void patch_imports(HMODULE module)
{
    for (const struct hook_table *const *table = the_tables; *table; table++)
        imports_patch(module, (*table)->hooks, (*table)->count);
    imports_patch(module, &lookup_hook, 1);
    if (pointer_map_get(&searched, module) || !pointer_map_put(&searched, module, module))
        return;
    for (const struct hook_table *const *table = the_tables; *table; table++)
        imports_patch_variables(module, (*table)->hooks, (*table)->count);
}

static void patch_module(HMODULE module, void *unused)
{
    (void)unused;
    patch_imports(module);
    for (size_t i = 0; module == GetModuleHandleW(NULL) && i < COUNT_OF(cpp_libraries); i++) {
        HMODULE library = GetModuleHandleW(cpp_libraries[i]);

        if (library)
            patch_imports(library);
    }
}

void patch_game(const struct hook_table *const *tables)
{
    the_tables = tables;
    imports_visit_game(patch_module, NULL);
}
