/* Clears and presents with Direct3D 11, as many frames as its argument says. */
#define COBJMACROS
#include <windows.h>

#include <d3d11.h>
#include <stdio.h>
#include <stdlib.h>

#define STATUS_NO_DEVICE 77

int main(int count, char **words)
{
    HWND window = CreateWindowA("static", "Direct3D 11", WS_POPUP | WS_VISIBLE, 0, 0, 320, 240, NULL, NULL, NULL, NULL);
    DXGI_SWAP_CHAIN_DESC desc = {.BufferDesc = {320, 240, .Format = DXGI_FORMAT_R8G8B8A8_UNORM},
                                 .SampleDesc.Count = 1,
                                 .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                 .BufferCount = 2,
                                 .OutputWindow = window,
                                 .Windowed = TRUE};
    IDXGISwapChain *swap_chain;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ID3D11Resource *buffer;
    ID3D11RenderTargetView *target;

    if (FAILED(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &desc,
                                             &swap_chain, &device, NULL, &context)))
        return STATUS_NO_DEVICE;
    if (FAILED(IDXGISwapChain_GetBuffer(swap_chain, 0, &IID_ID3D11Resource, (void **)&buffer)) ||
        FAILED(ID3D11Device_CreateRenderTargetView(device, buffer, NULL, &target)))
        return 1;
    for (long frame = 0; count > 1 && frame < strtol(words[1], NULL, 10); frame++) {
        ID3D11DeviceContext_ClearRenderTargetView(context, target, ((const float[]){(float)(frame % 2), 0, 0, 1}));
        if (FAILED(IDXGISwapChain_Present(swap_chain, 0, 0)))
            return 1;
        Sleep(10);
    }
    Sleep(200);
    puts("done");
    return 0;
}
