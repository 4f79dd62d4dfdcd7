#include "win/recorder/d3d12/queries.h"

#include "win/recorder/d3d12/owned.h"
#include "win/recorder/d3d12/runtime.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_HEAP_SIZE 64u
#define POOL_CAPACITY_LIMIT (1u << 20)

static uint32_t heap_size(unsigned heap)
{
    return FIRST_HEAP_SIZE << heap;
}

static uint32_t heap_start(unsigned heap)
{
    return heap_size(heap) - FIRST_HEAP_SIZE;
}

static unsigned heap_of(uint32_t number)
{
    return 31 - __builtin_clz(number / FIRST_HEAP_SIZE + 1);
}

bool query_can_time(const struct query_pool *pool, D3D12_COMMAND_LIST_TYPE type, UINT node_mask)
{
    return node_mask <= 1 && (type == D3D12_COMMAND_LIST_TYPE_DIRECT || type == D3D12_COMMAND_LIST_TYPE_COMPUTE ||
                              (type == D3D12_COMMAND_LIST_TYPE_COPY && pool->times_copies));
}

static ID3D12QueryHeap *heap_of_type(ID3D12Device *device, D3D12_QUERY_HEAP_TYPE type, uint32_t count)
{
    D3D12_QUERY_HEAP_DESC desc = {type, count};
    void *heap = NULL;

    return owned_made(device, ID3D12Device_CreateQueryHeap(device, &desc, &IID_ID3D12QueryHeap, &heap)) ? heap : NULL;
}

/* Wine 8 advertises the copy queue's kind of heap and refuses it. There the plain kind serves; elsewhere it is illegal.
 */
static ID3D12QueryHeap *heap_for_copy(ID3D12Device *device, uint32_t count)
{
    D3D12_FEATURE_DATA_D3D12_OPTIONS3 options = {0};

    ID3D12Device_CheckFeatureSupport(device, D3D12_FEATURE_D3D12_OPTIONS3, &options, sizeof(options));
    if (!options.CopyQueueTimestampQueriesSupported)
        return NULL;
    ID3D12QueryHeap *heap = heap_of_type(device, D3D12_QUERY_HEAP_TYPE_COPY_QUEUE_TIMESTAMP, count);
    return heap || runtime_kind(device) != RUNTIME_WINE ? heap
                                                        : heap_of_type(device, D3D12_QUERY_HEAP_TYPE_TIMESTAMP, count);
}

ID3D12QueryHeap *query_heap_new(ID3D12Device *device, bool for_copy, uint32_t count)
{
    ID3D12QueryHeap *heap =
        for_copy ? heap_for_copy(device, count) : heap_of_type(device, D3D12_QUERY_HEAP_TYPE_TIMESTAMP, count);

    if (!heap)
        recorder_note("The device gave no timestamp queries%s, so GPU times are missing.",
                      for_copy ? " for a copy queue" : "");
    return heap;
}

void query_pool_init(struct query_pool *pool, ID3D12Device *device)
{
    enum runtime_kind runtime = runtime_kind(device);

    pool->device = device;
    pool->batches_commands = runtime == RUNTIME_PROTON;
    pool->times_copies = runtime == RUNTIME_MICROSOFT;
}

void query_pool_join(struct query_pool *pool)
{
    AcquireSRWLockExclusive(&pool->lock);
    pool->users++;
    ReleaseSRWLockExclusive(&pool->lock);
}

static void sets_free(struct query_set *set)
{
    for (struct query_set *next; set; set = next) {
        next = set->next;
        set->pool->capacity -= set->capacity;
        for (unsigned i = 0; i < QUERY_HEAP_LIMIT; i++)
            owned_release(set->pool->device, set->heaps[i]);
        free(set);
    }
}

void query_pool_leave(struct query_pool *pool)
{
    AcquireSRWLockExclusive(&pool->lock);
    pool->users--;
    for (size_t i = 0; !pool->users && i < COUNT_OF(pool->idle); i++) {
        sets_free(pool->idle[i]);
        pool->idle[i] = NULL;
    }
    ReleaseSRWLockExclusive(&pool->lock);
}

struct query_set *query_set_take(struct query_pool *pool, bool for_copy)
{
    AcquireSRWLockExclusive(&pool->lock);
    struct query_set *set = pool->idle[for_copy];
    if (set)
        pool->idle[for_copy] = set->next;
    ReleaseSRWLockExclusive(&pool->lock);

    if (!set && !(set = calloc(1, sizeof(*set))))
        return NULL;
    set->pool = pool;
    set->for_copy = for_copy;
    set->holders = 1;
    set->used = 0;
    return set;
}

void query_set_drop(struct query_set *set)
{
    if (!set || atomic_fetch_sub(&set->holders, 1) != 1)
        return;
    struct query_pool *pool = set->pool;
    AcquireSRWLockExclusive(&pool->lock);
    set->next = pool->idle[set->for_copy];
    pool->idle[set->for_copy] = set;
    ReleaseSRWLockExclusive(&pool->lock);
}

static bool set_grow(struct query_set *set, unsigned heap)
{
    if (heap == QUERY_HEAP_LIMIT || set->pool->capacity > POOL_CAPACITY_LIMIT) {
        recorder_note("The program has more events than the recorder has queries, so some passes have no GPU time.");
        return false;
    }
    if (!(set->heaps[heap] = query_heap_new(set->pool->device, set->for_copy, heap_size(heap))))
        return false;
    set->capacity += heap_size(heap);
    set->pool->capacity += heap_size(heap);
    return true;
}

uint32_t query_set_stamp(struct query_set *set, ID3D12GraphicsCommandList *list)
{
    unsigned heap = heap_of(set->used);

    if (set->used == set->capacity && !set_grow(set, heap))
        return QUERY_NONE;
    ID3D12GraphicsCommandList_EndQuery(list, set->heaps[heap], D3D12_QUERY_TYPE_TIMESTAMP,
                                       set->used - heap_start(heap));
    return set->used++;
}

void query_set_resolve(const struct query_set *set, uint32_t count, ID3D12GraphicsCommandList *list,
                       ID3D12Resource *buffer, uint32_t first)
{
    for (unsigned heap = 0; heap_start(heap) < count; heap++) {
        ID3D12GraphicsCommandList_ResolveQueryData(list, set->heaps[heap], D3D12_QUERY_TYPE_TIMESTAMP, 0,
                                                   min_u64(heap_size(heap), count - heap_start(heap)), buffer,
                                                   (first + heap_start(heap)) * sizeof(uint64_t));
    }
}

ID3D12Resource *readback_new(ID3D12Device *device, size_t count, uint64_t **values)
{
    D3D12_HEAP_PROPERTIES heap = {.Type = D3D12_HEAP_TYPE_READBACK};
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                .Width = count * sizeof(uint64_t),
                                .Height = 1,
                                .DepthOrArraySize = 1,
                                .MipLevels = 1,
                                .SampleDesc.Count = 1,
                                .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    ID3D12Resource *buffer = NULL;

    if (!owned_made(device,
                    ID3D12Device_CreateCommittedResource(device, &heap, 0, &desc, D3D12_RESOURCE_STATE_COPY_DEST, NULL,
                                                         &IID_ID3D12Resource, (void **)&buffer)))
        return NULL;
    if (FAILED(ID3D12Resource_Map(buffer, 0, NULL, (void **)values))) {
        owned_release(device, buffer);
        return NULL;
    }
    memset(*values, 0, desc.Width);
    return buffer;
}
