#include "win/recorder/d3d12/fence.h"

#include "win/recorder/d3d12/thread.h"
#include "win/recorder/d3d12/waits.h"

#define REACHED_BITS 64

HOOKED(ID3D12FenceVtbl, GetCompletedValue, UINT64, get_value, void *self)
{
    struct fence *fence = recorder_session() ? object_at(self, OBJECT_FENCE) : NULL;
    struct thread *thread = fence ? thread_get() : NULL;

    if (!thread || thread->depth)
        return NEXT(get_value)(self);
    uint64_t start = recorder_ticks(), value = NEXT(get_value)(self), end = recorder_ticks();
    if (value == UINT64_MAX) /* the device was removed */
        return value;
    uint64_t id = object_id(&fence->object);
    bool is_new = fence->seen != value && atomic_exchange(&fence->seen, value) != value;
    if (!poll_look(&thread->poll, id, value, start, end) && is_new)
        call_write(DXP_CALL_FENCE_SEEN, start, 0, id, value);
    return value;
}

HOOKED(ID3D12FenceVtbl, Signal, HRESULT, fence_signal, void *self, UINT64 value)
{
    struct object *fence = recorder_session() ? object_at(self, OBJECT_FENCE) : NULL;
    struct thread *thread = fence ? thread_enter() : NULL;

    if (!thread)
        return NEXT(fence_signal)(self, value);
    uint64_t id = object_id(fence), start = recorder_ticks();
    HRESULT result = NEXT(fence_signal)(self, value);
    if (SUCCEEDED(result))
        call_write(DXP_CALL_FENCE_SIGNAL, start, 0, id, value);
    thread_leave(thread);
    return result;
}

HOOKED(ID3D12FenceVtbl, Release, ULONG, release, void *self)
{
    struct fence *fence = object_at(self, OBJECT_FENCE);

    if (!fence || thread_get()->depth)
        return NEXT(release)(self);
    struct thread *thread = thread_enter();
    object_hold(&fence->object);
    AcquireSRWLockShared(&fence->release_lock);
    ULONG left = NEXT(release)(self);
    if (!left)
        fence->released = true;
    ReleaseSRWLockShared(&fence->release_lock);
    object_drop(&fence->object);
    thread_leave(thread);
    return left;
}

bool fence_has_reached(struct fence *fence, uint64_t value)
{
    void *self = fence->object.address;

    AcquireSRWLockExclusive(&fence->release_lock);
    bool reached = fence->released || ((__typeof__(get_value) *)hook_below(&get_value_hook, self))(self) >= value;
    ReleaseSRWLockExclusive(&fence->release_lock);
    return reached;
}

static struct fence *requested_fence(const struct fence_request *request, UINT index)
{
    return request->fences[index] ? object_at(request->fences[index], OBJECT_FENCE) : NULL;
}

static uint64_t reached_bit(UINT index)
{
    return index < REACHED_BITS ? UINT64_C(1) << index : 0;
}

/* The event is noted first, since another thread may be waiting on it already. */
void fence_request_begin(struct fence_request *request)
{
    request->thread = recorder_session() ? thread_enter() : NULL;
    uint64_t choice = request->thread && request->for_any ? recorder_new_object() : 0;

    for (UINT i = 0; request->thread && i < request->count; i++) {
        struct fence *fence = requested_fence(request, i);

        if (fence && request->event)
            fence_waits_arm(request->event, fence, request->values[i], choice);
        else if (fence && request->count > 1 && fence_has_reached(fence, request->values[i]))
            request->reached |= reached_bit(i);
        else if (fence && !request->open)
            request->open =
                open_wait_begin(DXP_WAIT_FENCE, recorder_ticks(), object_id(&fence->object), request->values[i]);
    }
    request->start = recorder_ticks();
}

HRESULT fence_request_end(const struct fence_request *request, HRESULT result)
{
    if (!request->thread)
        return result;
    uint64_t end = recorder_ticks();
    open_wait_end(request->open);
    for (UINT i = 0; SUCCEEDED(result) && !request->event && i < request->count; i++) {
        struct fence *fence = requested_fence(request, i);

        if (fence && !(request->reached & reached_bit(i)) && fence_has_reached(fence, request->values[i]))
            fence_wait_write(DXP_CALL_FENCE_WAIT, request->start, end, fence, request->values[i]);
    }
    thread_leave(request->thread);
    return result;
}

HOOKED(ID3D12FenceVtbl, SetEventOnCompletion, HRESULT, set_event, ID3D12Fence *self, UINT64 value, HANDLE event)
{
    struct fence_request request = {&self, &value, 1, event};

    fence_request_begin(&request);
    return fence_request_end(&request, NEXT(set_event)(self, value, event));
}

static void fence_ended(struct object *object)
{
    ((struct fence *)object)->released = true;
}

void fence_attach(void *created)
{
    static const struct hook_entry entries[] = {{&get_value_hook, &IID_ID3D12Fence},
                                                {&fence_signal_hook, &IID_ID3D12Fence},
                                                {&set_event_hook, &IID_ID3D12Fence},
                                                {&release_hook, &IID_ID3D12Fence}};
    ID3D12Fence *self = com_query(created, &IID_ID3D12Fence);
    bool is_new = self && !object_at(self, OBJECT_FENCE);
    struct fence *fence = is_new ? object_new(sizeof(*fence), OBJECT_FENCE, self, fence_ended) : NULL;

    if (fence && object_attach(&fence->object))
        hooks_install(self, entries, COUNT_OF(entries));
    com_release(self);
}
