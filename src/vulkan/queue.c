/* Queues and their submissions. Each batch of command buffers goes between two of the timer's. */
#include "vulkan/facts.h"
#include "vulkan/gpu_timer.h"
#include "vulkan/memory.h"
#include "vulkan/output.h"

#include <stdlib.h>
#include <string.h>

struct queue *queue_of(struct device *device, VkQueue handle)
{
    for (struct queue *queue = device->queues; queue < device->queues + QUEUE_LIMIT && queue->handle; queue++) {
        if (queue->handle == handle)
            return queue;
    }
    return NULL;
}

static void add_queue(struct device *device, VkQueue handle, uint32_t family)
{
    static _Atomic uint64_t latest;

    for (struct queue *queue = device->queues; handle && queue < device->queues + QUEUE_LIMIT; queue++) {
        VkQueue known = NULL;
        if (atomic_compare_exchange_strong(&queue->handle, &known, handle)) {
            queue->device = device;
            queue->family = family;
            queue->number = DXP_VULKAN_NUMBER | ++latest;
        }
        if (!known || known == handle)
            return;
    }
}

static VKAPI_ATTR void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
    struct device *device = device_of(handle);

    NEXT(device, GetDeviceQueue)(handle, family, index, queue);
    add_queue(device, *queue, family);
}

static VKAPI_ATTR void get_queue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    struct device *device = device_of(handle);

    NEXT(device, GetDeviceQueue2)(handle, info, queue);
    add_queue(device, *queue, info->queueFamilyIndex);
}

/* NULL if the submission is not to be recorded. */
static struct queue *prepare_submission(struct device *device, VkQueue handle, struct call *call,
                                        enum dxp_vulkan_function function)
{
    uint32_t session = output_session(device);
    struct queue *queue = session ? queue_of(device, handle) : NULL;

    if (!queue)
        return NULL;
    if (queue->session != session) {
        struct dxp_object record = {{DXP_QUEUE, .arg = DXP_QUEUE_VULKAN, .ticks = clock_ticks()}, queue->number};
        if (output_write(device, &record.head, sizeof(record), NULL, 0))
            queue->session = session;
    }
    facts_describe_device(device);
    memory_sample(device);
    gpu_timers_collect(device);
    call_prepare(call, function);
    call->record.object = queue->number;
    return queue;
}

/* Notes a batch's execution. NULL if it cannot be timed. */
static const struct timer_commands *add_execution(struct queue *queue, struct call *call, uint32_t buffers,
                                                  bool may_time)
{
    static _Atomic uint64_t latest;

    if (!buffers)
        return NULL;
    uint64_t execution = DXP_VULKAN_NUMBER | ++latest;
    call_add_use(call, DXP_VULKAN_EXECUTES, execution, buffers);
    return may_time ? gpu_timer_take(queue, execution) : NULL;
}

static void add_semaphores(struct call *call, enum dxp_vulkan_use_kind kind, uint32_t count,
                           const VkSemaphore *semaphores, uint32_t value_count, const uint64_t *values)
{
    for (uint32_t i = 0; i < count; i++)
        call_add_use(call, kind, (uintptr_t)semaphores[i], values && i < value_count ? values[i] : 0);
}

static const VkTimelineSemaphoreSubmitInfo *values_of(const void *chain)
{
    static const VkTimelineSemaphoreSubmitInfo none;
    const VkTimelineSemaphoreSubmitInfo *values = chain_find(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);

    return values ? values : &none;
}

/* VkSubmitInfo and VkBindSparseInfo name these alike. */
#define ADD_SEMAPHORES(call, batch)                                                                         \
    do {                                                                                                    \
        const VkTimelineSemaphoreSubmitInfo *values = values_of((batch)->pNext);                            \
        add_semaphores(call, DXP_VULKAN_AWAITS, (batch)->waitSemaphoreCount, (batch)->pWaitSemaphores,      \
                       values->waitSemaphoreValueCount, values->pWaitSemaphoreValues);                      \
        add_semaphores(call, DXP_VULKAN_SIGNALS, (batch)->signalSemaphoreCount, (batch)->pSignalSemaphores, \
                       values->signalSemaphoreValueCount, values->pSignalSemaphoreValues);                  \
    } while (0)

static VkResult end_submission(struct queue *queue, struct call *call, VkFence fence, VkResult result, void *copy)
{
    call_add_use(call, DXP_VULKAN_SIGNALS, (uintptr_t)fence, 0);
    call_end(queue->device, call, result);
    gpu_timer_submitted(queue, result == VK_SUCCESS);
    free(copy);
    return result;
}

static VKAPI_ATTR VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    struct device *device = device_of(handle);
    struct call call;
    struct queue *queue = prepare_submission(device, handle, &call, DXP_VK_QueueSubmit);
    size_t buffer_count = 0;

    if (!queue)
        return NEXT(device, QueueSubmit)(handle, count, batches, fence);
    for (uint32_t i = 0; i < count; i++)
        buffer_count += batches[i].commandBufferCount + 2;

    VkSubmitInfo *copies = count ? malloc(count * sizeof(*copies) + buffer_count * sizeof(VkCommandBuffer)) : NULL;
    VkCommandBuffer *buffers = copies ? (VkCommandBuffer *)(copies + count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const VkSubmitInfo *batch = &batches[i];
        bool may_time = copies && !chain_find(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) &&
                        !chain_find(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
        const struct timer_commands *timer = add_execution(queue, &call, batch->commandBufferCount, may_time);

        ADD_SEMAPHORES(&call, batch);
        if (copies)
            copies[i] = *batch;
        if (!copies || !timer)
            continue;
        copies[i].pCommandBuffers = buffers;
        copies[i].commandBufferCount += 2;
        *buffers++ = timer->start;
        buffers = mempcpy(buffers, batch->pCommandBuffers, batch->commandBufferCount * sizeof(VkCommandBuffer));
        *buffers++ = timer->end;
    }
    call_start(&call);
    VkResult result = NEXT(device, QueueSubmit)(handle, count, copies ? copies : batches, fence);
    return end_submission(queue, &call, fence, result, copies);
}

static void add_semaphores2(struct call *call, enum dxp_vulkan_use_kind kind, uint32_t count,
                            const VkSemaphoreSubmitInfo *semaphores)
{
    for (uint32_t i = 0; i < count; i++)
        call_add_use(call, kind, (uintptr_t)semaphores[i].semaphore, semaphores[i].value);
}

static VKAPI_ATTR VkResult submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
    struct device *device = device_of(handle);
    struct call call;
    struct queue *queue = prepare_submission(device, handle, &call, DXP_VK_QueueSubmit2);
    size_t buffer_count = 0;

    if (!queue)
        return NEXT(device, QueueSubmit2)(handle, count, batches, fence);
    for (uint32_t i = 0; i < count; i++)
        buffer_count += batches[i].commandBufferInfoCount + 2;

    VkSubmitInfo2 *copies =
        count ? malloc(count * sizeof(*copies) + buffer_count * sizeof(VkCommandBufferSubmitInfo)) : NULL;
    VkCommandBufferSubmitInfo *buffers = copies ? (VkCommandBufferSubmitInfo *)(copies + count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const VkSubmitInfo2 *batch = &batches[i];
        const struct timer_commands *timer = add_execution(queue, &call, batch->commandBufferInfoCount,
                                                           copies && !(batch->flags & VK_SUBMIT_PROTECTED_BIT));

        add_semaphores2(&call, DXP_VULKAN_AWAITS, batch->waitSemaphoreInfoCount, batch->pWaitSemaphoreInfos);
        add_semaphores2(&call, DXP_VULKAN_SIGNALS, batch->signalSemaphoreInfoCount, batch->pSignalSemaphoreInfos);
        if (copies)
            copies[i] = *batch;
        if (!copies || !timer)
            continue;
        copies[i].pCommandBufferInfos = buffers;
        copies[i].commandBufferInfoCount += 2;
        *buffers++ = (VkCommandBufferSubmitInfo){type, .commandBuffer = timer->start};
        buffers = mempcpy(buffers, batch->pCommandBufferInfos, batch->commandBufferInfoCount * sizeof(*buffers));
        *buffers++ = (VkCommandBufferSubmitInfo){type, .commandBuffer = timer->end};
    }
    call_start(&call);
    VkResult result = NEXT(device, QueueSubmit2)(handle, count, copies ? copies : batches, fence);
    return end_submission(queue, &call, fence, result, copies);
}

static VKAPI_ATTR VkResult bind_sparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *batches, VkFence fence)
{
    struct device *device = device_of(handle);
    struct call call;
    struct queue *queue = prepare_submission(device, handle, &call, DXP_VK_QueueBindSparse);

    if (!queue)
        return NEXT(device, QueueBindSparse)(handle, count, batches, fence);
    for (uint32_t i = 0; i < count; i++)
        ADD_SEMAPHORES(&call, &batches[i]);

    /* When the binding is done, no timestamp can tell. */
    call_add_use(&call, DXP_VULKAN_UNKNOWN, queue->number, 0);
    call_start(&call);
    return end_submission(queue, &call, fence, NEXT(device, QueueBindSparse)(handle, count, batches, fence), NULL);
}

const struct hook queue_hooks[] = {
    HOOK(GetDeviceQueue, get_queue), HOOK(GetDeviceQueue2, get_queue2),  HOOK(QueueSubmit, submit),
    HOOK(QueueSubmit2, submit2),     HOOK(QueueBindSparse, bind_sparse), {0},
};
