#include "win/proxy/resource.h"

#include "win/hook/log.h"
#include "win/hook/vtable.h"
#include "win/proxy/proxy.h"

#include <string.h>

struct resource_desc resource_plain(const D3D12_RESOURCE_DESC1 *desc, bool is_castable)
{
    return (struct resource_desc){
        .alignment = desc->Alignment,
        .width = desc->Width,
        .dimension = desc->Dimension,
        .height = desc->Height,
        .depth_or_array = desc->DepthOrArraySize,
        .mips = desc->MipLevels,
        .format = desc->Format,
        .samples = desc->SampleDesc.Count,
        .quality = desc->SampleDesc.Quality,
        .layout = desc->Layout,
        .flags = desc->Flags,
        .castable = is_castable,
        .feedback_region = {desc->SamplerFeedbackMipRegion.Width, desc->SamplerFeedbackMipRegion.Height},
    };
}

struct footprint resource_pad(const D3D12_RESOURCE_DESC1 *desc, bool is_castable, struct footprint real)
{
    struct resource_desc plain = resource_plain(desc, is_castable);

    return padding_apply(proxy_padding(), &plain, real);
}

/* The program's own description had no alignment, as tight alignment demands. */
static UINT64 padded_alignment(D3D12_RESOURCE_DESC1 desc)
{
    struct footprint real = {desc.Alignment, desc.Alignment};

    desc.Alignment = 0;
    return desc.Flags & RESOURCE_TIGHT_ALIGNMENT ? resource_pad(&desc, false, real).alignment : real.alignment;
}

static D3D12_RESOURCE_DESC *WINAPI get_desc(void *resource, D3D12_RESOURCE_DESC *desc);
static D3D12_RESOURCE_DESC1 *WINAPI get_desc1(void *resource, D3D12_RESOURCE_DESC1 *desc);

static struct hook desc_hook = HOOK(ID3D12ResourceVtbl, GetDesc, get_desc);
static struct hook desc1_hook = HOOK(ID3D12Resource2Vtbl, GetDesc1, get_desc1);

static D3D12_RESOURCE_DESC *WINAPI get_desc(void *resource, D3D12_RESOURCE_DESC *desc)
{
    D3D12_RESOURCE_DESC1 newer = {0};

    HOOK_NEXT(&desc_hook, get_desc)(resource, desc);
    memcpy(&newer, desc, offsetof(D3D12_RESOURCE_DESC1, SamplerFeedbackMipRegion));
    desc->Alignment = padded_alignment(newer);
    return desc;
}

static D3D12_RESOURCE_DESC1 *WINAPI get_desc1(void *resource, D3D12_RESOURCE_DESC1 *desc)
{
    HOOK_NEXT(&desc1_hook, get_desc1)(resource, desc);
    desc->Alignment = padded_alignment(*desc);
    return desc;
}

/* A texture of one texel leads to the vtable of all. */
static bool patch_resources(ID3D12Device *device)
{
    const D3D12_HEAP_PROPERTIES heap = {D3D12_HEAP_TYPE_DEFAULT};
    const D3D12_RESOURCE_DESC desc = {
        .Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        .Width = 1,
        .Height = 1,
        .DepthOrArraySize = 1,
        .MipLevels = 1,
        .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 1,
    };
    IUnknown *resource, *newer;

    if (FAILED(ID3D12Device_CreateCommittedResource(device, &heap, 0, &desc, D3D12_RESOURCE_STATE_COMMON, NULL,
                                                    &IID_ID3D12Resource, (void **)&resource)))
        return false;
    bool ok = hook_install(&desc_hook, resource) != HOOK_FAILED;
    if (SUCCEEDED(IUnknown_QueryInterface(resource, &IID_ID3D12Resource2, (void **)&newer))) {
        ok &= hook_install(&desc1_hook, newer) != HOOK_FAILED;
        IUnknown_Release(newer);
    }
    IUnknown_Release(resource);
    return ok;
}

void resource_pad_descriptions(ID3D12Device *device)
{
    static atomic_bool was_tried;

    /* Threads that come together each patch, so that none goes on before it is done. */
    if (was_tried)
        return;
    if (!patch_resources(device))
        log_warning("GetDesc cannot be hooked, so it gives tightly aligned resources their unpadded alignment");
    was_tried = true;
}
