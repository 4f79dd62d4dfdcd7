#include "launch/recordings.h"

#include "launch/notes.h"
#include "os/folder.h"
#include "system/sandbox.h"
#include "system/wine.h"

#include <string.h>

void recordings_begin(struct recordings *recordings, const char *record)
{
    *recordings = (struct recordings){.folder = record ? path_folder(record) : NULL};
    if (record)
        folder_list(recordings->folder, &recordings->earlier);
}

/* The log's path may be on a drive that only the game's prefix has, and a wrapper may have asked for another folder. */
static char *locate(const struct recordings *recordings, const char *logged)
{
    char *converted = wine_unix_path(logged);
    char *path = path_is_file(converted) ? path_absolute(converted, &(struct error){0}) : NULL;

    if (!path)
        path = recordings->folder ? path_join(recordings->folder, path_name(converted)) : xstrdup(converted);
    free(converted);
    return path;
}

static bool is_new_file(const struct recordings *recordings, const char *path)
{
    bool is_in_folder = recordings->folder && path_below(path, recordings->folder) == path_name(path);

    return path_is_file(path) && !(is_in_folder && strings_contain(&recordings->earlier, path_name(path)));
}

bool recordings_report(const struct recordings *recordings, const struct string_list *logged)
{
    bool has_all = true;

    ARRAY_EACH (name, logged) {
        char *path = locate(recordings, *name), *outer = sandbox_outer_path(path);
        bool is_there = is_new_file(recordings, path);

        launch_note(is_there ? LAUNCH_RECORDED : LAUNCH_RECORDING_LOST, field_text(outer));
        has_all &= is_there;
        free(outer);
        free(path);
    }
    return has_all;
}

void recordings_end(struct recordings *recordings)
{
    free(recordings->folder);
    strings_free(&recordings->earlier);
}
