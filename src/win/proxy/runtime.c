#include "win/proxy/runtime.h"

#include "win/hook/module.h"
#include "win/hook/path.h"

#include <stdlib.h>

/* Exported, so that the proxy knows itself under any name. */
const char dxparity_proxy_version[] = DXPARITY_VERSION;

/* `advice` ends the error if Windows finds no such DLL. */
static HMODULE load(const char *path, const char *advice, struct error *err)
{
    wchar_t *wide = win32_wide(path);
    DWORD mode;

    if (!wide) {
        error_write(err, "out of memory for the path of the real %s", runtime_names.file);
        return NULL;
    }
    SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &mode);
    HMODULE module = LoadLibraryW(wide);
    DWORD reason = GetLastError();
    SetThreadErrorMode(mode, NULL);
    free(wide);

    if (!module) {
        error_write(err, "cannot load %s (Windows error %lu)%s", path, reason,
                    reason == ERROR_MOD_NOT_FOUND ? advice : "");
    } else if (module_export(module, "dxparity_proxy_version")) {
        error_write(err, "%s is the proxy itself, not a %s runtime", path, runtime_names.api);
        FreeLibrary(module);
        module = NULL;
    }
    return module;
}

HMODULE runtime_load_chained(struct error *err)
{
    char *path = module_resolve(runtime_names.chained_file);
    HMODULE module = path_may_exist(path) ? load(path, "; a DLL that it imports may be missing", err) : NULL;

    free(path);
    return module;
}

HMODULE runtime_load_system(struct error *err)
{
    char *path = path_in_system(runtime_names.file);
    HMODULE module = load(path, win32_wine_version() ? runtime_names.wine_advice : "", err);

    free(path);
    return module;
}
