#include "win/recorder/d3d12/runtime.h"

#include "win/hook/module.h"

#include <string.h>

#define FEATURE_OPTIONS16 45
#define VERSION_TEXT_LIMIT 64
#define VERSION_INFO_OFFSET 40 /* of VS_FIXEDFILEINFO in its resource */

#define VULKAN_PROPERTIES_2 1000059001
#define VULKAN_DRIVER_PROPERTIES 1000196000
#define VULKAN_NAME_SIZE 256
#define VULKAN_GRAPHICS_OR_COMPUTE 0x3
#define VULKAN_FAMILY_LIMIT 16

/* vkd3d-proton's ID3D12DXVKInteropDevice. */
struct interop_vtable {
    IUnknownVtbl unknown;
    void *GetDXGIAdapter, *GetInstanceExtensions, *GetDeviceExtensions, *GetDeviceFeatures;
    HRESULT(WINAPI *GetVulkanHandles)(void *self, void **instance, void **physical_device, void **device);
};

/* Its ID3D12DeviceExt1, which is older than its use of transfer queues. */
static const IID extension_iid = {0x099a73fd, 0x2199, 0x4f45, {0xbf, 0x48, 0x0e, 0xb8, 0x6f, 0x6f, 0xdb, 0x65}};

struct extension_vtable {
    IUnknownVtbl unknown;
    void *first_version[7], *CreateResourceFromBorrowedHandle;
    HRESULT(WINAPI *GetVulkanQueueInfoEx)
    (void *self, ID3D12CommandQueue *queue, void **vulkan_queue, UINT32 *index, UINT32 *flags, UINT32 *family);
};

/* VkQueueFamilyProperties. */
struct vulkan_family {
    uint32_t flags, queue_count, timestamp_bits, granularity[3];
};

/* VkPhysicalDeviceDriverProperties, and the start of VkPhysicalDeviceProperties2 with room for the rest. */
struct vulkan_driver {
    uint32_t type;
    void *next;
    uint32_t id;
    char name[VULKAN_NAME_SIZE], info[VULKAN_NAME_SIZE];
    uint8_t conformance[4];
};

struct vulkan_properties {
    uint32_t type;
    void *next;
    uint32_t api_version, driver_version, vendor, device, device_type;
    char name[VULKAN_NAME_SIZE];
    uint64_t rest[128];
};

struct vulkan_handles {
    void *instance, *physical_device;
};

/* NULL if it is absent. */
static void *vulkan_function(struct vulkan_handles vulkan, const char *name)
{
    void *(WINAPI * find)(void *, const char *) =
        module_export(GetModuleHandleW(L"winevulkan.dll"), "vkGetInstanceProcAddr");

    return find && vulkan.instance ? find(vulkan.instance, name) : NULL;
}

static void describe_vulkan(struct vulkan_handles vulkan, struct device_facts *facts)
{
    void(WINAPI * get)(void *, struct vulkan_properties *) =
        vulkan_function(vulkan, "vkGetPhysicalDeviceProperties2KHR");
    struct vulkan_driver driver = {VULKAN_DRIVER_PROPERTIES};
    struct vulkan_properties properties = {VULKAN_PROPERTIES_2, &driver};

    if (!get && !(get = vulkan_function(vulkan, "vkGetPhysicalDeviceProperties2")))
        return;
    get(vulkan.physical_device, &properties);
    if (*properties.name)
        snprintf(facts->gpu, sizeof(facts->gpu), "%.*s", VULKAN_NAME_SIZE, properties.name);
    if (*driver.name)
        snprintf(facts->driver, sizeof(facts->driver), "%.*s %.*s", VULKAN_NAME_SIZE, driver.name, VULKAN_NAME_SIZE,
                 driver.info);
}

/* A text such as "2.14.1" among the few that come before `end`. */
static const char *version_before(const char *end)
{
    for (const char *text = end - 1; text > end - VERSION_TEXT_LIMIT; text--) {
        size_t digits = strspn(text, "0123456789");

        if (!text[-1] && digits && text[digits] == '.')
            return text;
    }
    return NULL;
}

/* It exports no version. Its compiler puts the text of one just before the message that logs it. */
static const char *proton_version(HMODULE module)
{
    static const char message[] = "vkd3d-proton - applicationVersion";
    const char *base = (const char *)module;
    const IMAGE_NT_HEADERS *headers = (const void *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);

    for (unsigned i = 0; i < headers->FileHeader.NumberOfSections; i++, section++) {
        size_t size =
            strncmp((const char *)section->Name, ".rdata", sizeof(section->Name)) ? 0 : section->Misc.VirtualSize;

        for (size_t at = VERSION_TEXT_LIMIT; at + sizeof(message) < size; at++) {
            const char *text = base + section->VirtualAddress + at;

            if (*text == *message && !memcmp(text, message, strlen(message)))
                return version_before(text);
        }
    }
    return NULL;
}

static void describe_proton(ID3D12Device *device, struct device_facts *facts)
{
    IUnknown *interop = com_query(device, &proton_interop_iid);
    HMODULE module = hook_home(device);
    const char *version = module ? proton_version(module) : NULL;
    struct vulkan_handles vulkan = {0};
    void *vulkan_device;

    snprintf(facts->runtime, sizeof(facts->runtime), "vkd3d-proton%s%s", version ? " " : "", version ? version : "");
    if (interop &&
        SUCCEEDED(((struct interop_vtable *)interop->lpVtbl)
                      ->GetVulkanHandles(interop, &vulkan.instance, &vulkan.physical_device, &vulkan_device)))
        describe_vulkan(vulkan, facts);
    com_release(interop);
}

enum runtime_kind runtime_kind(ID3D12Device *device)
{
    if (module_export(hook_home(device), "vkd3d_create_device"))
        return RUNTIME_WINE;
    IUnknown *interop = com_query(device, &proton_interop_iid);
    com_release(interop);
    return interop ? RUNTIME_PROTON : RUNTIME_MICROSOFT;
}

static struct vulkan_handles wine_handles(ID3D12Device *device)
{
    HMODULE module = hook_home(device);
    void *(*get_owner)(ID3D12Device *) = module_export(module, "vkd3d_instance_from_device");
    void *(*get_instance)(void *) = module_export(module, "vkd3d_instance_get_vk_instance");
    void *(*get_physical_device)(ID3D12Device *) = module_export(module, "vkd3d_get_vk_physical_device");

    if (!get_owner || !get_instance || !get_physical_device)
        return (struct vulkan_handles){0};
    return (struct vulkan_handles){get_instance(get_owner(device)), get_physical_device(device)};
}

static void describe_wine(ID3D12Device *device, struct device_facts *facts)
{
    const char *(*get_version)(unsigned *, unsigned *) = module_export(hook_home(device), "vkd3d_shader_get_version");
    unsigned major, minor;

    if (get_version && get_version(&major, &minor))
        snprintf(facts->runtime, sizeof(facts->runtime), "Wine's vkd3d %u.%u", major, minor);
    else
        strcpy(facts->runtime, "Wine's vkd3d");
    describe_vulkan(wine_handles(device), facts);
}

/* With the Agility SDK, this is the version that the game ships. */
static void describe_microsoft(ID3D12Device *device, struct device_facts *facts)
{
    HMODULE core = GetModuleHandleW(L"D3D12Core.dll"), module = core ? core : hook_home(device);
    HRSRC found = module ? FindResource(module, MAKEINTRESOURCE(VS_VERSION_INFO), RT_VERSION) : NULL;
    bool is_whole = found && SizeofResource(module, found) >= VERSION_INFO_OFFSET + sizeof(VS_FIXEDFILEINFO);
    const char *resource = is_whole ? LockResource(LoadResource(module, found)) : NULL;
    const VS_FIXEDFILEINFO *info = resource ? (const void *)(resource + VERSION_INFO_OFFSET) : NULL;

    if (info && info->dwSignature == (DWORD)VS_FFI_SIGNATURE) {
        snprintf(facts->runtime, sizeof(facts->runtime), "Direct3D 12 %u.%u.%u.%u", HIWORD(info->dwFileVersionMS),
                 LOWORD(info->dwFileVersionMS), HIWORD(info->dwFileVersionLS), LOWORD(info->dwFileVersionLS));
    } else {
        strcpy(facts->runtime, "unknown");
    }
}

/* A card offers upload heaps in its own memory only with resizable BAR. Their absence may have other causes. */
static bool has_resizable_bar(ID3D12Device *device)
{
    D3D12_FEATURE_DATA_ARCHITECTURE architecture = {0};
    struct {
        BOOL dynamic_depth_bias, gpu_upload_heap;
    } options = {0};

    ID3D12Device_CheckFeatureSupport(device, D3D12_FEATURE_ARCHITECTURE, &architecture, sizeof(architecture));
    return !architecture.UMA &&
           SUCCEEDED(ID3D12Device_CheckFeatureSupport(device, FEATURE_OPTIONS16, &options, sizeof(options))) &&
           options.gpu_upload_heap;
}

void runtime_describe(ID3D12Device *device, struct device_facts *facts)
{
    enum runtime_kind kind = runtime_kind(device);

    if (kind == RUNTIME_PROTON)
        describe_proton(device, facts);
    else if (kind == RUNTIME_WINE)
        describe_wine(device, facts);
    else
        describe_microsoft(device, facts);
    facts->has_resizable_bar = kind != RUNTIME_WINE && has_resizable_bar(device);
}

static uint32_t wine_queue_flags(ID3D12Device *device, ID3D12CommandQueue *queue)
{
    struct vulkan_handles vulkan = wine_handles(device);
    uint32_t (*get_family)(ID3D12CommandQueue *) = module_export(hook_home(device), "vkd3d_get_vk_queue_family_index");
    void(WINAPI * get_families)(void *, uint32_t *, struct vulkan_family *) =
        vulkan_function(vulkan, "vkGetPhysicalDeviceQueueFamilyProperties");
    struct vulkan_family families[VULKAN_FAMILY_LIMIT];
    uint32_t count = COUNT_OF(families);

    if (!get_family || !get_families)
        return 0;
    get_families(vulkan.physical_device, &count, families);
    return get_family(queue) < count ? families[get_family(queue)].flags : 0;
}

static uint32_t proton_queue_flags(ID3D12Device *device, ID3D12CommandQueue *queue)
{
    IUnknown *extension = com_query(device, &extension_iid);
    UINT32 index, flags = VULKAN_GRAPHICS_OR_COMPUTE, family;
    void *vulkan_queue;

    if (extension)
        ((struct extension_vtable *)extension->lpVtbl)
            ->GetVulkanQueueInfoEx(extension, queue, &vulkan_queue, &index, &flags, &family);
    com_release(extension);
    return flags;
}

bool runtime_queue_only_transfers(ID3D12Device *device, ID3D12CommandQueue *queue)
{
    enum runtime_kind kind = runtime_kind(device);

    if (kind == RUNTIME_MICROSOFT)
        return false;
    uint32_t flags = kind == RUNTIME_WINE ? wine_queue_flags(device, queue) : proton_queue_flags(device, queue);
    return !(flags & VULKAN_GRAPHICS_OR_COMPUTE);
}
