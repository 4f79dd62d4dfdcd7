#include "win/recorder/d3d12/device.h"

#include "win/recorder/d3d12/creation.h"
#include "win/recorder/d3d12/exit.h"
#include "win/recorder/d3d12/fence.h"
#include "win/recorder/d3d12/list.h"
#include "win/recorder/d3d12/queue.h"
#include "win/recorder/d3d12/runtime.h"
#include "win/recorder/d3d12/timed_calls.h"
#include "win/recorder/d3d12/views.h"
#include "win/recorder/d3d12/waits.h"
#include "win/recorder/dxgi/adapter.h"
#include "win/recorder/dxgi/swap_chain.h"
#include "win/recorder/memory/allocation.h"

#define DESCRIPTOR_BATCH 4096 /* calls, after which a thread's count is written at the latest */

typedef ID3D12Device11Vtbl device_vtable;

/* The device, if the game itself has just made something with it. */
static struct device *device_that_made(void *self, HRESULT result, void *const *made)
{
    return SUCCEEDED(result) && made && *made && !thread_get()->depth ? object_at(self, OBJECT_DEVICE) : NULL;
}

/* The runtime may make fences and lists for the queue's own use. */
static HRESULT finish_queue(void *self, struct timing *timing, HRESULT result, void **queue)
{
    struct device *device = object_at(self, OBJECT_DEVICE);

    timing_lap(timing, DXP_METHOD_CREATE_QUEUE);
    if (timing->thread && device && SUCCEEDED(result) && queue && *queue)
        queue_attach(device, *queue);
    timing_end(timing, DXP_METHOD_OWN_OBJECT);
    return result;
}

HOOKED(device_vtable, CreateCommandQueue, HRESULT, create_queue, void *self, const void *desc, REFIID iid, void **queue)
{
    struct timing timing = timing_from(thread_enter());

    return finish_queue(self, &timing, NEXT(create_queue)(self, desc, iid, queue), queue);
}

HOOKED(device_vtable, CreateCommandQueue1, HRESULT, create_queue1, void *self, const void *desc, REFIID creator,
       REFIID iid, void **queue)
{
    struct timing timing = timing_from(thread_enter());

    return finish_queue(self, &timing, NEXT(create_queue1)(self, desc, creator, iid, queue), queue);
}

static HRESULT finish_list(void *self, HRESULT result, void **list, UINT node_mask, bool is_open, void *pipeline)
{
    struct device *device = device_that_made(self, result, list);

    if (device)
        TIMED(DXP_METHOD_OWN_OBJECT, list_attach(&device->pool, *list, node_mask, is_open, pipeline));
    return result;
}

HOOKED(device_vtable, CreateCommandList, HRESULT, create_list, void *self, UINT node_mask, D3D12_COMMAND_LIST_TYPE type,
       void *allocator, void *pipeline, REFIID iid, void **list)
{
    struct timing timing = timing_from(thread_enter());
    HRESULT result = NEXT(create_list)(self, node_mask, type, allocator, pipeline, iid, list);

    timing_end(&timing, DXP_METHOD_CREATE_LIST);
    return finish_list(self, result, list, node_mask, true, pipeline);
}

HOOKED(device_vtable, CreateCommandList1, HRESULT, create_closed_list, void *self, UINT node_mask,
       D3D12_COMMAND_LIST_TYPE type, D3D12_COMMAND_LIST_FLAGS flags, REFIID iid, void **list)
{
    struct timing timing = timing_from(thread_enter());
    HRESULT result = NEXT(create_closed_list)(self, node_mask, type, flags, iid, list);

    timing_end(&timing, DXP_METHOD_CREATE_LIST);
    return finish_list(self, result, list, node_mask, false, NULL);
}

HOOKED(device_vtable, CreateFence, HRESULT, create_fence, void *self, UINT64 value, D3D12_FENCE_FLAGS flags, REFIID iid,
       void **fence)
{
    HRESULT result;

    TIMED(DXP_METHOD_CREATE_FENCE, result = NEXT(create_fence)(self, value, flags, iid, fence));
    if (device_that_made(self, result, fence)) {
        fence_attach(*fence);
        timed_calls_of_child(*fence);
    }
    return result;
}

HOOKED(device_vtable, OpenSharedHandle, HRESULT, open_shared, void *self, HANDLE handle, REFIID iid, void **object)
{
    HRESULT result;

    TIMED(DXP_METHOD_SHARE, result = NEXT(open_shared)(self, handle, iid, object));
    if (device_that_made(self, result, object))
        fence_attach(*object);
    return result;
}

HOOKED(device_vtable, SetEventOnMultipleFenceCompletion, HRESULT, set_event_on_fences, void *self,
       ID3D12Fence *const *fences, const UINT64 *values, UINT count, D3D12_MULTIPLE_FENCE_WAIT_FLAGS flags,
       HANDLE event)
{
    struct fence_request request = {fences, values, fences && values ? count : 0, event,
                                    flags & D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY};

    fence_request_begin(&request);
    return fence_request_end(&request, NEXT(set_event_on_fences)(self, fences, values, count, flags, event));
}

/* The last column is what each does to the views of targets. */
#define DESCRIPTOR_CALLS(X)                                       \
    X(, CreateConstantBufferView, FEW, (void)0)                   \
    X(, CreateShaderResourceView, FEW, (void)0)                   \
    X(, CreateUnorderedAccessView, FEW, (void)0)                  \
    X(, CreateRenderTargetView, FEW, views_create_color(a, b, c)) \
    X(, CreateDepthStencilView, FEW, views_create_depth(a, b, c)) \
    X(, CreateSampler, FEW, (void)0)                              \
    X(8, CreateSamplerFeedbackUnorderedAccessView, FEW, (void)0)  \
    X(11, CreateSampler2, FEW, (void)0)

#define DESCRIPTOR_COPIES(X)                                                                                        \
    X(, CopyDescriptors, MANY,                                                                                      \
      views_copy(self, AS_UINT(g), (struct view_ranges){AS_UINT(a), b, c}, (struct view_ranges){AS_UINT(d), e, f})) \
    X(, CopyDescriptorsSimple, FEW, views_copy_simple(self, AS_UINT(d), AS_UINT(a), b, c))

/* ID3D12Device15 has each creation again, with a result. */
#define TRIED_DESCRIPTOR_CALLS(X)                                      \
    X(15, TryCreateConstantBufferView, FEW, (void)0)                   \
    X(15, TryCreateShaderResourceView, FEW, (void)0)                   \
    X(15, TryCreateUnorderedAccessView, FEW, (void)0)                  \
    X(15, TryCreateRenderTargetView, FEW, views_create_color(a, b, c)) \
    X(15, TryCreateDepthStencilView, FEW, views_create_depth(a, b, c)) \
    X(15, TryCreateSampler2, FEW, (void)0)                             \
    X(15, TryCreateSamplerFeedbackUnorderedAccessView, FEW, (void)0)

static inline struct tally *descriptor_tally(bool copies)
{
    struct thread *thread = recorder_session() ? thread_get() : NULL;

    if (!thread || thread->depth)
        return NULL;
    struct tally *tally = copies ? &thread->descriptor_copies : &thread->descriptors;
    if (tally->calls >= DESCRIPTOR_BATCH)
        thread_flush(thread);
    return tally;
}

/* `size` is FEW or MANY. The hook hands on the result, which the caller of a method that has none ignores. */
#define DEFINE_TALLIED(vtable_type, method, effect, size, copies)        \
    HOOKED(vtable_type, method, HRESULT, on_##method, size##_PARAMETERS) \
    {                                                                    \
        __typeof__(on_##method) *next = NEXT(on_##method);               \
        (effect);                                                        \
        struct tally *tally = descriptor_tally(copies);                  \
        uint64_t start = tally ? tally_enter(tally) : 0;                 \
        HRESULT result = next(size##_ARGUMENTS);                         \
        tally_leave(tally, start);                                       \
        return result;                                                   \
    }

#define DEFINE_DESCRIPTOR_CALL(version, method, size, effect) DEFINE_TALLIED(device_vtable, method, effect, size, false)
#define DEFINE_COPY(version, method, size, effect) DEFINE_TALLIED(device_vtable, method, effect, size, true)
#define DESCRIPTOR_ENTRY(version, method, ...) {&on_##method##_hook, &IID_ID3D12Device##version},
#define DEFINE_TRIED_CALL(version, method, size, effect) \
    DEFINE_TALLIED(struct device15_vtable, method, effect, size, false)
#define TRIED_ENTRY(version, method, ...) {&on_##method##_hook, &device##version##_iid},

DESCRIPTOR_CALLS(DEFINE_DESCRIPTOR_CALL)
DESCRIPTOR_COPIES(DEFINE_COPY)
TRIED_DESCRIPTOR_CALLS(DEFINE_TRIED_CALL)

static atomic_bool is_ticking;

static void tick(void)
{
    is_ticking = true;
    struct thread *thread = exit_has_begun() ? NULL : thread_enter();
    if (thread) {
        queues_tick();
        main_device_tick();
        thread_leave(thread);
    }
    is_ticking = false;
}

static bool settle(void)
{
    return !is_ticking && allocations_settle() && queues_settle();
}

static void stopping(bool exiting)
{
    threads_flush();
    queues_finish(exiting);
}

static void device_ended(struct object *object)
{
    if (!exit_has_begun())
        com_release(((struct device *)object)->facts.adapter);
}

static void device_attach(ID3D12Device *self, HMODULE runtime, size_query *ask_size)
{
    static const struct hook_entry entries[] = {{&create_queue1_hook, &IID_ID3D12Device9},
                                                {&create_closed_list_hook, &IID_ID3D12Device4},
                                                {&set_event_on_fences_hook, &IID_ID3D12Device1},
                                                {&create_queue_hook, &IID_ID3D12Device},
                                                {&create_list_hook, &IID_ID3D12Device},
                                                {&create_fence_hook, &IID_ID3D12Device},
                                                {&open_shared_hook, &IID_ID3D12Device},
                                                DESCRIPTOR_COPIES(DESCRIPTOR_ENTRY) DESCRIPTOR_CALLS(DESCRIPTOR_ENTRY)
                                                    TRIED_DESCRIPTOR_CALLS(TRIED_ENTRY)};
    static struct recorder_client client = {queues_announce, tick, stopping};
    static atomic_bool has_client;
    struct device *device = object_new(sizeof(*device), OBJECT_DEVICE, self, device_ended);

    if (!device)
        return;
    device->runtime = runtime;
    query_pool_init(&device->pool, self);
    if (!object_attach(&device->object))
        return;
    hooks_install(self, entries, COUNT_OF(entries));
    owned_install(self);
    memory_install(ask_size);
    creation_install(self);
    timed_calls_of_device(self);
    adapter_describe(self, &device->facts);
    runtime_describe(self, &device->facts);
    main_device_offer(&device->facts, DEVICE_EXISTS);
    if (!atomic_exchange(&has_client, true)) {
        swap_chains_install();
        exit_watch(settle);
        recorder_add_client(&client);
    }
    fence_waits_install();
}

/* Most runtimes hand out the same device again for the same adapter. */
void dxparity_attach_d3d12(IUnknown *created, HMODULE runtime, size_query *ask_size)
{
    struct thread *thread = recorder_start() ? thread_enter() : NULL;

    if (!thread)
        return;
    ID3D12Device *self = com_query_base(created, &IID_ID3D12Device);
    if (self && !object_at(self, OBJECT_DEVICE))
        device_attach(self, runtime, ask_size);
    com_release(self);
    thread_leave(thread);
}
