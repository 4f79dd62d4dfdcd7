/* What the loader asks of a layer. */
#include "vulkan/layer.h"

#include "vulkan/gpu_timer.h"
#include "vulkan/memory.h"
#include "vulkan/output.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LIMIT 64

_Atomic(struct dispatchable *) layer_devices;
static _Atomic(struct dispatchable *) instances;

/* Zeroed, and not to be found until it is given its key. */
static void *dispatchable_take(_Atomic(struct dispatchable *) *list, size_t size)
{
    static const char taken;
    struct dispatchable *object;

    for (object = *list; object; object = object->next) {
        const void *unused = NULL;
        if (atomic_compare_exchange_strong(&object->key, &unused, &taken))
            return (struct dispatchable *)memset(object + 1, 0, size - sizeof(*object)) - 1;
    }
    if (!(object = calloc(1, size)))
        return NULL;
    object->key = &taken;
    object->next = *list;
    while (!atomic_compare_exchange_weak(list, &object->next, object))
        continue;
    return object;
}

static struct instance *instance_of(const void *handle)
{
    return handle ? (struct instance *)dispatchable_find(instances, handle) : NULL;
}

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;

    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

bool adapter_offers(const struct device *device, const char *extension)
{
    PFN_vkEnumerateDeviceExtensionProperties list = NEXT(device->instance, EnumerateDeviceExtensionProperties);
    uint32_t count = 0;
    bool found = false;

    list(device->adapter, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof(*extensions));
    if (extensions && list(device->adapter, NULL, &count, extensions) >= 0) {
        for (uint32_t i = 0; i < count; i++)
            found |= !strcmp(extensions[i].extensionName, extension);
    }
    free(extensions);
    return found;
}

/* The loader's structures for instances and for devices start alike. */
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info = chain_find(chain, type);

    while (info && info->function != function)
        info = chain_find(info->pNext, type);
    return (void *)info;
}

static VKAPI_ATTR VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                           VkInstance *handle)
{
    VkLayerInstanceCreateInfo *loader =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    struct instance *instance = loader ? dispatchable_take(&instances, sizeof(*instance)) : NULL;
    const VkApplicationInfo *program = info->pApplicationInfo;

    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->next_function = loader->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    instance->next_physical_function = loader->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr;
    size_t depth = 0;
    for (const VkLayerInstanceLink *link = loader->u.pLayerInfo; link && depth < LAYER_LIMIT; link = link->pNext)
        instance->layers_below[depth++] = (uintptr_t)link->pfnNextGetInstanceProcAddr;
    instance->api_version = program ? program->apiVersion : 0;
    if (program && program->pEngineName)
        snprintf(instance->engine, sizeof(instance->engine), "%.40s %u.%u.%u", program->pEngineName,
                 VK_API_VERSION_MAJOR(program->engineVersion), VK_API_VERSION_MINOR(program->engineVersion),
                 VK_API_VERSION_PATCH(program->engineVersion));
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;

    VkResult result =
        ((PFN_vkCreateInstance)instance->next_function(NULL, "vkCreateInstance"))(info, allocator, handle);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
#define X(name) instance->next.name = instance->next_function(*handle, "vk" #name);
        INSTANCE_FUNCTIONS(X)
#undef X
    }
    instance->base.key = result == VK_SUCCESS ? *(void **)*handle : NULL;
    return result;
}

static VKAPI_ATTR void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_of(handle);

    if (!instance)
        return;
    PFN_vkDestroyInstance destroy = NEXT(instance, DestroyInstance);
    instance->base.key = NULL;
    destroy(handle, allocator);
}

/* A function that became part of Vulkan may be there only under its extension's name. */
static PFN_vkVoidFunction find_next(const struct device *device, const char *name)
{
    PFN_vkVoidFunction function = device->next_function(device->handle, name);
    size_t stem = strlen(name) - (strstr(name, "EXT") || strstr(name, "KHR") ? strlen("KHR") : 0);
    static const char *const suffixes[] = {"KHR", "EXT"};
    char alias[NAME_LIMIT];

    for (size_t i = 0; !function && i < COUNT_OF(suffixes); i++) {
        snprintf(alias, sizeof(alias), "%.*s%s", (int)stem, name, suffixes[i]);
        function = device->next_function(device->handle, alias);
    }
    return function;
}

static void find_next_functions(struct device *device)
{
#define X(number, name, role) device->next.name = find_next(device, "vk" #name);
    DXP_VULKAN_FUNCTIONS(X)
#undef X
#define X(name, count) device->next.name = find_next(device, "vk" #name);
    COUNTED_FUNCTIONS(X)
#undef X
#define X(name) device->next.name = find_next(device, "vk" #name);
    OWN_FUNCTIONS(X)
#undef X
}

static VKAPI_ATTR VkResult create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                                         const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *loader = find_loader_info(info->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback = find_loader_info(info->pNext, type, VK_LOADER_DATA_CALLBACK);
    struct instance *instance = instance_of(adapter);
    struct device *device = loader && instance ? dispatchable_take(&layer_devices, sizeof(*device)) : NULL;
    VkDeviceCreateInfo own = *info;

    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)loader->u.pLayerInfo->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    device->adapter = adapter;
    device->instance = instance;
    device->next_function = loader->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;
    device->slot = output_open_slot();
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;

    void *extensions = device->slot ? gpu_timer_ask_for_clock(device, &own) : NULL;
    VkResult result = create(adapter, &own, allocator, handle);
    free(extensions);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        find_next_functions(device);
        if (device->slot)
            memory_open(device);
    }
    device->base.key = result == VK_SUCCESS ? *(void **)*handle : NULL;
    return result;
}

static VKAPI_ATTR void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? device_of(handle) : NULL;

    if (!device)
        return;
    PFN_vkDestroyDevice destroy = NEXT(device, DestroyDevice);
    gpu_timers_destroy(device);
    memory_close(device);
    device->base.key = NULL;
    destroy(handle, allocator);
}

static PFN_vkVoidFunction find_hook(const struct hook *hooks, const char *name)
{
    for (; hooks->name; hooks++) {
        size_t length = strlen(hooks->name);
        if (!strncmp(name, hooks->name, length) &&
            (!name[length] || !strcmp(name + length, "KHR") || !strcmp(name + length, "EXT")))
            return hooks->function;
    }
    return NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction device_function(VkDevice handle, const char *name)
{
    static const struct hook own_hooks[] = {
        HOOK(GetDeviceProcAddr, device_function), HOOK(DestroyDevice, destroy_device), {0}};
    static const struct hook *const tables[] = {plain_hooks, queue_hooks, wait_hooks, present_hooks, memory_hooks};
    const struct device *device = handle ? device_of(handle) : NULL;
    PFN_vkVoidFunction next = device ? device->next_function(handle, name) : NULL, hook = find_hook(own_hooks, name);

    for (size_t i = 0; !hook && next && device->slot && i < COUNT_OF(tables); i++)
        hook = find_hook(tables[i], name);
    return hook ? hook : next;
}

static VKAPI_ATTR PFN_vkVoidFunction instance_function(VkInstance handle, const char *name)
{
    static const struct hook hooks[] = {
        HOOK(GetInstanceProcAddr, instance_function), HOOK(CreateInstance, create_instance),
        HOOK(DestroyInstance, destroy_instance),      HOOK(CreateDevice, create_device),
        HOOK(GetDeviceProcAddr, device_function),     {0}};
    const struct instance *instance = instance_of(handle);
    PFN_vkVoidFunction hook = find_hook(hooks, name);

    return hook || !instance ? hook : instance->next_function(handle, name);
}

static VKAPI_ATTR PFN_vkVoidFunction physical_function(VkInstance handle, const char *name)
{
    const struct instance *instance = instance_of(handle);

    return instance && instance->next_physical_function ? instance->next_physical_function(handle, name) : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = CURRENT_LOADER_LAYER_INTERFACE_VERSION;
    pVersionStruct->pfnGetInstanceProcAddr = instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = physical_function;
    return VK_SUCCESS;
}
