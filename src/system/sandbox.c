#include "system/sandbox.h"

#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/platform.h"
#include "system/sysfs.h"

#include <string.h>

#define MOUNT_LINE_LIMIT (16 * KIB)
#define BUBBLEWRAP_ROOT "/newroot"
#define FLATPAK_DATA "/.var/app/"
#define FLATPAK_RUNTIME_DATA "/.flatpak/"
#define SNAP_TMP "/snap-private-tmp/"

/* A line of /proc/self/mountinfo: "ID PARENT DEVICE SOURCE POINT OPTIONS [TAG]... - TYPE ...". */
struct mount {
    char *source; /* the folder of its file system that it shows. NULL if there is no such mount */
    char *point;
    bool is_tmpfs;
    bool follows_host; /* its tag "master:" says that it was bound from a mount outside */
};

static void mount_free(struct mount *mount)
{
    free(mount->source);
    free(mount->point);
    *mount = (struct mount){0};
}

/* The kernel writes a space as \040. */
static char *unescape(const char *field)
{
    char *text = xstrdup(field), *out = text;

    for (; *field; field++) {
        if (*field == '\\' && strspn(field + 1, "01234567") >= 3) {
            *out++ = (char)((field[1] - '0') << 6 | (field[2] - '0') << 3 | (field[3] - '0'));
            field += 3;
        } else {
            *out++ = *field;
        }
    }
    *out = 0;
    return text;
}

static struct mount parse_mount(char *line)
{
    struct mount mount = {.is_tmpfs = strstr(line, " - tmpfs "), .follows_host = strstr(line, " master:")};
    char *rest, *source = NULL, *point = strtok_r(line, " ", &rest);

    for (int i = 0; i < 4 && point; i++) {
        source = point;
        point = strtok_r(NULL, " ", &rest);
    }
    if (point) {
        mount.source = unescape(source);
        mount.point = unescape(point);
    }
    return mount;
}

/* The mount that holds the absolute `path`. Of two on one point the later hides the earlier. */
static struct mount find_mount(const char *path)
{
    char *table = sysfs_path("/proc/self/mountinfo"), *line = xcalloc(MOUNT_LINE_LIMIT, 1);
    FILE *stream = ON_WINDOWS ? NULL : file_open(table, "r");
    struct mount found = {0};

    while (stream && fgets(line, MOUNT_LINE_LIMIT, stream)) {
        struct mount mount = parse_mount(line);
        if (mount.source && path_below(path, mount.point) &&
            (!found.source || strlen(mount.point) >= strlen(found.point))) {
            mount_free(&found);
            found = mount;
        } else {
            mount_free(&mount);
        }
    }
    if (stream)
        fclose(stream);
    free(line);
    free(table);
    return found;
}

/* Flatpak and Proton's container are both built with bubblewrap. */
static bool is_in_bubblewrap(void)
{
    struct mount root = find_mount("/");
    bool is = root.source && root.is_tmpfs && !strcmp(root.source, BUBBLEWRAP_ROOT);

    mount_free(&root);
    return is;
}

static bool is_private(const struct mount *mount)
{
    if (strstr(mount->source, SNAP_TMP))
        return true;
    return mount->is_tmpfs && (!mount->follows_host || strstr(mount->source, FLATPAK_RUNTIME_DATA)) &&
           is_in_bubblewrap();
}

/* The nearest folder that exists decides. For free(), or NULL. */
static char *nearest_absolute(const char *path)
{
    char *absolute = path_absolute(path, &(struct error){0}), *folder = path_folder(path);

    if (!absolute && strlen(folder) < strlen(path))
        absolute = nearest_absolute(folder);
    free(folder);
    return absolute;
}

bool sandbox_require_shared(const char *path, struct error *err)
{
    char *absolute = nearest_absolute(path);
    struct mount mount = absolute ? find_mount(absolute) : (struct mount){0};
    bool is_lost = mount.source && is_private(&mount);

    mount_free(&mount);
    free(absolute);
    return !is_lost || error_set(err,
                                 "dxparity runs in a sandbox, such as Flatpak's, and %s would be in its private files, "
                                 "where you could not reach it: choose a folder that it shares, such as the game's",
                                 path);
}

/* Flatpak shows an app ~/.var/app/ID, or folders in there, in the place of the home folder. */
char *sandbox_outer_path(const char *path)
{
    struct mount mount = find_mount(path);
    const char *data = mount.source ? strstr(mount.source, FLATPAK_DATA) : NULL, *home = variable_get_nonempty("HOME");
    char *outer = data && home ? xformat("%s%s/%s", home, data, path_below(path, mount.point)) : xstrdup(path);

    mount_free(&mount);
    return outer;
}
