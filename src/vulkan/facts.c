#include "vulkan/facts.h"

#include "base/variables.h"
#include "vulkan/output.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEY_LIMIT 128

struct layer_names {
    const struct instance *instance;
    const char *items[LAYER_LIMIT];
    size_t count;
};

static bool has_symbol(const struct dl_phdr_info *module, const char *part)
{
    ElfW(Addr) names = 0;
    size_t size = 0;

    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        if (segment->p_type != PT_DYNAMIC)
            continue;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        for (const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + segment->p_vaddr); entry->d_tag; entry++) {
            names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
            size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
        }
    }
    /* The dynamic linker leaves an offset there if the segment cannot be written. */
    names += names < module->dlpi_addr ? module->dlpi_addr : 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return names && size && memmem((const void *)names, size, part, strlen(part) + 1);
}

static bool is_below(const struct dl_phdr_info *module, const struct instance *instance)
{
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        for (size_t i = 0; segment->p_type == PT_LOAD && i < LAYER_LIMIT; i++) {
            if (instance->layers_below[i] - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
                return true;
        }
    }
    return false;
}

/* The loader tells a layer nothing of those above it, so they are known by what their libraries export. */
static int add_layer(struct dl_phdr_info *module, size_t size, void *context)
{
    static const char *const others[] = {"libvulkan.so", "winevulkan.", "win32u.", "libdxparity_vulkan."};
    struct layer_names *layers = context;
    const char *name = strrchr(module->dlpi_name, '/');

    (void)size;
    for (size_t i = 0; name && i < COUNT_OF(others); i++)
        name = strncmp(name + 1, others[i], strlen(others[i])) != 0 ? name : NULL;
    if (name && !has_symbol(module, "vk_icdGetInstanceProcAddr") &&
        (is_below(module, layers->instance) || has_symbol(module, "vkNegotiateLoaderLayerInterfaceVersion") ||
         has_symbol(module, "GetDeviceProcAddr")))
        layers->items[layers->count++] = name + 1;
    return layers->count == LAYER_LIMIT;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void describe_layers(const struct device *device)
{
    struct layer_names layers = {device->instance};
    char list[1024] = "";

    dl_iterate_phdr(add_layer, &layers);
    qsort(layers.items, layers.count, sizeof(*layers.items), compare_names);
    for (size_t i = 0; i < layers.count; i++)
        snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%s", i ? ", " : "", layers.items[i]);
    output_setting(device, "vulkan_layers", "%s", layers.count ? list : "none");
}

static void describe_variables(const struct device *device)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        char key[KEY_LIMIT];

        snprintf(key, sizeof(key), "env.%.*s", equals ? (int)(equals - *entry) : 0, *entry);
        const char *name = key + strlen("env.");
        if (equals && variable_is_of_graphics(name) &&
            (device->slot->reader == CHANNEL_LAUNCHER || !strncmp(name, "VK_", strlen("VK_"))))
            output_setting(device, key, "%s", variable_shareable_value(name, equals + 1).text);
    }
}

static void describe_driver(const struct device *device)
{
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    const VkPhysicalDeviceProperties *basic = &all.properties;
    const struct instance *instance = device->instance;

    NEXT(instance, GetPhysicalDeviceProperties)(device->adapter, &all.properties);
    PFN_vkGetPhysicalDeviceProperties2 get_all = instance->api_version >= VK_API_VERSION_1_1
                                                     ? NEXT(instance, GetPhysicalDeviceProperties2)
                                                     : NEXT(instance, GetPhysicalDeviceProperties2KHR);
    if (get_all && basic->apiVersion >= VK_API_VERSION_1_2)
        get_all(device->adapter, &all);
    if (*driver.driverName)
        output_setting(device, "vulkan_driver", "%s %s", driver.driverName, driver.driverInfo);
    else
        output_setting(device, "vulkan_driver", "version 0x%x", basic->driverVersion);
    output_setting(device, "vulkan_device", "%s", basic->deviceName);
    if (device->slot->reader == CHANNEL_LAUNCHER)
        output_setting(device, "gpu", "%s", basic->deviceName);
}

void facts_describe_device(struct device *device)
{
    uint32_t session = output_session(device);

    if (!session || device->described_session == session ||
        atomic_exchange(&device->described_session, session) == session)
        return;
    output_setting(device, DXP_KEY_VULKAN, "layer");
    describe_driver(device);
    describe_layers(device);
    describe_variables(device);
}

void facts_describe_swap_chain(struct device *device, struct swap_chain *swap_chain)
{
    static const char *const modes[] = {"immediate", "mailbox", "fifo", "fifo relaxed"};
    uint32_t session = output_session(device);

    if (!session || swap_chain->described_session == session)
        return;
    swap_chain->described_session = session;

    /* Of several devices, the one that presents counts. */
    describe_driver(device);
    if (swap_chain->mode < COUNT_OF(modes))
        output_setting(device, "vulkan_present_mode", "%s", modes[swap_chain->mode]);
    else
        output_setting(device, "vulkan_present_mode", "%u", swap_chain->mode);
    output_setting(device, "vulkan_images", "%u", swap_chain->least_images);
    if (device->slot->reader == CHANNEL_LAUNCHER)
        output_setting(device, "resolution", "%ux%u", swap_chain->size.width, swap_chain->size.height);
}
