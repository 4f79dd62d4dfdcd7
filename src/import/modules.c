#include "import/modules.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

/* A pattern is a file's whole name, in any letter case. It may have one star, which stands for any text. */
struct module_group {
    enum code_kind kind;
    const char *const *patterns;
};

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* These may lie beside a game's own files, so no pattern here may fit one of those, such as d3d12renderer.dll. */
static const struct module_group found_anywhere[] = {
    /* Microsoft's, Wine's, vkd3d-proton's and DXVK's share their names. */
    {CODE_RUNTIME, PATTERNS("d3d12.dll", "d3d12core.dll", "d3d12sdklayers.dll", "d3d11.dll", "d3d11on12.dll",
                            "d3d11_3sdklayers.dll", "d3d10.dll", "d3d10_1.dll", "d3d10core.dll", "d3d10_1core.dll",
                            "d3d9.dll", "d3d9on12.dll", "d3d8.dll", "dxgi.dll", "dxgidebug.dll", "dxcore.dll",
                            "d3dscache.dll", "dxilconv.dll", "wined3d.dll", "libvkd3d-*.dll")},
    /* The names that a runtime gets below a proxy: ours, or GFXReconstruct's. */
    {CODE_RUNTIME, PATTERNS("d3d12_real.dll", "d3d9_real.dll", "d3d12_ms.dll", "dxgi_ms.dll")},
    {CODE_DRIVER, PATTERNS("d3d10warp.dll", "nvapi.dll", "nvapi64.dll", "nvngx.dll", "_nvngx.dll", "vulkan_lvp.dll")},
    {CODE_LIBRARY, PATTERNS("ucrtbase.dll", "ucrtbased.dll", "msvcrt.dll", "msvcr7*.dll", "msvcr8*.dll", "msvcr9*.dll",
                            "msvcr1*.dll", "msvcp6*.dll", "msvcp7*.dll", "msvcp8*.dll", "msvcp9*.dll", "msvcp1*.dll",
                            "msvcp_win.dll", "vcruntime1*.dll", "concrt1*.dll", "vcomp1*.dll", "libstdc++-6.dll",
                            "libc++.dll", "libgcc_s_*.dll", "libwinpthread-1.dll")},
    /* The Vulkan loader, GFXReconstruct's capture, and the overlays of Steam, RivaTuner, Discord, OBS and Epic. */
    {CODE_SYSTEM, PATTERNS("vulkan-1.dll", "d3d12_capture.dll", "vklayer_*.dll", "gameoverlayrenderer*.dll",
                           "steamoverlayvulkanlayer*.dll", "rtsshooks*.dll", "discordhook*.dll", "graphics-hook32.dll",
                           "graphics-hook64.dll", "eosovh-win*.dll")},
    {CODE_RECORDER, PATTERNS("dxparity.dll")},
};

/* These count only among the system's files. */
static const struct module_group found_in_system[] = {
    {CODE_RUNTIME, PATTERNS("libvkd3d*", "libdxvk_*")},
    /* Mesa and what it calls, AMDVLK, and NVIDIA's */
    {CODE_DRIVER, PATTERNS("libvulkan_*", "libgallium*", "*_dri.so", "libglx_mesa.so*", "libegl_mesa.so*",
                           "libglapi.so*", "libgbm.so*", "libllvm*", "libdrm.so*", "libdrm_*", "libspirv-tools*",
                           "amdvlk*", "libnvidia-*", "libglx_nvidia.so*", "libegl_nvidia.so*", "libcuda.so*")},
    /* On Windows: AMD's, Intel's, NVIDIA's and Qualcomm's, each with its part in the kernel */
    {CODE_DRIVER,
     PATTERNS("amdxc*.dll", "amdxx*.dll", "amdxn*.dll", "amdihk*.dll", "atidxx*.dll", "atiumd*.dll", "atiuxp*.dll",
              "aticfx*.dll", "atiadlx*.dll", "amdkmdag.sys", "atikmdag.sys", "atikmpag.sys", "igd*.dll", "igc32.dll",
              "igc64.dll", "igvk*.dll", "igdkmd*.sys", "nvwgf2um*.dll", "nvldumd*.dll", "nvd3dum*.dll", "nvoglv*.dll",
              "nvgpucomp*.dll", "nvrtum*.dll", "nvcuda*.dll", "nvlddmkm.sys", "qcdx*.dll", "qcdxkm*.sys")},
    {CODE_LIBRARY, PATTERNS("libc.so*", "libc-2.*", "libm.so*", "libm-2.*", "libmvec.so*", "libpthread.so*",
                            "libpthread-2.*", "libdl.so*", "librt.so*", "ld-linux*", "ld-2.*", "ld-musl-*",
                            "libstdc++.so*", "libc++.so*", "libgcc_s.so*", "libatomic.so*", "[vdso]")},
};

static bool fits(const char *name, const char *pattern)
{
    const char *star = strchr(pattern, '*');

    if (!star)
        return text_equal_nocase(name, pattern);
    size_t start = star - pattern;
    return !strncasecmp(name, pattern, start) && text_ends_with_nocase(name + start, star + 1);
}

static enum code_kind find_kind(const char *name, const struct module_group *groups, size_t count)
{
    for (const struct module_group *group = groups; group < groups + count; group++) {
        for (const char *const *pattern = group->patterns; *pattern; pattern++) {
            if (fits(name, *pattern))
                return group->kind;
        }
    }
    return CODE_UNKNOWN;
}

enum code_kind module_kind(const char *name, enum dxp_module_origin origin)
{
    static const enum code_kind by_origin[DXP_MODULE_ORIGINS] = {
        [DXP_MODULE_PROGRAM] = CODE_GAME,        [DXP_MODULE_WINDOWS] = CODE_SYSTEM,
        [DXP_MODULE_LINUX] = CODE_SYSTEM,        [DXP_MODULE_DRIVER] = CODE_DRIVER,
        [DXP_MODULE_VULKAN_LAYER] = CODE_SYSTEM, [DXP_MODULE_DXPARITY] = CODE_RECORDER,
    };

    if (origin > DXP_MODULE_LINUX)
        return origin < DXP_MODULE_ORIGINS ? by_origin[origin] : CODE_UNKNOWN;

    /* Older Wine, and Debian's DXVK, call a DLL d3d11.dll.so. */
    char *file = xstrndup(name, strlen(name) - (text_ends_with_nocase(name, ".dll.so") ? strlen(".so") : 0));
    enum code_kind kind = find_kind(file, found_anywhere, COUNT_OF(found_anywhere));

    if (!kind && origin != DXP_MODULE_PROGRAM)
        kind = find_kind(file, found_in_system, COUNT_OF(found_in_system));
    free(file);
    return kind ? kind : by_origin[origin];
}
