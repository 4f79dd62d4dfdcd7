#include "win/recorder/d3d12/runtime.h"

#include "win/hook/module.h"

#include <string.h>

#define FEATURE_OPTIONS16 45
#define VERSION_TEXT_LIMIT 64
#define VERSION_INFO_OFFSET 40 /* of VS_FIXEDFILEINFO in its resource */

#define VULKAN_PROPERTIES_2 1000059001
#define VULKAN_DRIVER_PROPERTIES 1000196000
#define VULKAN_NAME_SIZE 256

/* vkd3d-proton's ID3D12DXVKInteropDevice. */
struct interop_vtable {
    IUnknownVtbl unknown;
    void *GetDXGIAdapter, *GetInstanceExtensions, *GetDeviceExtensions, *GetDeviceFeatures;
    HRESULT(WINAPI *GetVulkanHandles)(void *self, void **instance, void **physical_device, void **device);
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

static void describe_vulkan(void *instance, void *physical_device)
{
    void *(WINAPI * find)(void *, const char *) =
        module_export(GetModuleHandleW(L"winevulkan.dll"), "vkGetInstanceProcAddr");
    void(WINAPI * get)(void *, struct vulkan_properties *) = NULL;
    struct vulkan_driver driver = {VULKAN_DRIVER_PROPERTIES};
    struct vulkan_properties properties = {VULKAN_PROPERTIES_2, &driver};

    if (!find || (!(get = find(instance, "vkGetPhysicalDeviceProperties2KHR")) &&
                  !(get = find(instance, "vkGetPhysicalDeviceProperties2"))))
        return;
    get(physical_device, &properties);
    if (*properties.name)
        recorder_setting("gpu", "%.*s", VULKAN_NAME_SIZE, properties.name);
    if (*driver.name)
        recorder_setting("driver", "%.*s %.*s", VULKAN_NAME_SIZE, driver.name, VULKAN_NAME_SIZE, driver.info);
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

static void describe_proton(ID3D12Device *device, IUnknown *interop)
{
    HMODULE module = hook_home(device);
    const char *version = module ? proton_version(module) : NULL;
    void *instance, *physical_device, *vulkan_device;

    recorder_setting("runtime", "vkd3d-proton%s%s", version ? " " : "", version ? version : "");
    if (SUCCEEDED(((struct interop_vtable *)interop->lpVtbl)
                      ->GetVulkanHandles(interop, &instance, &physical_device, &vulkan_device)))
        describe_vulkan(instance, physical_device);
}

bool runtime_is_wine(ID3D12Device *device)
{
    return module_export(hook_home(device), "vkd3d_create_device") != NULL;
}

static void describe_wine(ID3D12Device *device)
{
    HMODULE module = hook_home(device);
    const char *(*get_version)(unsigned *, unsigned *) = module_export(module, "vkd3d_shader_get_version");
    void *(*get_owner)(ID3D12Device *) = module_export(module, "vkd3d_instance_from_device");
    void *(*get_instance)(void *) = module_export(module, "vkd3d_instance_get_vk_instance");
    void *(*get_physical_device)(ID3D12Device *) = module_export(module, "vkd3d_get_vk_physical_device");
    unsigned major, minor;

    if (get_version && get_version(&major, &minor))
        recorder_setting("runtime", "Wine's vkd3d %u.%u", major, minor);
    else
        recorder_setting("runtime", "Wine's vkd3d");
    if (get_owner && get_instance && get_physical_device)
        describe_vulkan(get_instance(get_owner(device)), get_physical_device(device));
}

/* With the Agility SDK, this is the version that the game ships. */
static void describe_microsoft(ID3D12Device *device)
{
    HMODULE core = GetModuleHandleW(L"D3D12Core.dll"), module = core ? core : hook_home(device);
    HRSRC found = module ? FindResource(module, MAKEINTRESOURCE(VS_VERSION_INFO), RT_VERSION) : NULL;
    bool is_whole = found && SizeofResource(module, found) >= VERSION_INFO_OFFSET + sizeof(VS_FIXEDFILEINFO);
    const char *resource = is_whole ? LockResource(LoadResource(module, found)) : NULL;
    const VS_FIXEDFILEINFO *info = resource ? (const void *)(resource + VERSION_INFO_OFFSET) : NULL;

    if (info && info->dwSignature == (DWORD)VS_FFI_SIGNATURE) {
        recorder_setting("runtime", "Direct3D 12 %u.%u.%u.%u", HIWORD(info->dwFileVersionMS),
                         LOWORD(info->dwFileVersionMS), HIWORD(info->dwFileVersionLS), LOWORD(info->dwFileVersionLS));
    } else {
        recorder_setting("runtime", "unknown");
    }
}

/* A card offers upload heaps in its own memory only with resizable BAR. Their absence may have other causes. */
static void describe_bar(ID3D12Device *device)
{
    D3D12_FEATURE_DATA_ARCHITECTURE architecture = {0};
    struct {
        BOOL dynamic_depth_bias, gpu_upload_heap;
    } options = {0};

    ID3D12Device_CheckFeatureSupport(device, D3D12_FEATURE_ARCHITECTURE, &architecture, sizeof(architecture));
    if (!architecture.UMA && !runtime_is_wine(device) &&
        SUCCEEDED(ID3D12Device_CheckFeatureSupport(device, FEATURE_OPTIONS16, &options, sizeof(options))) &&
        options.gpu_upload_heap)
        recorder_setting("resizable_bar", "on");
}

void runtime_describe(ID3D12Device *device)
{
    IUnknown *interop = runtime_is_wine(device) ? NULL : com_query(device, &proton_interop_iid);

    recorder_setting("api", "Direct3D 12");
    if (interop)
        describe_proton(device, interop);
    else if (runtime_is_wine(device))
        describe_wine(device);
    else
        describe_microsoft(device);
    com_release(interop);
    describe_bar(device);
}
