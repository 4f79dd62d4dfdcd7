#include "win/proxy/device.h"

#include "win/hook/log.h"
#include "win/hook/recorder_link.h"
#include "win/hook/vtable.h"
#include "win/proxy/nesting.h"
#include "win/proxy/proxy.h"
#include "win/proxy/query.h"
#include "win/proxy/summary.h"

typedef D3D12_RESOURCE_ALLOCATION_INFO allocation_info;
typedef D3D12_RESOURCE_ALLOCATION_INFO1 allocation_part;

static HRESULT WINAPI query_interface(void *device, REFIID iid, void **object);
static allocation_info *WINAPI get_info(void *device, allocation_info *result, UINT mask, UINT count,
                                        const D3D12_RESOURCE_DESC *descs);
static allocation_info *WINAPI get_info1(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC *descs, allocation_part *parts);
static allocation_info *WINAPI get_info2(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC1 *descs, allocation_part *parts);
static allocation_info3_method get_info3;
static HRESULT WINAPI create_heap(void *device, const D3D12_HEAP_DESC *desc, REFIID iid, void **heap);
static HRESULT WINAPI create_heap1(void *device, const D3D12_HEAP_DESC *desc, void *session, REFIID iid, void **heap);

static struct hook query_interface_hook = HOOK(ID3D12DeviceVtbl, QueryInterface, query_interface);
static struct hook info_hook = HOOK(ID3D12DeviceVtbl, GetResourceAllocationInfo, get_info);
static struct hook info1_hook = HOOK(ID3D12Device4Vtbl, GetResourceAllocationInfo1, get_info1);
static struct hook info2_hook = HOOK(ID3D12Device8Vtbl, GetResourceAllocationInfo2, get_info2);
static struct hook info3_hook = HOOK(struct device12_vtable, GetResourceAllocationInfo3, get_info3);
static struct hook heap_hook = HOOK(ID3D12DeviceVtbl, CreateHeap, create_heap);
static struct hook heap1_hook = HOOK(ID3D12Device4Vtbl, CreateHeap1, create_heap1);

/* A vtable ends with the newest interface that it serves, so a slot is touched only through an interface with it. */
static const struct {
    struct hook *hook;
    unsigned since_version;
} device_hooks[] = {
    {&query_interface_hook, 0}, {&info_hook, 0},  {&heap_hook, 0},   {&info1_hook, 4},
    {&heap1_hook, 4},           {&info2_hook, 8}, {&info3_hook, 12},
};

static void patch_interface(void *device, unsigned version)
{
    static atomic_bool reported_failure, reported_rewrite;

    for (size_t i = 0; i < COUNT_OF(device_hooks) && device_hooks[i].since_version <= version; i++) {
        enum hook_result result = hook_install(device_hooks[i].hook, device);

        if (result == HOOK_FAILED && !atomic_exchange(&reported_failure, true))
            log_error("a device's vtable cannot be patched, so some sizes are not padded");
        if (result == HOOK_RESTORED && !atomic_exchange(&reported_rewrite, true))
            log_warning("the runtime rewrote a device's vtable, so some sizes may not have been padded");
    }
}

static void hand_to_recorder(IUnknown *device)
{
    void (*attach)(IUnknown *, HMODULE) = recorder_link("dxparity_attach_d3d12");

    if (attach)
        attach(device, proxy_start());
}

/* Asking for every version now also covers GetDevice, which hands out these same interfaces past any hook. */
void device_attach(IUnknown *device)
{
    if (!proxy_claim_devices())
        return;
    for (unsigned version = 0; version < DEVICE_VERSION_COUNT; version++) {
        IUnknown *view = NULL;

        if (SUCCEEDED(IUnknown_QueryInterface(device, device_iids[version], (void **)&view)) && view) {
            patch_interface(view, version);
            IUnknown_Release(view);
        }
    }
    hand_to_recorder(device);
}

/* For an interface that is made on demand, with a vtable of its own. */
static HRESULT WINAPI query_interface(void *device, REFIID iid, void **object)
{
    HRESULT result = HOOK_NEXT(&query_interface_hook, device, query_interface)(device, iid, object);

    for (unsigned version = 0; SUCCEEDED(result) && object && *object && version < DEVICE_VERSION_COUNT; version++) {
        if (IsEqualIID(iid, device_iids[version]))
            patch_interface(*object, version);
    }
    return result;
}

static allocation_info *WINAPI get_info(void *device, allocation_info *result, UINT mask, UINT count,
                                        const D3D12_RESOURCE_DESC *descs)
{
    struct query query = {QUERY_INFO, hook_original(&info_hook, device), device, mask, count, descs, .parts = NULL};

    return query_answer(&query, result);
}

static allocation_info *WINAPI get_info1(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC *descs, allocation_part *parts)
{
    struct query query = {QUERY_INFO1, hook_original(&info1_hook, device), device, mask, count, descs, .parts = parts};

    return query_answer(&query, result);
}

static allocation_info *WINAPI get_info2(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC1 *descs, allocation_part *parts)
{
    struct query query = {QUERY_INFO2, hook_original(&info2_hook, device), device, mask, count, descs, .parts = parts};

    return query_answer(&query, result);
}

static allocation_info *WINAPI get_info3(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC1 *descs, const UINT32 *castable_counts,
                                         const DXGI_FORMAT *const *castable_formats, allocation_part *parts)
{
    void *original = hook_original(&info3_hook, device);
    struct query query = {QUERY_INFO3, original, device, mask, count, descs, castable_counts, castable_formats, parts};

    return query_answer(&query, result);
}

/* A padded multisampled texture is a render target of at least 4 MiB, in memory that the CPU does not see. */
static bool heap_may_hold_msaa(const D3D12_HEAP_DESC *desc)
{
    return desc->SizeInBytes >= ALIGNMENT_MSAA && !(desc->Flags & D3D12_HEAP_FLAG_DENY_RT_DS_TEXTURES) &&
           desc->Properties.Type != D3D12_HEAP_TYPE_UPLOAD && desc->Properties.Type != D3D12_HEAP_TYPE_READBACK;
}

/* A runtime refuses a resource that is aligned more strictly than its heap. A program that copies a padded alignment
 * into its description would fail, unless the heap has it too. */
static bool heap_needs_raising(void *device, const D3D12_HEAP_DESC *desc)
{
    if (!desc || (desc->Alignment && desc->Alignment != ALIGNMENT_DEFAULT) || !heap_may_hold_msaa(desc))
        return false;
    return !nesting_depth(NESTING_HEAP) && query_raises_to_msaa_alignment(device, hook_original(&info_hook, device));
}

struct heap_call {
    struct hook *hook;
    void *device, *session;
    const IID *iid;
    void **heap;
};

static HRESULT heap_call_runtime(const struct heap_call *call, const D3D12_HEAP_DESC *desc)
{
    if (call->hook == &heap_hook)
        return HOOK_NEXT(call->hook, call->device, create_heap)(call->device, desc, call->iid, call->heap);
    return HOOK_NEXT(call->hook, call->device, create_heap1)(call->device, desc, call->session, call->iid, call->heap);
}

static HRESULT heap_create(const struct heap_call *call, const D3D12_HEAP_DESC *desc)
{
    patch_interface(call->device, 0);
    if (!call->heap || !heap_needs_raising(call->device, desc))
        return heap_call_runtime(call, desc);

    D3D12_HEAP_DESC raised = *desc;
    raised.Alignment = ALIGNMENT_MSAA;
    nesting_enter(NESTING_HEAP);
    HRESULT result = heap_call_runtime(call, &raised);
    if (SUCCEEDED(result))
        summary_count_heap();
    else if (SUCCEEDED(result = heap_call_runtime(call, desc)))
        log_warning("the runtime refused 4 MiB alignment for a heap of %" PRIu64 " bytes", desc->SizeInBytes);
    nesting_leave(NESTING_HEAP);
    return result;
}

static HRESULT WINAPI create_heap(void *device, const D3D12_HEAP_DESC *desc, REFIID iid, void **heap)
{
    return heap_create(&(struct heap_call){&heap_hook, device, NULL, iid, heap}, desc);
}

static HRESULT WINAPI create_heap1(void *device, const D3D12_HEAP_DESC *desc, void *session, REFIID iid, void **heap)
{
    return heap_create(&(struct heap_call){&heap1_hook, device, session, iid, heap}, desc);
}
