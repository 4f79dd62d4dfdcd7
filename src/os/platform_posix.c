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

char *platform_steam_folder(void)
{
    return NULL;
}

bool platform_is_wine(void)
{
    return false;
}
