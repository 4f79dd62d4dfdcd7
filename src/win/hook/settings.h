/* dxparity.ini beside this DLL, and the environment variables that override it. docs/dev/proxy.md describes both. */
#pragma once

#include "base/error.h"

#define SETTINGS_FILE "dxparity.ini"
#define SETTINGS_VERSION 1

struct settings {
    char *text; /* the file, cut up in place */
    struct setting *items;
    size_t count;
    struct error warning; /* about the first line that is no setting */
};

/* Having no file is no error. After a failure `settings` is still usable, and holds the environment's values alone. */
bool settings_load(struct settings *settings, struct error *err);

/* The value of DXPARITY_KEY, else the file's last for `key`, else NULL. For free().
 * module_resolve() makes a path of it. */
char *settings_get(const struct settings *settings, const char *key);

void settings_free(struct settings *settings);

/* A variable for free(), or NULL. It comes from Windows, not from the C library, whose copy is not UTF-8 and misses
 * what the program has set since. */
char *environment_get(const char *name);
