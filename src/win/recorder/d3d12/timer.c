#include "win/recorder/d3d12/timer.h"

#include "win/recorder/d3d12/batch.h"
#include "win/recorder/d3d12/owned.h"

#include <stdlib.h>

#define BATCH_LIMIT 256  /* in flight on a queue */
#define STAMP_LIMIT 4096 /* lists of the recorder's, on a queue */
#define DRAIN_MS 200     /* how long a queue's release may wait for the runtime to report what is done */

static void give_up(struct timer *timer)
{
    timer->broken = true;
    recorder_note("The device refused what a queue's timestamps need, so its GPU times are missing.");
}

static struct batch *take_batch(struct timer *timer)
{
    struct batch *batch = timer->idle;

    if (batch) {
        timer->idle = batch->next;
    } else if (timer->batch_count == BATCH_LIMIT) {
        recorder_note("Over %d submissions were in flight on a queue, so some have no GPU times.", BATCH_LIMIT);
    } else if ((batch = batch_new(timer->device, timer->type))) {
        timer->batch_count++;
    } else {
        give_up(timer);
    }
    return batch;
}

static void put_back(struct timer *timer, struct batch *batch)
{
    batch_clear(batch);
    batch->next = timer->idle;
    timer->idle = batch;
}

static bool is_suspended(ID3D12CommandList *address)
{
    const struct list *list = object_at(address, OBJECT_LIST);

    return list && list->recording.suspended;
}

/* How many lists the next batch takes. It ends before a list comes again and overwrites its queries, but never in a
 * suspended render pass. 0 if it finds no such place. */
static uint32_t batch_length(ID3D12CommandList *const *lists, uint32_t count)
{
    uint32_t length = 0;

    for (uint32_t i = 0; i < count && i < BATCH_LIST_LIMIT; i++) {
        for (uint32_t earlier = 0; earlier < length; earlier++) {
            if (lists[earlier] == lists[i])
                return length;
        }
        if (!is_suspended(lists[i]))
            length = i + 1;
    }
    return length;
}

static uint32_t pass_length(ID3D12CommandList *const *lists, uint32_t count)
{
    uint32_t length = 1;

    while (length < count && is_suspended(lists[length - 1]))
        length++;
    return length;
}

static bool add_batch(struct timer *timer, ID3D12CommandList *const *lists, uint32_t count, uint64_t first_execution)
{
    struct batch *batch = timer->broken ? NULL : take_batch(timer);

    if (!batch)
        return false;
    uint32_t stamps_before = batch->stamp_count;
    if (count > stamps_before && timer->stamp_count > STAMP_LIMIT) {
        recorder_note("Over %d lists were in flight on a queue, so some have no GPU times.", STAMP_LIMIT);
        put_back(timer, batch);
        return false;
    }
    uint32_t added = batch_fill(batch, lists, count, first_execution, timer->lists + timer->list_count);
    timer->stamp_count += batch->stamp_count - stamps_before;
    if (!added) {
        give_up(timer);
        put_back(timer, batch);
        return false;
    }
    timer->list_count += added;
    batch->fence_value = timer->signalled + 1;
    batch->next = NULL;
    *(timer->oldest ? &timer->newest->next : &timer->oldest) = batch;
    timer->newest = batch;
    return true;
}

/* At worst each list has a batch to itself, with one of the recorder's on either side. */
static bool reserve(struct timer *timer, uint32_t count)
{
    size_t needed = (size_t)count * 3;

    if (!timer->fence && !owned_made(timer->device, ID3D12Device_CreateFence(timer->device, 0, 0, &IID_ID3D12Fence,
                                                                             (void **)&timer->fence))) {
        give_up(timer);
        return false;
    }
    if (needed <= timer->list_capacity)
        return true;
    ID3D12CommandList **lists = needed < UINT32_MAX ? realloc(timer->lists, needed * sizeof(void *)) : NULL;
    if (lists) {
        timer->lists = lists;
        timer->list_capacity = needed;
    }
    return lists != NULL;
}

bool timer_prepare(struct timer *timer, ID3D12CommandList *const *lists, uint32_t count, uint64_t first_execution)
{
    if (timer->broken || !reserve(timer, count))
        return false;
    timer->list_count = 0;
    for (uint32_t done = 0, length; done < count; done += length) {
        length = batch_length(lists + done, count - done);
        if (length && add_batch(timer, lists + done, length, first_execution + done))
            continue;
        if (!length) {
            recorder_note("A render pass was suspended over too many lists, so they have no GPU times.");
            length = pass_length(lists + done, count - done);
        }
        for (uint32_t i = 0; i < length; i++)
            timer->lists[timer->list_count++] = lists[done + i];
    }
    return timer->list_count > count;
}

void timer_submitted(struct timer *timer, ID3D12CommandQueue *queue)
{
    if (FAILED(ID3D12CommandQueue_Signal(queue, timer->fence, ++timer->signalled)))
        give_up(timer);
}

void timer_collect(struct timer *timer)
{
    uint64_t completed = timer->oldest ? ID3D12Fence_GetCompletedValue(timer->fence) : 0;

    if (completed == UINT64_MAX)
        recorder_note("The device was removed, so the last GPU times are missing.");
    while (timer->oldest && timer->oldest->fence_value <= completed) {
        struct batch *batch = timer->oldest;

        timer->oldest = batch->next;
        batch_write(batch);
        put_back(timer, batch);
    }
}

void timer_salvage(struct timer *timer)
{
    for (struct batch *batch = timer->oldest; batch; batch = batch->next)
        batch_write(batch);
}

/* What the GPU still uses is left alone: releasing it could hang the device. */
void timer_free(struct timer *timer)
{
    timer_collect(timer);
    for (unsigned waited = 0; timer->oldest && waited < DRAIN_MS; waited++) {
        Sleep(1);
        timer_collect(timer);
    }
    timer_salvage(timer);
    for (struct batch *batch; (batch = timer->idle);) {
        timer->idle = batch->next;
        batch_free(batch);
    }
    if (!timer->oldest)
        owned_release(timer->device, timer->fence);
    free(timer->lists);
}
