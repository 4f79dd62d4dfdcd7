#include "win/recorder/d3d12/batch.h"

#include "win/recorder/d3d12/owned.h"

#include <stdlib.h>
#include <string.h>

#define SPARE_QUERY (BATCH_LIST_LIMIT + 1) /* written, and never read */
#define VALUE_UNIT 8192                    /* 64 KiB, the least that a committed buffer takes */

static bool allocator_new(const struct batch *batch, ID3D12CommandAllocator **allocator)
{
    return owned_made(batch->device, ID3D12Device_CreateCommandAllocator(
                                         batch->device, batch->type, &IID_ID3D12CommandAllocator, (void **)allocator));
}

static bool list_new(const struct batch *batch, ID3D12CommandAllocator *allocator, ID3D12GraphicsCommandList **list)
{
    return owned_made(batch->device, ID3D12Device_CreateCommandList(batch->device, 0, batch->type, allocator, NULL,
                                                                    &IID_ID3D12GraphicsCommandList, (void **)list));
}

void batch_free(struct batch *batch)
{
    for (uint32_t i = 0; i < BATCH_LIST_LIMIT; i++)
        owned_release(batch->device, batch->stamps[i]);
    owned_release(batch->device, batch->tail);
    owned_release(batch->device, batch->stamp_allocator);
    owned_release(batch->device, batch->tail_allocator);
    owned_release(batch->device, batch->buffer);
    owned_release(batch->device, batch->heap);
    free(batch);
}

struct batch *batch_new(ID3D12Device *device, D3D12_COMMAND_LIST_TYPE type)
{
    struct batch *batch = calloc(1, sizeof(*batch));

    if (!batch)
        return NULL;
    batch->device = device;
    batch->type = type;
    batch->heap = query_heap_new(device, type == D3D12_COMMAND_LIST_TYPE_COPY, SPARE_QUERY + 1);
    if (batch->heap && allocator_new(batch, &batch->stamp_allocator) && allocator_new(batch, &batch->tail_allocator) &&
        list_new(batch, batch->tail_allocator, &batch->tail) && SUCCEEDED(ID3D12GraphicsCommandList_Close(batch->tail)))
        return batch;
    batch_free(batch);
    return NULL;
}

static bool grow_stamps(struct batch *batch, uint32_t count)
{
    for (; batch->stamp_count < count; batch->stamp_count++) {
        ID3D12GraphicsCommandList **stamp = &batch->stamps[batch->stamp_count];

        if (!list_new(batch, batch->stamp_allocator, stamp))
            return false;
        ID3D12GraphicsCommandList_EndQuery(*stamp, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, batch->stamp_count);

        /* lavapipe takes a timestamp only when the next one flushes it, which would be after the list's dispatches. */
        if (batch->type != D3D12_COMMAND_LIST_TYPE_DIRECT)
            ID3D12GraphicsCommandList_EndQuery(*stamp, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, SPARE_QUERY);
        if (FAILED(ID3D12GraphicsCommandList_Close(*stamp)))
            return false;
    }
    return true;
}

static bool grow_buffer(struct batch *batch, uint32_t count)
{
    if (count > batch->value_capacity) {
        owned_release(batch->device, batch->buffer);
        batch->buffer = readback_new(batch->device, round_up(count, VALUE_UNIT), &batch->values);
        batch->value_capacity = batch->buffer ? round_up(count, VALUE_UNIT) : 0;
    }
    return batch->buffer != NULL;
}

/* The stamps' values come first in the buffer. They are copied last, so that the final one vouches for all. */
static bool record_tail(struct batch *batch, uint32_t stamps)
{
    ID3D12GraphicsCommandList *tail = batch->tail;

    if (FAILED(ID3D12CommandAllocator_Reset(batch->tail_allocator)) ||
        FAILED(ID3D12GraphicsCommandList_Reset(tail, batch->tail_allocator, NULL)))
        return false;
    ID3D12GraphicsCommandList_EndQuery(tail, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, stamps);
    for (uint32_t i = 0; i < batch->count; i++) {
        const struct batch_execution *execution = &batch->executions[i];

        query_set_resolve(execution->queries, execution->event_count, tail, batch->buffer, execution->first_event);
    }
    ID3D12GraphicsCommandList_ResolveQueryData(tail, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, 0, stamps + 1,
                                               batch->buffer, 0);
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(tail));
}

uint32_t batch_fill(struct batch *batch, ID3D12CommandList *const *lists, uint32_t count, uint64_t first_execution,
                    ID3D12CommandList **out)
{
    static const struct list_recording unknown;
    uint32_t stamps = 0, values = count + 1, added = 0;
    bool resumes = false;

    batch->session = recorder_session();
    batch->first_execution = first_execution;
    for (; batch->count < count; batch->count++) {
        const struct list *list = object_at(lists[batch->count], OBJECT_LIST);
        const struct list_recording *recording = list ? &list->recording : &unknown;
        struct batch_execution *execution = &batch->executions[batch->count];

        if (!resumes) {
            if (!grow_stamps(batch, stamps + 1))
                return 0;
            out[added++] = (ID3D12CommandList *)batch->stamps[stamps++];
        }
        out[added++] = lists[batch->count];
        *execution = (struct batch_execution){recording->queries, resumes ? execution[-1].end : stamps - 1, stamps,
                                              values, recording->query_count};
        /* Without a query at its suspension, a list's time goes to the one that resumes it. */
        if ((resumes = recording->suspended))
            execution->end = recording->suspension == QUERY_NONE ? execution->start : values + recording->suspension;
        if (execution->queries)
            atomic_fetch_add(&execution->queries->holders, 1);
        values += execution->event_count;
    }
    if (!grow_buffer(batch, values) || !record_tail(batch, stamps))
        return 0;
    batch->value_count = values;
    out[added++] = (ID3D12CommandList *)batch->tail;
    return added;
}

static uint64_t value_at(const struct batch *batch, uint32_t place)
{
    return __atomic_load_n(&batch->values[place], __ATOMIC_ACQUIRE);
}

void batch_write(struct batch *batch)
{
    if (batch->session != recorder_session() || !value_at(batch, batch->executions[batch->count - 1].end))
        return;
    for (uint32_t i = 0; i < batch->count; i++) {
        const struct batch_execution *execution = &batch->executions[i];
        struct {
            struct dxp_gpu_times times;
            uint64_t start, end;
        } record = {{{DXP_GPU_TIMES, .ticks = recorder_ticks()}, batch->first_execution + i},
                    value_at(batch, execution->start),
                    value_at(batch, execution->end)};

        recorder_write(&record.times.head, sizeof(record), batch->values + execution->first_event,
                       execution->event_count * sizeof(uint64_t));
    }
    batch->session = 0;
}

void batch_clear(struct batch *batch)
{
    for (uint32_t i = 0; i < batch->count; i++)
        query_set_drop(batch->executions[i].queries);
    if (batch->value_count)
        memset(batch->values, 0, (batch->count + 1) * sizeof(uint64_t));
    batch->count = batch->value_count = 0;
}
