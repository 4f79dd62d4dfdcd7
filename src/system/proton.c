#include "system/proton.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/text_file.h"
#include "system/vdf.h"

#include <ctype.h>
#include <string.h>

#define MAPPING_KEYS "InstallConfigStore/Software/Valve/Steam/CompatToolMapping"
#define DEFAULT_MAPPING "0"
#define CONFIG_INFO_LIMIT MIB
#define FONTS_PATH_LIMIT (4 * KIB)
#define MANIFEST_TOOL_LIMIT 256
#define DIGITS "0123456789"

/* The installed Protons: `folders.items[i]` holds the one that Steam's settings call `names.items[i]`. */
struct tools {
    struct string_list names, folders;
};

static bool holds_proton(const char *folder)
{
    char *script = path_join(folder, "proton");
    bool holds = path_is_file(script);

    free(script);
    return holds;
}

static void add_tool(struct tools *tools, const char *name, const char *folder)
{
    struct error absent = {0};
    char *resolved = holds_proton(folder) ? path_resolve(folder, &absent) : NULL;

    if (resolved) {
        strings_add(&tools->names, name);
        strings_take(&tools->folders, resolved);
    }
}

/* Steam keeps these names only in a binary cache, but they follow from the folders': "Proton 9.0 (Beta)" is proton_9,
 * "Proton 6.3" proton_63 and "Proton - Experimental" proton_experimental. */
static char *official_name(const char *folder_name)
{
    const char *word = folder_name + strlen("Proton");

    word += strspn(word, " -");
    if (!isdigit((unsigned char)*word))
        return xformat("proton_%.*s", (int)strcspn(word, " "), word);
    int major_length = (int)strspn(word, DIGITS);
    const char *minor = word + major_length + (word[major_length] == '.');
    return xformat("proton_%.*s%.*s", major_length, word, *minor == '0' ? 0 : (int)strspn(minor, DIGITS), minor);
}

static void add_official_tools(struct tools *tools, const char *library)
{
    char *common = path_join(library, "common");
    struct string_list names = {0};

    folder_list(common, &names);
    ARRAY_EACH (name, &names) {
        if (!text_starts_with(*name, "Proton"))
            continue;
        char *folder = path_join(common, *name), *official = official_name(*name);
        add_tool(tools, official, folder);
        free(official);
        free(folder);
    }
    strings_free(&names);
    free(common);
}

/* False if there is no such manifest. Its paths are relative to its own folder. */
static bool add_declared_tools(struct tools *tools, const char *manifest)
{
    struct vdf file = {0};
    struct error ignored = {0};
    char *folder = path_folder(manifest);
    const struct vdf *list =
        vdf_load(&file, manifest, &ignored) ? vdf_find(&file, "compatibilitytools/compat_tools") : NULL;

    for (size_t i = 0; list && i < min_u64(list->children.count, MANIFEST_TOOL_LIMIT); i++) {
        const char *installed = vdf_text(&list->children.items[i], "install_path");
        char *path = path_join(folder, installed ? installed : ".");
        add_tool(tools, list->children.items[i].key, path);
        free(path);
    }
    bool declared = list != NULL;
    free(folder);
    vdf_free(&file);
    return declared;
}

static void add_custom_tools(struct tools *tools, const char *steam_folder)
{
    char *folder = path_join(steam_folder, "compatibilitytools.d");
    struct string_list names = {0};

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        char *path = path_join(folder, *name), *manifest = path_join(path, "compatibilitytool.vdf");
        if (!add_declared_tools(tools, text_ends_with_nocase(path, ".vdf") ? path : manifest))
            add_tool(tools, *name, path);
        free(manifest);
        free(path);
    }
    strings_free(&names);
    free(folder);
}

static void list_tools(struct tools *tools, const struct steam_app *app)
{
    add_custom_tools(tools, app->root);
    add_custom_tools(tools, "/usr/local/share/steam");
    add_custom_tools(tools, "/usr/share/steam");
    ARRAY_EACH (library, &app->libraries)
        add_official_tools(tools, *library);
}

void proton_list(const struct steam_app *app, struct string_list *folders)
{
    struct tools tools = {0};

    list_tools(&tools, app);
    strings_add_all(folders, strings_array(&tools.folders));
    strings_free(&tools.names);
    strings_free(&tools.folders);
}

static char *find_tool(const struct tools *tools, const char *name)
{
    for (size_t i = 0; name && i < tools->names.count; i++) {
        if (text_equal_nocase(tools->names.items[i], name))
            return xstrdup(tools->folders.items[i]);
    }
    return NULL;
}

/* The Proton that `path` lies in. Under Flatpak the path is the sandbox's, so a folder of the same name counts too. */
static char *find_tool_around(const struct tools *tools, char *path)
{
    for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
        *slash = 0;
        if (holds_proton(path))
            return xstrdup(path);
        ARRAY_EACH (folder, &tools->folders) {
            if (!strcmp(path_name(*folder), path_name(path)))
                return xstrdup(*folder);
        }
    }
    return NULL;
}

/* Proton notes its version in config_info, and on the next line the folder of its own fonts. */
static char *find_last_used(const struct tools *tools, const struct steam_app *app)
{
    struct error absent = {0};
    char *path = path_join(app->compat_data, "config_info");
    char *text = file_read_text(path, CONFIG_INFO_LIMIT, &absent), *rest = text;
    char *fonts = text && text_next_line(&rest) ? text_next_line(&rest) : NULL;
    char *folder = fonts && strlen(fonts) < FONTS_PATH_LIMIT ? find_tool_around(tools, fonts) : NULL;

    free(text);
    free(path);
    return folder;
}

static char *choose_tool(const struct tools *tools, const struct vdf *mapping, const struct steam_app *app,
                         struct error *err)
{
    const char *chosen = vdf_text(vdf_find(mapping, app->id), "name");
    char *folder = chosen ? find_tool(tools, chosen) : find_last_used(tools, app);

    /* The default comes after the last used, because Valve's choice for a game beats it and is in no text file. */
    if (!folder && !chosen)
        folder = find_tool(tools, vdf_text(mapping, DEFAULT_MAPPING "/name"));
    if (!folder && !chosen && tools->folders.count == 1)
        folder = xstrdup(tools->folders.items[0]);
    if (!folder && chosen)
        error_write(err, "Steam runs %s with %s, which is not an installed Proton: install it, or use --runner",
                    app->name, chosen);
    else if (!folder)
        error_write(err, "cannot tell which Proton runs %s: start the game from Steam once, or use --runner",
                    app->name);
    return folder;
}

char *proton_find(const struct steam_app *app, struct error *err)
{
    char *path = path_join(app->root, "config/config.vdf"), *folder = NULL;
    struct vdf config = {0};
    struct tools tools = {0};

    if (!path_exists(path) || vdf_load(&config, path, err)) {
        list_tools(&tools, app);
        folder = choose_tool(&tools, vdf_find(&config, MAPPING_KEYS), app, err);
    }
    strings_free(&tools.names);
    strings_free(&tools.folders);
    vdf_free(&config);
    free(path);
    return folder;
}

char *proton_find_runtime(const char *proton_folder, struct error *err)
{
    char *path = path_join(proton_folder, "toolmanifest.vdf"), *folder = NULL;
    struct vdf manifest = {0};
    struct steam_app runtime;
    const char *id =
        path_exists(path) && vdf_load(&manifest, path, err) ? vdf_text(&manifest, "manifest/require_tool_appid") : NULL;

    if (id && steam_find_app(&runtime, id, err)) {
        folder = xstrdup(runtime.folder);
        steam_app_free(&runtime);
    }
    vdf_free(&manifest);
    free(path);
    return folder;
}
