#include "launch/pe.h"

#include "base/text.h"

#define SCAN_CHUNK MIB
#define SCAN_LIMIT GIB /* a larger file is a program with its data appended */
#define DLL_LIMIT 1024
#define NAME_LIMIT 128

static const char *const api_dlls[PE_API_COUNT] = {
    [PE_D3D12] = "d3d12.dll", [PE_D3D11] = "d3d11.dll", [PE_D3D9] = "d3d9.dll", [PE_MARKERS] = "dxparity.dll"};

static const struct import_table {
    enum pe_directory directory;
    unsigned entry_size, name_offset;
    enum pe_use use;
} import_tables[] = {{PE_IMPORTS, 20, 12, PE_IMPORTED}, {PE_DELAY_IMPORTS, 32, 4, PE_DELAY_LOADED}};

struct image {
    struct input input;
    struct pe_image pe;
};

/* Reads up to `size` bytes at an address in the loaded image. What the file lacks is zero. */
static void read_address(const struct image *image, uint64_t address, void *data, size_t size)
{
    struct error ignored = {0};
    uint64_t offset = pe_image_offset(&image->pe, address);

    memset(data, 0, size);
    if (offset < image->input.size)
        input_read(&image->input, offset, data, min_u64(size, image->input.size - offset), &ignored);
}

static void note_use(struct pe *pe, enum pe_api api, enum pe_use use)
{
    if (use > pe->uses[api])
        pe->uses[api] = use;
}

static void read_imports(const struct image *image, const struct import_table *table, struct pe *pe)
{
    uint64_t start = pe_image_directory(&image->pe, table->directory).address;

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
    bool ok = pe_image_read(&image.pe, &image.input, err) && scan_names(&image.input, pe, err);

    pe->machine = image.pe.machine;
    for (size_t i = 0; ok && i < COUNT_OF(import_tables); i++)
        read_imports(&image, &import_tables[i], pe);
    free(image.pe.headers);
    input_close(&image.input);
    return ok;
}

void pe_free(struct pe *pe)
{
    strings_free(&pe->dlls);
}
