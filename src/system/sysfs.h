/* Linux's own files: /sys, /etc, /usr/share. $DXPARITY_SYSROOT names a folder to read them from instead of the root. */
#pragma once

#include "base/string_list.h"

/* Where an absolute path is to be read, for free(). */
char *sysfs_path(const char *path) RETURNS_NONNULL;

/* Appends the paths, as sysfs_path() gives them, of the entries of `folder` whose names start with `prefix`. */
void sysfs_list(const char *folder, const char *prefix, struct string_list *paths);

struct sysfs_value {
    char text[128];
};

/* The first line of the file `name` in `folder`, which is a result of the two above. Empty if it cannot be read. */
struct sysfs_value sysfs_read(const char *folder, const char *name);
