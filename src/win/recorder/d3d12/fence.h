/* The game's fences, as the CPU uses them. */
#pragma once

#include "win/recorder/d3d12/object.h"
#include "win/recorder/sync/open_waits.h"

struct fence {
    struct object object;
    _Atomic uint64_t seen;
    SRWLOCK release_lock; /* shared during Release, so that fence_has_reached() never meets a dying fence */
    bool released;
};

/* Skips an object that is no fence. */
void fence_attach(void *created);

/* Safe after the game has released the fence, if the struct is held. Such a fence counts as having got there. */
bool fence_has_reached(struct fence *fence, uint64_t value);

/* SetEventOnCompletion or SetEventOnMultipleFenceCompletion. Without an event, the call itself waits. */
struct fence_request {
    ID3D12Fence *const *fences;
    const UINT64 *values;
    UINT count;
    HANDLE event;
    bool for_any;
    uint64_t reached; /* a bit for each of the first 64 fences that a call without an event need not wait for */
    struct thread *thread;
    uint64_t start;
    struct open_wait *open;
};

/* These go around the runtime's call. The second returns `result`. */
void fence_request_begin(struct fence_request *request);
HRESULT fence_request_end(const struct fence_request *request, HRESULT result);
