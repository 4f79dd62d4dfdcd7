/* Folders, and the names in them. Every `char *` that is returned is for free(). */
#pragma once

#include "base/error.h"
#include "base/string_list.h"
#include "os/path.h"

/* These two follow links. */
bool path_is_file(const char *path);
bool path_is_folder(const char *path);

bool path_is_link(const char *path);

/* Whether the name is taken, even by a link that leads nowhere. */
bool path_exists(const char *path);

/* The absolute path of something that exists, without links. NULL with `err` set otherwise. */
char *path_resolve(const char *path, struct error *err);

/* As path_resolve(), but the last part stays as it is: it may be a link, or not exist yet. */
char *path_absolute(const char *path, struct error *err);
/* `first` if that name is free, else the first free one of STEM-2`extension`, STEM-3`extension` and so on.
 * `promised`, which may be NULL, counts as taken. */
char *path_unused(const char *first, const char *extension, const char *promised) RETURNS_NONNULL;

/* Appends the names in `folder`, sorted. A folder that cannot be read has none. */
void folder_list(const char *folder, struct string_list *names);

/* The path of what Windows would take for `name`: that spelling, else any other letter case. NULL if there is none. */
char *folder_find(const char *folder, const char *name);

bool folder_has(const char *folder, const char *name);

/* As folder_find(), for each part of a path. An absolute `path` ignores `folder`. */
char *folder_find_path(const char *folder, const char *path);

/* Appends the paths whose names end with `suffix`, in any letter case, down to `depth` folders below `folder`.
 * Hidden folders and links to folders are not entered. */
void folder_search(const char *folder, const char *suffix, int depth, struct string_list *paths);

/* A folder that is already there is fine. */
bool folder_create(const char *path, struct error *err);

/* Removes a folder and all that it holds, as far as it can. Links are removed, never followed. */
void folder_remove_all(const char *path);

/* Keeps other dxparity processes out of a folder until it is released or the process ends, however it ends.
 * A zeroed lock is not held. */
struct folder_lock {
    void *handle;
};

bool folder_lock(struct folder_lock *lock, const char *folder, struct error *err);
void folder_unlock(struct folder_lock *lock);

/* Waits until the folder's list of names would survive a power cut. */
void folder_sync(const char *folder);

/* Writes a new file through to the disk. Fails if the name is taken, and may leave a part of the file. */
bool file_create(const char *path, const void *data, size_t size, struct error *err);

/* The copy appears whole or not at all. */
bool file_copy(const char *from, const char *to, struct error *err);

/* Never replaces anything. */
bool file_rename(const char *from, const char *to, struct error *err);

/* A file that is already gone is fine. */
bool file_remove(const char *path, struct error *err);

/* The path of a file that is installed with this program, such as "lib/dxparity/d3d12.dll". */
char *installed_file_find(const char *name, struct error *err);
