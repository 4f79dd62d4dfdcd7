#include "system/wine.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/platform.h"
#include "os/process.h"

#include <ctype.h>
#include <string.h>

#define NAME_SEPARATORS ", \t"

char *wine_find(struct error *err)
{
    const char *chosen = variable_get_nonempty("WINE");
    char *path = process_find_program(chosen ? chosen : "wine");
    if (!path && chosen)
        error_write(err, "WINE is set to %s, and there is no such program", chosen);
    else if (!path && !(path = process_find_program("wine64")))
        error_write(err, "Wine is needed to run a Windows program, and there is no `wine` in PATH: install it, "
                         "name another with --runner COMMAND, or use a game's Proton with --steam APPID");
    return path;
}

bool wine_is_service(const char *name)
{
    static const char *const services[] = {
        "wineserver", "services.exe", "winedevice.exe", "plugplay.exe", "svchost.exe",
        "rpcss.exe",  "explorer.exe", "conhost.exe",    "tabtip.exe",   "xalia.exe",
    };

    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (text_starts_with(name, services[i]))
            return true;
    }
    return false;
}

static char *find_prefix(void)
{
    const char *compat_data = variable_get_nonempty("STEAM_COMPAT_DATA_PATH"),
               *chosen = variable_get_nonempty("WINEPREFIX"), *home = variable_get("HOME");

    if (compat_data)
        return xformat("%s/pfx", compat_data);
    return chosen ? xstrdup(chosen) : xformat("%s/.wine", home ? home : "");
}

char *wine_unix_path(const char *path)
{
    if (ON_WINDOWS)
        return xstrdup(path);

    bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
    int drive = tolower((unsigned char)path[0]);
    char *rest = xstrdup(has_drive ? path + 2 : path);

    for (char *slash = rest; path[0] != '/' && (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (!has_drive || drive == 'z')
        return rest;
    char *prefix = find_prefix(), *converted = xformat("%s/dosdevices/%c:%s", prefix, drive, rest);
    free(prefix);
    free(rest);
    return converted;
}

static int stem_length(const char *dll)
{
    return (int)(strlen(dll) - (text_ends_with_nocase(dll, ".dll") ? strlen(".dll") : 0));
}

static bool is_among(const char *name, const char *const *dlls)
{
    char *file = xformat("%.*s.dll", stem_length(name), name);

    while (*dlls && !text_equal_nocase(file, *dlls))
        dlls++;
    free(file);
    return *dlls != NULL;
}

/* An entry is "NAME,NAME=ORDER". */
static void add_entry_without(struct buffer *result, char *entry, const char *const *dlls)
{
    char *order = strchr(entry, '='), *rest;
    size_t start = result->count;

    if (order)
        *order++ = 0;
    for (char *name = strtok_r(entry, NAME_SEPARATORS, &rest); name; name = strtok_r(NULL, NAME_SEPARATORS, &rest)) {
        if (!is_among(name, dlls))
            buffer_format(result, "%s%s", result->count > start ? "," : "", name);
    }
    if (result->count > start)
        buffer_format(result, "%s%s;", order ? "=" : "", order ? order : "");
}

char *wine_add_overrides(const char *existing, const char *const *dlls)
{
    struct buffer result = {0};
    char *copy = xstrdup(existing ? existing : ""), *rest;

    for (char *entry = strtok_r(copy, ";", &rest); entry; entry = strtok_r(NULL, ";", &rest))
        add_entry_without(&result, entry, dlls);
    /* Without ",b" the proxy could not load Wine's own DLL from system32. */
    for (const char *const *dll = dlls; *dll; dll++)
        buffer_format(&result, "%.*s=n,b%s", stem_length(*dll), *dll, dll[1] ? ";" : "");
    free(copy);
    return buffer_text(&result);
}
