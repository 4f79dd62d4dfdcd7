#include "jobs/ab/settings.h"

#include "base/text.h"
#include "base/variables.h"
#include "launch/runtime_dlls.h"
#include "os/folder.h"
#include "os/platform.h"
#include "os/shell.h"

#include <jansson.h>
#include <string.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define LIST_SEPARATOR (ON_WINDOWS ? ";" : ":")

static void summarise(struct side_settings *settings, const char *name, const char *value)
{
    buffer_format(&settings->summary, "%s%s=%s", settings->summary.count ? ", " : "", name, value);
}

/* A Vulkan driver's manifest stands for its library. */
static void add_file(struct side_settings *settings, const char *path)
{
    json_t *manifest = text_ends_with_nocase(path, ".json") ? json_load_file(path, 0, NULL) : NULL;
    const char *library = json_string_value(json_object_get(json_object_get(manifest, "ICD"), "library_path"));

    strings_add(&settings->files, path);
    if (library) {
        char *folder = path_folder(path);
        strings_take(&settings->files, path_join(folder, library));
        free(folder);
    }
    json_decref(manifest);
}

static void add_variable(struct side_settings *settings, const char *name, const char *value)
{
    strings_take(&settings->variables, xformat("%s=%s", name, value));
    for (const char *at = value; *at; at += *at != 0) {
        char *part = xformat("%.*s", (int)strcspn(at, LIST_SEPARATOR), at);
        if (path_is_file(part))
            add_file(settings, part);
        at += strlen(part);
        free(part);
    }
}

/* The first of the names that is a file in `path`, or `path` itself if that is a file. For free(), or NULL. */
static char *find_in(const char *path, const char *const *names)
{
    for (; !path_is_file(path) && *names; names++) {
        char *inside = path_join(path, *names);
        if (path_is_file(inside))
            return inside;
        free(inside);
    }
    return path_is_file(path) ? xstrdup(path) : NULL;
}

static bool set_runner(struct side_settings *settings, const char *path, const char *const *names, struct error *err)
{
    if (settings->runner)
        return error_set(err, "a side can have only one Wine or Proton");
    settings->runner = find_in(path, names);
    if (settings->runner)
        strings_add(&settings->files, settings->runner);
    return settings->runner || error_set(err, "there is no %s in %s", names[0], path);
}

static bool add_wine(struct side_settings *settings, const char *path, struct error *err)
{
    settings->has_own_wine = true;
    return set_runner(settings, path, (const char *[]){"wine", "bin/wine", "wine64", "bin/wine64", NULL}, err);
}

static bool add_proton(struct side_settings *settings, const char *path, struct error *err)
{
    return set_runner(settings, path, (const char *[]){"proton", NULL}, err);
}

static bool add_dlls(struct side_settings *settings, const char *folder, struct error *err)
{
    size_t earlier = settings->dlls.count;
    bool ok = runtime_dlls_find(folder, &settings->dlls, err);

    for (size_t i = earlier; i < settings->dlls.count; i++)
        strings_add(&settings->files, settings->dlls.items[i]);
    return ok;
}

/* Loaders before 1.3.207 know only the second name. */
static bool add_driver(struct side_settings *settings, const char *path, struct error *err)
{
    if (!path_is_file(path) || !text_ends_with_nocase(path, ".json"))
        return error_set(err, "it takes a Vulkan driver's manifest, such as radeon_icd.x86_64.json");
    add_variable(settings, "VK_DRIVER_FILES", path);
    add_variable(settings, "VK_ICD_FILENAMES", path);
    return true;
}

static const struct path_setting {
    const char *name;
    bool (*add)(struct side_settings *settings, const char *path, struct error *err);
} path_settings[] = {{"wine", add_wine}, {"proton", add_proton}, {"dlls", add_dlls}, {"driver", add_driver}};

/* A shell leaves a tilde after an equals sign alone. */
static bool add_path(struct side_settings *settings, const struct path_setting *kind, const char *given,
                     struct error *err)
{
    const char *home = text_starts_with(given, "~/") ? variable_get_nonempty("HOME") : NULL;
    char *expanded = home ? path_join(home, given + strlen("~/")) : xstrdup(given);
    char *resolved = path_resolve(expanded, err);

    /* A link's own name may tell a program what it is to be. */
    char *path = resolved && path_is_file(resolved) ? path_absolute(expanded, err) : NULL;
    bool ok = resolved && kind->add(settings, path ? path : resolved, err);

    if (ok)
        summarise(settings, kind->name, path_name(path ? path : resolved));
    free(path);
    free(resolved);
    free(expanded);
    return ok;
}

static bool add_named(struct side_settings *settings, const char *name, const char *value, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(path_settings); i++) {
        if (!strcmp(name, path_settings[i].name))
            return add_path(settings, &path_settings[i], value, err);
    }
    bool is_plain = !strpbrk(value, "/\\");
    if (!strcmp(name, "args")) {
        summarise(settings, name, is_plain ? value : "(set)");
        return shell_split(&settings->arguments, value, err);
    }
    add_variable(settings, name, value);

    /* What the user varies is worth showing, unless it is free text. */
    bool is_number = !value[strspn(value, "0123456789.")];
    summarise(settings, name, is_number ? value : variable_shareable_value(name, value).text);
    return true;
}

bool settings_add(struct side_settings *settings, const char *text, struct error *err)
{
    size_t length = strspn(text, NAME_LETTERS);

    if (!length || text[length] != '=')
        return error_set(
            err, "%s is no setting: give NAME=VALUE for a variable, or wine=, proton=, dlls=, driver= or args=", text);
    char *name = xformat("%.*s", (int)length, text);
    bool ok = add_named(settings, name, text + length + 1, err) || error_prefix(err, "%s", text);
    free(name);
    return ok;
}

bool settings_have_variable(const struct side_settings *settings, const char *name)
{
    ARRAY_EACH (variable, &settings->variables) {
        if (text_starts_with(*variable, name) && (*variable)[strlen(name)] == '=')
            return true;
    }
    return false;
}

/* "NAME=value" sets, and "NAME" removes. */
static void apply(const char *change, struct string_list *earlier)
{
    size_t length = strcspn(change, "=");
    char *name = xformat("%.*s", (int)length, change);
    const char *value = variable_get(name);

    if (earlier)
        strings_take(earlier, value ? xformat("%s=%s", name, value) : xstrdup(name));
    variable_set(name, change[length] ? change + length + 1 : NULL);
    free(name);
}

void settings_enter(const struct side_settings *settings, struct string_list *earlier)
{
    ARRAY_EACH (variable, &settings->variables)
        apply(*variable, earlier);
}

void settings_leave(struct string_list *earlier)
{
    for (size_t i = earlier->count; i--;)
        apply(earlier->items[i], NULL);
    strings_free(earlier);
}

void settings_free(struct side_settings *settings)
{
    free(settings->runner);
    strings_free(&settings->variables);
    strings_free(&settings->dlls);
    strings_free(&settings->arguments);
    strings_free(&settings->files);
    array_free(&settings->summary);
}
