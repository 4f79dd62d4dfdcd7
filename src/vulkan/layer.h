/* The Vulkan layer's instances, devices and queues. docs/dev/vulkan-layer.md describes it.
 * Nothing here may fail a call of the game's for a reason of its own, or end the process. */
#pragma once

#include "record/channel.h"
#include "record/dxp_vulkan.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

/* X(name without "vk", what it counts as) */
#define COUNTED_FUNCTIONS(X)                   \
    X(CmdPipelineBarrier, BARRIERS)            \
    X(CmdPipelineBarrier2, BARRIERS)           \
    X(CmdBeginRenderPass, RENDER_PASSES)       \
    X(CmdBeginRenderPass2, RENDER_PASSES)      \
    X(CmdBeginRendering, RENDER_PASSES)        \
    X(CmdDraw, DRAWS)                          \
    X(CmdDrawIndexed, DRAWS)                   \
    X(CmdDrawIndirect, DRAWS)                  \
    X(CmdDrawIndexedIndirect, DRAWS)           \
    X(CmdDrawIndirectCount, DRAWS)             \
    X(CmdDrawIndexedIndirectCount, DRAWS)      \
    X(CmdDrawMultiEXT, DRAWS)                  \
    X(CmdDrawMultiIndexedEXT, DRAWS)           \
    X(CmdDrawMeshTasksEXT, DRAWS)              \
    X(CmdDrawMeshTasksIndirectEXT, DRAWS)      \
    X(CmdDrawMeshTasksIndirectCountEXT, DRAWS) \
    X(CmdDispatch, DISPATCHES)                 \
    X(CmdDispatchBase, DISPATCHES)             \
    X(CmdDispatchIndirect, DISPATCHES)         \
    X(CmdTraceRaysKHR, DISPATCHES)             \
    X(CmdTraceRaysIndirect2KHR, DISPATCHES)    \
    X(CmdCopyBuffer, COPIES)                   \
    X(CmdCopyBuffer2, COPIES)                  \
    X(CmdCopyImage, COPIES)                    \
    X(CmdCopyImage2, COPIES)                   \
    X(CmdCopyBufferToImage, COPIES)            \
    X(CmdCopyBufferToImage2, COPIES)           \
    X(CmdCopyImageToBuffer, COPIES)            \
    X(CmdCopyImageToBuffer2, COPIES)           \
    X(CmdBlitImage, COPIES)                    \
    X(CmdBlitImage2, COPIES)                   \
    X(CmdResolveImage, COPIES)                 \
    X(CmdResolveImage2, COPIES)

/* What the layer calls, and does not hook. */
#define OWN_FUNCTIONS(X)           \
    X(DestroyDevice)               \
    X(GetDeviceQueue)              \
    X(GetDeviceQueue2)             \
    X(GetBufferMemoryRequirements) \
    X(DestroyQueryPool)            \
    X(CmdResetQueryPool)           \
    X(CmdWriteTimestamp)           \
    X(CmdCopyQueryPoolResults)     \
    X(CmdFillBuffer)               \
    X(GetCalibratedTimestampsEXT)

/* The next layer's functions, or the driver's. NULL where it has none. */
struct device_functions {
#define X(number, name, role) PFN_vkVoidFunction name;
    DXP_VULKAN_FUNCTIONS(X)
#undef X
#define X(name, count) PFN_vkVoidFunction name;
    COUNTED_FUNCTIONS(X)
#undef X
#define X(name) PFN_vkVoidFunction name;
    OWN_FUNCTIONS(X)
#undef X
};

#define NEXT(object, name) ((PFN_vk##name)(object)->next.name)

/* Instances and devices are found without a lock, so they are reused and never freed. */
struct dispatchable {
    _Atomic(const void *) key; /* the loader's table, which all the objects of one share; NULL while it is unused */
    struct dispatchable *next;
};

#define LAYER_LIMIT 32

#define INSTANCE_FUNCTIONS(X)                 \
    X(DestroyInstance)                        \
    X(EnumerateDeviceExtensionProperties)     \
    X(GetPhysicalDeviceProperties)            \
    X(GetPhysicalDeviceProperties2)           \
    X(GetPhysicalDeviceProperties2KHR)        \
    X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceMemoryProperties)      \
    X(GetPhysicalDeviceMemoryProperties2)     \
    X(GetPhysicalDeviceMemoryProperties2KHR)

/* Asked for as the instance is made. Later the loader would answer with the top of the chain. */
struct instance_functions {
#define X(name) PFN_vkVoidFunction name;
    INSTANCE_FUNCTIONS(X)
#undef X
};

struct instance {
    struct dispatchable base;
    struct instance_functions next;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_function;
    PFN_GetPhysicalDeviceProcAddr next_physical_function;
    uintptr_t layers_below[LAYER_LIMIT]; /* the address of a function of each, or 0 */
    uint32_t api_version;
    char engine[sizeof(((struct channel_slot *)0)->engine)];
};

struct queue {
    _Atomic(VkQueue) handle;
    struct device *device;
    uint32_t family;
    uint64_t number;
    uint32_t session; /* in which its DXP_QUEUE was written */
    _Atomic(struct gpu_timer *) timer;
};

#define QUEUE_LIMIT 64
#define FAMILY_LIMIT 16
#define SWAP_CHAIN_LIMIT 8

struct device {
    struct dispatchable base;
    struct device_functions next;
    VkDevice handle;
    VkPhysicalDevice adapter;
    const struct instance *instance;
    PFN_vkGetDeviceProcAddr next_function;
    PFN_vkSetDeviceLoaderData set_loader_data;
    struct channel_slot *slot;      /* NULL if the layer only passes its calls on */
    struct memory_account *account; /* its adapter's, or NULL */
    bool can_calibrate;

    _Atomic uint32_t described_session;
    struct queue queues[QUEUE_LIMIT];

    struct swap_chain {
        VkSwapchainKHR handle;
        VkPresentModeKHR mode;
        VkExtent2D size;
        uint32_t least_images;
        uint32_t described_session;
    } swap_chains[SWAP_CHAIN_LIMIT]; /* the latest */
    _Atomic uint32_t swap_chain_count;
};

extern _Atomic(struct dispatchable *) layer_devices;

static inline struct dispatchable *dispatchable_find(struct dispatchable *list, const void *handle)
{
    const void *key = *(const void *const *)handle;

    while (list && atomic_load_explicit(&list->key, memory_order_relaxed) != key)
        list = list->next;
    return list;
}

/* Of a device, a queue or a command buffer. */
static inline struct device *device_of(const void *handle)
{
    return (struct device *)dispatchable_find(layer_devices, handle);
}

/* NULL if there were too many. */
struct queue *queue_of(struct device *device, VkQueue handle);

/* Whether the device's adapter has the extension. */
bool adapter_offers(const struct device *device, const char *extension);

/* The first structure of this type in a pNext chain, or NULL. */
const void *chain_find(const void *chain, VkStructureType type);

/* A function that the layer stands in for. */
struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

#define HOOK(name, function)                       \
    {                                              \
        "vk" #name, (PFN_vkVoidFunction)(function) \
    }

/* Each ends with a NULL name. */
extern const struct hook plain_hooks[], queue_hooks[], wait_hooks[], present_hooks[];
