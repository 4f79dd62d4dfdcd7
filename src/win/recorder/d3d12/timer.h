/* GPU times of one queue. Tiny lists of the recorder's own go between the game's, in the same submission, and a last
 * one copies every timestamp to a place of that submission's own. So a list may have been recorded at any time, and
 * may run again before its times are read. The caller locks. */
#pragma once

#include "win/recorder/d3d12/list.h"

struct timer {
    ID3D12Device *device;
    D3D12_COMMAND_LIST_TYPE type;
    bool broken;
    ID3D12Fence *fence;
    uint64_t signalled;
    struct batch *oldest, *newest; /* the ends of the chain in flight. The newest stays there until it is full */
    _Atomic(struct batch *) last_made;
    uint32_t batch_count;
    ID3D12CommandList **lists; /* what timer_prepare() gives the runtime */
    uint32_t list_count, list_capacity;
};

/* Fills `lists` with the game's and the recorder's. False if the game's should go as they are. */
bool timer_prepare(struct timer *timer, ID3D12CommandList *const *lists, uint32_t count, uint64_t first_execution);

/* Follows the submission of `lists`. */
void timer_submitted(struct timer *timer, ID3D12CommandQueue *queue);

/* Writes the times of what has finished. Never waits. */
void timer_collect(struct timer *timer);

/* Likewise at the process's end, when the runtime's threads are gone and it must not be called. */
void timer_salvage(struct timer *timer);

bool timer_is_idle(const struct timer *timer);

/* For the recorder's thread, and without the lock: does what the next submissions would otherwise have to. */
void timer_reset_allocators(struct timer *timer);

void timer_free(struct timer *timer);
