/* A stand-in d3d12.dll with what Wine 8's lacks: ID3D12Device12, device factories, and several vtables for a device.
 * A texture takes 4 bytes a sample, and 64 KiB more for each castable format. Multisampling is aligned to 64 KiB.
 * Like vkd3d-proton it answers the older size queries by calling the newest, here through the vtable. */
#include "win/hook/d3d12_api.h"

#include "layout/resource.h"

#define EXPORT __declspec(dllexport)
#define SLOT(type, method) [offsetof(type, method) / sizeof(void *)]
#define SLOTS(type) (sizeof(type) / sizeof(void *))
#define UNKNOWN_SLOTS(query) (query), add_ref, add_ref
#define REFUSED_HEAP_SIZE (13 * MIB) /* at 4 MiB alignment */

typedef D3D12_RESOURCE_ALLOCATION_INFO allocation_info;
typedef D3D12_RESOURCE_ALLOCATION_INFO1 allocation_part;

struct object {
    void *const *vtable;
};

static struct object old_device, new_device, child_device, late_device, heap, factory, configuration;
static D3D12_HEAP_DESC heap_desc;
static bool late_device_wanted;

static ULONG WINAPI add_ref(void *self)
{
    (void)self;
    return 1;
}

static HRESULT give(struct object *object, void **out)
{
    *out = object;
    return object ? S_OK : E_NOINTERFACE;
}

static HRESULT WINAPI device_query(void *self, REFIID iid, void **out)
{
    (void)self;
    if (IsEqualIID(iid, &IID_ID3D12Device))
        return give(&old_device, out);
    if (IsEqualIID(iid, &IID_ID3D12Device8))
        return give(&child_device, out);
    if (IsEqualIID(iid, device_iids[12]))
        return give(late_device_wanted ? &late_device : &new_device, out);
    if (IsEqualIID(iid, device_iids[14]))
        return give(&new_device, out);
    return give(NULL, out);
}

static struct footprint measure(const D3D12_RESOURCE_DESC1 *desc, UINT castable_count)
{
    uint64_t size = desc->Width * desc->Height * desc->SampleDesc.Count * 4 + castable_count * ALIGNMENT_DEFAULT;
    uint64_t alignment = desc->Alignment ? desc->Alignment : ALIGNMENT_DEFAULT;

    if (desc->Dimension == D3D12_RESOURCE_DIMENSION_BUFFER)
        size = desc->Width;
    if (size > ALIGNMENT_DEFAULT)
        alignment = max_u64(alignment, ALIGNMENT_DEFAULT);
    return (struct footprint){round_up(size, alignment), alignment};
}

static allocation_info *WINAPI info3(void *self, allocation_info *result, UINT mask, UINT count,
                                     const D3D12_RESOURCE_DESC1 *descs, const UINT32 *castable_counts,
                                     const DXGI_FORMAT *const *castable_formats, allocation_part *parts)
{
    (void)self, (void)mask;
    *result = (allocation_info){0, 1};
    for (UINT i = 0; i < count; i++) {
        UINT castable_count = castable_counts ? castable_counts[i] : 0;
        struct footprint part = measure(&descs[i], castable_count);
        uint64_t offset = round_up(result->SizeInBytes, part.alignment);

        if (!part.size || (castable_count && !castable_formats[i])) {
            *result = (allocation_info){UINT64_MAX, ALIGNMENT_DEFAULT};
            return result;
        }
        if (parts)
            parts[i] = (allocation_part){offset, part.alignment, part.size};
        *result = (allocation_info){offset + part.size, max_u64(result->Alignment, part.alignment)};
    }
    result->SizeInBytes = round_up(result->SizeInBytes, result->Alignment);
    return result;
}

static allocation_info *WINAPI info2(void *self, allocation_info *result, UINT mask, UINT count,
                                     const D3D12_RESOURCE_DESC1 *descs, allocation_part *parts)
{
    const struct device12_vtable *vtable = (const void *)new_device.vtable;

    (void)self;
    return vtable->GetResourceAllocationInfo3(&new_device, result, mask, count, descs, NULL, NULL, parts);
}

static allocation_info *WINAPI info1(void *self, allocation_info *result, UINT mask, UINT count,
                                     const D3D12_RESOURCE_DESC *descs, allocation_part *parts)
{
    D3D12_RESOURCE_DESC1 newer[16] = {0};

    for (UINT i = 0; i < count && i < COUNT_OF(newer); i++)
        memcpy(&newer[i], &descs[i], sizeof(descs[i]));
    return info2(self, result, mask, min_u64(count, COUNT_OF(newer)), newer, parts);
}

static allocation_info *WINAPI info(void *self, allocation_info *result, UINT mask, UINT count,
                                    const D3D12_RESOURCE_DESC *descs)
{
    return info1(self, result, mask, count, descs, NULL);
}

/* The oldest interface has a method of its own, so that a mix-up of two vtables' originals shows. */
static allocation_info *WINAPI old_info(void *self, allocation_info *result, UINT mask, UINT count,
                                        const D3D12_RESOURCE_DESC *descs)
{
    return info(self, result, mask, self == &old_device ? count : 0, descs);
}

static HRESULT WINAPI create_heap(void *self, const D3D12_HEAP_DESC *desc, REFIID iid, void **out)
{
    (void)self, (void)iid;
    if (desc->SizeInBytes == REFUSED_HEAP_SIZE && desc->Alignment == ALIGNMENT_MSAA)
        return E_OUTOFMEMORY;
    heap_desc = *desc;
    return give(&heap, out);
}

static HRESULT WINAPI create_heap1(void *self, const D3D12_HEAP_DESC *desc, void *session, REFIID iid, void **out)
{
    const ID3D12DeviceVtbl *vtable = (const void *)new_device.vtable;

    (void)session;
    return vtable->CreateHeap(self, desc, iid, out);
}

/* Everything is supported: each member of a struct is 100, and a level is the highest that was asked about. */
static HRESULT WINAPI check_support(void *self, D3D12_FEATURE id, void *data, UINT size)
{
    D3D12_FEATURE_DATA_FEATURE_LEVELS *levels = data;

    (void)self;
    if (id == D3D12_FEATURE_FEATURE_LEVELS)
        levels->MaxSupportedFeatureLevel = levels->pFeatureLevelsRequested[levels->NumFeatureLevels - 1];
    for (UINT i = 0; id != D3D12_FEATURE_FEATURE_LEVELS && id != D3D12_FEATURE_SHADER_MODEL && i < size / 4; i++)
        ((UINT *)data)[i] = 100;
    return S_OK;
}

static void WINAPI structure_info(void *self, const void *inputs, UINT64 sizes[3])
{
    (void)self, (void)inputs;
    memcpy(sizes, (UINT64[]){1024, 512, 256}, 3 * sizeof(*sizes));
}

static HRESULT WINAPI heap_get_device(void *self, REFIID iid, void **out)
{
    return device_query(self, iid, out);
}

static D3D12_HEAP_DESC *WINAPI heap_get_desc(void *self, D3D12_HEAP_DESC *desc)
{
    (void)self;
    *desc = heap_desc;
    return desc;
}

static HRESULT WINAPI factory_query(void *self, REFIID iid, void **out)
{
    const IID *own = self == &factory ? &IID_ID3D12DeviceFactory : &IID_ID3D12SDKConfiguration1;

    return give(IsEqualIID(iid, own) || IsEqualIID(iid, &IID_IUnknown) ? self : NULL, out);
}

static HRESULT WINAPI factory_create_device(void *self, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid,
                                            void **out)
{
    (void)adapter, (void)level;
    return out ? device_query(self, iid, out) : S_FALSE;
}

static HRESULT WINAPI create_factory(void *self, UINT version, const char *path, REFIID iid, void **out)
{
    (void)self, (void)version, (void)path;
    return factory_query(&factory, iid, out);
}

#define NEW_DEVICE_VTABLE                                                                                    \
    {                                                                                                        \
        UNKNOWN_SLOTS(device_query),                                                                         \
            SLOT(ID3D12DeviceVtbl, GetResourceAllocationInfo) = info,                                        \
                                   SLOT(ID3D12DeviceVtbl, CreateHeap) = create_heap,                         \
                                   SLOT(ID3D12DeviceVtbl, CheckFeatureSupport) = check_support,              \
                                   SLOT(ID3D12Device5Vtbl, GetRaytracingAccelerationStructurePrebuildInfo) = \
                                       structure_info,                                                       \
                                   SLOT(ID3D12Device4Vtbl, CreateHeap1) = create_heap1,                      \
                                   SLOT(ID3D12Device4Vtbl, GetResourceAllocationInfo1) = info1,              \
                                   SLOT(ID3D12Device8Vtbl, GetResourceAllocationInfo2) = info2, [80] = info3 \
    }

/* What lies behind a short vtable is someone else's. */
static void *const old_vtable[SLOTS(struct device12_vtable)] = {
    UNKNOWN_SLOTS(device_query),
    SLOT(ID3D12DeviceVtbl, GetResourceAllocationInfo) = old_info,
    SLOT(ID3D12DeviceVtbl, CreateHeap) = create_heap,
    SLOT(ID3D12Device4Vtbl, GetResourceAllocationInfo1) = &heap_desc,
};
static void *const new_vtable[] = NEW_DEVICE_VTABLE;
static void *child_vtable[] = NEW_DEVICE_VTABLE, *late_vtable[] = NEW_DEVICE_VTABLE;
static void *const heap_vtable[] = {UNKNOWN_SLOTS(NULL), SLOT(ID3D12HeapVtbl, GetDevice) = heap_get_device,
                                    SLOT(ID3D12HeapVtbl, GetDesc) = heap_get_desc};
static void *const factory_vtable[] = {UNKNOWN_SLOTS(factory_query),
                                       SLOT(ID3D12DeviceFactoryVtbl, CreateDevice) = factory_create_device};
static void *const configuration_vtable[] = {UNKNOWN_SLOTS(factory_query),
                                             SLOT(ID3D12SDKConfiguration1Vtbl, CreateDeviceFactory) = create_factory};

static struct object old_device = {old_vtable}, new_device = {new_vtable}, child_device = {child_vtable},
                     late_device = {late_vtable}, heap = {heap_vtable}, factory = {factory_vtable},
                     configuration = {configuration_vtable};

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT HRESULT WINAPI D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **out)
{
    return factory_create_device(NULL, adapter, level, iid, out);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT HRESULT WINAPI D3D12GetInterface(REFCLSID class_id, REFIID iid, void **out)
{
    static struct object without_methods; /* vkd3d-proton has classes that are not COM's */

    if (IsEqualCLSID(class_id, &CLSID_D3D12DeviceFactory))
        return factory_query(&factory, iid, out);
    if (IsEqualCLSID(class_id, &CLSID_D3D12SDKConfiguration))
        return factory_query(&configuration, iid, out);
    return give(&without_methods, out);
}

EXPORT int D3D12CoreCreateLayeredDevice(int a, int b, int c, int d, int e);
EXPORT void D3D12PIXReportCounter(const wchar_t *name, float value);
EXPORT int mock_counter(void);
EXPORT int mock_want_late_device(void);
EXPORT int mock_rewrite_vtable(void);
EXPORT int mock_neighbour_is_intact(void);

int D3D12CoreCreateLayeredDevice(int a, int b, int c, int d, int e)
{
    return (((a * 10 + b) * 10 + c) * 10 + d) * 10 + e;
}

static float counter;

void D3D12PIXReportCounter(const wchar_t *name, float value)
{
    counter = value * (float)wcslen(name);
}

int mock_counter(void)
{
    return (int)counter;
}

int mock_want_late_device(void)
{
    return late_device_wanted = true;
}

int mock_rewrite_vtable(void)
{
    child_vtable[offsetof(ID3D12DeviceVtbl, GetResourceAllocationInfo) / sizeof(void *)] = info;
    return 1;
}

int mock_neighbour_is_intact(void)
{
    void *const volatile *vtable = old_device.vtable;

    return vtable[offsetof(ID3D12Device4Vtbl, GetResourceAllocationInfo1) / sizeof(void *)] == &heap_desc;
}
