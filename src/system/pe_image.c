#include "system/pe_image.h"

#include "base/alloc.h"
#include "base/text.h"

#define HEADERS_LIMIT (64 * KIB)
#define DOS_MAGIC 0x5a4d
#define DOS_NEXT_HEADER 0x3c
#define DOS_HEADER_SIZE 64
#define PE_SIGNATURE 0x4550
#define PE32_PLUS_MAGIC 0x20b
#define IMAGE_SIZE 56 /* where the optional header has these */
#define PE32_DIRECTORY_COUNT 92
#define PE32_PLUS_DIRECTORY_COUNT 108
#define DIRECTORY_SIZE 8
#define SECTION_SIZE 40
#define SECTION_NAME_SIZE 8
#define SECTION_FLAGS 36
#define SECTION_EXECUTES 0x20000000

static bool parse_headers(struct pe_image *image, struct cursor in)
{
    if (cursor_u16(&in) != DOS_MAGIC)
        return false;
    cursor_seek(&in, DOS_NEXT_HEADER);
    cursor_seek(&in, cursor_u32(&in));
    if (cursor_u32(&in) != PE_SIGNATURE)
        return false;
    image->is_wines = in.size > DOS_HEADER_SIZE && text_starts_with((const char *)in.data + DOS_HEADER_SIZE, "Wine ");
    image->machine = cursor_u16(&in);
    uint16_t section_count = cursor_u16(&in);
    cursor_skip(&in, sizeof(uint32_t)); /* time stamp */
    image->symbols_offset = cursor_u32(&in);
    image->symbol_count = cursor_u32(&in);
    uint16_t optional_size = cursor_u16(&in);
    cursor_skip(&in, sizeof(uint16_t)); /* characteristics */

    struct cursor optional = cursor_take(&in, optional_size);
    bool is_plus = cursor_u16(&optional) == PE32_PLUS_MAGIC;
    cursor_seek(&optional, IMAGE_SIZE);
    image->size = cursor_u32(&optional);
    cursor_seek(&optional, is_plus ? PE32_PLUS_DIRECTORY_COUNT : PE32_DIRECTORY_COUNT);
    uint64_t directory_count = cursor_u32(&optional);
    image->directories = cursor_take(&optional, min_u64(directory_count * DIRECTORY_SIZE, cursor_left(&optional)));
    image->sections = cursor_take_items(&in, section_count, SECTION_SIZE);
    return !in.overrun;
}

bool pe_image_read(struct pe_image *image, const struct input *input, struct error *err)
{
    size_t size = min_u64(input->size, HEADERS_LIMIT);

    *image = (struct pe_image){.headers = xcalloc(size + 1, 1)};
    return input_read(input, 0, image->headers, size, err) &&
           (parse_headers(image, cursor_over(image->headers, size)) ||
            error_set(err, "%s is not a Windows program", input->path));
}

struct pe_range pe_image_directory(const struct pe_image *image, enum pe_directory directory)
{
    struct cursor in = image->directories;
    struct pe_range range;

    cursor_seek(&in, (uint64_t)directory * DIRECTORY_SIZE);
    range.address = cursor_u32(&in);
    range.size = cursor_u32(&in);
    return range;
}

size_t pe_image_section_count(const struct pe_image *image)
{
    return image->sections.size / SECTION_SIZE;
}

struct pe_section pe_image_section(const struct pe_image *image, size_t index)
{
    struct cursor in = image->sections;
    struct pe_section section;

    cursor_seek(&in, index * SECTION_SIZE);
    in = cursor_take(&in, SECTION_SIZE);
    cursor_skip(&in, SECTION_NAME_SIZE);
    section.size = cursor_u32(&in);
    section.address = cursor_u32(&in);
    section.stored_size = cursor_u32(&in);
    section.offset = cursor_u32(&in);
    cursor_seek(&in, SECTION_FLAGS);
    section.is_code = cursor_u32(&in) & SECTION_EXECUTES;
    return section;
}

uint64_t pe_image_offset(const struct pe_image *image, uint64_t address)
{
    for (size_t i = 0; i < pe_image_section_count(image); i++) {
        struct pe_section section = pe_image_section(image, i);
        if (address - section.address < section.stored_size)
            return section.offset + (address - section.address);
    }
    return UINT64_MAX;
}
