/* Timestamp queries for the events of lists, pooled by device. */
#pragma once

#include "win/recorder/d3d12/object.h"

#define QUERY_HEAP_LIMIT 10 /* of a set. Each is twice as large as the one before */
#define QUERY_NONE UINT32_MAX

struct query_pool {
    ID3D12Device *device;
    bool batches_commands;    /* the runtime holds some back, past a timestamp */
    atomic_bool times_copies; /* on Vulkan, that is known once there is a copy queue */
    SRWLOCK lock;
    uint32_t users; /* the game's lists and queues. Only they keep the heaps, which keep the device */
    _Atomic uint32_t capacity;
    struct query_set *idle[2]; /* for other lists, and for copy lists */
};

/* The queries of one recording of a list. The list holds it, and so does each execution until it is read. */
struct query_set {
    struct query_pool *pool;
    _Atomic uint32_t holders;
    bool for_copy;
    uint32_t used, capacity;
    ID3D12QueryHeap *heaps[QUERY_HEAP_LIMIT];
    struct query_set *next;
};

void query_pool_init(struct query_pool *pool, ID3D12Device *device);
void query_pool_join(struct query_pool *pool);
void query_pool_leave(struct query_pool *pool);

/* False for what cannot hold timestamps at all, such as a bundle. */
bool query_can_time(const struct query_pool *pool, D3D12_COMMAND_LIST_TYPE type, UINT node_mask);

/* For owned_release(). NULL, with a note, if it cannot be made. */
ID3D12QueryHeap *query_heap_new(ID3D12Device *device, bool for_copy, uint32_t count);

/* An empty set, or NULL. */
struct query_set *query_set_take(struct query_pool *pool, bool for_copy);
void query_set_drop(struct query_set *set); /* accepts NULL */

/* Records a timestamp in the list. Returns its number in the set, or QUERY_NONE. */
uint32_t query_set_stamp(struct query_set *set, ID3D12GraphicsCommandList *list);

/* Records the copying of the first `count` to `buffer`, from its `first` u64 on. */
void query_set_resolve(const struct query_set *set, uint32_t count, ID3D12GraphicsCommandList *list,
                       ID3D12Resource *buffer, uint32_t first);

/* A zeroed buffer of u64 that stays mapped at `*values`, for owned_release(), or NULL. */
ID3D12Resource *readback_new(ID3D12Device *device, size_t count, uint64_t **values);
