#include "win/recorder/d3d12_creation.h"

#include "win/recorder/d3d12_list.h"
#include "win/recorder/d3d12_thread.h"

typedef HRESULT WINAPI creator(MANY_PARAMETERS);

/* The interface that brought each, what it makes, and its number of parameters. The last receives the object. */
#define DEVICE_CREATORS(X)                              \
    X(Device, CreateGraphicsPipelineState, PIPELINE, 3) \
    X(Device, CreateComputePipelineState, PIPELINE, 3)  \
    X(Device, CreateHeap, HEAP, 3)                      \
    X(Device, CreateCommittedResource, RESOURCE, 7)     \
    X(Device, CreatePlacedResource, RESOURCE, 7)        \
    X(Device, CreateReservedResource, RESOURCE, 5)      \
    X(Device2, CreatePipelineState, PIPELINE, 3)        \
    X(Device4, CreateHeap1, HEAP, 4)                    \
    X(Device4, CreateCommittedResource1, RESOURCE, 8)   \
    X(Device4, CreateReservedResource1, RESOURCE, 6)    \
    X(Device5, CreateStateObject, PIPELINE, 3)          \
    X(Device7, AddToStateObject, PIPELINE, 4)           \
    X(Device8, CreateCommittedResource2, RESOURCE, 8)   \
    X(Device8, CreatePlacedResource1, RESOURCE, 7)      \
    X(Device10, CreateCommittedResource3, RESOURCE, 10) \
    X(Device10, CreatePlacedResource2, RESOURCE, 9)     \
    X(Device10, CreateReservedResource2, RESOURCE, 8)

#define LIBRARY_CREATORS(X)                               \
    X(PipelineLibrary, LoadGraphicsPipeline, PIPELINE, 4) \
    X(PipelineLibrary, LoadComputePipeline, PIPELINE, 4)  \
    X(PipelineLibrary1, LoadPipeline, PIPELINE, 4)

/* A pipeline is followed even between recordings, or a later one would take its next use for its first. */
static uint64_t follow(void *created, enum dxp_call_kind kind)
{
    bool is_pipeline = kind == DXP_CALL_CREATE_PIPELINE;

    /* The game may have asked for an interface without private data, such as ID3D12StateObjectProperties. */
    void *self = is_pipeline || recorder_session() ? com_query(created, &IID_ID3D12Object) : NULL;
    struct object *object = self && is_pipeline ? object_at(self, OBJECT_PIPELINE) : NULL;

    if (self && !object) {
        object = is_pipeline ? object_new(sizeof(struct pipeline), OBJECT_PIPELINE, self, NULL)
                             : object_new(sizeof(*object), OBJECT_MEMORY, self, NULL);
        object = object && object_attach(object) ? object : NULL;
    }
    com_release(self);
    return object_id(object);
}

static HRESULT create(creator *next, enum dxp_call_kind kind, unsigned parameter_count, MANY_PARAMETERS)
{
    void *arguments[] = {MANY_ARGUMENTS}, **made = arguments[parameter_count];
    struct thread *thread = thread_enter();
    struct dxp_call record = {{DXP_CALL, .arg = kind, .ticks = recorder_ticks()}};
    HRESULT result = next(MANY_ARGUMENTS);

    if (!thread)
        return result;
    record.end = recorder_ticks();
    if (SUCCEEDED(result) && made && *made) {
        record.object = follow(*made, kind);
        record.value = kind == DXP_CALL_CREATE_HEAP ? ((const D3D12_HEAP_DESC *)a)->SizeInBytes : 0;
        recorder_write(&record.head, sizeof(record), NULL, 0);
    }
    thread_leave(thread);
    return result;
}

#define DEFINE_CREATOR(owner, method, kind, parameter_count)                                       \
    HOOKED(ID3D12##owner##Vtbl, method, HRESULT, on_##method, MANY_PARAMETERS)                     \
    {                                                                                              \
        return create(NEXT(on_##method), DXP_CALL_CREATE_##kind, parameter_count, MANY_ARGUMENTS); \
    }

#define ENTRY(owner, method, ...) {&on_##method##_hook, &IID_ID3D12##owner},

DEVICE_CREATORS(DEFINE_CREATOR)
LIBRARY_CREATORS(DEFINE_CREATOR)

HOOKED(ID3D12Device1Vtbl, CreatePipelineLibrary, HRESULT, create_library, void *self, const void *blob, SIZE_T size,
       REFIID iid, void **library)
{
    static const struct hook_entry entries[] = {LIBRARY_CREATORS(ENTRY)};
    uint64_t start = recorder_ticks();
    HRESULT result = NEXT(create_library)(self, blob, size, iid, library);

    if (SUCCEEDED(result) && library && *library) {
        call_write(DXP_CALL_CREATE_PIPELINE, start, recorder_new_object(), 0, 0);
        hooks_install(*library, entries, COUNT_OF(entries));
    }
    return result;
}

void creation_install(void *device)
{
    static const struct hook_entry entries[] = {{&create_library_hook, &IID_ID3D12Device1}, DEVICE_CREATORS(ENTRY)};

    hooks_install(device, entries, COUNT_OF(entries));
}
