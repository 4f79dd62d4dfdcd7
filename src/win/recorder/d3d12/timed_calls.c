#include "win/recorder/d3d12/timed_calls.h"

/* The interface that brought each, and what it counts as. */
#define DEVICE_METHODS(X)                                                  \
    X(Device, CheckFeatureSupport, FEATURE_QUERY)                          \
    X(Device, GetResourceAllocationInfo, SIZE_QUERY)                       \
    X(Device, GetCopyableFootprints, SIZE_QUERY)                           \
    X(Device, GetResourceTiling, SIZE_QUERY)                               \
    X(Device, CreateSharedHandle, SHARE)                                   \
    X(Device, OpenSharedHandleByName, SHARE)                               \
    X(Device, MakeResident, MAKE_RESIDENT)                                 \
    X(Device, Evict, EVICT)                                                \
    X(Device, SetStablePowerState, DRIVER_CONTROL)                         \
    X(Device1, SetResidencyPriority, RESIDENCY_PRIORITY)                   \
    X(Device3, EnqueueMakeResident, MAKE_RESIDENT)                         \
    X(Device4, GetResourceAllocationInfo1, SIZE_QUERY)                     \
    X(Device4, CreateProtectedResourceSession, CREATE_OTHER)               \
    X(Device5, CreateLifetimeTracker, CREATE_OTHER)                        \
    X(Device5, GetRaytracingAccelerationStructurePrebuildInfo, SIZE_QUERY) \
    X(Device6, SetBackgroundProcessingMode, DRIVER_CONTROL)                \
    X(Device7, CreateProtectedResourceSession1, CREATE_OTHER)              \
    X(Device8, GetResourceAllocationInfo2, SIZE_QUERY)                     \
    X(Device8, GetCopyableFootprints1, SIZE_QUERY)                         \
    X(Device9, CreateShaderCacheSession, CREATE_OTHER)                     \
    X(Device9, ShaderCacheControl, DRIVER_CONTROL)

#define QUEUE_METHODS(X)                              \
    X(CommandQueue, UpdateTileMappings, UPDATE_TILES) \
    X(CommandQueue, CopyTileMappings, COPY_TILES)     \
    X(CommandQueue, GetClockCalibration, CALIBRATION)

#define RESOURCE_METHODS(X)                            \
    X(Resource, Map, MAP)                              \
    X(Resource, Unmap, UNMAP)                          \
    X(Resource, WriteToSubresource, WRITE_SUBRESOURCE) \
    X(Resource, ReadFromSubresource, READ_SUBRESOURCE)

#define LIBRARY_METHODS(X)                                \
    X(PipelineLibrary, StorePipeline, STORE_PIPELINE)     \
    X(PipelineLibrary, GetSerializedSize, STORE_PIPELINE) \
    X(PipelineLibrary, Serialize, STORE_PIPELINE)

/* Likewise, with the number of parameters. The last receives an object, whose methods the last column hooks. */
#define CREATORS(X)                                                                      \
    X(Device, CreateCommandAllocator, CREATE_ALLOCATOR, 3, of_allocator)                 \
    X(Device, CreateDescriptorHeap, CREATE_DESCRIPTOR_HEAP, 3, timed_calls_of_child)     \
    X(Device, CreateRootSignature, CREATE_ROOT_SIGNATURE, 5, timed_calls_of_child)       \
    X(Device, CreateQueryHeap, CREATE_QUERY_HEAP, 3, timed_calls_of_child)               \
    X(Device, CreateCommandSignature, CREATE_COMMAND_SIGNATURE, 4, timed_calls_of_child) \
    X(Device3, OpenExistingHeapFromAddress, SHARE, 3, timed_calls_of_child)              \
    X(Device3, OpenExistingHeapFromFileMapping, SHARE, 3, timed_calls_of_child)          \
    X(Device5, CreateMetaCommand, CREATE_OTHER, 6, timed_calls_of_child)

void *timed_call(any_method *next, enum dxp_method method, MANY_PARAMETERS)
{
    void *result;

    TIMED(method, result = next(MANY_ARGUMENTS));
    return result;
}

#define DEFINE_METHOD(owner, name, method) DEFINE_TIMED(ID3D12##owner##Vtbl, name, method)
#define ENTRY(owner, name, ...) {&on_##name##_hook, &IID_ID3D12##owner},

DEVICE_METHODS(DEFINE_METHOD)
QUEUE_METHODS(DEFINE_METHOD)
RESOURCE_METHODS(DEFINE_METHOD)
LIBRARY_METHODS(DEFINE_METHOD)
DEFINE_METHOD(CommandAllocator, Reset, RESET_ALLOCATOR)
DEFINE_METHOD(PipelineState, GetCachedBlob, STORE_PIPELINE)
DEFINE_TIMED(struct device12_vtable, GetResourceAllocationInfo3, SIZE_QUERY)
DEFINE_TIMED(struct device15_vtable, OpenExistingHeapFromAddress1, SHARE)
DEFINE_TIMED(struct device15_vtable, CreateRootSignatureFromSubobjectInLibrary, CREATE_ROOT_SIGNATURE)

HOOKED(ID3D12ObjectVtbl, Release, ULONG, release_child, void *self)
{
    __typeof__(release_child) *next = NEXT(release_child);
    struct timing timing = timing_begin();
    ULONG left = next(self);

    if (!left)
        timing_lap(&timing, DXP_METHOD_RELEASE);
    timing_leave(&timing);
    return left;
}

const struct hook_entry list_release_hook = {&release_child_hook, &IID_ID3D12GraphicsCommandList, "releases"};

void timed_calls_of_child(void *child)
{
    hooks_install(child, &(struct hook_entry){&release_child_hook, &IID_ID3D12Object}, 1);
}

static void install_on_child(void *child, const struct hook_entry *entries, size_t count)
{
    hooks_install(child, entries, count);
    timed_calls_of_child(child);
}

static void of_allocator(void *allocator)
{
    install_on_child(allocator, &(struct hook_entry){&on_Reset_hook, &IID_ID3D12CommandAllocator}, 1);
}

void timed_calls_of_pipeline(void *pipeline)
{
    install_on_child(pipeline, &(struct hook_entry){&on_GetCachedBlob_hook, &IID_ID3D12PipelineState}, 1);
}

void timed_calls_of_resource(void *resource)
{
    static const struct hook_entry entries[] = {RESOURCE_METHODS(ENTRY)};

    install_on_child(resource, entries, COUNT_OF(entries));
}

void timed_calls_of_library(void *library)
{
    static const struct hook_entry entries[] = {LIBRARY_METHODS(ENTRY)};

    install_on_child(library, entries, COUNT_OF(entries));
}

void timed_calls_of_queue(void *queue)
{
    static const struct hook_entry entries[] = {QUEUE_METHODS(ENTRY)};

    hooks_install(queue, entries, COUNT_OF(entries));
}

/* Classes are hooked even between recordings: a later one meets their objects. */
static HRESULT finish_creation(struct timing *timing, enum dxp_method method, HRESULT result, void **made,
                               void (*install)(void *))
{
    timing_lap(timing, method);
    if (timing->thread && SUCCEEDED(result) && made && *made)
        install(*made);
    timing_end(timing, DXP_METHOD_OWN_OBJECT);
    return result;
}

#define DEFINE_CREATOR(owner, name, method, parameter_count, install)                                      \
    CHECK_PARAMETER_COUNT(ID3D12##owner##Vtbl, name, parameter_count);                                     \
    HOOKED(ID3D12##owner##Vtbl, name, HRESULT, on_##name, MANY_PARAMETERS)                                 \
    {                                                                                                      \
        void *arguments[] = {MANY_ARGUMENTS};                                                              \
        struct timing timing = timing_from(thread_enter());                                                \
        HRESULT result = NEXT(on_##name)(MANY_ARGUMENTS);                                                  \
        return finish_creation(&timing, DXP_METHOD_##method, result, arguments[parameter_count], install); \
    }

CREATORS(DEFINE_CREATOR)

void timed_calls_of_device(void *device)
{
    const struct hook_entry entries[] = {{&on_GetResourceAllocationInfo3_hook, device_iids[12]},
                                         {&on_OpenExistingHeapFromAddress1_hook, device_iids[13]},
                                         {&on_CreateRootSignatureFromSubobjectInLibrary_hook, device_iids[14]},
                                         DEVICE_METHODS(ENTRY) CREATORS(ENTRY)};

    hooks_install(device, entries, COUNT_OF(entries));
    recorder_setting(DXP_KEY_CALLS, "all");
}
