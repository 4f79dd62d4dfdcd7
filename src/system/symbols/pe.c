/* Bounds from .pdata; names from the exports, and from the COFF symbols that mingw leaves. */
#include "system/pe_image.h"
#include "system/symbols/reader.h"

#define SECTION_LIMIT 96 /* as in Windows' loader */
#define EXPORT_LIMIT 65536
#define EXPORT_NAME_LIMIT 512
#define EXPORT_COUNTS 20 /* where the directory has them */
#define EXPORT_DIRECTORY_SIZE 40
#define LEAF_SIZE_LIMIT 1024

#define RUNTIME_FUNCTION_SIZE 12
#define CHAIN_LIMIT 32

#define COFF_SYMBOL_SIZE 18
#define COFF_SHORT_NAME_SIZE 8
#define COFF_FUNCTION 0x20
#define COFF_EXTERNAL 2

#define X86_RET_POP 0xc2
#define X86_RET 0xc3
#define X86_INT3 0xcc
#define X86_JMP 0xe9
#define X86_JMP_INDIRECT 0x25ff
#define X86_JMP_SIZE 5

struct reader {
    struct symbols *symbols;
    struct pe_image image;
};

static struct cursor peek(struct reader *reader, uint64_t address, size_t size)
{
    return symbols_peek(reader->symbols, pe_image_offset(&reader->image, address), size);
}

static struct cursor load(struct reader *reader, uint64_t address, uint64_t size)
{
    return symbols_load(&reader->symbols->input, pe_image_offset(&reader->image, address), size);
}

static const char *keep_name(struct symbols *symbols, struct cursor text)
{
    size_t size = text.size ? strnlen((const char *)text.data, text.size) : 0;

    return size ? memcpy(arena_alloc(&symbols->names, size + 1), text.data, size) : NULL;
}

/* Microsoft's compiler splits a function into parts, whose unwind information leads back to the first. */
static uint32_t find_entry(struct reader *reader, uint32_t start, uint32_t unwind)
{
    for (size_t i = 0; i < CHAIN_LIMIT; i++) {
        uint64_t parent = unwind & ~UINT32_C(1);

        if (parent == unwind) {
            struct cursor head = peek(reader, unwind, UNWIND_HEAD_SIZE);
            if (!(cursor_u16(&head) & UNWIND_IS_CHAINED))
                break;
            parent += UNWIND_HEAD_SIZE + round_up(cursor_u8(&head), 2) * sizeof(uint16_t);
        }
        struct cursor in = peek(reader, parent, RUNTIME_FUNCTION_SIZE);
        if (in.size < RUNTIME_FUNCTION_SIZE)
            break;
        start = cursor_u32(&in);
        cursor_skip(&in, sizeof(uint32_t));
        unwind = cursor_u32(&in);
    }
    return start;
}

static void read_bounds(struct reader *reader)
{
    struct pe_range table = pe_image_directory(&reader->image, PE_EXCEPTIONS);
    struct cursor in = load(reader, table.address, table.size);

    while (cursor_left(&in) >= RUNTIME_FUNCTION_SIZE) {
        uint32_t start = cursor_u32(&in), end = cursor_u32(&in), unwind = cursor_u32(&in);
        if (start < end)
            symbols_add_bounds(reader->symbols, start, end - start, find_entry(reader, start, unwind),
                               pe_image_offset(&reader->image, unwind));
    }
    free((void *)in.data);
}

static void read_coff_symbols(struct reader *reader)
{
    struct symbols *symbols = reader->symbols;
    uint64_t size = (uint64_t)reader->image.symbol_count * COFF_SYMBOL_SIZE, offset = reader->image.symbols_offset;

    if (!offset)
        return;
    struct cursor names_size = symbols_peek(symbols, offset + size, sizeof(uint32_t));
    struct cursor names = symbols_load_names(symbols, &symbols->input, offset + size, cursor_u32(&names_size));
    struct cursor in = symbols_load(&symbols->input, offset, size);
    while (cursor_left(&in) >= COFF_SYMBOL_SIZE) {
        struct cursor text = cursor_take(&in, COFF_SHORT_NAME_SIZE);
        uint64_t value = cursor_u32(&in);
        uint16_t number = cursor_u16(&in), type = cursor_u16(&in);
        uint8_t class = cursor_u8(&in);
        struct pe_section section = pe_image_section(&reader->image, (uint16_t)(number - 1));

        cursor_take_items(&in, cursor_u8(&in), COFF_SYMBOL_SIZE); /* auxiliary records */
        if (!section.is_code || (type != COFF_FUNCTION && class != COFF_EXTERNAL))
            continue;
        const char *name = load_u32(text.data) ? keep_name(symbols, text)
                                               : symbols_name_at(names, load_u32(text.data + sizeof(uint32_t)));
        symbols_add(symbols, section.address + value, 0, name);
    }
    free((void *)in.data);
}

/* Leaf functions, and all of a 32-bit file's, are not in .pdata, so an unexported one may follow unseen.
 * The first byte that could end the function does: too short a size costs only the name. */
static uint64_t leaf_size(struct symbols *symbols, uint64_t start)
{
    uint8_t code[LEAF_SIZE_LIMIT];
    size_t size = 0;

    symbols_read_code(symbols, start, code, sizeof(code));
    for (; size + X86_JMP_SIZE < sizeof(code); size++) {
        if (code[size] == X86_RET || code[size] == X86_RET_POP || code[size] == X86_INT3 || code[size] == X86_JMP ||
            (uint16_t)load_u32(code + size) == X86_JMP_INDIRECT)
            break;
    }
    return size + 1;
}

struct export
{
    uint32_t address;
    const char *name;
};

/* In two steps, since a function that is added spoils the order that the search needs. */
static void name_exports(struct symbols *symbols, struct export *exports, size_t count)
{
    for (struct export *export = exports; export < exports + count; export ++) {
        struct function *known = symbols_around(symbols, export->address);
        if (known && known->start == export->address) {
            known->name = known->name ? known->name : export->name;
            export->name = NULL;
        }
    }
    for (struct export *export = exports; export < exports + count; export ++) {
        if (export->name && symbols->is_x86 && symbols_segment(symbols, export->address))
            symbols_add(symbols, export->address, leaf_size(symbols, export->address), export->name);
    }
}

static void read_exports(struct reader *reader)
{
    struct pe_range range = pe_image_directory(&reader->image, PE_EXPORTS);
    struct cursor in = peek(reader, range.address, range.address ? EXPORT_DIRECTORY_SIZE : 0);
    ARRAY(struct export) exports = {0};

    cursor_seek(&in, EXPORT_COUNTS);
    uint64_t address_count = min_u64(cursor_u32(&in), EXPORT_LIMIT), count = min_u64(cursor_u32(&in), EXPORT_LIMIT);
    struct cursor addresses = load(reader, cursor_u32(&in), address_count * sizeof(uint32_t));
    struct cursor names = load(reader, cursor_u32(&in), count * sizeof(uint32_t));
    struct cursor ordinals = load(reader, cursor_u32(&in), count * sizeof(uint16_t));
    while (cursor_left(&names) && cursor_left(&ordinals)) {
        const char *name = keep_name(reader->symbols, peek(reader, cursor_u32(&names), EXPORT_NAME_LIMIT));

        cursor_seek(&addresses, cursor_u16(&ordinals) * sizeof(uint32_t));
        uint32_t address = cursor_u32(&addresses);
        if (!name)
            continue;
        array_add(&reader->symbols->exports, name);
        if (address - range.address >= range.size) /* else it is forwarded to another DLL */
            array_add(&exports, (struct export){address, name});
    }
    if (exports.count)
        name_exports(reader->symbols, exports.items, exports.count);
    array_free(&exports);
    free((void *)ordinals.data);
    free((void *)names.data);
    free((void *)addresses.data);
}

bool symbols_read_pe(struct symbols *symbols)
{
    struct reader reader = {symbols};
    struct error ignored = {0};
    bool is_pe = pe_image_read(&reader.image, &symbols->input, &ignored) &&
                 pe_image_section_count(&reader.image) <= SECTION_LIMIT;

    if (is_pe) {
        symbols->is_x86 = reader.image.machine == PE_MACHINE_X64 || reader.image.machine == PE_MACHINE_X86;
        symbols->is_wines = reader.image.is_wines;
        symbols->image_size = reader.image.size;
        for (size_t i = 0; i < pe_image_section_count(&reader.image); i++) {
            struct pe_section section = pe_image_section(&reader.image, i);
            uint64_t size = section.size ? section.size : section.stored_size;
            if (section.is_code)
                array_add(&symbols->segments, (struct code_segment){section.address, size, section.offset});
        }
        if (reader.image.machine == PE_MACHINE_X64)
            read_bounds(&reader);
        read_coff_symbols(&reader);
        symbols_merge(symbols);
        read_exports(&reader);
        symbols_merge(symbols);
    }
    free(reader.image.headers);
    return is_pe;
}
