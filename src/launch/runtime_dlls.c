#include "launch/runtime_dlls.h"

#include "base/text.h"
#include "launch/names.h"
#include "launch/pe.h"
#include "os/folder.h"

#define SEARCH_DEPTH 3

static const struct {
    const char *name, *staged_name;
} known_dlls[] = {
    {PROXY_NAME, CHAIN_NAME}, {CORE_NAME, CORE_NAME},   {DXGI_NAME, DXGI_NAME},
    {D3D11_NAME, D3D11_NAME}, {D3D10_NAME, D3D10_NAME}, {D3D9_NAME, D3D9_CHAIN_NAME},
};

const char *runtime_dll_staged_name(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(known_dlls); i++) {
        if (text_equal_nocase(path_name(path), known_dlls[i].name))
            return known_dlls[i].staged_name;
    }
    return NULL;
}

static bool is_64_bit(const char *path)
{
    struct pe pe = {0};
    bool is = pe_read(&pe, path, &(struct error){0}) && pe.machine == PE_MACHINE_X64;

    pe_free(&pe);
    return is;
}

bool runtime_dlls_find(const char *folder, struct string_list *paths, struct error *err)
{
    struct string_list found = {0};
    size_t earlier = paths->count;

    folder_search(folder, ".dll", SEARCH_DEPTH, &found);
    ARRAY_EACH (path, &found) {
        if (!runtime_dll_staged_name(*path) || !is_64_bit(*path))
            continue;
        ARRAY_EACH (other, paths) {
            if (text_equal_nocase(path_name(*other), path_name(*path)) && !error_is_set(err))
                error_write(err, "cannot tell which to use, %s or %s: name a folder that has only one", *other, *path);
        }
        strings_add(paths, *path);
    }
    strings_free(&found);
    if (paths->count == earlier)
        return error_set(err, "there is no 64-bit d3d12.dll, d3d12core.dll, d3d11.dll or dxgi.dll in %s", folder);
    return !error_is_set(err);
}
