#include "system/shortcuts.h"

#include "base/text.h"
#include "os/file.h"
#include "system/vdf.h"

#include <zlib.h>

#define ID_FLAG UINT32_C(0x80000000)

static const char *text_of(const struct vdf *entry, const char *key)
{
    const char *text = vdf_text(entry, key);
    return text ? text : "";
}

/* Arguments may follow the closing quote. */
static char *unquote(const char *path)
{
    return *path == '"' ? xstrndup(path + 1, strcspn(path + 1, "\"")) : xstrdup(path);
}

/* Older clients stored no id, and derived it. */
static uint32_t find_id(const struct vdf *entry)
{
    uint64_t stored;

    if (text_to_u64(text_of(entry, "appid"), &stored) && (uint32_t)stored)
        return (uint32_t)stored;
    char *joined = xformat("%s%s", text_of(entry, "Exe"), text_of(entry, "AppName"));
    uint32_t id = crc32(0, (const Bytef *)joined, strlen(joined)) | ID_FLAG;
    free(joined);
    return id;
}

void shortcuts_read(const char *path, struct shortcuts *shortcuts, struct error *problem)
{
    struct vdf file = {0};
    size_t size = 0;
    char *data = file_read(path, VDF_SIZE_LIMIT, &size, problem);
    bool ok = data && size &&
              (vdf_parse_binary(&file, cursor_over(data, size), NULL, problem) ||
               error_prefix(problem, "%s is damaged", path));
    const struct vdf *list = ok ? vdf_find(&file, "shortcuts") : NULL;

    for (size_t i = 0; list && i < list->children.count; i++) {
        const struct vdf *entry = &list->children.items[i];
        array_add(shortcuts, (struct shortcut){
                                 .id = find_id(entry),
                                 .name = xstrdup(text_of(entry, "AppName")),
                                 .exe = unquote(text_of(entry, "Exe")),
                                 .start_folder = unquote(text_of(entry, "StartDir")),
                                 .launch_options = xstrdup(text_of(entry, "LaunchOptions")),
                             });
    }
    vdf_free(&file);
    free(data);
}

void shortcuts_free(struct shortcuts *shortcuts)
{
    ARRAY_EACH (shortcut, shortcuts) {
        free(shortcut->name);
        free(shortcut->exe);
        free(shortcut->start_folder);
        free(shortcut->launch_options);
    }
    array_free(shortcuts);
}
