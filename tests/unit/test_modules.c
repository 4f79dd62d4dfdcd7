#include "unit.h"

#include "import/modules.h"

#include <string.h>

/* `names` are separated by spaces. */
static void expect(enum code_kind kind, enum dxp_module_origin origin, const char *names)
{
    while (*names) {
        char name[64];
        size_t length = strcspn(names, " ");

        snprintf(name, sizeof(name), "%.*s", (int)length, names);
        if (module_kind(name, origin) != kind)
            fail_msg("%s is of kind %d, not %d", name, module_kind(name, origin), kind);
        names += length + (names[length] == ' ');
    }
}

static void test_runtimes_are_known_in_any_folder(void **state)
{
    static const char names[] = "d3d12.dll D3D12Core.dll D3D12SDKLayers.dll d3d11.dll d3d11.dll.so d3d9.dll DXGI.DLL "
                                "D3DSCache.dll dxilconv.dll wined3d.dll libvkd3d-1.dll libvkd3d-shader-1.dll "
                                "d3d12_real.dll dxgi_ms.dll";

    (void)state;
    expect(CODE_RUNTIME, DXP_MODULE_WINDOWS, names);
    expect(CODE_RUNTIME, DXP_MODULE_PROGRAM, names);
    expect(CODE_RUNTIME, DXP_MODULE_LINUX, "libvkd3d.so.1.1.0 libvkd3d-shader.so.1 wined3d.dll.so");
}

static void test_drivers_and_their_helpers(void **state)
{
    (void)state;
    expect(CODE_DRIVER, DXP_MODULE_LINUX,
           "libvulkan_radeon.so libLLVM-15.so.1 libLLVM.so.19.1 libdrm.so.2.4.0 libdrm_amdgpu.so.1 swrast_dri.so "
           "libgallium-25.0.7.so libnvidia-glcore.so.570.86 libGLX_nvidia.so.0 amdvlk64.so");
    expect(CODE_DRIVER, DXP_MODULE_WINDOWS,
           "nvwgf2umx.dll nvldumdx.dll nvlddmkm.sys amdxc64.dll atidxx64.dll amdkmdag.sys igd12umd64.dll igc64.dll "
           "igdkmd64.sys igdkmdn64.sys d3d10warp.dll");
    expect(CODE_DRIVER, DXP_MODULE_PROGRAM, "D3D10Warp.dll");
}

static void test_libraries_work_for_their_callers(void **state)
{
    (void)state;
    expect(CODE_LIBRARY, DXP_MODULE_LINUX,
           "libc.so.6 libc-2.31.so libm.so.6 ld-linux-x86-64.so.2 libstdc++.so.6.0.30 libgcc_s.so.1 [vdso]");
    expect(CODE_LIBRARY, DXP_MODULE_PROGRAM,
           "ucrtbase.dll msvcrt.dll MSVCR120.dll vcruntime140_1.dll msvcp140.dll libgcc_s_seh-1.dll");
}

static void test_the_rest_of_the_system(void **state)
{
    (void)state;
    expect(CODE_SYSTEM, DXP_MODULE_WINDOWS, "ntdll.dll KernelBase.dll winevulkan.dll dxgkrnl.sys dxgmms2.sys");
    expect(CODE_SYSTEM, DXP_MODULE_LINUX, "ntdll.so libvulkan.so.1 libcrypto.so.3 libmount.so.1 libcap.so.2");
    expect(CODE_SYSTEM, DXP_MODULE_PROGRAM, "GameOverlayRenderer64.dll RTSSHooks64.dll vulkan-1.dll d3d12_capture.dll");
}

static void test_no_name_of_a_game_fits_by_accident(void **state)
{
    (void)state;
    expect(CODE_GAME, DXP_MODULE_PROGRAM,
           "d3d12renderer.dll D3D12RHI.dll Game-D3D12RHI-Win64-Shipping.dll d3d12.exe d3d12.dll.bak myd3d12.dll "
           "dxgi_helper.dll igdata.dll libLLVM-17.dll nvngx_dlss.dll amd_ags_x64.dll msvcrenderer.dll "
           "gfxrecon-replay.exe .dll.so");
}

static void test_what_a_file_shows_beats_its_name(void **state)
{
    (void)state;
    expect(CODE_RECORDER, DXP_MODULE_DXPARITY, "d3d12.dll");
    expect(CODE_RECORDER, DXP_MODULE_PROGRAM, "dxparity.dll");
    expect(CODE_DRIVER, DXP_MODULE_DRIVER, "slow.so");
    expect(CODE_SYSTEM, DXP_MODULE_VULKAN_LAYER, "libnvidia-layer.so");
    expect(CODE_UNKNOWN, DXP_MODULE_UNKNOWN, "[unknown]");
    expect(CODE_UNKNOWN, DXP_MODULE_ORIGINS, "d3d12.dll");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_runtimes_are_known_in_any_folder),
        cmocka_unit_test(test_drivers_and_their_helpers),
        cmocka_unit_test(test_libraries_work_for_their_callers),
        cmocka_unit_test(test_the_rest_of_the_system),
        cmocka_unit_test(test_no_name_of_a_game_fits_by_accident),
        cmocka_unit_test(test_what_a_file_shows_beats_its_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
