/* A Vulkan layer that makes any driver need more memory for textures, by rounding their widths up to 128.
 * The demo and the tests use it as "another driver". It breaks sampling, so it is no use for a real game. */
#include <string.h>
#include <vulkan/vk_layer.h>

#define WIDTH_UNIT 128

/* A process of the demo has one driver, so one chain is enough. */
static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;

PFN_vkVoidFunction wide_instance_function(VkInstance instance, const char *name);
PFN_vkVoidFunction wide_device_function(VkDevice device, const char *name);

static VkImageCreateInfo widened(VkImageCreateInfo info)
{
    if (info.tiling == VK_IMAGE_TILING_OPTIMAL && info.imageType != VK_IMAGE_TYPE_1D && info.extent.width > 1 &&
        !(info.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT))
        info.extent.width += -info.extent.width % WIDTH_UNIT;
    return info;
}

static VkResult create_image(VkDevice device, const VkImageCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkImage *image)
{
    VkImageCreateInfo wide = widened(*info);
    return ((PFN_vkCreateImage)next_device_function(device, "vkCreateImage"))(device, &wide, allocator, image);
}

static void get_requirements(VkDevice device, const VkDeviceImageMemoryRequirements *query,
                             VkMemoryRequirements2 *answer)
{
    PFN_vkVoidFunction next = next_device_function(device, "vkGetDeviceImageMemoryRequirements");
    VkImageCreateInfo wide = widened(*query->pCreateInfo);
    VkDeviceImageMemoryRequirements wide_query = *query;

    wide_query.pCreateInfo = &wide;
    next = next ? next : next_device_function(device, "vkGetDeviceImageMemoryRequirementsKHR");
    ((PFN_vkGetDeviceImageMemoryRequirements)next)(device, &wide_query, answer);
}

/* The loader's record of the layers below this one. Both kinds of record start alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *record = chain;

    while (record->sType != type || record->function != VK_LAYER_LINK_INFO)
        record = record->pNext;
    return (void *)record;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);

    next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return ((PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance"))(info, allocator, instance);
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    PFN_vkCreateDevice next =
        (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(NULL, "vkCreateDevice");

    next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return next(gpu, info, allocator, device);
}

static PFN_vkVoidFunction own_function(const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } functions[] = {
        {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
        {"vkCreateImage", (PFN_vkVoidFunction)create_image},
        {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
        {"vkGetDeviceImageMemoryRequirements", (PFN_vkVoidFunction)get_requirements},
        {"vkGetDeviceImageMemoryRequirementsKHR", (PFN_vkVoidFunction)get_requirements},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)wide_device_function},
        {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)wide_instance_function},
    };

    for (size_t i = 0; i < sizeof(functions) / sizeof(functions[0]); i++) {
        if (!strcmp(name, functions[i].name))
            return functions[i].function;
    }
    return NULL;
}

PFN_vkVoidFunction wide_device_function(VkDevice device, const char *name)
{
    PFN_vkVoidFunction own = own_function(name), next = next_device_function(device, name);
    return own && next ? own : next;
}

PFN_vkVoidFunction wide_instance_function(VkInstance instance, const char *name)
{
    PFN_vkVoidFunction own = own_function(name);
    return own || !next_instance_function ? own : next_instance_function(instance, name);
}
