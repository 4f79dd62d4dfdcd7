/* The timestamps of some consecutive lists of one submission, and the lists that take and fetch them. */
#pragma once

#include "win/recorder/d3d12/list.h"

#define BATCH_LIST_LIMIT 63

struct batch {
    ID3D12Device *device;
    D3D12_COMMAND_LIST_TYPE type;
    ID3D12QueryHeap *heap;
    ID3D12CommandAllocator *stamp_allocator, *tail_allocator;
    ID3D12GraphicsCommandList *stamps[BATCH_LIST_LIMIT]; /* each takes the query of its number. Recorded once */
    uint32_t stamp_count;
    ID3D12GraphicsCommandList *tail; /* takes the last query, and copies all */
    ID3D12Resource *buffer;
    uint64_t *values;
    uint32_t value_capacity;

    uint32_t session, count, value_count;
    uint64_t first_execution, fence_value;
    struct batch_execution {
        struct query_set *queries;
        uint32_t start, end, first_event, event_count; /* places in `values` */
    } executions[BATCH_LIST_LIMIT];
    struct batch *next;
};

/* NULL if the device refuses. */
struct batch *batch_new(ID3D12Device *device, D3D12_COMMAND_LIST_TYPE type);
void batch_free(struct batch *batch);

/* Puts the lists in `out`, with the batch's own among them. Returns how many that makes, or 0 if the device refuses. */
uint32_t batch_fill(struct batch *batch, ID3D12CommandList *const *lists, uint32_t count, uint64_t first_execution,
                    ID3D12CommandList **out);

/* Writes its times, if the GPU has delivered them and their recording is still going on. */
void batch_write(struct batch *batch);

/* Makes it ready for another use. The GPU must be done with it. */
void batch_clear(struct batch *batch);
