#include "base/folder.h"

#include "base/output.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WALK_DESCRIPTORS 16

bool path_is_file(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool path_is_link(const char *path)
{
    struct stat status;
    return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

bool path_exists(const char *path)
{
    struct stat status;
    return !lstat(path, &status);
}

char *path_resolve(const char *path, struct error *err)
{
    char *resolved = realpath(path, NULL);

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

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void folder_list(const char *folder, struct words *names)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            words_add(names, entry->d_name);
    }
    closedir(listing);
    array_sort(names, compare_names);
}

char *folder_find(const char *folder, const char *name)
{
    struct words names = {0};
    const char *found = NULL;

    /* Even an exact name is looked up in the list, since a file system that folds case would hide the real spelling. */
    folder_list(folder, &names);
    ARRAY_EACH (other, &names) {
        if (found ? !strcmp(*other, name) : text_equal_nocase(*other, name))
            found = *other;
    }
    char *path = found ? path_join(folder, found) : NULL;
    words_free(&names);
    return path;
}

bool folder_has(const char *folder, const char *name)
{
    char *path = folder_find(folder, name);
    bool has = path != NULL;

    free(path);
    return has;
}

char *folder_find_path(const char *folder, const char *path)
{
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

void folder_search(const char *folder, const char *suffix, int depth, struct words *paths)
{
    struct words names = {0};

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        char *path = path_join(folder, *name);
        struct stat status;
        bool is_folder = !lstat(path, &status) && S_ISDIR(status.st_mode);

        if (is_folder && depth > 0 && **name != '.')
            folder_search(path, suffix, depth - 1, paths);
        else if (!is_folder && text_ends_with_nocase(*name, suffix))
            words_add(paths, path);
        free(path);
    }
    words_free(&names);
}

bool folder_create(const char *path, struct error *err)
{
    return path_is_folder(path) || !mkdir(path, 0777) || error_errno(err, "cannot create the folder %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove_all(const char *path)
{
    nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

bool folder_lock(struct folder_lock *lock, const char *folder, struct error *err)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return error_errno(err, "cannot open the folder %s", folder);
    /* Some network file systems cannot lock a folder, which is no reason to refuse them. */
    if (flock(dirfd(listing), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        closedir(listing);
        return error_set(err, "another dxparity is running in %s: let it end first", folder);
    }
    lock->handle = listing;
    return true;
}

void folder_unlock(struct folder_lock *lock)
{
    if (lock->handle)
        closedir(lock->handle);
    lock->handle = NULL;
}

void folder_sync(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC | O_DIRECTORY);

    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

bool file_create(const char *path, const void *data, size_t size, struct error *err)
{
    FILE *stream = file_open(path, "wbx");

    if (!stream)
        return error_errno(err, "cannot write %s", path);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    bool ok = (fwrite(data, 1, size, stream) == size && !fflush(stream)) || error_errno(err, "cannot write %s", path);
    fsync(fileno(stream));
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
    if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
        return true;
    /* NTFS through FUSE, where Windows games often live, does not know the flag. */
    if ((errno == EINVAL || errno == ENOSYS) && !path_exists(to) && !rename(from, to))
        return true;
    return error_errno(err, "cannot rename %s to %s", from, path_name(to));
}

bool file_remove(const char *path, struct error *err)
{
    return !unlink(path) || errno == ENOENT || error_errno(err, "cannot remove %s", path);
}

char *installed_file_find(const char *name, struct error *err)
{
    char *self = path_resolve("/proc/self/exe", err);

    if (!self)
        return NULL;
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
