/* What folder.c and output.c need of each system. On failure errno says why. */
#pragma once

#include "os/folder.h"

enum path_kind {
    PATH_ABSENT,
    PATH_FILE,
    PATH_FOLDER,
    PATH_LINK,
    PATH_OTHER,
};

enum path_kind system_path_kind(const char *path, bool follows_links);
char *system_resolve(const char *path);
char *system_own_path(void);
bool system_is_same_file(const char *a, const char *b);

/* Appends every name, "." and ".." too. */
void system_list(const char *folder, struct string_list *names);

bool system_make_folder(const char *path);

/* A new file, for writing. */
FILE *system_create(const char *path);
void system_sync(FILE *stream);

bool system_rename(const char *from, const char *to, bool replaces);

/* A file, a link or an empty folder. */
bool system_remove(const char *path);
