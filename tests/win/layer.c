/* A DLL that passes D3D12CreateDevice on to another by name: d3d12_ms.dll if there is one, as GFXReconstruct's does,
 * and otherwise d3d12.dll, as a mod does that expects the system's. */
#include "win/proxy/d3d12_api.h"

__declspec(dllexport) HRESULT WINAPI
    D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **out)
{
    HMODULE below = LoadLibraryA("d3d12_ms.dll");

    below = below ? below : LoadLibraryA("d3d12.dll");
    PFN_D3D12_CREATE_DEVICE create = (void *)GetProcAddress(below, "D3D12CreateDevice");
    return create ? create(adapter, level, iid, out) : E_FAIL;
}
