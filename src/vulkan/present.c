/* Swap chains. */
#include "vulkan/facts.h"
#include "vulkan/gpu_timer.h"
#include "vulkan/memory.h"
#include "vulkan/output.h"

#include <string.h>

/* VK_KHR_present_id2 and VK_KHR_present_wait2 are newer than the headers that this may be built with. */
#define STRUCTURE_TYPE_PRESENT_ID_2 1000479001

struct present_wait_info {
    VkBaseInStructure base;
    uint64_t id, timeout;
};

static VKAPI_ATTR VkResult create_swap_chain(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                             const VkAllocationCallbacks *allocator, VkSwapchainKHR *swap_chain)
{
    struct device *device = device_of(handle);
    uint64_t start = clock_ticks();
    VkResult result = NEXT(device, CreateSwapchainKHR)(handle, info, allocator, swap_chain);

    output_plain_call(device, DXP_VK_CreateSwapchainKHR, start);
    if (result == VK_SUCCESS)
        device->swap_chains[device->swap_chain_count++ % SWAP_CHAIN_LIMIT] =
            (struct swap_chain){*swap_chain, info->presentMode, info->imageExtent, info->minImageCount};
    return result;
}

/* A handle is used again, so the latest counts. */
static struct swap_chain *find_swap_chain(struct device *device, VkSwapchainKHR handle)
{
    uint32_t count = device->swap_chain_count;

    for (uint32_t age = 1; age <= min_u64(count, SWAP_CHAIN_LIMIT); age++) {
        struct swap_chain *swap_chain = &device->swap_chains[(count - age) % SWAP_CHAIN_LIMIT];
        if (swap_chain->handle == handle)
            return swap_chain;
    }
    return NULL;
}

static void follow_mode(struct device *device, const VkPresentInfoKHR *info, struct call *call)
{
    const VkSwapchainPresentModeInfoEXT *change =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
    struct swap_chain *swap_chain = find_swap_chain(device, info->pSwapchains[0]);

    if (!swap_chain)
        return;
    if (change && change->pPresentModes[0] != swap_chain->mode) {
        swap_chain->mode = change->pPresentModes[0];
        swap_chain->described_session = 0;
    }
    call->record.present_mode = swap_chain->mode + 1;
    facts_describe_swap_chain(device, swap_chain);
}

static VKAPI_ATTR VkResult queue_present(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct device *device = device_of(handle);
    const struct queue *queue = queue_of(device, handle);
    const VkPresentIdKHR *ids = chain_find(info->pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
    const VkSwapchainPresentFenceInfoEXT *fences =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    struct call call;

    if (!device->slot->presenter) {
        memcpy(device->slot->engine, device->instance->engine, sizeof(device->slot->engine));
        device->slot->presenter = output_windows_pid();
    }
    facts_describe_device(device);
    memory_sample(device);
    gpu_timers_collect(device);
    call_prepare(&call, DXP_VK_QueuePresentKHR);
    call.record.object = queue ? queue->number : 0;
    call.record.value = (uintptr_t)info->pSwapchains[0];
    follow_mode(device, info, &call);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        call_add_use(&call, DXP_VULKAN_AWAITS, (uintptr_t)info->pWaitSemaphores[i], 0);
    ids = ids ? ids : chain_find(info->pNext, STRUCTURE_TYPE_PRESENT_ID_2);
    for (uint32_t i = 0; ids && ids->pPresentIds && i < info->swapchainCount; i++)
        call_add_use(&call, DXP_VULKAN_SIGNALS, (uintptr_t)info->pSwapchains[i], ids->pPresentIds[i]);
    for (uint32_t i = 0; fences && i < fences->swapchainCount; i++)
        call_add_use(&call, DXP_VULKAN_SIGNALS, (uintptr_t)fences->pFences[i], 0);
    call_start(&call);
    return call_end(device, &call, NEXT(device, QueuePresentKHR)(handle, info));
}

static void start_acquire(struct call *call, enum dxp_vulkan_function function, VkSemaphore semaphore, VkFence fence)
{
    call_prepare(call, function);
    call_add_use(call, DXP_VULKAN_SIGNALS, (uintptr_t)semaphore, 0);
    call_add_use(call, DXP_VULKAN_SIGNALS, (uintptr_t)fence, 0);
    call_start(call);
}

static VKAPI_ATTR VkResult acquire(VkDevice handle, VkSwapchainKHR swap_chain, uint64_t timeout, VkSemaphore semaphore,
                                   VkFence fence, uint32_t *index)
{
    const struct device *device = device_of(handle);
    struct call call;

    start_acquire(&call, DXP_VK_AcquireNextImageKHR, semaphore, fence);
    VkResult result = NEXT(device, AcquireNextImageKHR)(handle, swap_chain, timeout, semaphore, fence, index);
    return result == VK_NOT_READY ? result : call_end(device, &call, result);
}

static VKAPI_ATTR VkResult acquire2(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
    const struct device *device = device_of(handle);
    struct call call;

    start_acquire(&call, DXP_VK_AcquireNextImage2KHR, info->semaphore, info->fence);
    VkResult result = NEXT(device, AcquireNextImage2KHR)(handle, info, index);
    return result == VK_NOT_READY ? result : call_end(device, &call, result);
}

static VKAPI_ATTR VkResult wait_for_present(VkDevice handle, VkSwapchainKHR swap_chain, uint64_t id, uint64_t timeout)
{
    const struct device *device = device_of(handle);
    struct call call;

    call_prepare(&call, DXP_VK_WaitForPresentKHR);
    call_add_use(&call, DXP_VULKAN_AWAITS, (uintptr_t)swap_chain, id);
    call_start(&call);
    VkResult result = NEXT(device, WaitForPresentKHR)(handle, swap_chain, id, timeout);
    return !timeout && result == VK_TIMEOUT ? result : call_end(device, &call, result);
}

static VKAPI_ATTR VkResult wait_for_present2(VkDevice handle, VkSwapchainKHR swap_chain,
                                             const struct present_wait_info *info)
{
    const struct device *device = device_of(handle);
    struct call call;

    call_prepare(&call, DXP_VK_WaitForPresent2KHR);
    call_add_use(&call, DXP_VULKAN_AWAITS, (uintptr_t)swap_chain, info->id);
    call_start(&call);
    VkResult result = ((__typeof__(wait_for_present2) *)device->next.WaitForPresent2KHR)(handle, swap_chain, info);
    return !info->timeout && result == VK_TIMEOUT ? result : call_end(device, &call, result);
}

const struct hook present_hooks[] = {
    HOOK(CreateSwapchainKHR, create_swap_chain),
    HOOK(QueuePresentKHR, queue_present),
    HOOK(AcquireNextImageKHR, acquire),
    HOOK(AcquireNextImage2KHR, acquire2),
    HOOK(WaitForPresentKHR, wait_for_present),
    HOOK(WaitForPresent2KHR, wait_for_present2),
    {0},
};
