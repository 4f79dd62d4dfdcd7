/* Names from .symtab, .dynsym and a detached debug file; the bounds of nameless functions from .eh_frame_hdr. */
#include "base/buffer.h"
#include "system/symbols/reader.h"
#include "system/sysfs.h"

#include <elf.h>

#define SEGMENT_LIMIT 64
#define BUILD_ID_LIMIT 64
#define NOTE_ALIGNMENT 4

/* Version 1, with the encodings that every linker uses: 4-byte numbers, and a table that counts from the header. */
#define FRAME_TABLE_FORMAT 0x3b031b01
#define FDE_START 8 /* after its length and its CIE */
#define FDE_HEAD_SIZE 16

struct elf {
    const struct input *input;
    size_t word; /* bytes in an address */
    uint16_t machine;
    struct cursor segments, sections;
};

struct segment {
    uint32_t type, flags;
    uint64_t offset, address, size;
};

struct section {
    uint32_t type, link;
    uint64_t offset, size;
};

#define SIZE_OF(elf, type) ((elf)->word == sizeof(uint64_t) ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

static bool elf_open(struct elf *elf, const struct input *input)
{
    uint8_t header[sizeof(Elf64_Ehdr)];
    struct cursor in = cursor_over(header, sizeof(header));
    struct error ignored = {0};

    if (!input_read(input, 0, header, sizeof(header), &ignored) || memcmp(header, ELFMAG, SELFMAG) != 0 ||
        header[EI_DATA] != ELFDATA2LSB)
        return false;
    *elf = (struct elf){input, header[EI_CLASS] == ELFCLASS64 ? sizeof(uint64_t) : sizeof(uint32_t)};
    cursor_seek(&in, offsetof(Elf64_Ehdr, e_machine));
    elf->machine = cursor_u16(&in);
    cursor_skip(&in, sizeof(uint32_t) + elf->word); /* version and entry point */
    uint64_t segments = cursor_uint(&in, elf->word), sections = cursor_uint(&in, elf->word);
    cursor_skip(&in, sizeof(uint32_t) + 2 * sizeof(uint16_t)); /* flags, and the sizes of headers */
    elf->segments = symbols_load(input, segments, min_u64(cursor_u16(&in), SEGMENT_LIMIT) * SIZE_OF(elf, Phdr));
    cursor_skip(&in, sizeof(uint16_t));
    elf->sections = symbols_load(input, sections, cursor_u16(&in) * SIZE_OF(elf, Shdr));
    return true;
}

static void elf_close(struct elf *elf)
{
    free((void *)elf->segments.data);
    free((void *)elf->sections.data);
}

static struct segment next_segment(const struct elf *elf, struct cursor *segments)
{
    struct cursor in = cursor_take(segments, SIZE_OF(elf, Phdr));
    struct segment segment = {.type = cursor_u32(&in)};

    if (elf->word == sizeof(uint64_t))
        segment.flags = cursor_u32(&in);
    segment.offset = cursor_uint(&in, elf->word);
    segment.address = cursor_uint(&in, elf->word);
    cursor_skip(&in, elf->word); /* physical address */
    segment.size = cursor_uint(&in, elf->word);
    cursor_skip(&in, elf->word); /* size in memory */
    if (elf->word == sizeof(uint32_t))
        segment.flags = cursor_u32(&in);
    return segment;
}

static struct section section_at(const struct elf *elf, uint64_t index)
{
    struct cursor in = elf->sections;
    struct section section;

    cursor_seek(&in, index * SIZE_OF(elf, Shdr) + sizeof(uint32_t)); /* past its name */
    section.type = cursor_u32(&in);
    cursor_skip(&in, 2 * elf->word); /* flags and address */
    section.offset = cursor_uint(&in, elf->word);
    section.size = cursor_uint(&in, elf->word);
    section.link = cursor_u32(&in);
    return section;
}

static Elf64_Sym next_symbol(const struct elf *elf, struct cursor *in)
{
    Elf64_Sym symbol = {.st_name = cursor_u32(in)};

    if (elf->word == sizeof(uint32_t)) {
        symbol.st_value = cursor_u32(in);
        symbol.st_size = cursor_u32(in);
    }
    symbol.st_info = cursor_u8(in);
    symbol.st_other = cursor_u8(in);
    symbol.st_shndx = cursor_u16(in);
    if (elf->word == sizeof(uint64_t)) {
        symbol.st_value = cursor_u64(in);
        symbol.st_size = cursor_u64(in);
    }
    return symbol;
}

/* False if there is no table of this type. */
static bool read_symbols(struct symbols *symbols, const struct elf *elf, uint32_t type)
{
    struct section table = {0};

    for (size_t i = 0; i < elf->sections.size / SIZE_OF(elf, Shdr) && table.type != type; i++)
        table = section_at(elf, i);
    if (table.type != type)
        return false;

    struct section strings = section_at(elf, table.link);
    struct cursor names = symbols_load_names(symbols, elf->input, strings.offset, strings.size);
    struct cursor in = symbols_load(elf->input, table.offset, table.size);
    while (cursor_left(&in) >= SIZE_OF(elf, Sym)) {
        Elf64_Sym symbol = next_symbol(elf, &in);
        const char *name = symbols_name_at(names, symbol.st_name);

        if (!name || symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        if (type == SHT_DYNSYM)
            array_add(&symbols->exports, name);
        if (symbol.st_size)
            symbols_add(symbols, symbol.st_value, symbol.st_size, name);
    }
    free((void *)in.data);
    return true;
}

static void read_debug_file(struct symbols *symbols, struct cursor build_id)
{
    struct buffer name = {0};
    struct error ignored = {0};
    struct input input;
    struct elf elf;

    buffer_format(&name, "/usr/lib/debug/.build-id/%02x/", cursor_u8(&build_id));
    while (cursor_left(&build_id))
        buffer_format(&name, "%02x", cursor_u8(&build_id));
    buffer_add_text(&name, ".debug");

    char *path = sysfs_path(buffer_text(&name));
    if (input_open(&input, path, &ignored)) {
        if (elf_open(&elf, &input)) {
            read_symbols(symbols, &elf, SHT_SYMTAB);
            elf_close(&elf);
        }
        input_close(&input);
    }
    free(path);
    array_free(&name);
}

/* Empty if these notes have none. */
static struct cursor find_build_id(struct cursor notes)
{
    while (cursor_left(&notes)) {
        uint32_t name_size = cursor_u32(&notes), size = cursor_u32(&notes), type = cursor_u32(&notes);
        struct cursor name = cursor_take(&notes, round_up(name_size, NOTE_ALIGNMENT));
        struct cursor value = cursor_take(&notes, round_up(size, NOTE_ALIGNMENT));

        if (type == NT_GNU_BUILD_ID && cursor_u32(&name) == load_u32(ELF_NOTE_GNU) && size <= BUILD_ID_LIMIT)
            return cursor_take(&value, size);
    }
    return (struct cursor){0};
}

static void read_detached_symbols(struct symbols *symbols, const struct elf *elf)
{
    struct cursor build_id = {0};

    for (struct cursor in = elf->segments; cursor_left(&in) && !build_id.size;) {
        struct segment segment = next_segment(elf, &in);
        if (segment.type == PT_NOTE)
            build_id = find_build_id(symbols_peek(symbols, segment.offset, segment.size));
    }
    if (build_id.size)
        read_debug_file(symbols, build_id);
}

/* .eh_frame lies in the same segment as its header, so one distance serves for addresses and offsets. */
static void read_frames(struct symbols *symbols, struct segment header)
{
    struct cursor in = symbols_load(&symbols->input, header.offset, header.size);
    bool is_usual = cursor_u32(&in) == FRAME_TABLE_FORMAT;

    cursor_skip(&in, 2 * sizeof(uint32_t)); /* .eh_frame's place, and the count */
    while (is_usual && cursor_left(&in)) {
        int64_t start = (int32_t)cursor_u32(&in), place = (int32_t)cursor_u32(&in);
        struct cursor fde = symbols_peek(symbols, header.offset + place, FDE_HEAD_SIZE);

        cursor_skip(&fde, FDE_START);
        bool agrees = place + FDE_START + (int32_t)cursor_u32(&fde) == start;
        uint64_t address = header.address + start;
        symbols_add_bounds(symbols, address, agrees ? cursor_u32(&fde) : 0, address,
                           agrees ? header.offset + place : 0);
    }
    free((void *)in.data);
}

bool symbols_read_elf(struct symbols *symbols)
{
    struct segment frames = {0};
    struct elf elf;

    if (!elf_open(&elf, &symbols->input))
        return false;
    symbols->is_x86 = elf.machine == EM_X86_64 || elf.machine == EM_386;
    for (struct cursor in = elf.segments; cursor_left(&in);) {
        struct segment segment = next_segment(&elf, &in);
        if (segment.type == PT_LOAD && segment.flags & PF_X)
            array_add(&symbols->segments, (struct code_segment){segment.address, segment.size, segment.offset});
        if (segment.type == PT_GNU_EH_FRAME)
            frames = segment;
    }
    read_symbols(symbols, &elf, SHT_DYNSYM);
    if (!read_symbols(symbols, &elf, SHT_SYMTAB))
        read_detached_symbols(symbols, &elf);
    read_frames(symbols, frames);
    symbols_merge(symbols);
    elf_close(&elf);
    return true;
}
