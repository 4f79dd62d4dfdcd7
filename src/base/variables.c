#include "base/variables.h"

#include "base/text.h"

#include <string.h>

#define HIDDEN "(set)"
#define HIDDEN_PATH "(path)"

/* Other products share prefixes such as PROTON_ and VK_, so a prefix never lets a value through. */
static const char known_names[] =
    "VKD3D_CONFIG VKD3D_DEBUG VKD3D_SHADER_DEBUG VKD3D_DISABLE_EXTENSIONS VKD3D_FEATURE_LEVEL VKD3D_SHADER_MODEL "
    "VKD3D_FRAME_RATE VKD3D_LIMIT_TESS_FACTORS VKD3D_SWAPCHAIN_PRESENT_MODE VKD3D_SWAPCHAIN_LATENCY_FRAMES "
    "VKD3D_SWAPCHAIN_IMAGES VKD3D_VULKAN_DEVICE VKD3D_FILTER_DEVICE_NAME VKD3D_SHADER_CACHE_PATH "
    "VKD3D_AUTO_CAPTURE_SHADER VKD3D_SHADER_OVERRIDE VKD3D_SHADER_QUIRKS VKD3D_SHADER_DUMP_PATH "
    "VKD3D_DESCRIPTOR_QA_LOG VKD3D_QUEUE_PROFILE VKD3D_QUEUE_PROFILE_ABSOLUTE VKD3D_TIMESTAMP_PROFILE "
    "DXVK_CONFIG DXVK_CONFIG_FILE DXVK_DEBUG DXVK_FRAME_RATE DXVK_HUD DXVK_HDR DXVK_LOG_LEVEL DXVK_ENABLE_NVAPI "
    "DXVK_FILTER_DEVICE_NAME DXVK_ASYNC DXVK_STATE_CACHE "
    "PROTON_LOG PROTON_USE_WINED3D PROTON_NO_ESYNC PROTON_NO_FSYNC PROTON_NO_NTSYNC PROTON_USE_NTSYNC "
    "PROTON_ENABLE_NVAPI PROTON_DISABLE_NVAPI PROTON_HIDE_NVIDIA_GPU PROTON_ENABLE_WAYLAND PROTON_ENABLE_HDR "
    "PROTON_FORCE_LARGE_ADDRESS_AWARE PROTON_HEAP_DELAY_FREE PROTON_NO_WRITE_WATCH PROTON_CPU_TOPOLOGY "
    "VK_DRIVER_FILES VK_ICD_FILENAMES VK_INSTANCE_LAYERS VK_LOADER_LAYERS_ENABLE VK_LOADER_LAYERS_DISABLE "
    "MESA_VK_WSI_PRESENT_MODE MESA_VK_DEVICE_SELECT MESA_VK_TRACE MESA_SHADER_CACHE_DISABLE "
    "MESA_SHADER_CACHE_MAX_SIZE RADV_DEBUG RADV_PERFTEST RADV_FORCE_VRS RADV_TEX_ANISO ACO_DEBUG AMD_DEBUG "
    "AMD_VULKAN_ICD ANV_DEBUG INTEL_DEBUG NVK_DEBUG LP_NUM_THREADS DRI_PRIME "
    "__GL_SYNC_TO_VBLANK __GL_VRR_ALLOWED __GL_GSYNC_ALLOWED __GL_MaxFramesAllowed __GL_YIELD "
    "__GL_SHADER_DISK_CACHE __GL_SHADER_DISK_CACHE_SIZE __NV_PRIME_RENDER_OFFLOAD "
    "MANGOHUD MANGOHUD_CONFIG ENABLE_VKBASALT ENABLE_GAMESCOPE_WSI OBS_VKCAPTURE SteamDeck "
    "WINEESYNC WINEFSYNC WINENTSYNC WINEDEBUG WINEDLLOVERRIDES WINE_D3D_CONFIG WINE_FULLSCREEN_FSR "
    "WINE_CPU_TOPOLOGY DXPARITY_PAD ";

/* In any letter case. Each name in `list` ends with a space. */
static bool is_listed(const char *list, const char *name, bool as_prefix)
{
    for (size_t length; *list; list += length + 1) {
        char listed[64], start[sizeof(listed)];
        length = strcspn(list, " ");
        snprintf(listed, sizeof(listed), "%.*s", (int)length, list);
        snprintf(start, sizeof(start), "%.*s", (int)length + !as_prefix, name);
        if (text_equal_nocase(start, listed))
            return true;
    }
    return false;
}

bool variable_is_of_graphics(const char *name)
{
    return is_listed(
        "VKD3D_ DXVK_ PROTON_ VK_ MESA_ RADV_ ACO_ AMD_DEBUG AMD_VULKAN_ ANV_ INTEL_DEBUG NVK_ __GL_ __NV_ "
        "LP_NUM_THREADS DRI_PRIME MANGOHUD ENABLE_VKBASALT ENABLE_GAMESCOPE SteamDeck WINEESYNC WINEFSYNC "
        "WINENTSYNC WINEDEBUG WINEDLLOVERRIDES WINE_D3D_CONFIG WINE_FULLSCREEN_ WINE_CPU_TOPOLOGY ",
        name, true);
}

/* A driver's or a library's file name tells which it is. Any other last part could be the user's own name. */
static const char *without_folders(const char *item)
{
    const char *name = item;

    for (const char *at = item; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    if (name == item || text_ends_with_nocase(name, ".json") || text_ends_with_nocase(name, ".so") ||
        text_ends_with_nocase(name, ".dll") || text_ends_with_nocase(name, ".conf"))
        return name;
    return HIDDEN_PATH;
}

/* MangoHud's options include commands and free text. Those that bear on speed are numbers, but for these. */
static bool is_free_text(const char *key, const char *value)
{
    return value[strspn(value, "0123456789+-. ")] && !is_listed("fps_limit_method vulkan_present_mode ", key, false);
}

struct shareable_value variable_shareable_value(const char *name, const char *value)
{
    bool is_mangohud = text_equal_nocase(name, "MANGOHUD_CONFIG");
    struct shareable_value out = {""};
    char item[sizeof(out.text)], key[sizeof(out.text)] = "";

    if (!is_listed(known_names, name, false))
        return (struct shareable_value){HIDDEN};
    for (size_t used = 0; *value && used < sizeof(out.text) - 1; used = strlen(out.text)) {
        size_t length = strcspn(value, *key ? ",;" : ",;:=");
        snprintf(item, sizeof(item), "%.*s", (int)length, value);
        value += length;
        const char *shown = *key && is_free_text(key, item) ? HIDDEN : without_folders(item);
        if (snprintf(out.text + used, sizeof(out.text) - used, "%s%.1s", shown, value) < 0)
            break;
        snprintf(key, sizeof(key), "%s", is_mangohud && *value == '=' ? item : "");
        value += *value != 0;
    }
    return out;
}
