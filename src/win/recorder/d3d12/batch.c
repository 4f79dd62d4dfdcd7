#include "win/recorder/d3d12/batch.h"

#include "win/recorder/d3d12/owned.h"

#include <stdlib.h>
#include <string.h>

#define SPARE_QUERY BATCH_QUERIES /* written, and never read */
#define VALUE_UNIT 8192           /* 64 KiB, the least that a committed buffer takes */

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
    for (uint32_t i = 0; i < COUNT_OF(batch->stamps); i++)
        owned_release(batch->device, batch->stamps[i]);
    for (uint32_t i = 0; i < COUNT_OF(batch->tails); i++)
        owned_release(batch->device, batch->tails[i]);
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
    if (batch->heap && allocator_new(batch, &batch->stamp_allocator) && allocator_new(batch, &batch->tail_allocator))
        return batch;
    batch_free(batch);
    return NULL;
}

static bool make_stamp(struct batch *batch, uint32_t query)
{
    ID3D12GraphicsCommandList **stamp = &batch->stamps[query];

    if (!list_new(batch, batch->stamp_allocator, stamp))
        return false;
    ID3D12GraphicsCommandList_EndQuery(*stamp, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, query);

    /* lavapipe takes a timestamp only when the next one flushes it, which would be after the list's dispatches. */
    if (batch->type != D3D12_COMMAND_LIST_TYPE_DIRECT)
        ID3D12GraphicsCommandList_EndQuery(*stamp, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, SPARE_QUERY);
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(*stamp));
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

static const struct list_recording *recording_of(ID3D12CommandList *address)
{
    static const struct list_recording unknown;
    const struct list *list = object_at(address, OBJECT_LIST);

    return list ? &list->recording : &unknown;
}

/* The buffer can grow only while the batch is empty. */
bool batch_fits(const struct batch *batch, const struct batch_lists *lists)
{
    uint32_t values = BATCH_QUERIES + batch->event_count;

    for (uint32_t i = 0; i < lists->count; i++)
        values += recording_of(lists->items[i])->query_count;
    return !batch->count || (batch->query_count + lists->count < BATCH_QUERIES &&
                             batch->count + lists->count <= BATCH_QUERIES && values <= batch->value_capacity);
}

/* For the `count` executions that are being added. The stamps are copied last, so that the final one vouches for all.
 */
static bool record_tail(struct batch *batch, uint32_t count, uint32_t last)
{
    ID3D12GraphicsCommandList **tail = &batch->tails[batch->tail_count];
    uint32_t first = batch->query_count;

    if (*tail ? FAILED(ID3D12GraphicsCommandList_Reset(*tail, batch->tail_allocator, NULL))
              : !list_new(batch, batch->tail_allocator, tail))
        return false;
    ID3D12GraphicsCommandList_EndQuery(*tail, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, last);
    for (uint32_t i = batch->count; i < batch->count + count; i++) {
        const struct batch_execution *execution = &batch->executions[i];

        query_set_resolve(execution->queries, execution->event_count, *tail, batch->buffer, execution->first_event);
    }
    ID3D12GraphicsCommandList_ResolveQueryData(*tail, batch->heap, D3D12_QUERY_TYPE_TIMESTAMP, first, last + 1 - first,
                                               batch->buffer, first * sizeof(uint64_t));
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(*tail));
}

uint32_t batch_add(struct batch *batch, const struct batch_lists *lists, ID3D12CommandList **out)
{
    struct batch_execution *executions = &batch->executions[batch->count];
    uint32_t query = batch->query_count, values = BATCH_QUERIES + batch->event_count, added = 0;
    bool resumes = false;

    for (uint32_t i = 0; i < lists->count; i++) {
        const struct list_recording *recording = recording_of(lists->items[i]);
        struct batch_execution *execution = &executions[i];

        if (!resumes) {
            if (!batch->stamps[query] && !make_stamp(batch, query))
                return 0;
            out[added++] = (ID3D12CommandList *)batch->stamps[query++];
        }
        out[added++] = lists->items[i];
        *execution = (struct batch_execution){.number = lists->first_execution + i,
                                              .fence_value = lists->fence_value,
                                              .session = recorder_session(),
                                              .queries = recording->queries,
                                              .start = resumes ? execution[-1].end : query - 1,
                                              .end = query,
                                              .first_event = values,
                                              .event_count = recording->query_count};
        /* Without a query at its suspension, a list's time goes to the one that resumes it. */
        if ((resumes = recording->suspended))
            execution->end = recording->suspension == QUERY_NONE ? execution->start : values + recording->suspension;
        values += execution->event_count;
    }
    if (!grow_buffer(batch, values) || !record_tail(batch, lists->count, query))
        return 0;
    for (uint32_t i = 0; i < lists->count; i++) {
        executions[i].last = query;
        if (executions[i].queries)
            atomic_fetch_add(&executions[i].queries->holders, 1);
    }
    out[added++] = (ID3D12CommandList *)batch->tails[batch->tail_count++];
    batch->query_count = query + 1;
    batch->event_count = values - BATCH_QUERIES;
    batch->count += lists->count;
    return added;
}

static uint64_t value_at(const struct batch *batch, uint32_t place)
{
    return __atomic_load_n(&batch->values[place], __ATOMIC_ACQUIRE);
}

/* Once, if the GPU has delivered them and their recording is still going on. */
static void write_times(const struct batch *batch, struct batch_execution *execution)
{
    if (execution->session != recorder_session() || !value_at(batch, execution->last))
        return;
    struct {
        struct dxp_gpu_times times;
        uint64_t start, end;
    } record = {{{DXP_GPU_TIMES, .ticks = recorder_ticks()}, execution->number},
                value_at(batch, execution->start),
                value_at(batch, execution->end)};

    recorder_write(&record.times.head, sizeof(record), batch->values + execution->first_event,
                   execution->event_count * sizeof(uint64_t));
    execution->session = 0;
}

bool batch_read(struct batch *batch, uint64_t completed)
{
    for (; batch->read_count < batch->count; batch->read_count++) {
        struct batch_execution *execution = &batch->executions[batch->read_count];

        if (execution->fence_value > completed)
            return false;
        write_times(batch, execution);
        query_set_drop(execution->queries);
    }
    return true;
}

void batch_salvage(struct batch *batch)
{
    for (uint32_t i = batch->read_count; i < batch->count; i++)
        write_times(batch, &batch->executions[i]);
}

bool batch_reset(struct batch *batch)
{
    if (batch->query_count)
        memset(batch->values, 0, batch->query_count * sizeof(uint64_t));
    batch->query_count = batch->tail_count = batch->event_count = batch->count = batch->read_count = 0;
    return SUCCEEDED(ID3D12CommandAllocator_Reset(batch->tail_allocator));
}
