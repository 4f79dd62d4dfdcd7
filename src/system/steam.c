#include "system/steam.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/platform.h"
#include "system/shortcuts.h"
#include "system/vdf.h"

#include <string.h>

#define LIBRARY_LIMIT 256
#define MANIFEST_PREFIX "appmanifest_"
#define DIGITS "0123456789"

/* Where Steam may be: a variable, and a path below its value. */
static const struct {
    const char *variable, *below;
} places[] = {
    {"STEAM_COMPAT_CLIENT_INSTALL_PATH", "."},
    {"HOME", ".steam/root"},
    {"HOME", ".steam/steam"},
    {"XDG_DATA_HOME", "Steam"},
    {"HOME", ".local/share/Steam"},
    {"HOME", ".steam/debian-installation"},
    {"HOME", ".var/app/com.valvesoftware.Steam/.local/share/Steam"},
    {"HOME", ".var/app/com.valvesoftware.Steam/data/Steam"},
    {"HOME", ".var/app/com.valvesoftware.Steam/.steam/steam"},
    {"HOME", "snap/steam/common/.local/share/Steam"},
};

/* Several links usually lead to one folder. */
static void add_folder_once(struct string_list *folders, const char *path)
{
    struct error absent = {0};
    char *resolved = path && path_is_folder(path) ? path_resolve(path, &absent) : NULL;

    if (resolved && !strings_contain(folders, resolved))
        strings_add(folders, resolved);
    free(resolved);
}

void steam_list_roots(struct string_list *roots)
{
    char *registered = platform_steam_folder();

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *start = variable_get(places[i].variable);
        char *path = start && *start ? path_join(start, places[i].below) : NULL;
        add_folder_once(roots, path);
        free(path);
    }
    add_folder_once(roots, registered);
    free(registered);
}

static void add_library(struct string_list *libraries, const char *folder)
{
    char *path = folder ? folder_find(folder, "steamapps") : NULL;
    add_folder_once(libraries, path);
    free(path);
}

void steam_list_libraries(const char *root, struct string_list *libraries, struct error *problem)
{
    static const char *const lists[] = {"steamapps/libraryfolders.vdf", "config/libraryfolders.vdf"};

    add_library(libraries, root);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        char *path = path_join(root, lists[i]);
        struct vdf file = {0};
        const struct vdf *list =
            path_exists(path) && vdf_load(&file, path, problem) ? vdf_find(&file, "libraryfolders") : NULL;

        if (list && list->children.count > LIBRARY_LIMIT) {
            error_write(problem, "%s lists more than %d libraries, which is the limit", path, LIBRARY_LIMIT);
            list = NULL;
        }
        for (size_t n = 0; list && n < list->children.count; n++) {
            const struct vdf *entry = &list->children.items[n];
            uint64_t number;
            /* Older clients give the path as the entry's own value. */
            if (text_to_u64(entry->key, &number))
                add_library(libraries, entry->value ? entry->value : vdf_text(entry, "path"));
        }
        vdf_free(&file);
        free(path);
    }
}

void steam_list_account_files(const char *root, const char *name, struct string_list *paths)
{
    char *userdata = path_join(root, "userdata");
    struct string_list accounts = {0};

    folder_list(userdata, &accounts);
    ARRAY_EACH (account, &accounts) {
        char *path = xformat("%s/%s/config/%s", userdata, *account, name);
        if (path_exists(path))
            strings_add(paths, path);
        free(path);
    }
    strings_free(&accounts);
    free(userdata);
}

/* A game that was moved leaves its prefix and caches in the library that it came from, unless it has new ones. */
static char *find_app_data(const struct steam_app *app, const char *kind)
{
    for (size_t i = 0; i <= app->libraries.count; i++) {
        char *path = xformat("%s/%s/%s", i ? app->libraries.items[i - 1] : app->library, kind, app->id);
        if (path_is_folder(path))
            return path;
        free(path);
    }
    return xformat("%s/%s/%s", app->library, kind, app->id);
}

/* Sets `folder`, `install_path`, `library` and `name`, if the library has the app. */
static void read_manifest(struct steam_app *app, const char *library, const char *id, struct error *problem)
{
    char *path = xformat("%s/" MANIFEST_PREFIX "%s.acf", library, id);
    struct vdf file = {0};

    if (path_exists(path) && vdf_load(&file, path, problem)) {
        const char *installed = vdf_text(&file, "AppState/installdir"), *name = vdf_text(&file, "AppState/name");
        char *common = path_join(library, "common");
        char *folder = installed ? folder_find(common, installed) : NULL;

        if (installed && !folder)
            folder = path_join(common, installed);
        if (!folder) {
            error_write(problem, "%s names no folder", path);
        } else if ((app->folder = path_resolve(folder, problem))) {
            app->name = xstrdup(name ? name : installed);
            app->install_path = xstrdup(folder);
            app->library = xstrdup(library);
        }
        free(folder);
        free(common);
    }
    vdf_free(&file);
    free(path);
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

static void search_libraries(struct steam_app *app, const struct string_list *libraries, const char *id,
                             struct error *problem)
{
    for (size_t i = 0; is_number(id) && i < libraries->count && !app->folder; i++)
        read_manifest(app, libraries->items[i], id, problem);
}

/* The game's folder is the one that it starts in, unless its exe lies elsewhere. */
static bool take_shortcut(struct steam_app *app, const struct shortcut *shortcut, const char *root, struct error *err)
{
    if (!path_is_absolute(shortcut->exe) || !path_is_file(shortcut->exe))
        return error_set(err, "Steam's shortcut %s starts %s, which is not a file here", shortcut->name, shortcut->exe);
    if (!(app->exe = path_absolute(shortcut->exe, err)))
        return false;
    if (path_is_absolute(shortcut->start_folder) && path_is_folder(shortcut->start_folder))
        app->start_folder = path_resolve(shortcut->start_folder, &(struct error){0});
    if (!app->start_folder)
        app->start_folder = path_folder(app->exe);
    app->folder = path_below(app->exe, app->start_folder) ? xstrdup(app->start_folder) : path_folder(app->exe);
    app->id = xformat("%" PRIu32, shortcut->id);
    app->name = xstrdup(shortcut->name);
    app->library = path_join(root, "steamapps");
    app->launch_options = xstrdup(shortcut->launch_options);
    return true;
}

static bool goes_by(const struct shortcut *shortcut, const char *id)
{
    uint64_t number;

    if (is_number(id) && text_to_u64(id, &number))
        return number == shortcut->id || number == shortcut_game_id(shortcut->id);
    return *id && text_equal_nocase(id, shortcut->name);
}

/* False only if there is such a shortcut, and it cannot be used. */
static bool search_shortcuts(struct steam_app *app, const char *root, const char *id, struct error *problem)
{
    struct string_list paths = {0};
    struct shortcuts shortcuts = {0};
    const struct shortcut *found = NULL;
    bool ok = true;

    steam_list_account_files(root, "shortcuts.vdf", &paths);
    ARRAY_EACH (path, &paths)
        shortcuts_read(*path, &shortcuts, problem);
    strings_free(&paths);
    ARRAY_EACH (shortcut, &shortcuts) {
        if (!goes_by(shortcut, id))
            continue;
        if (found && found->id != shortcut->id)
            ok =
                error_set(problem, "Steam has several shortcuts called %s: name one by its id, %" PRIu32 " or %" PRIu32,
                          id, found->id, shortcut->id);
        found = found ? found : shortcut;
    }
    ok = ok && (!found || take_shortcut(app, found, root, problem));
    shortcuts_free(&shortcuts);
    return ok;
}

static bool search_installation(struct steam_app *app, const char *root, const char *id, struct error *problem)
{
    strings_free(&app->libraries);
    steam_list_libraries(root, &app->libraries, problem);
    search_libraries(app, &app->libraries, id, problem);
    if (app->folder)
        app->id = xstrdup(id);
    else if (!search_shortcuts(app, root, id, problem))
        return false;
    if (app->folder) {
        app->root = xstrdup(root);
        app->compat_data = find_app_data(app, "compatdata");
        app->shader_cache = find_app_data(app, "shadercache");
    }
    return true;
}

static void explain_absence(const struct string_list *roots, const char *id, const struct error *problem,
                            struct error *err)
{
    const char *colon = error_is_set(problem) ? ": " : "";

    if (!is_number(id))
        error_write(err,
                    "%s is not a Steam app id, which is the number in the address of the game's store page, nor the "
                    "name of a game that was added to Steam by hand%s%s",
                    id, colon, problem->text);
    else if (!roots->count)
        error_write(err,
                    "cannot look for Steam app %s: there is no Steam in %s. "
                    "Set STEAM_COMPAT_CLIENT_INSTALL_PATH if it is elsewhere",
                    id, STEAM_PLACES);
    else
        error_write(err, "Steam app %s is not installed in any library of %s%s%s%s", id, roots->items[0],
                    roots->count > 1 ? " or of the other Steam installations" : "", colon, problem->text);
}

bool steam_find_app(struct steam_app *app, const char *id, struct error *err)
{
    struct string_list roots = {0};
    struct error problem = {0};
    bool ok = true;

    *app = (struct steam_app){0};
    steam_list_roots(&roots);
    for (size_t i = 0; ok && i < roots.count && !app->folder; i++)
        ok = search_installation(app, roots.items[i], id, &problem);

    bool found = app->folder != NULL;
    if (!ok)
        *err = problem;
    else if (!found)
        explain_absence(&roots, id, &problem, err);
    if (!found)
        steam_app_free(app);
    strings_free(&roots);
    return found;
}

char *steam_find_sibling(const struct steam_app *app, const char *id)
{
    struct steam_app sibling = {0};

    search_libraries(&sibling, &app->libraries, id, &(struct error){0});
    char *folder = sibling.folder ? xstrdup(sibling.folder) : NULL;
    steam_app_free(&sibling);
    return folder;
}

/* The `steamapps` folder for which `folder` is a game's, for free(), or NULL. */
static char *library_of(const char *folder)
{
    char *common = path_folder(folder), *library = path_folder(common);
    bool is = text_equal_nocase(path_name(common), "common") && text_equal_nocase(path_name(library), "steamapps");

    free(common);
    if (is)
        return library;
    free(library);
    return NULL;
}

char *steam_folder_around(const char *path)
{
    char *folder = path_folder(path), *library;

    if (!*path_name(folder) || !path_is_absolute(folder)) {
        free(folder);
        return NULL;
    }
    if ((library = library_of(folder))) {
        free(library);
        return folder;
    }
    char *found = steam_folder_around(folder);
    free(folder);
    return found;
}

char *steam_id_of_folder(const char *folder)
{
    struct string_list names = {0}, ids = {0};
    char *library = library_of(folder);

    if (library)
        folder_list(library, &names);
    ARRAY_EACH (name, &names) {
        if (!text_starts_with(*name, MANIFEST_PREFIX) || !text_ends_with_nocase(*name, ".acf"))
            continue;
        struct steam_app app = {.id = path_stem(*name + strlen(MANIFEST_PREFIX))};
        if (is_number(app.id))
            read_manifest(&app, library, app.id, &(struct error){0});
        if (app.folder && !strcmp(app.folder, folder))
            strings_add(&ids, app.id);
        steam_app_free(&app);
    }
    char *id = ids.count == 1 ? xstrdup(ids.items[0]) : NULL;
    strings_free(&ids);
    strings_free(&names);
    free(library);
    return id;
}

void steam_app_free(struct steam_app *app)
{
    free(app->id);
    free(app->name);
    free(app->folder);
    free(app->install_path);
    free(app->library);
    free(app->compat_data);
    free(app->shader_cache);
    free(app->root);
    strings_free(&app->libraries);
    free(app->exe);
    free(app->start_folder);
    free(app->launch_options);
    *app = (struct steam_app){0};
}
