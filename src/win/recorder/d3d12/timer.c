#include "win/recorder/d3d12/timer.h"

#include "win/recorder/d3d12/batch.h"
#include "win/recorder/d3d12/owned.h"

#include <stdlib.h>

#define BATCH_LIMIT 256 /* on a queue: 16,384 submissions of one list each */
#define DRAIN_MS 200    /* how long a queue's release may wait for the runtime to report what is done */

static void give_up(struct timer *timer)
{
    timer->broken = true;
    recorder_note("The device refused what a queue's timestamps need, so its GPU times are missing.");
}

static bool claim(struct batch *batch, enum batch_state state)
{
    return batch->state == state && atomic_compare_exchange_strong(&batch->state, &state, BATCH_BUSY);
}

static struct batch *claim_any(struct timer *timer, enum batch_state state)
{
    struct batch *batch = timer->last_made;

    while (batch && !claim(batch, state))
        batch = batch->previous;
    return batch;
}

void timer_reset_allocators(struct timer *timer)
{
    for (struct batch *batch = timer->last_made; batch; batch = batch->previous) {
        if (claim(batch, BATCH_READ))
            batch->state = batch_reset(batch) ? BATCH_READY : BATCH_READ;
    }
}

static struct batch *take_batch(struct timer *timer)
{
    struct batch *batch = claim_any(timer, BATCH_READY);

    if (batch)
        return batch;
    if ((batch = claim_any(timer, BATCH_READ))) {
        if (batch_reset(batch))
            return batch;
        batch->state = BATCH_READ;
    } else if (timer->batch_count == BATCH_LIMIT) {
        recorder_note("Too many lists were in flight on a queue, so some have no GPU times.");
        return NULL;
    } else if ((batch = batch_new(timer->device, timer->type))) {
        batch->previous = timer->last_made;
        timer->last_made = batch;
        timer->batch_count++;
        return batch;
    }
    give_up(timer);
    return NULL;
}

static bool is_suspended(ID3D12CommandList *address)
{
    const struct list *list = object_at(address, OBJECT_LIST);

    return list && list->recording.suspended;
}

/* How many lists are added to a batch at once. They end before a list comes again and overwrites its queries, but never
 * in a suspended render pass. 0 if it finds no such place. */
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

static bool add_lists(struct timer *timer, const struct batch_lists *lists)
{
    if (timer->broken)
        return false;
    if (!timer->newest || !batch_fits(timer->newest, lists)) {
        struct batch *batch = take_batch(timer);

        if (!batch)
            return false;
        batch->next = NULL;
        *(timer->newest ? &timer->newest->next : &timer->oldest) = batch;
        timer->newest = batch;
    }
    uint32_t added = batch_add(timer->newest, lists, timer->lists + timer->list_count);
    if (!added)
        give_up(timer);
    timer->list_count += added;
    return added;
}

/* At worst each list is added alone, with one of the recorder's on either side. */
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
        struct batch_lists part = {lists + done, length, first_execution + done, timer->signalled + 1};
        if (length && add_lists(timer, &part))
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

bool timer_is_idle(const struct timer *timer)
{
    return timer->oldest == timer->newest && (!timer->newest || timer->newest->read_count == timer->newest->count);
}

void timer_collect(struct timer *timer)
{
    if (timer_is_idle(timer))
        return;
    uint64_t completed = ID3D12Fence_GetCompletedValue(timer->fence);
    if (completed == UINT64_MAX)
        recorder_note("The device was removed, so the last GPU times are missing.");
    while (batch_read(timer->oldest, completed) && timer->oldest != timer->newest) {
        struct batch *batch = timer->oldest;

        timer->oldest = batch->next;
        batch->state = BATCH_READ;
    }
}

void timer_salvage(struct timer *timer)
{
    for (struct batch *batch = timer->oldest; batch; batch = batch->next)
        batch_salvage(batch);
}

/* What the GPU still uses is left alone: releasing it could hang the device. */
void timer_free(struct timer *timer)
{
    timer_collect(timer);
    for (unsigned waited = 0; !timer_is_idle(timer) && waited < DRAIN_MS; waited++) {
        Sleep(1);
        timer_collect(timer);
    }
    timer_salvage(timer);
    if (timer_is_idle(timer))
        owned_release(timer->device, timer->fence);
    for (struct batch *batch = timer->last_made, *previous; batch; batch = previous) {
        previous = batch->previous;
        if (batch->read_count == batch->count)
            batch_free(batch);
    }
    free(timer->lists);
}
