#include "system/steam_settings.h"

#include "base/text.h"
#include "os/folder.h"
#include "system/appinfo.h"
#include "system/sysfs.h"

#define STEAM_PLAY_APP 891390 /* "SteamPlay 2.0 Manifests" */
#define STEAM_KEYS "InstallConfigStore/Software/Valve/Steam/"
#define MAPPING_KEYS STEAM_KEYS "CompatToolMapping"
#define DEFAULT_MAPPING "0"
#define LAUNCH_LIMIT 256

bool steam_settings_load(struct steam_settings *settings, const struct steam_app *app, struct error *err)
{
    char *config = path_join(app->root, "config/config.vdf"), *appinfo = path_join(app->root, "appcache/appinfo.vdf");
    uint64_t id = 0;

    *settings = (struct steam_settings){.app = app};
    if (appinfo_load(&settings->steam_play, appinfo, STEAM_PLAY_APP, &settings->appinfo_problem) && !app->exe &&
        text_to_u64(app->id, &id))
        appinfo_load(&settings->own, appinfo, (uint32_t)id, &settings->appinfo_problem);
    bool ok = !path_exists(config) || vdf_load(&settings->config, config, err);
    free(appinfo);
    free(config);
    return ok;
}

static const struct vdf *user_mapping(const struct steam_settings *settings)
{
    return vdf_find(vdf_find(&settings->config, MAPPING_KEYS), settings->app->id);
}

/* The game's entry for Linux in one of Valve's lists. It has the id as its key, or as a field. */
static const struct vdf *find_entry(const struct steam_settings *settings, const char *keys)
{
    const struct vdf *list = vdf_find(&settings->steam_play, keys);

    for (size_t i = 0; list && i < list->children.count; i++) {
        const struct vdf *entry = &list->children.items[i];
        const char *id = vdf_text(entry, "appid"), *platform = vdf_text(entry, "platform");
        if (!strcmp(id ? id : entry->key, settings->app->id) && (!platform || text_equal_nocase(platform, "linux")))
            return entry;
    }
    return NULL;
}

const char *steam_tool_of_user(const struct steam_settings *settings)
{
    return vdf_text(user_mapping(settings), "name");
}

static bool is_steam_deck(void)
{
    char *dmi = sysfs_path("/sys/class/dmi/id");
    struct sysfs_value product = sysfs_read(dmi, "product_name");

    free(dmi);
    return !strcmp(product.text, "Jupiter") || !strcmp(product.text, "Galileo");
}

/* The order is protontricks'. */
const char *steam_tool_of_valve(const struct steam_settings *settings)
{
    const char *tested =
        vdf_text(&settings->own, "appinfo/common/steam_deck_compatibility/configuration/recommended_runtime");

    if (tested && strcmp(tested, "native") != 0 && is_steam_deck())
        return tested;
    return vdf_text(find_entry(settings, "appinfo/extended/app_mappings"), "tool");
}

const char *steam_tool_by_default(const struct steam_settings *settings)
{
    return vdf_text(&settings->config, MAPPING_KEYS "/" DEFAULT_MAPPING "/name");
}

const struct vdf *steam_official_tools(const struct steam_settings *settings)
{
    return vdf_find(&settings->steam_play, "appinfo/extended/compat_tools");
}

const char *steam_compat_config(const struct steam_settings *settings)
{
    const struct vdf *const sources[] = {user_mapping(settings),
                                         find_entry(settings, "appinfo/extended/app_compat_configs"),
                                         find_entry(settings, "appinfo/extended/app_mappings")};

    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *config = vdf_text(sources[i], "config");
        if (config && strcmp(config, "none") != 0)
            return config;
    }
    return NULL;
}

bool steam_precaches_shaders(const struct steam_settings *settings)
{
    const char *disabled = vdf_text(&settings->config, STEAM_KEYS "ShaderCacheManager/DisableShaderCache");
    return !disabled || !strcmp(disabled, "0");
}

/* A path in the game's section is relative to its folder, in Windows' spelling. For free(), or NULL. */
static char *find_inside(const struct steam_app *app, const char *relative)
{
    char *converted = xformat("./%s", relative ? relative : "");

    for (char *slash = converted; (slash = strchr(slash, '\\'));)
        *slash = '/';
    char *found = folder_find_path(app->folder, converted);
    char *resolved = found ? path_resolve(found, &(struct error){0}) : NULL;
    free(found);
    free(converted);
    return resolved;
}

/* Entries for a beta branch, for a DLC or for VR are not what the Play button starts. */
static bool is_ordinary(const struct vdf *entry)
{
    const char *systems = vdf_text(entry, "config/oslist"), *type = vdf_text(entry, "type");

    if (vdf_text(entry, "config/betakey") || vdf_text(entry, "config/ownsdlc"))
        return false;
    if (systems && !text_contains_nocase(systems, "windows"))
        return false;
    return !type || !strcmp(type, "default") || !strcmp(type, "none") || text_starts_with(type, "option");
}

bool steam_find_launch(const struct steam_settings *settings, const char *exe, struct steam_launch *launch)
{
    const struct steam_app *app = settings->app;
    const struct vdf *list = vdf_find(&settings->own, "appinfo/config/launch");

    *launch = (struct steam_launch){0};
    if (app->exe && !strcmp(app->exe, exe))
        launch->folder = xstrdup(app->start_folder);
    for (size_t i = 0; list && i < min_u64(list->children.count, LAUNCH_LIMIT) && !launch->folder; i++) {
        const struct vdf *entry = &list->children.items[i];
        char *started = is_ordinary(entry) ? find_inside(app, vdf_text(entry, "executable")) : NULL;
        if (started && !strcmp(started, exe))
            *launch =
                (struct steam_launch){find_inside(app, vdf_text(entry, "workingdir")), vdf_text(entry, "arguments")};
        free(started);
    }
    return launch->folder != NULL;
}

void steam_settings_free(struct steam_settings *settings)
{
    vdf_free(&settings->config);
    vdf_free(&settings->steam_play);
    vdf_free(&settings->own);
}

void steam_list_launch_options(const struct steam_app *app, struct string_list *lines)
{
    char *keys = xformat("UserLocalConfigStore/Software/Valve/Steam/apps/%s/LaunchOptions", app->id);
    struct string_list paths = {0};

    if (app->launch_options && *app->launch_options)
        strings_add(lines, app->launch_options);
    steam_list_account_files(app->root, "localconfig.vdf", &paths);
    ARRAY_EACH (path, &paths) {
        struct vdf file = {0};
        const char *options = vdf_load(&file, *path, &(struct error){0}) ? vdf_text(&file, keys) : NULL;
        if (options)
            strings_add(lines, options);
        vdf_free(&file);
    }
    strings_free(&paths);
    free(keys);
}
