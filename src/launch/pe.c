#include "launch/pe.h"

#include "base/cursor.h"
#include "base/text.h"
#include "os/file.h"

#define HEADERS_LIMIT (64 * KIB)
#define SCAN_CHUNK MIB
#define SCAN_LIMIT GIB /* a larger file is a program with its data appended */
#define DLL_LIMIT 1024
#define NAME_LIMIT 128

#define DOS_MAGIC 0x5a4d
#define DOS_NEXT_HEADER 0x3c
#define PE_SIGNATURE 0x4550
#define PE32_PLUS_MAGIC 0x20b
#define PE32_DIRECTORY_COUNT 92 /* where the optional header has it */
#define PE32_PLUS_DIRECTORY_COUNT 108
#define DIRECTORY_SIZE 8
#define SECTION_SIZE 40
#define SECTION_ADDRESS 12

static const char *const api_dlls[PE_API_COUNT] = {
    [PE_D3D12] = "d3d12.dll", [PE_D3D11] = "d3d11.dll", [PE_D3D9] = "d3d9.dll", [PE_MARKERS] = "dxparity.dll"};

static const struct import_table {
    unsigned directory, entry_size, name_offset;
    enum pe_use use;
} import_tables[] = {{1, 20, 12, PE_IMPORTED}, {13, 32, 4, PE_DELAY_LOADED}};

struct image {
    struct input input;
    struct cursor directories, sections;
};

static bool parse_headers(struct image *image, struct cursor in, struct pe *pe)
{
    if (cursor_u16(&in) != DOS_MAGIC)
        return false;
    cursor_seek(&in, DOS_NEXT_HEADER);
    cursor_seek(&in, cursor_u32(&in));
    if (cursor_u32(&in) != PE_SIGNATURE)
        return false;
    pe->machine = cursor_u16(&in);
    uint16_t section_count = cursor_u16(&in);
    cursor_skip(&in, 3 * sizeof(uint32_t)); /* time stamp and symbol table */
    uint16_t optional_size = cursor_u16(&in);
    cursor_skip(&in, sizeof(uint16_t)); /* characteristics */

    struct cursor optional = cursor_take(&in, optional_size);
    cursor_seek(&optional, cursor_u16(&optional) == PE32_PLUS_MAGIC ? PE32_PLUS_DIRECTORY_COUNT : PE32_DIRECTORY_COUNT);
    uint64_t directory_count = cursor_u32(&optional);
    image->directories = cursor_take(&optional, min_u64(directory_count * DIRECTORY_SIZE, cursor_left(&optional)));
    image->sections = cursor_take_items(&in, section_count, SECTION_SIZE);
    return !in.overrun;
}

/* Reads up to `size` bytes at an address in the loaded image. What the file lacks is zero. */
static void read_address(const struct image *image, uint64_t address, void *data, size_t size)
{
    struct error ignored = {0};

    memset(data, 0, size);
    for (struct cursor sections = image->sections; cursor_left(&sections);) {
        struct cursor section = cursor_take(&sections, SECTION_SIZE);
        cursor_skip(&section, SECTION_ADDRESS);
        uint64_t inside = address - cursor_u32(&section), stored = cursor_u32(&section);
        uint64_t offset = cursor_u32(&section) + inside;
        if (inside < stored && offset < image->input.size) {
            input_read(&image->input, offset, data, min_u64(size, image->input.size - offset), &ignored);
            return;
        }
    }
}

static void note_use(struct pe *pe, enum pe_api api, enum pe_use use)
{
    if (use > pe->uses[api])
        pe->uses[api] = use;
}

static void read_imports(const struct image *image, const struct import_table *table, struct pe *pe)
{
    struct cursor directories = image->directories;

    cursor_seek(&directories, table->directory * DIRECTORY_SIZE);
    uint64_t start = cursor_u32(&directories);
    for (size_t i = 0; start && i < DLL_LIMIT; i++) {
        uint32_t name_address;
        char name[NAME_LIMIT + 1] = "";

        read_address(image, start + i * table->entry_size + table->name_offset, &name_address, sizeof(name_address));
        if (!name_address)
            return;
        read_address(image, name_address, name, NAME_LIMIT);
        strings_add(&pe->dlls, name);
        for (enum pe_api api = 0; api < PE_API_COUNT; api++) {
            if (text_equal_nocase(name, api_dlls[api]))
                note_use(pe, api, table->use);
        }
    }
}

/* `width` is 1 for ASCII and 2 for UTF-16. Setting bit 5 lowers a letter, and leaves digits and dots alone. */
static bool spells(const uint8_t *at, const char *name, size_t width)
{
    for (; *name; name++, at += width) {
        if ((*name >= 'a' ? *at | 0x20 : *at) != *name || (width == 2 && at[1]))
            return false;
    }
    return true;
}

/* No name's second letter has two spellings in practice, so memchr() finds it quickly in hundreds of megabytes. */
static bool holds_name(const uint8_t *data, size_t size, const char *name)
{
    for (const uint8_t *at = data, *end = data + size; (at = memchr(at, name[1], end - at)); at++) {
        size_t width = at > data && at[-1] ? 1 : 2;
        if (at >= data + width && (size_t)(end - at) + width >= strlen(name) * width && spells(at - width, name, width))
            return true;
    }
    return false;
}

static void scan_chunk(const uint8_t *data, size_t size, struct pe *pe)
{
    for (enum pe_api api = 0; api < PE_API_COUNT; api++) {
        if (!pe->uses[api] && holds_name(data, size, api_dlls[api]))
            note_use(pe, api, PE_NAMED);
    }
}

static bool scan_names(const struct input *input, struct pe *pe, struct error *err)
{
    uint8_t *chunk = xcalloc(SCAN_CHUNK + NAME_LIMIT, 1);
    bool ok = true;

    for (uint64_t offset = 0; ok && offset < min_u64(input->size, SCAN_LIMIT); offset += SCAN_CHUNK) {
        size_t size = min_u64(SCAN_CHUNK + NAME_LIMIT, input->size - offset);
        if ((ok = input_read(input, offset, chunk, size, err)))
            scan_chunk(chunk, size, pe);
    }
    free(chunk);
    return ok;
}

bool pe_read(struct pe *pe, const char *path, struct error *err)
{
    struct image image;

    *pe = (struct pe){0};
    if (!input_open(&image.input, path, err))
        return false;
    size_t size = min_u64(image.input.size, HEADERS_LIMIT);
    uint8_t *headers = xcalloc(size, 1);
    bool ok = input_read(&image.input, 0, headers, size, err) &&
              (parse_headers(&image, cursor_over(headers, size), pe) ||
               error_set(err, "%s is not a Windows program", path)) &&
              scan_names(&image.input, pe, err);

    for (size_t i = 0; ok && i < COUNT_OF(import_tables); i++)
        read_imports(&image, &import_tables[i], pe);
    free(headers);
    input_close(&image.input);
    return ok;
}

void pe_free(struct pe *pe)
{
    strings_free(&pe->dlls);
}
