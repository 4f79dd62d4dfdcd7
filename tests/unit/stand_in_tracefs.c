/* Preloaded, it makes a plain folder act like tracefs: a new instance is the folder `template`, and a removed one is
 * kept in `removed`, for the test to read. With a file `locked` the user has no rights there. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Sets `out` to `name` in the root, if `path` is in the stand-in's instances. */
static int beside_instances(const char *path, const char *name, char out[PATH_MAX])
{
    const char *root = getenv("DXPARITY_TRACEFS");

    if (!root || strncmp(path, root, strlen(root)) != 0 || !strstr(path, "/instances"))
        return 0;
    return snprintf(out, PATH_MAX, "%s/%s", root, name) < PATH_MAX;
}

int mkdir(const char *path, mode_t mode)
{
    char template[PATH_MAX];
    return beside_instances(path, "template", template) ? rename(template, path) : REAL(mkdir)(path, mode);
}

int rmdir(const char *path)
{
    char removed[PATH_MAX], kept[2 * PATH_MAX];

    if (!beside_instances(path, "removed", removed))
        return REAL(rmdir)(path);
    snprintf(kept, sizeof(kept), "%s%s", removed, strrchr(path, '/'));
    return rename(path, kept);
}

int access(const char *name, int type)
{
    char locked[PATH_MAX];

    if (!beside_instances(name, "locked", locked) || REAL(access)(locked, F_OK))
        return REAL(access)(name, type);
    errno = EACCES;
    return -1;
}
