/* The STEAM_COMPAT_ variables are those of steam-runtime-tools' steam-compat-tool-interface.md and of Proton's script.
 * Valve does not document the caches' variables: these are from environments that users have published. */
#include "launch/steam_variables.h"

#include "base/buffer.h"
#include "base/text.h"
#include "launch/notes.h"
#include "os/folder.h"
#include "system/shortcuts.h"
#include "system/steam_settings.h"

#define MEDIA_FOLDER "fozmediav1"
#define PIPELINES_FOLDER "fozpipelinesv6"
#define NVIDIA_FOLDER "nvidiav1"
#define AMDVLK_FOLDER "AMDv1"
#define DXVK_FOLDER "DXVK_state_cache"

struct cache_variable {
    const char *name, *value;
    bool is_path; /* the value is what follows the game's cache folder */
};

static const struct cache_variable basic_variables[] = {
    {"STEAM_COMPAT_SHADER_PATH", "", true},
    {"STEAM_COMPAT_MEDIA_PATH", "/" MEDIA_FOLDER, true},
    {"STEAM_COMPAT_TRANSCODED_MEDIA_PATH", "", true},
    {NULL},
};

/* Without "Shader Pre-Caching", Steam leaves each driver to its own cache. */
static const struct cache_variable precaching_variables[] = {
    {"MESA_SHADER_CACHE_DIR", "", true},
    {"MESA_GLSL_CACHE_DIR", "", true},
    {"MESA_SHADER_CACHE_MAX_SIZE", "5G", false},
    {"MESA_GLSL_CACHE_MAX_SIZE", "5G", false},
    {"MESA_DISK_CACHE_SINGLE_FILE", "1", false},
    {"MESA_DISK_CACHE_READ_ONLY_FOZ_DBS", "steam_cache,steam_precompiled", false},
    {"__GL_SHADER_DISK_CACHE_PATH", "/" NVIDIA_FOLDER, true},
    {"__GL_SHADER_DISK_CACHE_APP_NAME", "steamapp_shader_cache", false},
    {"__GL_SHADER_DISK_CACHE_READ_ONLY_APP_NAME", "steam_shader_cache;steamapp_merged_shader_cache", false},
    {"__GL_SHADER_DISK_CACHE_SKIP_CLEANUP", "1", false},
    {"AMD_VK_PIPELINE_CACHE_PATH", "/" AMDVLK_FOLDER, true},
    {"AMD_VK_PIPELINE_CACHE_FILENAME", "steamapp_shader_cache", false},
    {"AMD_VK_USE_PIPELINE_CACHE", "1", false},
    {"DXVK_STATE_CACHE_PATH", "/" DXVK_FOLDER, true},
    {"ENABLE_VK_LAYER_VALVE_steam_fossilize_1", "1", false},
    {"STEAM_FOSSILIZE_DUMP_PATH", "/" PIPELINES_FOLDER "/steamapprun_pipeline_cache", true},
    {"STEAM_FOSSILIZE_DUMP_PATH_READ_ONLY",
     "$bucketdir/steam_pipeline_cache.foz;$bucketdir/steamapp_pipeline_cache.foz", false},
    {NULL},
};

void steam_add_ids(struct string_list *environment, const char *id, bool is_shortcut)
{
    uint64_t number = 0;

    text_to_u64(id, &number);
    if (is_shortcut)
        number = shortcut_game_id((uint32_t)number);
    strings_take(environment, is_shortcut ? xstrdup("SteamAppId") : xformat("SteamAppId=%s", id));
    strings_take(environment, xformat("SteamGameId=%" PRIu64, number));
    strings_take(environment, xformat("SteamOverlayGameId=%" PRIu64, number));
}

static void add_default(struct string_list *environment, const char *name, const char *start, const char *end)
{
    if (!variable_get(name))
        strings_take(environment, xformat("%s=%s%s", name, start, end));
}

static void add_defaults(struct string_list *environment, const struct cache_variable *variable, const char *cache)
{
    for (; variable->name; variable++)
        add_default(environment, variable->name, variable->is_path ? cache : "", variable->value);
}

static bool create_with_parent(const char *folder, struct error *err)
{
    char *parent = path_folder(folder);
    bool ok = folder_create(parent, err) && folder_create(folder, err);

    free(parent);
    return ok;
}

static bool add_caches(struct string_list *environment, const struct steam_settings *settings, struct error *err)
{
    static const char *const folders[] = {MEDIA_FOLDER, PIPELINES_FOLDER, NVIDIA_FOLDER, AMDVLK_FOLDER, DXVK_FOLDER};
    const struct steam_app *app = settings->app;
    bool precaches = steam_precaches_shaders(settings);

    if (precaches && !path_is_folder(app->shader_cache))
        launch_note(LAUNCH_NO_SHADER_CACHE);
    add_defaults(environment, basic_variables, app->shader_cache);
    if (precaches) {
        add_defaults(environment, precaching_variables, app->shader_cache);
        add_default(environment, "FOSSILIZE_APPLICATION_INFO_FILTER_PATH", app->root, "/fossilize_engine_filters.json");
    }

    bool ok = create_with_parent(app->shader_cache, err);
    for (size_t i = 0; ok && i < COUNT_OF(folders); i++) {
        char *folder = path_join(app->shader_cache, folders[i]);
        ok = folder_create(folder, err);
        free(folder);
    }
    return ok;
}

/* The game's comes first: Proton makes its drive S: of the first that the game's path holds. */
static void add_libraries(struct string_list *environment, const struct steam_app *app, const struct string_list *tools)
{
    struct buffer text = {0};

    buffer_format(&text, "STEAM_COMPAT_LIBRARY_PATHS=%s", app->library);
    ARRAY_EACH (library, &app->libraries) {
        bool has_tool = false;
        ARRAY_EACH (tool, tools)
            has_tool |= path_below(*tool, *library) != NULL;
        if (has_tool && strcmp(*library, app->library) != 0)
            buffer_format(&text, ":%s", *library);
    }
    strings_take(environment, buffer_text(&text));
}

bool steam_add_proton_variables(struct string_list *environment, const struct steam_app *app,
                                const struct string_list *tools, struct error *err)
{
    struct steam_settings settings;

    strings_add_all(environment, (const char *[]){"SteamEnv=1", "SteamClientLaunch=1", "STEAM_COMPAT_PROTON=1", NULL});
    strings_take(environment, xformat("STEAM_COMPAT_APP_ID=%s", app->exe ? "0" : app->id));
    strings_take(environment, xformat("STEAM_COMPAT_DATA_PATH=%s", app->compat_data));
    strings_take(environment, xformat("STEAM_COMPAT_CLIENT_INSTALL_PATH=%s", app->root));
    strings_take(environment, app->install_path ? xformat("STEAM_COMPAT_INSTALL_PATH=%s", app->install_path)
                                                : xstrdup("STEAM_COMPAT_INSTALL_PATH"));
    add_libraries(environment, app, tools);

    bool ok = steam_settings_load(&settings, app, err) && create_with_parent(app->compat_data, err) &&
              add_caches(environment, &settings, err);
    const char *config = steam_compat_config(&settings);
    if (config)
        add_default(environment, "STEAM_COMPAT_CONFIG", config, "");
    if (ok && !app->exe && error_is_set(&settings.appinfo_problem))
        launch_note(LAUNCH_NO_APPINFO, field_text(settings.appinfo_problem.text));
    steam_settings_free(&settings);
    return ok;
}
