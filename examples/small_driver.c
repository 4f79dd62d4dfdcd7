/* A Vulkan driver that passes everything on to lavapipe, but has a discrete GPU's two heaps, of which the device-local
 * one is small. It offers VK_EXT_memory_budget, with a budget of three quarters of that heap.
 *
 *   SMALL_DRIVER_MIB    the device-local heap's size (default: 256). An allocation that does not fit fails
 *   SMALL_DRIVER_REAL   the other driver's library (default: lavapipe's). It must have one type of memory
 */

#include <vulkan/vk_icd.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define REAL(name) ((PFN_vk##name)real_##name)
#define BOTH_TYPES 0x3
#define LOCAL_TYPE 0
#define ALLOCATION_LIMIT 4096

/* X(name without "vk", its stand-in) */
#define FUNCTIONS(X)                                           \
    X(GetDeviceProcAddr, device_function)                      \
    X(EnumerateDeviceExtensionProperties, list_extensions)     \
    X(CreateDevice, create_device)                             \
    X(GetPhysicalDeviceMemoryProperties, describe)             \
    X(GetPhysicalDeviceMemoryProperties2, describe2)           \
    X(GetBufferMemoryRequirements, buffer_needs)               \
    X(GetImageMemoryRequirements, image_needs)                 \
    X(GetBufferMemoryRequirements2, buffer_needs2)             \
    X(GetImageMemoryRequirements2, image_needs2)               \
    X(GetDeviceBufferMemoryRequirements, planned_buffer_needs) \
    X(GetDeviceImageMemoryRequirements, planned_image_needs)   \
    X(AllocateMemory, allocate)                                \
    X(FreeMemory, release)

#define X(name, own) static PFN_vkVoidFunction real_##name;
FUNCTIONS(X)
#undef X

static PFN_vkGetInstanceProcAddr real_instance_function, real_physical_function;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VkDeviceSize heap_size, used;

static struct {
    VkDeviceMemory handle;
    VkDeviceSize size;
} locals[ALLOCATION_LIMIT];

static VKAPI_ATTR VkResult list_extensions(VkPhysicalDevice adapter, const char *layer, uint32_t *count,
                                           VkExtensionProperties *extensions)
{
    VkExtensionProperties all[512];
    uint32_t count_of_real = sizeof(all) / sizeof(*all) - 1, total = 0;

    REAL(EnumerateDeviceExtensionProperties)(adapter, layer, &count_of_real, all);

    /* A runtime leaves it to a driver with pageable memory to fall back. */
    for (uint32_t i = 0; i < count_of_real; i++) {
        if (strcmp(all[i].extensionName, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) != 0 &&
            strcmp(all[i].extensionName, VK_EXT_PAGEABLE_DEVICE_LOCAL_MEMORY_EXTENSION_NAME) != 0)
            all[total++] = all[i];
    }
    all[total++] = (VkExtensionProperties){VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
    if (!extensions || *count > total)
        *count = total;
    if (extensions)
        memcpy(extensions, all, *count * sizeof(*all));
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static VKAPI_ATTR VkResult create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                                         const VkAllocationCallbacks *allocator, VkDevice *device)
{
    const char *names[512];
    VkDeviceCreateInfo own = *info;

    own.ppEnabledExtensionNames = names;
    own.enabledExtensionCount = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount && i < sizeof(names) / sizeof(*names); i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) != 0)
            names[own.enabledExtensionCount++] = info->ppEnabledExtensionNames[i];
    }
    return REAL(CreateDevice)(adapter, &own, allocator, device);
}

static VKAPI_ATTR void describe(VkPhysicalDevice adapter, VkPhysicalDeviceMemoryProperties *properties)
{
    const VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

    REAL(GetPhysicalDeviceMemoryProperties)(adapter, properties);
    *properties = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 2,
        .memoryTypes = {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}, {visible, 1}},
        .memoryHeapCount = 2,
        .memoryHeaps = {{heap_size, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {properties->memoryHeaps[0].size}},
    };
}

static VKAPI_ATTR void describe2(VkPhysicalDevice adapter, VkPhysicalDeviceMemoryProperties2 *properties)
{
    describe(adapter, &properties->memoryProperties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)
            continue;
        *(VkPhysicalDeviceMemoryBudgetPropertiesEXT *)link = (VkPhysicalDeviceMemoryBudgetPropertiesEXT){
            link->sType, link->pNext, {heap_size / 4 * 3, properties->memoryProperties.memoryHeaps[1].size}, {used}};
    }
}

#define DEFINE_NEEDS(name, own, subject_type, needs_type, bits)                           \
    static VKAPI_ATTR void own(VkDevice device, subject_type subject, needs_type(*needs)) \
    {                                                                                     \
        REAL(name)(device, subject, needs);                                               \
        needs->bits = BOTH_TYPES;                                                         \
    }
#define DEFINE_NEEDS2(name, own, info_type) \
    DEFINE_NEEDS(name, own, const info_type *, VkMemoryRequirements2, memoryRequirements.memoryTypeBits)

DEFINE_NEEDS(GetBufferMemoryRequirements, buffer_needs, VkBuffer, VkMemoryRequirements, memoryTypeBits)
DEFINE_NEEDS(GetImageMemoryRequirements, image_needs, VkImage, VkMemoryRequirements, memoryTypeBits)
DEFINE_NEEDS2(GetBufferMemoryRequirements2, buffer_needs2, VkBufferMemoryRequirementsInfo2)
DEFINE_NEEDS2(GetImageMemoryRequirements2, image_needs2, VkImageMemoryRequirementsInfo2)
DEFINE_NEEDS2(GetDeviceBufferMemoryRequirements, planned_buffer_needs, VkDeviceBufferMemoryRequirements)
DEFINE_NEEDS2(GetDeviceImageMemoryRequirements, planned_image_needs, VkDeviceImageMemoryRequirements)

/* With the lock. ALLOCATION_LIMIT if there is none. */
static size_t find_local(VkDeviceMemory handle)
{
    size_t at = 0;

    while (at < ALLOCATION_LIMIT && locals[at].handle != handle)
        at++;
    return at;
}

static VKAPI_ATTR VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo own = *info;
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;

    own.memoryTypeIndex = 0;
    if (info->memoryTypeIndex != LOCAL_TYPE)
        return REAL(AllocateMemory)(device, &own, allocator, memory);
    pthread_mutex_lock(&lock);
    size_t at = find_local(VK_NULL_HANDLE);
    if (at < ALLOCATION_LIMIT && info->allocationSize <= heap_size - used)
        result = REAL(AllocateMemory)(device, &own, allocator, memory);
    if (result == VK_SUCCESS) {
        locals[at].handle = *memory;
        locals[at].size = info->allocationSize;
        used += info->allocationSize;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static VKAPI_ATTR void release(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    pthread_mutex_lock(&lock);
    size_t at = memory ? find_local(memory) : ALLOCATION_LIMIT;
    if (at < ALLOCATION_LIMIT) {
        used -= locals[at].size;
        locals[at].handle = VK_NULL_HANDLE;
    }
    pthread_mutex_unlock(&lock);
    REAL(FreeMemory)(device, memory, allocator);
}

static VKAPI_ATTR PFN_vkVoidFunction device_function(VkDevice device, const char *name);

static PFN_vkVoidFunction stand_in(const char *name, PFN_vkVoidFunction real)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction own, *real;
    } functions[] = {
#define X(name, own) {"vk" #name, (PFN_vkVoidFunction)(own), &real_##name},
        FUNCTIONS(X)
#undef X
    };

    for (size_t i = 0; real && i < sizeof(functions) / sizeof(*functions); i++) {
        size_t length = strlen(functions[i].name);

        if (!strncmp(name, functions[i].name, length) && (!name[length] || !strcmp(name + length, "KHR"))) {
            *functions[i].real = real;
            return functions[i].own;
        }
    }
    return real;
}

static VKAPI_ATTR PFN_vkVoidFunction device_function(VkDevice device, const char *name)
{
    return stand_in(name, REAL(GetDeviceProcAddr)(device, name));
}

EXPORT VKAPI_ATTR PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    return real_instance_function ? stand_in(pName, real_instance_function(instance, pName)) : NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): some headers misspell it */
EXPORT VKAPI_ATTR PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *pName)
{
    return real_physical_function ? stand_in(pName, real_physical_function(instance, pName)) : NULL;
}

EXPORT VKAPI_ATTR VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    const char *path = getenv("SMALL_DRIVER_REAL"), *size = getenv("SMALL_DRIVER_MIB");
    void *real = dlopen(path ? path : "libvulkan_lvp.so", RTLD_NOW | RTLD_LOCAL);

    if (!real)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    heap_size = (size ? strtoull(size, NULL, 10) : 256) << 20;
    real_instance_function = (PFN_vkGetInstanceProcAddr)dlsym(real, "vk_icdGetInstanceProcAddr");
    real_physical_function = (PFN_vkGetInstanceProcAddr)dlsym(real, "vk_icdGetPhysicalDeviceProcAddr");
    return ((PFN_vkNegotiateLoaderICDInterfaceVersion)dlsym(real, "vk_icdNegotiateLoaderICDInterfaceVersion"))(
        pVersion);
}
