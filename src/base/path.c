#include "base/path.h"

#include "base/text.h"

#include <string.h>

#ifdef _WIN32
static const char separators[] = "\\/";
static const bool has_drives = true;
#else
static const char separators[] = "/";
static const bool has_drives = false;
#endif

static bool is_separator(char letter)
{
    return letter && strchr(separators, letter);
}

static bool ends_with_separator(const char *path)
{
    return *path && is_separator(path[strlen(path) - 1]);
}

bool path_is_absolute(const char *path)
{
    return is_separator(path[0]) || (has_drives && path[0] && path[1] == ':');
}

char *path_join(const char *folder, const char *name)
{
    if (path_is_absolute(name))
        return xstrdup(name);
    return xformat("%s%.*s%s", folder, !ends_with_separator(folder), separators, name);
}

const char *path_name(const char *path)
{
    const char *name = path + strlen(path);

    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

char *path_folder(const char *path)
{
    size_t length = path_name(path) - path;

    if (!length)
        return xstrdup(".");
    bool is_root = length == 1 || (has_drives && path[length - 2] == ':');
    return xstrndup(path, is_root ? length : length - 1);
}

const char *path_below(const char *path, const char *folder)
{
    if (!text_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return ends_with_separator(folder) ? rest : is_separator(*rest) ? rest + 1 : NULL;
}
