#include "system/proton.h"

#include "base/progress.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/text_file.h"
#include "system/steam_settings.h"

#include <ctype.h>
#include <string.h>

#define CONFIG_INFO_LIMIT MIB
#define FONTS_PATH_LIMIT (4 * KIB)
#define MANIFEST_TOOL_LIMIT 256
#define STABLE_ALIAS "proton-stable"
#define DIGITS "0123456789"

static const struct note_kind stable_guessed = {"proton-guessed", SEVERITY_WARNING,
                                                "Steam's cache of apps does not say which Proton is " STABLE_ALIAS
                                                ", so the newest release is taken: {}"};
static const struct note_kind not_installed = {
    "proton-not-installed", SEVERITY_WARNING,
    "Steam would run the game with {}, which is not installed, so {} is taken"};
static const struct note_kind not_last_used = {"proton-changed", SEVERITY_NOTE,
                                               "Steam's settings choose {}, though {} last ran the game"};

/* An installed Proton. */
struct tool {
    char *folder;
    char *names;    /* all that Steam's settings may call it, with a comma before and after each */
    double release; /* 9.0 for Valve's "Proton 9.0". 0 for any without a number */
};

struct tools {
    struct tool *items;
    size_t count, capacity;
};

static bool holds_proton(const char *folder)
{
    char *script = path_join(folder, "proton");
    bool holds = path_is_file(script);

    free(script);
    return holds;
}

/* `names` has commas between them. A folder that is listed already gains the names. NULL if it holds no Proton. */
static struct tool *add_tool(struct tools *tools, const char *names, const char *folder)
{
    char *resolved = holds_proton(folder) ? path_resolve(folder, &(struct error){0}) : NULL;

    if (!resolved)
        return NULL;
    ARRAY_EACH (tool, tools) {
        if (strcmp(tool->folder, resolved) != 0)
            continue;
        char *more = xformat("%s%s,", tool->names, names);
        free(tool->names);
        tool->names = more;
        free(resolved);
        return tool;
    }
    array_add(tools, (struct tool){.folder = resolved, .names = xformat(",%s,", names)});
    return array_last(tools);
}

/* `entry` is a tool's block, in a manifest or in Valve's table. */
static void add_tool_of_entry(struct tools *tools, const struct vdf *entry, const char *folder)
{
    const char *aliases = vdf_text(entry, "aliases");

    add_tool(tools, entry->key, folder);
    if (aliases)
        add_tool(tools, aliases, folder);
}

static void tools_free(struct tools *tools)
{
    ARRAY_EACH (tool, tools) {
        free(tool->folder);
        free(tool->names);
    }
    array_free(tools);
}

/* Without Valve's table the names follow from the folders': "Proton 9.0 (Beta)" is proton_9, "Proton 6.3" proton_63,
 * and "Proton - Experimental" both proton_experimental and proton-experimental. */
static char *official_name(const char *folder_name)
{
    const char *word = folder_name + strlen("Proton");

    word += strspn(word, " -");
    int length = (int)strcspn(word, " ");
    if (!isdigit((unsigned char)*word))
        return xformat("proton_%.*s,proton-%.*s", length, word, length, word);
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
        struct tool *tool = add_tool(tools, official, folder);
        if (tool)
            tool->release = strtod(*name + strlen("Proton"), NULL);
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
        add_tool_of_entry(tools, &list->children.items[i], path);
        free(path);
    }
    bool declared = list != NULL;
    free(folder);
    vdf_free(&file);
    return declared;
}

static void add_custom_tools(struct tools *tools, const char *folder)
{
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
}

static void add_extra_tools(struct tools *tools)
{
    for (const char *at = variable_get("STEAM_EXTRA_COMPAT_TOOLS_PATHS"); at && *at; at += *at == ':') {
        char *folder = xstrndup(at, strcspn(at, ":"));
        if (*folder)
            add_custom_tools(tools, folder);
        at += strlen(folder);
        free(folder);
    }
}

/* Of two with one name the first counts. `official` may be NULL. */
static void list_tools(struct tools *tools, const struct steam_app *app, const struct vdf *official)
{
    char *own = path_join(app->root, "compatibilitytools.d");

    add_custom_tools(tools, own);
    add_extra_tools(tools);
    add_custom_tools(tools, "/usr/local/share/steam/compatibilitytools.d");
    add_custom_tools(tools, "/usr/share/steam/compatibilitytools.d");
    for (size_t i = 0; official && i < min_u64(official->children.count, MANIFEST_TOOL_LIMIT); i++) {
        const char *id = vdf_text(&official->children.items[i], "appid");
        char *folder = id ? steam_find_sibling(app, id) : NULL;
        if (folder)
            add_tool_of_entry(tools, &official->children.items[i], folder);
        free(folder);
    }
    ARRAY_EACH (library, &app->libraries)
        add_official_tools(tools, *library);
    free(own);
}

void proton_list(const struct steam_app *app, struct string_list *folders)
{
    struct tools tools = {0};

    list_tools(&tools, app, NULL);
    ARRAY_EACH (tool, &tools)
        strings_add(folders, tool->folder);
    tools_free(&tools);
}

static const struct tool *guess_stable(const struct tools *tools)
{
    const struct tool *newest = NULL;

    ARRAY_EACH (tool, tools) {
        if (tool->release > (newest ? newest->release : 0))
            newest = tool;
    }
    if (newest)
        progress_note(NOTE(&stable_guessed, field_text(path_name(newest->folder))));
    return newest;
}

static char *find_tool(const struct tools *tools, const struct steam_settings *settings, const char *name)
{
    char *listed = xformat(",%s,", name);
    const struct tool *found = NULL;

    for (size_t i = 0; i < tools->count && !found; i++) {
        if (text_contains_nocase(tools->items[i].names, listed))
            found = &tools->items[i];
    }
    if (!found && text_equal_nocase(name, STABLE_ALIAS) && !steam_official_tools(settings))
        found = guess_stable(tools);
    free(listed);
    return found ? xstrdup(found->folder) : NULL;
}

/* The Proton that `path` lies in. Under Flatpak the path is the sandbox's, so a folder of the same name counts too. */
static char *find_tool_around(const struct tools *tools, char *path)
{
    for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
        *slash = 0;
        if (holds_proton(path))
            return xstrdup(path);
        ARRAY_EACH (tool, tools) {
            if (!strcmp(path_name(tool->folder), path_name(path)))
                return xstrdup(tool->folder);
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

/* The name of the tool that Steam would take, or NULL. Without Valve's tables the default is no answer for a game that
 * has run before, since Valve's choice for it would beat the default. */
static const char *name_tool(const struct steam_settings *settings, bool has_run)
{
    const char *name = steam_tool_of_user(settings);

    if (!name)
        name = steam_tool_of_valve(settings);
    if (!name && (steam_official_tools(settings) || !has_run))
        name = steam_tool_by_default(settings);
    return name;
}

static char *choose_tool(const struct tools *tools, const struct steam_settings *settings, struct error *err)
{
    const struct steam_app *app = settings->app;
    char *last_used = find_last_used(tools, app);
    const char *name = name_tool(settings, last_used != NULL);
    char *folder = name ? find_tool(tools, settings, name) : NULL;
    const char *other = !last_used && tools->count == 1 ? tools->items[0].folder : last_used;

    if (folder) {
        if (last_used && strcmp(path_name(last_used), path_name(folder)) != 0)
            progress_note(NOTE(&not_last_used, field_text(path_name(folder)), field_text(path_name(last_used))));
    } else if (other && !steam_tool_of_user(settings)) {
        folder = xstrdup(other);
        if (name)
            progress_note(NOTE(&not_installed, field_text(name), field_text(path_name(folder))));
    } else if (name) {
        error_write(err, "Steam runs %s with %s, which is not an installed Proton: install it, or use --runner",
                    app->name, name);
    } else {
        error_write(err, "cannot tell which Proton runs %s: start the game from Steam once, or use --runner",
                    app->name);
    }
    free(last_used);
    return folder;
}

char *proton_find(const struct steam_app *app, struct error *err)
{
    struct steam_settings settings;
    struct tools tools = {0};
    char *folder = NULL;

    if (steam_settings_load(&settings, app, err)) {
        list_tools(&tools, app, steam_official_tools(&settings));
        folder = choose_tool(&tools, &settings, err);
    }
    tools_free(&tools);
    steam_settings_free(&settings);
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
