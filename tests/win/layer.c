/* A DLL that passes D3D12CreateDevice on to another by name: d3d12_ms.dll if there is one, as GFXReconstruct's does,
 * and otherwise d3d12.dll, as a mod does that expects the system's. */
#include <windows.h>

typedef HRESULT WINAPI create_function(void *adapter, int level, const void *iid, void **out);

__declspec(dllexport) create_function D3D12CreateDevice;

HRESULT WINAPI D3D12CreateDevice(void *adapter, int level, const void *iid, void **out)
{
    HMODULE below = LoadLibraryA("d3d12_ms.dll");

    below = below ? below : LoadLibraryA("d3d12.dll");
    create_function *create = (void *)GetProcAddress(below, "D3D12CreateDevice");
    return create ? create(adapter, level, iid, out) : E_FAIL;
}
