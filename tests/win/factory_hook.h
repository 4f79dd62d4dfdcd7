/* A third party's hook on DXGI's factories. It lies under the recorder's if it comes before the first device. */
#pragma once

#include "lanes.h"

#include <dxgi1_4.h>

typedef HRESULT WINAPI swap_chain_creator(void *factory, IUnknown *queue, HWND window, const void *desc,
                                          const void *full_screen, void *output, IDXGISwapChain1 **chain);

#define FACTORY_SLOT(method) (offsetof(IDXGIFactory4Vtbl, method) / sizeof(void *))

/* Gives what the slot held. */
static inline void *hook_factory(size_t slot, void *function)
{
    void ***factory;
    DWORD protection;

    check(CreateDXGIFactory1(&IID_IDXGIFactory4, (void **)&factory));
    check(VirtualProtect(*factory + slot, sizeof(void *), PAGE_EXECUTE_READWRITE, &protection) ? S_OK : E_FAIL);
    return InterlockedExchangePointer(*factory + slot, function);
}
