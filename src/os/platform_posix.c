#include "os/platform.h"

#include <stdlib.h>
#include <sys/resource.h>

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

uint64_t platform_memory_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur;
}
