#include "os/folder_system.h"

#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum path_kind system_path_kind(const char *path, bool follows_links)
{
    struct stat status;

    if (follows_links ? stat(path, &status) : lstat(path, &status))
        return PATH_ABSENT;
    return S_ISREG(status.st_mode)   ? PATH_FILE
           : S_ISDIR(status.st_mode) ? PATH_FOLDER
           : S_ISLNK(status.st_mode) ? PATH_LINK
                                     : PATH_OTHER;
}

char *system_resolve(const char *path)
{
    return realpath(path, NULL);
}

char *system_own_path(void)
{
    return system_resolve("/proc/self/exe");
}

bool system_is_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void system_list(const char *folder, struct string_list *names)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        strings_add(names, entry->d_name);
    closedir(listing);
}

bool system_make_folder(const char *path)
{
    return !mkdir(path, 0777);
}

FILE *system_create(const char *path)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    return file_open(path, "wbx");
}

void system_sync(FILE *stream)
{
    fsync(fileno(stream));
}

bool system_rename(const char *from, const char *to, bool replaces)
{
    if (replaces)
        return !rename(from, to);
    /* NTFS through FUSE, where Windows games often live, does not know the flag. */
    return !renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) ||
           ((errno == EINVAL || errno == ENOSYS) && system_path_kind(to, false) == PATH_ABSENT && !rename(from, to));
}

bool system_remove(const char *path)
{
    return !unlink(path) || (errno == EISDIR && !rmdir(path));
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
