#include "os/platform.h"

#include <stdlib.h>

char **platform_start(int count, char **words)
{
    return count ? words + 1 : words;
}

const char *variable_get(const char *name)
{
    return getenv(name);
}

void variable_set(const char *name, const char *value)
{
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
}

char *platform_steam_folder(void)
{
    return NULL;
}

bool platform_is_wine(void)
{
    return false;
}
