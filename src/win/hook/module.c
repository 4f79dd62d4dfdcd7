#include "win/hook/module.h"

#include "win/hook/path.h"

#include <stdlib.h>
#include <string.h>

static const char inside_self;

static HMODULE find(const void *address, DWORD flags)
{
    HMODULE module;

    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &module) ? module : NULL;
}

HMODULE module_at(const void *address)
{
    return address ? find(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) : NULL;
}

HMODULE module_self(void)
{
    return module_at(&inside_self);
}

void module_pin_self(void)
{
    find(&inside_self, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

void *module_export(HMODULE module, const char *name)
{
    return module ? (void *)GetProcAddress(module, name) : NULL;
}

char *module_path(HMODULE module)
{
    wchar_t *wide = calloc(PATH_UNIT_LIMIT, sizeof(*wide));
    char *path = wide && GetModuleFileNameW(module, wide, PATH_UNIT_LIMIT - 1) ? win32_text(wide) : NULL;

    free(wide);
    return path;
}

char *module_resolve(const char *path)
{
    if (path_is_absolute(path))
        return strdup(path);

    char *folder = module_path(module_self());
    if (!folder)
        return NULL;
    folder[path_name(folder) - folder] = 0;
    char *resolved = path_try_join(folder, path);
    free(folder);
    return resolved;
}

struct shared_name module_shared_name(const char *purpose)
{
    struct shared_name name;

    snprintf(name.text, sizeof(name.text), "Local\\dxparity-%s-%lu", purpose, GetCurrentProcessId());
    return name;
}
