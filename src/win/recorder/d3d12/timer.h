/* GPU times of one queue. Tiny lists of the recorder's own go between the game's, in the same submission, and a last
 * one copies every timestamp to a buffer of that submission's own. So a list may have been recorded at any time, and
 * may run again before its times are read. The caller locks. */
#pragma once

#include "win/recorder/d3d12/list.h"

struct timer {
    ID3D12Device *device;
    D3D12_COMMAND_LIST_TYPE type;
    bool broken;
    ID3D12Fence *fence;
    uint64_t signalled;
    struct batch *idle, *oldest, *newest; /* the last two are the ends of the chain in flight */
    uint32_t batch_count, stamp_count;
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

void timer_free(struct timer *timer);
