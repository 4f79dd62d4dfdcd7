/* A game that follows a script on standard input. Each command is a line, and prints one line of numbers. */
#include "win/hook/d3d12_api.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

#define DESC_LIMIT 16
#define THREAD_COUNT 8

static HMODULE library;
static ID3D12Device8 *device;
static ID3D12Heap *heap;
static D3D12_RESOURCE_DESC1 descs[DESC_LIMIT];
static D3D12_RESOURCE_DESC old_descs[DESC_LIMIT];
static UINT32 castable_counts[DESC_LIMIT];
static const DXGI_FORMAT *castable_formats[DESC_LIMIT];
static UINT desc_count;

static const char *word(void)
{
    const char *next = strtok(NULL, " \r\n");

    return next ? next : "";
}

static uint64_t number(void)
{
    return strtoull(word(), NULL, 0);
}

static void require(HRESULT result)
{
    if (FAILED(result)) {
        printf("%lu\n", result);
        exit(1);
    }
}

static void *find(HMODULE module, const char *name)
{
    void *function = (void *)GetProcAddress(module, name);

    if (!function)
        require(E_POINTER);
    return function;
}

/* device create|named|factory|sdk|child|query VERSION */
static void run_device(void)
{
    const char *way = word();
    const IID *iid = device_iids[number() % DEVICE_VERSION_COUNT];
    ID3D12DeviceFactory *factory = NULL;
    ID3D12SDKConfiguration1 *configuration;
    void **out = (void **)&device;

    if (!strcmp(way, "create")) {
        require(
            ((PFN_D3D12_CREATE_DEVICE)find(library, MAKEINTRESOURCEA(101)))(NULL, D3D_FEATURE_LEVEL_11_0, iid, out));
    } else if (!strcmp(way, "named")) {
        require(((PFN_D3D12_CREATE_DEVICE)find(library, "D3D12CreateDevice"))(NULL, D3D_FEATURE_LEVEL_11_0, iid, out));
    } else if (!strcmp(way, "child")) {
        require(ID3D12Heap_GetDevice(heap, iid, out));
    } else if (!strcmp(way, "query")) {
        require(ID3D12Device8_QueryInterface(device, iid, out));
    } else if (!strcmp(way, "factory")) {
        PFN_D3D12_GET_INTERFACE get = find(library, "D3D12GetInterface");
        require(get(&CLSID_D3D12DeviceFactory, &IID_ID3D12DeviceFactory, (void **)&factory));
    } else {
        PFN_D3D12_GET_INTERFACE get = find(library, "D3D12GetInterface");
        require(get(&CLSID_D3D12SDKConfiguration, &IID_ID3D12SDKConfiguration1, (void **)&configuration));
        require(ID3D12SDKConfiguration1_CreateDeviceFactory(configuration, D3D12_SDK_VERSION, ".\\",
                                                            &IID_ID3D12DeviceFactory, (void **)&factory));
    }
    if (factory)
        require(ID3D12DeviceFactory_CreateDevice(factory, NULL, D3D_FEATURE_LEVEL_11_0, iid, out));
}

/* The rest of the line: for each description a profile's nine numbers, and how many castable formats it has. */
static void read_descs(void)
{
    static const DXGI_FORMAT formats[] = {DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_UINT};
    uint64_t dimension;

    for (desc_count = 0; desc_count < DESC_LIMIT && (dimension = number()); desc_count++) {
        D3D12_RESOURCE_DESC1 *desc = &descs[desc_count];

        *desc = (D3D12_RESOURCE_DESC1){.Dimension = dimension, .Layout = dimension == D3D12_RESOURCE_DIMENSION_BUFFER};
        desc->Alignment = number();
        desc->Width = number();
        desc->Height = number();
        desc->DepthOrArraySize = number();
        desc->MipLevels = number();
        desc->Format = number();
        desc->SampleDesc.Count = number();
        desc->Flags = number();
        castable_counts[desc_count] = min_u64(number(), COUNT_OF(formats));
        castable_formats[desc_count] = castable_counts[desc_count] ? formats : NULL;
        memcpy(&old_descs[desc_count], desc, sizeof(old_descs[0]));
    }
}

/* ask METHOD DESCS: size and alignment, then each part's offset, size and alignment */
static void run_ask(void)
{
    const struct device12_vtable *vtable = (const void *)device->lpVtbl;
    D3D12_RESOURCE_ALLOCATION_INFO1 parts[DESC_LIMIT] = {0};
    D3D12_RESOURCE_ALLOCATION_INFO info, *result;
    uint64_t method = number();

    read_descs();
    if (method == 0)
        result = device->lpVtbl->GetResourceAllocationInfo(device, &info, 0, desc_count, old_descs);
    else if (method == 1)
        result = device->lpVtbl->GetResourceAllocationInfo1(device, &info, 0, desc_count, old_descs, parts);
    else if (method == 2)
        result = device->lpVtbl->GetResourceAllocationInfo2(device, &info, 0, desc_count, descs, parts);
    else
        result = vtable->GetResourceAllocationInfo3(device, &info, 0, desc_count, descs, castable_counts,
                                                    castable_formats, parts);
    require(result == &info ? S_OK : E_POINTER);
    printf("%llu %llu", info.SizeInBytes, info.Alignment);
    for (UINT i = 0; method && i < desc_count; i++)
        printf(" %llu %llu %llu", parts[i].Offset, parts[i].SizeInBytes, parts[i].Alignment);
}

/* heap METHOD SIZE ALIGNMENT FLAGS TYPE: the alignment that it got */
static void run_heap(void)
{
    uint64_t method = number();
    D3D12_HEAP_DESC desc = {.SizeInBytes = number()};

    desc.Alignment = number();
    desc.Flags = number();
    desc.Properties.Type = number();
    require(method ? ID3D12Device8_CreateHeap1(device, &desc, NULL, &IID_ID3D12Heap, (void **)&heap)
                   : ID3D12Device8_CreateHeap(device, &desc, &IID_ID3D12Heap, (void **)&heap));
    printf("%llu", heap->lpVtbl->GetDesc(heap, &desc)->Alignment);
}

/* place OFFSET DESC: the result */
static void run_place(void)
{
    uint64_t offset = number();
    ID3D12Resource *resource;

    read_descs();
    printf("%lu", ID3D12Device8_CreatePlacedResource(device, heap, offset, old_descs, D3D12_RESOURCE_STATE_COMMON, NULL,
                                                     &IID_ID3D12Resource, (void **)&resource));
}

/* describe DESC: the alignment that a committed resource says it has */
static void run_describe(void)
{
    D3D12_HEAP_PROPERTIES properties = {D3D12_HEAP_TYPE_DEFAULT};
    D3D12_RESOURCE_DESC desc;
    ID3D12Resource *resource;

    read_descs();
    require(ID3D12Device8_CreateCommittedResource(device, &properties, 0, old_descs, D3D12_RESOURCE_STATE_COMMON, NULL,
                                                  &IID_ID3D12Resource, (void **)&resource));
    printf("%llu", resource->lpVtbl->GetDesc(resource, &desc)->Alignment);
}

/* support FEATURE MEMBERS...: the members of that struct afterwards */
static void run_support(void)
{
    uint64_t id = number();
    UINT members[DESC_LIMIT], count = 0;

    for (const char *next; count < COUNT_OF(members) && *(next = word());)
        members[count++] = strtoul(next, NULL, 0);
    require(ID3D12Device8_CheckFeatureSupport(device, id, members, count * sizeof(UINT)));
    for (UINT i = 0; i < count; i++)
        printf("%u ", members[i]);
}

/* levels LOW HIGH: the higher feature level of the two that is supported */
static void run_levels(void)
{
    D3D_FEATURE_LEVEL levels[2];
    D3D12_FEATURE_DATA_FEATURE_LEVELS data = {2, levels};

    levels[0] = number();
    levels[1] = number();
    require(ID3D12Device8_CheckFeatureSupport(device, D3D12_FEATURE_FEATURE_LEVELS, &data, sizeof(data)));
    printf("%u", data.MaxSupportedFeatureLevel);
}

/* structure: the sizes of an acceleration structure and its scratch space */
static void run_structure(void)
{
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS inputs = {0};
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO info;

    ID3D12Device8_GetRaytracingAccelerationStructurePrebuildInfo(device, &inputs, &info);
    printf("%llu %llu %llu", info.ResultDataMaxSizeInBytes, info.ScratchDataSizeInBytes,
           info.UpdateScratchDataSizeInBytes);
}

/* lists: whether a list can be made as ID3D12GraphicsCommandList2, and then be asked for as versions 1 and 2 */
static void run_lists(void)
{
    ID3D12CommandAllocator *allocator;
    IUnknown *list, *view;

    require(ID3D12Device8_CreateCommandAllocator(device, 0, &IID_ID3D12CommandAllocator, (void **)&allocator));
    require(ID3D12Device8_CreateCommandList(device, 0, 0, allocator, NULL, &IID_ID3D12GraphicsCommandList2,
                                            (void **)&list));
    printf("%d ", SUCCEEDED(IUnknown_QueryInterface(list, &IID_ID3D12GraphicsCommandList1, (void **)&view)));
    printf("%d", SUCCEEDED(IUnknown_QueryInterface(list, &IID_ID3D12GraphicsCommandList2, (void **)&view)));
}

static DWORD WINAPI ask_often(void *times)
{
    D3D12_RESOURCE_ALLOCATION_INFO info;
    DWORD sum = 0;

    for (uintptr_t i = 0; i < (uintptr_t)times; i++)
        sum += device->lpVtbl->GetResourceAllocationInfo(device, &info, 0, 1, old_descs)->SizeInBytes / KIB;
    return sum;
}

/* threads TIMES DESC: for each thread, the KiB of all its answers */
static void run_threads(void)
{
    uintptr_t times = number();
    HANDLE threads[THREAD_COUNT];
    DWORD sum;

    read_descs();
    for (int i = 0; i < THREAD_COUNT; i++)
        threads[i] = CreateThread(NULL, 0, ask_often, (void *)times, 0, NULL);
    WaitForMultipleObjects(THREAD_COUNT, threads, TRUE, INFINITE);
    for (int i = 0; i < THREAD_COUNT && GetExitCodeThread(threads[i], &sum); i++)
        printf("%lu ", sum);
}

/* call DLL EXPORT [ARGUMENTS]: the result */
static void run_call(void)
{
    HMODULE module = GetModuleHandleA(word());
    DWORD (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t) = find(module, word());
    uint64_t a = number(), b = number(), c = number(), d = number(), e = number();

    printf("%lu", function(a, b, c, d, e));
}

/* counter VALUE: reports it under a name of four letters */
static void run_counter(void)
{
    void (*report)(const wchar_t *, float) = find(library, "D3D12PIXReportCounter");

    report(L"four", (float)number());
}

/* tools: the result of asking for a class that leads to no device */
static void run_tools(void)
{
    PFN_D3D12_GET_INTERFACE get = find(library, "D3D12GetInterface");
    void *object;

    printf("%lu", get(&CLSID_D3D12Tools, &IID_ID3D12Tools, &object));
}

/* configuration: whether its vtable is in the DLL that was loaded, and whether it is its own IUnknown */
static void run_configuration(void)
{
    PFN_D3D12_GET_INTERFACE get = find(library, "D3D12GetInterface");
    IUnknown *configuration, *unknown;
    MEMORY_BASIC_INFORMATION page;

    require(get(&CLSID_D3D12SDKConfiguration, &IID_ID3D12SDKConfiguration1, (void **)&configuration));
    require(IUnknown_QueryInterface(configuration, &unknown_iid, (void **)&unknown));
    IUnknown_Release(unknown);
    VirtualQuery(configuration->lpVtbl, &page, sizeof(page));
    printf("%d %d", page.AllocationBase == library, unknown == configuration);
    IUnknown_Release(configuration);
}

/* load DLL */
static void run_load(void)
{
    library = LoadLibraryA(word());
    require(library ? S_OK : E_FAIL);
}

static void run_free(void)
{
    FreeLibrary(library);
}

static void run_kill(void)
{
    TerminateProcess(GetCurrentProcess(), 0);
}

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {
        {"ask", run_ask},           {"call", run_call},
        {"counter", run_counter},   {"device", run_device},
        {"free", run_free},         {"heap", run_heap},
        {"kill", run_kill},         {"load", run_load},
        {"place", run_place},       {"threads", run_threads},
        {"tools", run_tools},       {"configuration", run_configuration},
        {"describe", run_describe}, {"support", run_support},
        {"levels", run_levels},     {"structure", run_structure},
        {"lists", run_lists},
    };
    char line[4096];

    while (fgets(line, sizeof(line), stdin)) {
        const char *name = strtok(line, " \r\n");
        size_t i = 0;

        while (name && i < COUNT_OF(commands) && strcmp(name, commands[i].name) != 0)
            i++;
        if (!name || i == COUNT_OF(commands))
            return 2;
        commands[i].run();
        printf("\n");
        fflush(stdout);
    }
    return 0;
}
