/* Calls that wait for the GPU. */
#include "vulkan/gpu_timer.h"
#include "vulkan/output.h"

/* A loop may poll a million times a second. */
static VkResult end_wait(struct device *device, struct call *call, uint64_t timeout, VkResult result)
{
    if (!timeout && result == VK_TIMEOUT)
        return result;
    call_end(device, call, result);
    gpu_timers_collect(device);
    return result;
}

static VKAPI_ATTR VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 for_all,
                                           uint64_t timeout)
{
    struct device *device = device_of(handle);
    struct call call;

    call_prepare(&call, DXP_VK_WaitForFences);
    call.record.value = !for_all;
    for (uint32_t i = 0; i < count; i++)
        call_add_use(&call, DXP_VULKAN_AWAITS, (uintptr_t)fences[i], 0);
    call_start(&call);
    VkResult result = NEXT(device, WaitForFences)(handle, count, fences, for_all, timeout);
    return end_wait(device, &call, timeout, result);
}

static VKAPI_ATTR VkResult wait_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    struct device *device = device_of(handle);
    struct call call;

    call_prepare(&call, DXP_VK_WaitSemaphores);
    call.record.value = (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0;
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        call_add_use(&call, DXP_VULKAN_AWAITS, (uintptr_t)info->pSemaphores[i], info->pValues[i]);
    call_start(&call);
    VkResult result = NEXT(device, WaitSemaphores)(handle, info, timeout);
    return end_wait(device, &call, timeout, result);
}

static VKAPI_ATTR VkResult queue_wait_idle(VkQueue handle)
{
    struct device *device = device_of(handle);
    const struct queue *queue = queue_of(device, handle);
    struct call call;

    call_prepare(&call, DXP_VK_QueueWaitIdle);
    call.record.object = queue ? queue->number : 0;
    call_start(&call);
    return end_wait(device, &call, UINT64_MAX, NEXT(device, QueueWaitIdle)(handle));
}

static VKAPI_ATTR VkResult device_wait_idle(VkDevice handle)
{
    struct device *device = device_of(handle);
    struct call call;

    call_prepare(&call, DXP_VK_DeviceWaitIdle);
    call_start(&call);
    return end_wait(device, &call, UINT64_MAX, NEXT(device, DeviceWaitIdle)(handle));
}

const struct hook wait_hooks[] = {
    HOOK(WaitForFences, wait_for_fences),
    HOOK(WaitSemaphores, wait_semaphores),
    HOOK(QueueWaitIdle, queue_wait_idle),
    HOOK(DeviceWaitIdle, device_wait_idle),
    {0},
};
