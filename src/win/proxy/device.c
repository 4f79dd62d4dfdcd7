#include "win/proxy/device.h"

#include "win/hook/log.h"
#include "win/hook/recorder_link.h"
#include "win/hook/vtable.h"
#include "win/proxy/capturing.h"
#include "win/proxy/hiding.h"
#include "win/proxy/nesting.h"
#include "win/proxy/proxy.h"
#include "win/proxy/query.h"
#include "win/proxy/summary.h"

/* No model knows their sizes, which differ between drivers. Intel's GITS doubles them too. */
#define STRUCTURE_FACTOR 2

typedef D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO structure_info;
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
static void WINAPI get_structure_info(void *device, const void *inputs, structure_info *info);
static HRESULT WINAPI check_support(void *device, D3D12_FEATURE id, void *data, UINT size);
static HRESULT WINAPI create_list(void *device, UINT mask, UINT type, void *allocator, void *state, REFIID iid,
                                  void **list);
static HRESULT WINAPI create_list1(void *device, UINT mask, UINT type, UINT flags, REFIID iid, void **list);
static HRESULT WINAPI place(void *device, void *heap, UINT64 offset, const D3D12_RESOURCE_DESC *desc, UINT state,
                            const void *clear, REFIID iid, void **resource);
static HRESULT WINAPI place1(void *device, void *heap, UINT64 offset, const D3D12_RESOURCE_DESC1 *desc, UINT state,
                             const void *clear, REFIID iid, void **resource);
static HRESULT WINAPI place2(void *device, void *heap, UINT64 offset, const D3D12_RESOURCE_DESC1 *desc, UINT layout,
                             const void *clear, UINT32 castable_count, const DXGI_FORMAT *castable_formats, REFIID iid,
                             void **resource);

static struct hook query_interface_hook = HOOK(ID3D12DeviceVtbl, QueryInterface, query_interface);
static struct hook info_hook = HOOK(ID3D12DeviceVtbl, GetResourceAllocationInfo, get_info);
static struct hook info1_hook = HOOK(ID3D12Device4Vtbl, GetResourceAllocationInfo1, get_info1);
static struct hook info2_hook = HOOK(ID3D12Device8Vtbl, GetResourceAllocationInfo2, get_info2);
static struct hook info3_hook = HOOK(struct device12_vtable, GetResourceAllocationInfo3, get_info3);
static struct hook heap_hook = HOOK(ID3D12DeviceVtbl, CreateHeap, create_heap);
static struct hook heap1_hook = HOOK(ID3D12Device4Vtbl, CreateHeap1, create_heap1);
static struct hook structure_hook =
    HOOK(ID3D12Device5Vtbl, GetRaytracingAccelerationStructurePrebuildInfo, get_structure_info);
static struct hook support_hook = HOOK(ID3D12DeviceVtbl, CheckFeatureSupport, check_support);
static struct hook list_hook = HOOK(ID3D12DeviceVtbl, CreateCommandList, create_list);
static struct hook list1_hook = HOOK(ID3D12Device4Vtbl, CreateCommandList1, create_list1);
static struct hook place_hook = HOOK(ID3D12DeviceVtbl, CreatePlacedResource, place);
static struct hook place1_hook = HOOK(ID3D12Device8Vtbl, CreatePlacedResource1, place1);
static struct hook place2_hook = HOOK(ID3D12Device10Vtbl, CreatePlacedResource2, place2);

static bool pads_for_target(void)
{
    return proxy_padding()->kind == PADDING_TARGET;
}

static bool hides_list_versions(void)
{
    return hiding_affects(FEATURE_LIST);
}

/* A vtable ends with the newest interface that it serves, so a slot is touched only through an interface with it. */
static const struct {
    struct hook *hook;
    unsigned since_version;
    bool (*is_wanted)(void); /* NULL for always */
} device_hooks[] = {
    {&query_interface_hook, 0},
    {&info_hook, 0},
    {&heap_hook, 0},
    {&support_hook, 0, hiding_is_on},
    {&list_hook, 0, hides_list_versions},
    {&place_hook, 0, capturing_is_on},
    {&info1_hook, 4},
    {&heap1_hook, 4},
    {&list1_hook, 4, hides_list_versions},
    {&structure_hook, 5, pads_for_target},
    {&info2_hook, 8},
    {&place1_hook, 8, capturing_is_on},
    {&place2_hook, 10, capturing_is_on},
    {&info3_hook, 12},
};

static void patch_interface(void *device, unsigned version)
{
    static atomic_bool reported_failure, reported_rewrite;

    for (size_t i = 0; i < COUNT_OF(device_hooks) && device_hooks[i].since_version <= version; i++) {
        if (device_hooks[i].is_wanted && (!device_hooks[i].is_wanted() || !*hook_slot(device_hooks[i].hook, device)))
            continue;
        enum hook_result result = hook_install(device_hooks[i].hook, device);
        if (result == HOOK_FAILED && !atomic_exchange(&reported_failure, true))
            log_error("a device's vtable cannot be patched, so some sizes are not padded");
        if (result == HOOK_RESTORED && !atomic_exchange(&reported_rewrite, true))
            log_warning("the runtime rewrote a device's vtable, so some sizes may not have been padded");
    }
}

static uint64_t ask_unpadded_size(void *device, const D3D12_RESOURCE_DESC *desc)
{
    allocation_info info = {0};

    nesting_enter(NESTING_SIZE_QUERY);
    ((__typeof__(get_info) *)hook_below(&info_hook, device))(device, &info, 0, 1, desc);
    nesting_leave(NESTING_SIZE_QUERY);
    return info.SizeInBytes;
}

static void hand_to_recorder(IUnknown *device)
{
    void (*attach)(IUnknown *, HMODULE, __typeof__(ask_unpadded_size) *) = recorder_link("dxparity_attach_d3d12");

    if (attach)
        attach(device, proxy_start(), ask_unpadded_size);
}

/* Asking for every version now also covers GetDevice, which hands out these same interfaces past any hook. */
static void attach(IUnknown *device)
{
    static atomic_bool is_logged;

    if (!atomic_exchange(&is_logged, true))
        log_line("a device was created");
    capturing_watch_libraries();
    for (unsigned version = 0; version < DEVICE_VERSION_COUNT; version++) {
        IUnknown *view = NULL;

        if (SUCCEEDED(IUnknown_QueryInterface(device, device_iids[version], (void **)&view)) && view) {
            patch_interface(view, version);
            IUnknown_Release(view);
        }
    }
    hand_to_recorder(device);
}

void device_begin_creation(void)
{
    nesting_enter(NESTING_OWN_CALL);
}

HRESULT device_end_creation(HRESULT result, D3D_FEATURE_LEVEL level, REFIID iid, void **device)
{
    if (SUCCEEDED(result) && device && *device && proxy_claim_devices())
        attach(*device);
    nesting_leave(NESTING_OWN_CALL);
    return hiding_filter_device(result, level, iid, device);
}

/* For an interface that is made on demand, with a vtable of its own. */
static HRESULT WINAPI query_interface(void *device, REFIID iid, void **object)
{
    HRESULT result = HOOK_NEXT(&query_interface_hook, query_interface)(device, iid, object);

    for (unsigned version = 0; SUCCEEDED(result) && object && *object && version < DEVICE_VERSION_COUNT; version++) {
        if (IsEqualIID(iid, device_iids[version]))
            patch_interface(*object, version);
    }
    return hiding_filter_interface(result, iid, object);
}

static HRESULT WINAPI check_support(void *device, D3D12_FEATURE id, void *data, UINT size)
{
    HRESULT result = HOOK_NEXT(&support_hook, check_support)(device, id, data, size);

    if (SUCCEEDED(result) && data && !nesting_depth(NESTING_OWN_CALL))
        hiding_lower_support(id, data, size);
    return result;
}

/* A list is given under any interface that it is created with. GFXReconstruct needs that for its own lists. */
static HRESULT end_list_creation(HRESULT result, void **list)
{
    nesting_leave(NESTING_OWN_CALL);
    if (SUCCEEDED(result) && list && *list)
        hiding_attach_list(*list);
    return result;
}

static HRESULT WINAPI create_list(void *device, UINT mask, UINT type, void *allocator, void *state, REFIID iid,
                                  void **list)
{
    nesting_enter(NESTING_OWN_CALL);
    return end_list_creation(HOOK_NEXT(&list_hook, create_list)(device, mask, type, allocator, state, iid, list), list);
}

static HRESULT WINAPI create_list1(void *device, UINT mask, UINT type, UINT flags, REFIID iid, void **list)
{
    nesting_enter(NESTING_OWN_CALL);
    return end_list_creation(HOOK_NEXT(&list1_hook, create_list1)(device, mask, type, flags, iid, list), list);
}

static void WINAPI get_structure_info(void *device, const void *inputs, structure_info *info)
{
    HOOK_NEXT(&structure_hook, get_structure_info)(device, inputs, info);
    if (!info)
        return;
    info->ResultDataMaxSizeInBytes *= STRUCTURE_FACTOR;
    info->ScratchDataSizeInBytes *= STRUCTURE_FACTOR;
    info->UpdateScratchDataSizeInBytes *= STRUCTURE_FACTOR;
}

static HRESULT WINAPI place(void *device, void *heap, UINT64 offset, const D3D12_RESOURCE_DESC *desc, UINT state,
                            const void *clear, REFIID iid, void **resource)
{
    HRESULT result = HOOK_NEXT(&place_hook, place)(device, heap, offset, desc, state, clear, iid, resource);

    if (SUCCEEDED(result))
        query_note_placement(
            &(struct query){QUERY_INFO, hook_below(&info_hook, device), device, .count = 1, .descs = desc});
    return result;
}

static HRESULT WINAPI place1(void *device, void *heap, UINT64 offset, const D3D12_RESOURCE_DESC1 *desc, UINT state,
                             const void *clear, REFIID iid, void **resource)
{
    HRESULT result = HOOK_NEXT(&place1_hook, place1)(device, heap, offset, desc, state, clear, iid, resource);

    if (SUCCEEDED(result))
        query_note_placement(
            &(struct query){QUERY_INFO2, hook_below(&info2_hook, device), device, .count = 1, .descs = desc});
    return result;
}

/* Before ID3D12Device12 there is no way to ask about castable formats. */
static HRESULT WINAPI place2(void *device, void *heap, UINT64 offset, const D3D12_RESOURCE_DESC1 *desc, UINT layout,
                             const void *clear, UINT32 castable_count, const DXGI_FORMAT *castable_formats, REFIID iid,
                             void **resource)
{
    HRESULT result = HOOK_NEXT(&place2_hook, place2)(device, heap, offset, desc, layout, clear, castable_count,
                                                     castable_formats, iid, resource);

    if (SUCCEEDED(result) && !castable_count)
        query_note_placement(
            &(struct query){QUERY_INFO2, hook_below(&info2_hook, device), device, .count = 1, .descs = desc});
    return result;
}

static allocation_info *WINAPI get_info(void *device, allocation_info *result, UINT mask, UINT count,
                                        const D3D12_RESOURCE_DESC *descs)
{
    struct query query = {QUERY_INFO, entry_original(&info_hook), device, mask, count, descs, .parts = NULL};

    return query_answer(&query, result);
}

static allocation_info *WINAPI get_info1(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC *descs, allocation_part *parts)
{
    struct query query = {QUERY_INFO1, entry_original(&info1_hook), device, mask, count, descs, .parts = parts};

    return query_answer(&query, result);
}

static allocation_info *WINAPI get_info2(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC1 *descs, allocation_part *parts)
{
    struct query query = {QUERY_INFO2, entry_original(&info2_hook), device, mask, count, descs, .parts = parts};

    return query_answer(&query, result);
}

static allocation_info *WINAPI get_info3(void *device, allocation_info *result, UINT mask, UINT count,
                                         const D3D12_RESOURCE_DESC1 *descs, const UINT32 *castable_counts,
                                         const DXGI_FORMAT *const *castable_formats, allocation_part *parts)
{
    void *original = entry_original(&info3_hook);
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
    return !nesting_depth(NESTING_OWN_CALL) && query_raises_to_msaa_alignment(device, hook_below(&info_hook, device));
}

struct heap_call {
    struct hook *hook;
    void *next, *device, *session;
    const IID *iid;
    void **heap;
};

static HRESULT heap_call_runtime(const struct heap_call *call, const D3D12_HEAP_DESC *desc)
{
    if (call->hook == &heap_hook)
        return ((__typeof__(create_heap) *)call->next)(call->device, desc, call->iid, call->heap);
    return ((__typeof__(create_heap1) *)call->next)(call->device, desc, call->session, call->iid, call->heap);
}

static HRESULT heap_create(const struct heap_call *call, const D3D12_HEAP_DESC *desc)
{
    patch_interface(call->device, 0);
    if (!call->heap || !heap_needs_raising(call->device, desc))
        return heap_call_runtime(call, desc);

    D3D12_HEAP_DESC raised = *desc;
    raised.Alignment = ALIGNMENT_MSAA;
    nesting_enter(NESTING_OWN_CALL);
    HRESULT result = heap_call_runtime(call, &raised);
    if (SUCCEEDED(result))
        summary_count_heap();
    else if (SUCCEEDED(result = heap_call_runtime(call, desc)))
        log_warning("the runtime refused 4 MiB alignment for a heap of %" PRIu64 " bytes", desc->SizeInBytes);
    nesting_leave(NESTING_OWN_CALL);
    return result;
}

static HRESULT WINAPI create_heap(void *device, const D3D12_HEAP_DESC *desc, REFIID iid, void **heap)
{
    return heap_create(&(struct heap_call){&heap_hook, entry_original(&heap_hook), device, NULL, iid, heap}, desc);
}

static HRESULT WINAPI create_heap1(void *device, const D3D12_HEAP_DESC *desc, void *session, REFIID iid, void **heap)
{
    return heap_create(&(struct heap_call){&heap1_hook, entry_original(&heap1_hook), device, session, iid, heap}, desc);
}
