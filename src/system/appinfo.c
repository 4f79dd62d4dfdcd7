/* A header, a section for each app, and from version 29 a table of the keys. The layout is that which protontricks
 * reads. */
#include "system/appinfo.h"

#include "os/file.h"

#define MAGIC 0x075644 /* above the version's byte */
#define VERSION_27 0x27
#define VERSION_28 0x28 /* adds a second digest to each section */
#define VERSION_29 0x29
#define HEADER_SIZE 8
#define SECTION_HEADER_SIZE 8 /* the app's id, and the size of the rest */
#define SECTION_FIELDS_SIZE 40
#define DIGEST_SIZE 20

struct appinfo {
    struct input input;
    uint8_t version;
    uint64_t sections_start, sections_end;
};

static bool read_header(struct appinfo *file, struct error *err)
{
    uint32_t magic = 0;

    if (file->input.size < HEADER_SIZE || !input_read(&file->input, 0, &magic, sizeof(magic), err) ||
        magic >> 8 != MAGIC)
        return error_set(err, "it does not start as Steam's cache of apps does");
    file->version = (uint8_t)magic;
    if (file->version < VERSION_27 || file->version > VERSION_29)
        return error_set(err, "it has version %x, and dxparity knows 27 to 29", file->version);
    file->sections_start = HEADER_SIZE;
    file->sections_end = file->input.size;
    if (file->version < VERSION_29)
        return true;

    file->sections_start += sizeof(uint64_t);
    if (!input_read(&file->input, HEADER_SIZE, &file->sections_end, sizeof(uint64_t), err))
        return false;
    return (file->sections_end >= file->sections_start && file->sections_end < file->input.size) ||
           error_set(err, "its table of keys lies outside it");
}

/* For free(). */
static void *read_part(const struct appinfo *file, uint64_t offset, uint64_t size, struct error *err)
{
    if (size > VDF_SIZE_LIMIT) {
        error_write(err, "a part of it has more than %" PRIu64 " MiB", VDF_SIZE_LIMIT / MIB);
        return NULL;
    }
    void *data = xcalloc(size + 1, 1);
    if (input_read(&file->input, offset, data, size, err))
        return data;
    free(data);
    return NULL;
}

static bool parse_with_keys(const struct appinfo *file, struct vdf *section, struct cursor values, struct error *err)
{
    uint64_t size = file->input.size - file->sections_end;
    void *table = read_part(file, file->sections_end, size, err);
    struct vdf_keys keys = {0};

    if (!table)
        return false;
    struct cursor in = cursor_over(table, size);
    for (uint32_t count = cursor_u32(&in); keys.count < count && !in.overrun;)
        array_add(&keys, vdf_read_text(&in));
    bool ok =
        in.overrun ? error_set(err, "its table of keys is cut short") : vdf_parse_binary(section, values, &keys, err);
    array_free(&keys);
    free(table);
    return ok;
}

static bool read_section(const struct appinfo *file, struct vdf *section, uint64_t offset, uint32_t size,
                         struct error *err)
{
    void *data = read_part(file, offset, size, err);

    if (!data)
        return false;
    struct cursor in = cursor_over(data, size);
    cursor_skip(&in, SECTION_FIELDS_SIZE + (file->version >= VERSION_28 ? DIGEST_SIZE : 0));
    bool ok = file->version >= VERSION_29 ? parse_with_keys(file, section, in, err)
                                          : vdf_parse_binary(section, in, NULL, err);
    free(data);
    return ok;
}

/* The id 0 ends the sections. */
static bool find_section(const struct appinfo *file, struct vdf *section, uint32_t app_id, struct error *err)
{
    for (uint64_t offset = file->sections_start;;) {
        uint8_t header[SECTION_HEADER_SIZE] = {0};
        uint64_t left = file->sections_end - offset;

        if (!input_read(&file->input, offset, header, min_u64(left, sizeof(header)), err))
            return false;
        uint32_t id = load_u32(header), size = load_u32(header + sizeof(id));
        if (!id && left >= sizeof(id))
            return true;
        if (size < SECTION_FIELDS_SIZE || sizeof(header) + (uint64_t)size > left)
            return error_set(err, "it is damaged at byte %" PRIu64, offset);
        if (id == app_id)
            return read_section(file, section, offset + sizeof(header), size, err);
        offset += sizeof(header) + (uint64_t)size;
    }
}

bool appinfo_load(struct vdf *section, const char *path, uint32_t app_id, struct error *err)
{
    struct appinfo file = {0};

    if (!input_open(&file.input, path, err))
        return false;
    bool ok = read_header(&file, err) && find_section(&file, section, app_id, err);
    input_close(&file.input);
    if (!ok)
        vdf_free(section);
    return ok || error_prefix(err, "cannot use %s", path);
}
