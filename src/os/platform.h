/* What differs between Linux and Windows in how a program starts. All text is UTF-8 on both. */
#pragma once

#include "base/util.h"

#ifdef _WIN32
#define ON_WINDOWS 1
#else
#define ON_WINDOWS 0
#endif

/* Sets up the standard streams, and returns the words after the program's name. The list ends with NULL. */
char **platform_start(int count, char **words);

/* An environment variable's value, or NULL. It lasts as long as the process. */
const char *variable_get(const char *name);

/* The same, but NULL for an empty one too. */
static inline const char *variable_get_nonempty(const char *name)
{
    const char *value = variable_get(name);
    return value && *value ? value : NULL;
}

/* For this process and what it starts. NULL removes it. No other thread may be running. */
void variable_set(const char *name, const char *value);

/* The folder that Windows' registry names for Steam, for free(). NULL if there is none, and on Linux. */
char *platform_steam_folder(void);

/* Whether this is the Windows build running under Wine. */
bool platform_is_wine(void);
