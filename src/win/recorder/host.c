#include "win/recorder/host.h"

#include "base/text.h"
#include "os/file.h"
#include "win/hook/path.h"
#include "win/hook/settings.h"

#include <stdlib.h>
#include <string.h>

#define READ_LIMIT (256 * KIB)
#define NT_PREFIX "\\??\\"

char *host_home_path(const char *name)
{
    char *home = environment_get(win32_wine_version() ? "WINEHOMEDIR" : "USERPROFILE");
    char *path = path_try_join(home, name);

    if (path && text_starts_with(path, NT_PREFIX))
        path[1] = '\\';
    for (char *slash = path; slash && (slash = strchr(slash, '/'));)
        *slash = '\\';
    free(home);
    return path;
}

char *host_read(const char *path)
{
    FILE *in = path ? file_open(path, "rb") : NULL;
    char *text = in ? calloc(READ_LIMIT + 1, 1) : NULL;

    if (text)
        text[fread(text, 1, READ_LIMIT, in)] = 0;
    if (in)
        fclose(in);
    return text;
}
