/* Environment variables that distort a comparison. */
#include "jobs/doctor/checks.h"

#include "base/text.h"
#include "base/variables.h"
#include "os/platform.h"
#include "os/shell.h"

#include <string.h>

static const struct {
    const char *names, *effect;
    const char *harmless; /* values */
} groups[] = {
    {"VKD3D_CONFIG VKD3D_DISABLE_EXTENSIONS VKD3D_FEATURE_LEVEL VKD3D_SHADER_MODEL VKD3D_SHADER_OVERRIDE "
     "VKD3D_SHADER_QUIRKS VKD3D_LIMIT_TESS_FACTORS DXVK_CONFIG DXVK_CONFIG_FILE PROTON_USE_WINED3D",
     "changes how Direct3D is translated", "0"},
    {"VKD3D_DEBUG VKD3D_SHADER_DEBUG DXVK_LOG_LEVEL", "logs much, which takes time", "none err error warn info fixme"},
    {"PROTON_LOG VKD3D_SHADER_DUMP_PATH VKD3D_DESCRIPTOR_QA_LOG VKD3D_QUEUE_PROFILE VKD3D_TIMESTAMP_PROFILE "
     "VKD3D_AUTO_CAPTURE_SHADER MESA_VK_TRACE",
     "writes a log or a trace, which takes time", "0"},
    {"DXVK_FRAME_RATE VKD3D_FRAME_RATE", "caps the frame rate", "0"},
    {"VKD3D_SWAPCHAIN_PRESENT_MODE VKD3D_SWAPCHAIN_LATENCY_FRAMES VKD3D_SWAPCHAIN_IMAGES MESA_VK_WSI_PRESENT_MODE",
     "changes when Present waits", ""},
    {"MANGOHUD DXVK_HUD ENABLE_VKBASALT OBS_VKCAPTURE", "adds work to each frame", "0"},
    {"VK_INSTANCE_LAYERS VK_LOADER_LAYERS_ENABLE DXVK_DEBUG", "loads layers, such as validation, into every call", ""},
    {"RADV_DEBUG RADV_PERFTEST ACO_DEBUG INTEL_DEBUG", "changes how the driver works", ""},
    {"MESA_SHADER_CACHE_DISABLE", "has shaders compiled again in each run", "0 false"},
    {"PROTON_NO_ESYNC PROTON_NO_FSYNC PROTON_NO_NTSYNC WINE_CPU_TOPOLOGY", "changes how threads wait and run", "0"},
    {"VK_DRIVER_FILES VK_ICD_FILENAMES", "hides every other Vulkan driver", ""},
    {"DXPARITY_PAD", "pads resources in any game with the proxy", "none"},
};

static void warn_of(struct doctor *doctor, const char *name, const char *value, const char *effect)
{
    const char *ours = variable_get(name);

    doctor_say(doctor, FINDING_WARNING, name, "is %s, and %s", variable_shareable_value(name, value).text, effect);
    doctor_advise(doctor, ours && !strcmp(value, ours)
                              ? "Unset it, unless it is what you are measuring."
                              : "Take it out of the launch options, unless it is what you are measuring.");
}

void doctor_check_variables(struct doctor *doctor)
{
    size_t before = doctor->findings->count;
    struct error ignored = {0};

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        struct string_list names = {0}, harmless = {0};
        shell_split(&names, groups[i].names, &ignored);
        shell_split(&harmless, groups[i].harmless, &ignored);
        ARRAY_EACH (name, &names) {
            const char *value = doctor_variable(doctor, *name);
            if (value && !strings_contain(&harmless, value))
                warn_of(doctor, *name, value, groups[i].effect);
        }
        strings_free(&harmless);
        strings_free(&names);
    }
    const char *channels = doctor_variable(doctor, "WINEDEBUG");
    if (channels && strchr(channels, '+'))
        warn_of(doctor, "WINEDEBUG", channels, "logs much, which takes time");
    if (strings_contain(&doctor->launch_options, "mangohud")) {
        doctor_say(doctor, FINDING_WARNING, "mangohud", "starts the game, and adds work to each frame");
        doctor_advise(doctor, "Take it out of the launch options, unless its log is what you compare.");
    }
    if (doctor->findings->count == before)
        doctor_say(doctor, FINDING_OK, "variables", "none that is known to distort a comparison is set");
}
