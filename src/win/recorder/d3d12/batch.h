/* The timestamps of some consecutive lists of a queue, and the lists that take and fetch them. Submissions share a
 * batch until it is full, so its allocator is reset once for all of them. */
#pragma once

#include "win/recorder/d3d12/list.h"

#define BATCH_QUERIES 128
#define BATCH_LIST_LIMIT 63 /* that are added at once */

enum batch_state {
    BATCH_BUSY, /* being filled, in flight, or being reset */
    BATCH_READ, /* its allocator still has to be reset */
    BATCH_READY,
};

struct batch {
    ID3D12Device *device;
    D3D12_COMMAND_LIST_TYPE type;
    _Atomic(enum batch_state) state;
    ID3D12QueryHeap *heap;
    ID3D12CommandAllocator *stamp_allocator, *tail_allocator;
    ID3D12GraphicsCommandList *stamps[BATCH_QUERIES];    /* each takes the query of its number. Recorded once */
    ID3D12GraphicsCommandList *tails[BATCH_QUERIES / 2]; /* each takes the last query of some lists, and copies all */
    ID3D12Resource *buffer;
    uint64_t *values; /* those of its own queries, then those of the lists' events */
    uint32_t value_capacity;

    uint32_t query_count, tail_count, event_count;
    uint32_t count, read_count; /* of executions */
    struct batch_execution {
        uint64_t number, fence_value;
        uint32_t session;
        struct query_set *queries;
        uint32_t start, end, first_event, event_count; /* places in `values` */
        uint32_t last;                                 /* the place that is copied last, and vouches for those */
    } executions[BATCH_QUERIES];
    struct batch *next;     /* in flight */
    struct batch *previous; /* of all that the queue has made */
};

/* Some lists of one submission, of which none comes twice. */
struct batch_lists {
    ID3D12CommandList *const *items;
    uint32_t count;
    uint64_t first_execution, fence_value;
};

/* A busy one, or NULL if the device refuses. */
struct batch *batch_new(ID3D12Device *device, D3D12_COMMAND_LIST_TYPE type);
void batch_free(struct batch *batch);

bool batch_fits(const struct batch *batch, const struct batch_lists *lists);

/* Puts the lists in `out`, with the batch's own among them. Returns how many that makes, or 0 if the device refuses. */
uint32_t batch_add(struct batch *batch, const struct batch_lists *lists, ID3D12CommandList **out);

/* Writes the times of what the fence has passed. True if that was all. */
bool batch_read(struct batch *batch, uint64_t completed);

/* Writes the times that the GPU has delivered, without asking the fence. */
void batch_salvage(struct batch *batch);

/* Empties a batch that has been read. False if the device refuses. */
bool batch_reset(struct batch *batch);
