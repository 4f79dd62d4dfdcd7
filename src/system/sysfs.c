#include "system/sysfs.h"

#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/platform.h"

#include <string.h>

char *sysfs_path(const char *path)
{
    const char *root = variable_get("DXPARITY_SYSROOT");

    return xformat("%s%s", root ? root : "", path);
}

void sysfs_list(const char *folder, const char *prefix, struct string_list *paths)
{
    char *top = sysfs_path(folder);
    struct string_list names = {0};

    folder_list(top, &names);
    ARRAY_EACH (name, &names) {
        if (text_starts_with(*name, prefix))
            strings_take(paths, path_join(top, *name));
    }
    strings_free(&names);
    free(top);
}

/* Not file_read(), since these files claim a size that they do not have. */
struct sysfs_value sysfs_read(const char *folder, const char *name)
{
    struct sysfs_value value = {0};
    struct error ignored = {0};
    struct input input;
    char *path = path_join(folder, name);

    if (input_open(&input, path, &ignored)) {
        if (!fgets(value.text, sizeof(value.text), input.stream))
            *value.text = 0;
        value.text[strcspn(value.text, "\n")] = 0;
        input_close(&input);
    }
    free(path);
    return value;
}
