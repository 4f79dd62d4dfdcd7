/* The frame limiters that a process can see. Of several, the lowest rate is the one that holds. */
#include "base/ini.h"
#include "base/text.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/hook/settings.h"
#include "win/recorder/facts.h"
#include "win/recorder/host.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

#define RATE_LIMIT 100000

struct limiter {
    const char *name;
    unsigned long whole_fps;
    struct short_text fps; /* as it was written, since the game's locale may have another decimal point */
};

/* `value` starts with a rate. MangoHud's may be a list, of which the first applies until a key is pressed. */
static void consider(struct limiter *lowest, const char *name, const char *value)
{
    unsigned long whole_fps = value ? strtoul(value, NULL, 10) : 0;

    if (!whole_fps || whole_fps > RATE_LIMIT || (lowest->name && lowest->whole_fps <= whole_fps))
        return;
    *lowest = (struct limiter){name, whole_fps};
    value += strcspn(value, "0123456789");
    snprintf(lowest->fps.text, sizeof(lowest->fps.text), "%.*s", (int)strspn(value, "0123456789."), value);
}

static void consider_variable(struct limiter *lowest, const char *name)
{
    char *value = environment_get(name);

    consider(lowest, name, value);
    free(value);
}

/* The last value of `key`, or of "API.key", in settings that lines or `separator` divide. `text` is cut up. */
static const char *find_value(char *text, char separator, const char *key)
{
    const char *value = NULL;

    if (!text)
        return NULL;
    for (char *at = text; (at = strchr(at, separator)); at++)
        *at = '\n';
    for (struct ini ini = {.rest = text}; ini_next(&ini);)
        value = !strcmp(strchr(ini.key, '.') ? strchr(ini.key, '.') + 1 : ini.key, key) ? ini.value : value;
    return value;
}

static char *read_beside(const char *folder, const char *name)
{
    char *path = path_try_join(folder, name), *text = host_read(path);

    free(path);
    return text;
}

/* The first that exists of the files that MangoHud looks for. */
static char *read_mangohud_file(void)
{
    char *chosen = environment_get("MANGOHUD_CONFIGFILE"), *text = host_read(chosen);
    char *config = environment_get("XDG_CONFIG_HOME"), *program = module_path(NULL), own_name[MAX_PATH];
    char *folder = config ? path_try_join(config, "MangoHud") : host_home_path(".config/MangoHud");

    if (!text && program) {
        const char *name = path_name(program);
        snprintf(own_name, sizeof(own_name), "wine-%.*s.conf", (int)path_stem_length(name), name);
        text = read_beside(folder, own_name);
    }
    text = text ? text : read_beside(folder, "MangoHud.conf");
    free(folder);
    free(program);
    free(config);
    free(chosen);
    return text;
}

static bool variable_holds(const char *name, const char *part)
{
    char *value = environment_get(name);
    bool holds = value && strstr(value, part);

    free(value);
    return holds;
}

static void consider_mangohud(struct limiter *lowest)
{
    if (!variable_holds("MANGOHUD", "1") && !variable_holds("LD_PRELOAD", "MangoHud"))
        return;
    char *options = environment_get("MANGOHUD_CONFIG");
    char *file = !options || strstr(options, "read_cfg") ? read_mangohud_file() : NULL;
    const char *value = find_value(options, ',', "fps_limit");

    consider(lowest, "MangoHud", value ? value : find_value(file, '\n', "fps_limit"));
    free(file);
    free(options);
}

/* gamescope tells its Vulkan layer through a file whether it limits, but not to what. */
static bool gamescope_limits(void)
{
    char *path = environment_get("GAMESCOPE_LIMITER_FILE"), *flag = host_read(path);
    bool limits = flag && *flag;

    free(flag);
    free(path);
    return limits;
}

void limiter_gather(void)
{
    struct limiter lowest = {0};

    if (win32_wine_version()) {
        consider_mangohud(&lowest);
        if (variable_holds("GAMESCOPE_WAYLAND_DISPLAY", ""))
            recorder_setting("compositor", "gamescope");
    }
    consider_variable(&lowest, "DXVK_FRAME_RATE");
    consider_variable(&lowest, "VKD3D_FRAME_RATE");
    char *dxvk = environment_get("DXVK_CONFIG");
    consider(&lowest, "DXVK_CONFIG", find_value(dxvk, ';', "maxFrameRate"));
    free(dxvk);

    if (lowest.name) {
        recorder_setting(DXP_KEY_LIMITER, "%s", lowest.name);
        recorder_setting(DXP_KEY_LIMITER_FPS, "%s", lowest.fps.text);
    } else if (gamescope_limits()) {
        recorder_setting(DXP_KEY_LIMITER, "gamescope");
    }
}
