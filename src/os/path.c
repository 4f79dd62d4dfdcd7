#include "os/path.h"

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

/* "C:name" is in the working folder of that drive. */
static size_t drive_length(const char *path)
{
    return has_drives && path[0] && !is_separator(path[0]) && path[1] == ':' ? 2 : 0;
}

bool path_is_absolute(const char *path)
{
    return is_separator(path[0]) || drive_length(path);
}

char *path_join(const char *folder, const char *name)
{
    if (path_is_absolute(name))
        return xstrdup(name);
    return xformat("%s%.*s%s", folder, !*folder || *path_name(folder), separators, name);
}

const char *path_name(const char *path)
{
    const char *start = path + drive_length(path), *name = path + strlen(path);
    while (name > start && !is_separator(name[-1]))
        name--;
    return name;
}

char *path_folder(const char *path)
{
    size_t length = path_name(path) - path, drive = drive_length(path);
    if (length == drive)
        return xformat("%.*s.", (int)drive, path);
    bool is_root = length == 1 || (has_drives && path[length - 2] == ':');
    return xstrndup(path, is_root ? length : length - 1);
}

size_t path_stem_length(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? (size_t)(dot - path) : strlen(path);
}

char *path_stem(const char *path)
{
    return xstrndup(path, path_stem_length(path));
}

bool path_names_device(const char *name)
{
    static const char *const devices[] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    static const char *const superscripts[] = {"\xc2\xb9", "\xc2\xb2", "\xc2\xb3"};
    char base[8] = "";
    size_t length = strcspn(name, ".");
    while (length && name[length - 1] == ' ')
        length--;
    if (length < 3 || length >= sizeof(base))
        return false;
    memcpy(base, name, length);
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (text_equal_nocase(base, devices[i]))
            return true;
    }
    bool is_numbered = length == 4 && base[3] >= '0' && base[3] <= '9';
    for (size_t i = 0; i < COUNT_OF(superscripts); i++)
        is_numbered |= !strcmp(base + 3, superscripts[i]);
    base[3] = 0;
    return is_numbered && (text_equal_nocase(base, "COM") || text_equal_nocase(base, "LPT"));
}

const char *path_below(const char *path, const char *folder)
{
    if (!text_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return ends_with_separator(folder) ? rest : is_separator(*rest) ? rest + 1 : NULL;
}
