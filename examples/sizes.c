/* Does what a game does: asks how much room some textures need, makes one heap for them, and places them in it.
 * Under the proxy the sizes grow:
 *
 *     dxparity run --pad any -- sizes.exe
 */
#include "truth.h"

#define COBJMACROS
#define INITGUID
#include <windows.h>

#include <d3d12.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define TARGET D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET
#define DEPTH D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL

static const struct texture {
    const char *name;
    UINT width, height;
    UINT16 mips;
    DXGI_FORMAT format;
    D3D12_RESOURCE_FLAGS flags;
} textures[] = {
    {"depth buffer", 1280, 540, 1, DXGI_FORMAT_D32_FLOAT, DEPTH},
    {"shadow map", 2048, 2048, 1, DXGI_FORMAT_D16_UNORM, DEPTH},
    {"HDR target", 1920, 1080, 1, DXGI_FORMAT_R16G16B16A16_FLOAT, TARGET},
    {"bloom chain", 960, 540, 6, DXGI_FORMAT_R11G11B10_FLOAT, TARGET},
    {"colour ramp", 4096, 4, 1, DXGI_FORMAT_R8G8B8A8_UNORM, TARGET},
};

#define TEXTURE_COUNT (sizeof(textures) / sizeof(textures[0]))

static D3D12_RESOURCE_DESC describe(const struct texture *texture)
{
    return (D3D12_RESOURCE_DESC){
        .Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        .Width = texture->width,
        .Height = texture->height,
        .DepthOrArraySize = 1,
        .MipLevels = texture->mips,
        .Format = texture->format,
        .SampleDesc.Count = 1,
        .Flags = texture->flags,
    };
}

/* Gives each texture its offset, and returns the size of the heap, or 0. */
static UINT64 lay_out(ID3D12Device *device, UINT64 *offsets)
{
    UINT64 end = 0;

    printf("%-14s %11s %10s %10s\n", "texture", "extent", "offset", "bytes");
    for (size_t i = 0; i < TEXTURE_COUNT; i++) {
        D3D12_RESOURCE_DESC desc = describe(&textures[i]);
        D3D12_RESOURCE_ALLOCATION_INFO info;

        device->lpVtbl->GetResourceAllocationInfo(device, &info, 0, 1, &desc);
        if (!info.SizeInBytes || info.SizeInBytes == UINT64_MAX)
            return 0;
        offsets[i] = (end + info.Alignment - 1) / info.Alignment * info.Alignment;
        end = offsets[i] + info.SizeInBytes;
        printf("%-14s %4u x %4u %10llu %10llu\n", textures[i].name, textures[i].width, textures[i].height, offsets[i],
               info.SizeInBytes);
        truth_write("texture.%s = %llu %u %u %d %d %llu %llu", textures[i].name, desc.Width, desc.Height,
                    desc.MipLevels, desc.Format, desc.Flags, info.SizeInBytes, info.Alignment);
    }
    return end;
}

static HRESULT place(ID3D12Device *device, UINT64 heap_size, const UINT64 *offsets)
{
    D3D12_HEAP_DESC heap_desc = {
        .SizeInBytes = heap_size,
        .Properties.Type = D3D12_HEAP_TYPE_DEFAULT,
        .Flags = D3D12_HEAP_FLAG_ALLOW_ONLY_RT_DS_TEXTURES,
    };
    ID3D12Heap *heap;
    HRESULT result = ID3D12Device_CreateHeap(device, &heap_desc, &IID_ID3D12Heap, (void **)&heap);

    if (FAILED(result))
        return result;
    for (size_t i = 0; i < TEXTURE_COUNT && SUCCEEDED(result); i++) {
        D3D12_RESOURCE_DESC desc = describe(&textures[i]);
        ID3D12Resource *resource;

        result = ID3D12Device_CreatePlacedResource(device, heap, offsets[i], &desc, D3D12_RESOURCE_STATE_COMMON, NULL,
                                                   &IID_ID3D12Resource, (void **)&resource);
        if (SUCCEEDED(result))
            ID3D12Resource_Release(resource);
    }
    ID3D12Heap_Release(heap);
    return result;
}

int main(int count, char **words)
{
    ID3D12Device *device;
    UINT64 offsets[TEXTURE_COUNT];

    if (count == 3 && !strcmp(words[1], "--truth"))
        truth_open(words[2]);
    HRESULT result = D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device);
    if (FAILED(result)) {
        fprintf(stderr, "sizes: there is no Direct3D 12 device (0x%08lx)\n", result);
        truth_write("failure = error 0x%08lx from D3D12CreateDevice", result);
        return 1;
    }
    truth_write("device = 1");
    UINT64 heap_size = lay_out(device, offsets);
    result = heap_size ? place(device, heap_size, offsets) : E_INVALIDARG;
    ID3D12Device_Release(device);
    if (FAILED(result)) {
        fprintf(stderr, "sizes: the textures cannot be placed (0x%08lx)\n", result);
        truth_write("failure = error 0x%08lx from placing the textures", result);
        return 1;
    }
    printf("placed %zu textures in a heap of %llu bytes\n", TEXTURE_COUNT, heap_size);
    truth_finish();
    return 0;
}
