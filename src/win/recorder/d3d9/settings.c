#include "win/recorder/d3d9/settings.h"

#include "win/hook/module.h"
#include "win/hook/vtable.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>

/* Only DXVK's devices have this interface, ID3D9VkInteropDevice. */
static const IID dxvk_device_iid = {0x2eaa4b89, 0x0107, 0x4bdb, {0x87, 0xf7, 0x0f, 0x54, 0x1c, 0x49, 0x3c, 0xe0}};

static void record_runtime(IDirect3DDevice9 *device)
{
    IUnknown *interop = NULL;

    if (SUCCEEDED(IDirect3DDevice9_QueryInterface(device, &dxvk_device_iid, (void **)&interop)) && interop) {
        recorder_setting("runtime", "DXVK");
        interop->lpVtbl->Release(interop);
    } else if (GetModuleHandleA("wined3d.dll")) {
        recorder_setting("runtime", "wined3d");
    } else {
        char *path = module_path(hook_home(device));
        recorder_setting("runtime", "%s", path ? path : "unknown");
        free(path);
    }
}

void d3d9_settings_record_device(IDirect3DDevice9 *device)
{
    D3DDEVICE_CREATION_PARAMETERS creation;
    D3DADAPTER_IDENTIFIER9 adapter;
    IDirect3D9 *direct3d;

    recorder_setting("api", "Direct3D 9");
    record_runtime(device);
    if (FAILED(IDirect3DDevice9_GetCreationParameters(device, &creation)) ||
        FAILED(IDirect3DDevice9_GetDirect3D(device, &direct3d)))
        return;
    if (SUCCEEDED(IDirect3D9_GetAdapterIdentifier(direct3d, creation.AdapterOrdinal, 0, &adapter))) {
        LARGE_INTEGER version = adapter.DriverVersion;

        recorder_setting("gpu", "%.*s", (int)sizeof(adapter.Description), adapter.Description);
        recorder_setting("driver", "%u.%u.%u.%u", HIWORD(version.HighPart), LOWORD(version.HighPart),
                         HIWORD(version.LowPart), LOWORD(version.LowPart));
    }
    IDirect3D9_Release(direct3d);
}

void d3d9_settings_record_swap_chain(const D3DPRESENT_PARAMETERS *parameters)
{
    recorder_setting("resolution", "%ux%u", parameters->BackBufferWidth, parameters->BackBufferHeight);
    recorder_setting("sync_interval", "%u", d3d9_sync_interval(parameters));
}

unsigned d3d9_sync_interval(const D3DPRESENT_PARAMETERS *parameters)
{
    switch (parameters->PresentationInterval) {
    case D3DPRESENT_INTERVAL_IMMEDIATE:
        return 0;
    case D3DPRESENT_INTERVAL_TWO:
        return 2;
    case D3DPRESENT_INTERVAL_THREE:
        return 3;
    case D3DPRESENT_INTERVAL_FOUR:
        return 4;
    default:
        return 1;
    }
}
