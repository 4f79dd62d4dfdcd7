#include "system/steam.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/platform.h"
#include "system/vdf.h"

#include <string.h>

#define LIBRARY_LIMIT 256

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

/* A game that was moved leaves its prefix in the library that it came from, unless it has a new one. */
static char *find_compat_data(const struct steam_app *app, const char *own_library)
{
    for (size_t i = 0; i <= app->libraries.count; i++) {
        char *path = xformat("%s/compatdata/%s", i ? app->libraries.items[i - 1] : own_library, app->id);
        if (path_is_folder(path))
            return path;
        free(path);
    }
    return xformat("%s/compatdata/%s", own_library, app->id);
}

static void read_manifest(struct steam_app *app, const char *library, struct error *problem)
{
    char *path = xformat("%s/appmanifest_%s.acf", library, app->id);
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
            app->compat_data = find_compat_data(app, library);
        }
        free(folder);
        free(common);
    }
    vdf_free(&file);
    free(path);
}

bool steam_find_app(struct steam_app *app, const char *id, struct error *err)
{
    struct string_list roots = {0};
    struct error problem = {0};

    if (!*id || id[strspn(id, "0123456789")])
        return error_set(err, "%s is not a Steam app id: that is the number in the address of the game's store page",
                         id);
    *app = (struct steam_app){.id = xstrdup(id)};
    steam_list_roots(&roots);
    for (size_t i = 0; i < roots.count && !app->folder; i++) {
        strings_free(&app->libraries);
        steam_list_libraries(roots.items[i], &app->libraries, &problem);
        for (size_t n = 0; n < app->libraries.count && !app->folder; n++)
            read_manifest(app, app->libraries.items[n], &problem);
        if (app->folder)
            app->root = xstrdup(roots.items[i]);
    }

    bool found = app->folder != NULL;
    if (!roots.count)
        error_write(err,
                    "cannot look for Steam app %s: there is no Steam in %s. "
                    "Set STEAM_COMPAT_CLIENT_INSTALL_PATH if it is elsewhere",
                    id, STEAM_PLACES);
    else if (!found)
        error_write(err, "Steam app %s is not installed in any library of %s%s%s%s", id, roots.items[0],
                    roots.count > 1 ? " or of the other Steam installations" : "", error_is_set(&problem) ? ": " : "",
                    problem.text);
    if (!found)
        steam_app_free(app);
    strings_free(&roots);
    return found;
}

void steam_app_free(struct steam_app *app)
{
    free(app->id);
    free(app->name);
    free(app->folder);
    free(app->compat_data);
    free(app->root);
    strings_free(&app->libraries);
    *app = (struct steam_app){0};
}
