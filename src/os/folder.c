#include "os/folder_system.h"

#include "base/text.h"
#include "os/output.h"
#include "os/platform.h"

#include <errno.h>
#include <string.h>

bool path_is_file(const char *path)
{
    return system_path_kind(path, true) == PATH_FILE;
}

bool path_is_folder(const char *path)
{
    return system_path_kind(path, true) == PATH_FOLDER;
}

bool path_is_link(const char *path)
{
    return system_path_kind(path, false) == PATH_LINK;
}

bool path_exists(const char *path)
{
    return system_path_kind(path, false) != PATH_ABSENT;
}

char *path_resolve(const char *path, struct error *err)
{
    char *resolved = system_resolve(path);

    if (!resolved)
        error_write_errno(err, "cannot find %s", path);
    return resolved;
}

char *path_absolute(const char *path, struct error *err)
{
    char *folder = path_folder(path), *resolved = path_resolve(folder, err);
    char *absolute = resolved ? path_join(resolved, path_name(path)) : NULL;

    free(resolved);
    free(folder);
    return absolute;
}

char *path_unused(const char *first, const char *extension, const char *promised)
{
    char *path = xstrdup(first);
    for (unsigned number = 2; path_exists(path) || (promised && !strcmp(path, promised)); number++) {
        free(path);
        path = xformat("%.*s-%u%s", (int)path_stem_length(first), first, number, extension);
    }
    return path;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void folder_list(const char *folder, struct string_list *names)
{
    struct string_list all = {0};

    system_list(folder, &all);
    ARRAY_EACH (name, &all) {
        if (strcmp(*name, ".") != 0 && strcmp(*name, "..") != 0)
            strings_add(names, *name);
    }
    strings_free(&all);
    array_sort(names, compare_names);
}

char *folder_find(const char *folder, const char *name)
{
    struct string_list names = {0};
    const char *found = NULL;

    /* Even an exact name is looked up in the list, since a file system that folds case would hide the real spelling. */
    folder_list(folder, &names);
    ARRAY_EACH (other, &names) {
        if (found ? !strcmp(*other, name) : text_equal_nocase(*other, name))
            found = *other;
    }
    char *path = found ? path_join(folder, found) : NULL;
    strings_free(&names);
    return path;
}

bool folder_has(const char *folder, const char *name)
{
    char *path = folder_find(folder, name);
    bool has = path != NULL;

    free(path);
    return has;
}

/* Windows ignores letter case by itself. */
static char *find_whole_path(const char *folder, const char *path)
{
    char *joined = path_join(folder, path);

    if (path_exists(joined))
        return joined;
    free(joined);
    return NULL;
}

char *folder_find_path(const char *folder, const char *path)
{
    if (ON_WINDOWS)
        return find_whole_path(folder, path);

    char *found = xstrdup(path_is_absolute(path) ? "/" : folder);
    while (found && *(path += strspn(path, "/"))) {
        char *name = xstrndup(path, strcspn(path, "/")), *next = path_join(found, name);
        if (!path_exists(next)) {
            free(next);
            next = folder_find(found, name);
        }
        path += strlen(name);
        free(name);
        free(found);
        found = next;
    }
    return found;
}

void folder_search(const char *folder, const char *suffix, int depth, struct string_list *paths)
{
    struct string_list names = {0};

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        char *path = path_join(folder, *name);
        bool is_folder = system_path_kind(path, false) == PATH_FOLDER;

        if (is_folder && depth > 0 && **name != '.')
            folder_search(path, suffix, depth - 1, paths);
        else if (!is_folder && text_ends_with_nocase(*name, suffix))
            strings_add(paths, path);
        free(path);
    }
    strings_free(&names);
}

bool folder_create(const char *path, struct error *err)
{
    return path_is_folder(path) || system_make_folder(path) || error_errno(err, "cannot create the folder %s", path);
}

void folder_remove_all(const char *path)
{
    struct string_list names = {0};

    if (system_path_kind(path, false) == PATH_FOLDER)
        folder_list(path, &names);
    ARRAY_EACH (name, &names) {
        char *inner = path_join(path, *name);
        folder_remove_all(inner);
        free(inner);
    }
    strings_free(&names);
    system_remove(path);
}

bool file_create(const char *path, const void *data, size_t size, struct error *err)
{
    FILE *stream = system_create(path);

    if (!stream)
        return error_errno(err, "cannot write %s", path);
    bool ok = (fwrite(data, 1, size, stream) == size && !fflush(stream)) || error_errno(err, "cannot write %s", path);
    system_sync(stream);
    fclose(stream);
    return ok;
}

bool file_copy(const char *from, const char *to, struct error *err)
{
    struct input input = {0};
    struct output output = {0};
    bool ok = input_open(&input, from, err) && output_open(&output, to, err) &&
              output_copy(&output, &input, 0, input.size, err) && output_commit(&output, err);

    output_discard(&output);
    input_close(&input);
    return ok;
}

bool file_rename(const char *from, const char *to, struct error *err)
{
    return system_rename(from, to, false) || error_errno(err, "cannot rename %s to %s", from, path_name(to));
}

bool file_remove(const char *path, struct error *err)
{
    if (system_path_kind(path, false) == PATH_FOLDER)
        return error_set(err, "cannot remove %s: it is a folder", path);
    return system_remove(path) || errno == ENOENT || error_errno(err, "cannot remove %s", path);
}

char *installed_file_find(const char *name, struct error *err)
{
    char *self = system_own_path();

    if (!self) {
        error_write_errno(err, "cannot find this program's own file");
        return NULL;
    }
    char *bin = path_folder(self), *prefix = path_folder(bin), *path = path_join(prefix, name);
    if (!path_is_file(path)) {
        error_write(err, "%s is missing: this dxparity was built without its Windows parts, or moved without them",
                    path);
        free(path);
        path = NULL;
    }
    free(prefix);
    free(bin);
    free(self);
    return path;
}
