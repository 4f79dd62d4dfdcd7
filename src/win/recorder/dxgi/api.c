/* Defines the GUIDs of DXGI, but not again those of Direct3D, so that no import library is needed. */
#include "win/recorder/d3d12/hooks.h"

#include <initguid.h>

#include "win/recorder/dxgi/api.h"

#include "win/hook/module.h"

/* Under GFXReconstruct, dxgi.dll is its layer: the recorder's own calls must stay out of the capture. */
IDXGIFactory4 *dxgi_factory_new(void)
{
    HMODULE below_capture = GetModuleHandleW(L"dxgi_ms.dll");
    HRESULT(WINAPI * create)
    (REFIID, void **) = module_export(below_capture ? below_capture : LoadLibraryW(L"dxgi.dll"), "CreateDXGIFactory1");
    void *factory = NULL;

    return create && SUCCEEDED(create(&IID_IDXGIFactory4, &factory)) ? factory : NULL;
}
