#include "win/recorder/d3d12/creation.h"

#include "win/recorder/d3d12/memory.h"
#include "win/recorder/d3d12/pipeline.h"
#include "win/recorder/d3d12/timed_calls.h"

typedef HRESULT WINAPI creator(MANY_PARAMETERS);

/* What a call makes. The first kinds are pipelines, by the form of their description. */
enum product {
    PRODUCT_GRAPHICS = FORM_GRAPHICS,
    PRODUCT_COMPUTE = FORM_COMPUTE,
    PRODUCT_STREAM = FORM_STREAM,
    PRODUCT_STATE_OBJECT = FORM_STATE_OBJECT,
    PRODUCT_HEAP,
    PRODUCT_RESOURCE,
};

/* The interface that brought each, what it makes, and its number of parameters. The last receives the object. */
#define PIPELINE_CREATORS(X)                            \
    X(Device, CreateGraphicsPipelineState, GRAPHICS, 3) \
    X(Device, CreateComputePipelineState, COMPUTE, 3)   \
    X(Device2, CreatePipelineState, STREAM, 3)          \
    X(Device5, CreateStateObject, STATE_OBJECT, 3)      \
    X(Device7, AddToStateObject, STATE_OBJECT, 4)

#define MEMORY_CREATORS(X)                              \
    X(Device, CreateHeap, HEAP, 3)                      \
    X(Device, CreateCommittedResource, RESOURCE, 7)     \
    X(Device, CreatePlacedResource, RESOURCE, 7)        \
    X(Device, CreateReservedResource, RESOURCE, 5)      \
    X(Device4, CreateHeap1, HEAP, 4)                    \
    X(Device4, CreateCommittedResource1, RESOURCE, 8)   \
    X(Device4, CreateReservedResource1, RESOURCE, 6)    \
    X(Device8, CreateCommittedResource2, RESOURCE, 8)   \
    X(Device8, CreatePlacedResource1, RESOURCE, 7)      \
    X(Device10, CreateCommittedResource3, RESOURCE, 10) \
    X(Device10, CreatePlacedResource2, RESOURCE, 9)     \
    X(Device10, CreateReservedResource2, RESOURCE, 8)

#define LIBRARY_CREATORS(X)                               \
    X(PipelineLibrary, LoadGraphicsPipeline, GRAPHICS, 4) \
    X(PipelineLibrary, LoadComputePipeline, COMPUTE, 4)   \
    X(PipelineLibrary1, LoadPipeline, STREAM, 4)

/* These are followed even between recordings: a later one needs their shaders, names and bytes. */
static uint64_t follow(void *created, enum product product, const void *desc, const struct creation *creation)
{
    /* The game may have asked for an interface without private data, such as ID3D12StateObjectProperties. */
    void *self = com_query(created, &IID_ID3D12Object);
    struct object *object = NULL;

    if (self && product >= PRODUCT_HEAP) {
        object = memory_follow(creation, self);
    } else if (self && !(object = object_at(self, OBJECT_PIPELINE))) {
        object = pipeline_new(self, (enum pipeline_form)product, desc);
        object = object && object_attach(object) ? object : NULL;
    }
    com_release(self);
    return object_id(object);
}

static void time_methods(void *created, enum product product)
{
    if (product == PRODUCT_RESOURCE)
        timed_calls_of_resource(created);
    else if (product < PRODUCT_STATE_OBJECT)
        timed_calls_of_pipeline(created);
    else
        timed_calls_of_child(created);
}

static enum dxp_call_kind call_kind(enum product product)
{
    return product == PRODUCT_HEAP       ? DXP_CALL_CREATE_HEAP
           : product == PRODUCT_RESOURCE ? DXP_CALL_CREATE_RESOURCE
                                         : DXP_CALL_CREATE_PIPELINE;
}

void failure_write(enum dxp_failure kind)
{
    struct dxp_head record = {DXP_FAILURE, .arg = kind, .ticks = recorder_ticks()};

    recorder_write(&record, sizeof(record), NULL, 0);
}

struct creator_facts {
    enum product product;
    enum dxp_creator creator; /* of a heap or a resource */
    bool may_miss;            /* as a library may: the game then creates the pipeline itself */
    unsigned parameter_count;
};

/* `desc` is that of a pipeline or a heap. */
static HRESULT create(creator *next, const struct creator_facts *method, const void *desc, MANY_PARAMETERS)
{
    void *arguments[] = {MANY_ARGUMENTS}, **made = arguments[method->parameter_count];
    enum product product = method->product;
    struct thread *thread = thread_enter();
    struct dxp_call record = {{DXP_CALL, .arg = call_kind(product), .ticks = recorder_ticks()}};
    HRESULT result = next(MANY_ARGUMENTS);

    if (!thread)
        return result;
    struct timing own = timing_from(thread);
    struct creation creation = {method->creator, arguments, record.head.ticks, own.start};
    if (FAILED(result) && made && method->creator) {
        memory_write_failure(&creation, result);
        timing_end(&own, DXP_METHOD_OWN_OBJECT);
        return result;
    }
    if (FAILED(result) && made && !method->may_miss)
        failure_write(DXP_FAILURE_PIPELINE);
    if (FAILED(result) || !made || !*made) {
        timing_end(&(struct timing){thread, record.head.ticks}, DXP_METHOD_FAILED_CREATION);
        return result;
    }
    record.end = own.start;
    record.object = follow(*made, product, desc, &creation);
    record.value = product == PRODUCT_HEAP ? ((const D3D12_HEAP_DESC *)desc)->SizeInBytes : 0;
    recorder_write(&record.head, sizeof(record), NULL, 0);
    time_methods(*made, product);
    timing_end(&own, DXP_METHOD_OWN_OBJECT);
    return result;
}

#define DEFINE_CREATOR(desc, may_miss, number, owner, method, product, parameter_count)                   \
    CHECK_PARAMETER_COUNT(ID3D12##owner##Vtbl, method, parameter_count);                                  \
    HOOKED(ID3D12##owner##Vtbl, method, HRESULT, on_##method, MANY_PARAMETERS)                            \
    {                                                                                                     \
        static const struct creator_facts facts = {PRODUCT_##product, number, may_miss, parameter_count}; \
        return create(NEXT(on_##method), &facts, desc, MANY_ARGUMENTS);                                   \
    }

/* A library's methods take a name first. */
#define DEFINE_PIPELINE_CREATOR(...) DEFINE_CREATOR(a, false, 0, __VA_ARGS__)
#define DEFINE_MEMORY_CREATOR(owner, method, ...) DEFINE_CREATOR(a, false, DXP_##method, owner, method, __VA_ARGS__)
#define DEFINE_LIBRARY_CREATOR(...) DEFINE_CREATOR(b, true, 0, __VA_ARGS__)

#define ENTRY(owner, method, ...) {&on_##method##_hook, &IID_ID3D12##owner},

PIPELINE_CREATORS(DEFINE_PIPELINE_CREATOR)
MEMORY_CREATORS(DEFINE_MEMORY_CREATOR)
LIBRARY_CREATORS(DEFINE_LIBRARY_CREATOR)

HOOKED(ID3D12Device1Vtbl, CreatePipelineLibrary, HRESULT, create_library, void *self, const void *blob, SIZE_T size,
       REFIID iid, void **library)
{
    static const struct hook_entry entries[] = {LIBRARY_CREATORS(ENTRY)};
    struct timing timing = timing_begin();
    uint64_t start = recorder_ticks();
    HRESULT result = NEXT(create_library)(self, blob, size, iid, library);

    if (SUCCEEDED(result) && library && *library) {
        call_write(DXP_CALL_CREATE_PIPELINE, start, recorder_new_object(), 0, 0);
        hooks_install(*library, entries, COUNT_OF(entries));
        timed_calls_of_library(*library);
    } else {
        timing_lap(&timing, DXP_METHOD_FAILED_CREATION);
    }
    timing_leave(&timing);
    return result;
}

void creation_install(void *device)
{
    static const struct hook_entry entries[] = {{&create_library_hook, &IID_ID3D12Device1},
                                                PIPELINE_CREATORS(ENTRY) MEMORY_CREATORS(ENTRY)};

    hooks_install(device, entries, COUNT_OF(entries));
}
