/* Paths as text. Every `char *` that is returned is for free(). */
#pragma once

#include "base/alloc.h"

bool path_is_absolute(const char *path);

/* `name` itself if that is absolute. */
char *path_join(const char *folder, const char *name) RETURNS_NONNULL;

/* The last part, inside `path`. */
const char *path_name(const char *path) RETURNS_NONNULL;

/* All but the last part: "." if there is no other. */
char *path_folder(const char *path) RETURNS_NONNULL;

/* The length of `path` without its extension, and that much of it. */
size_t path_stem_length(const char *path);
char *path_stem(const char *path) RETURNS_NONNULL;
/* Whether Windows takes this name for a device in every folder, as it does "NUL" and "com1.exe". */
bool path_names_device(const char *name);
/* What follows `folder` and a separator in `path`, or NULL if `path` is not below it. Both must be resolved. */
const char *path_below(const char *path, const char *folder);
