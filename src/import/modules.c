#include "import/modules.h"

#include <string.h>
#include <strings.h>

/* How their names start, in any letter case. */
static const struct {
    const char *start;
    enum code_kind kind;
} known_modules[] = {
    {"d3d12", CODE_RUNTIME},    {"d3d11.", CODE_RUNTIME},    {"d3d9.", CODE_RUNTIME},   {"dxgi.", CODE_RUNTIME},
    {"wined3d.", CODE_RUNTIME}, {"libvkd3d", CODE_RUNTIME},  {"libLLVM", CODE_DRIVER},  {"libc.so", CODE_LIBRARY},
    {"[vdso]", CODE_LIBRARY},   {"ucrtbase.", CODE_LIBRARY}, {"msvcrt.", CODE_LIBRARY},
};

enum code_kind module_kind(const char *name, enum dxp_module_origin origin)
{
    static const enum code_kind by_origin[DXP_MODULE_ORIGINS] = {
        [DXP_MODULE_PROGRAM] = CODE_GAME,        [DXP_MODULE_WINDOWS] = CODE_SYSTEM,
        [DXP_MODULE_LINUX] = CODE_SYSTEM,        [DXP_MODULE_DRIVER] = CODE_DRIVER,
        [DXP_MODULE_VULKAN_LAYER] = CODE_SYSTEM, [DXP_MODULE_DXPARITY] = CODE_RECORDER,
    };

    for (size_t i = 0; origin <= DXP_MODULE_LINUX && i < COUNT_OF(known_modules); i++) {
        if (!strncasecmp(name, known_modules[i].start, strlen(known_modules[i].start)))
            return known_modules[i].kind;
    }
    return origin < DXP_MODULE_ORIGINS ? by_origin[origin] : CODE_UNKNOWN;
}
