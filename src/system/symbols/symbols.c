#include "system/symbols/reader.h"

#define ADDRESS_LIMIT (UINT64_C(1) << 56)
#define NAMELESS_SIZE 256

static bool holds_table(const struct input *input, uint64_t offset, uint64_t size)
{
    return size && size <= SYMBOL_TABLE_LIMIT && offset <= input->size && size <= input->size - offset;
}

struct cursor symbols_load(const struct input *input, uint64_t offset, uint64_t size)
{
    struct error ignored = {0};

    if (!holds_table(input, offset, size))
        return (struct cursor){0};
    void *data = xcalloc(size + 1, 1);
    return cursor_over(data, input_read(input, offset, data, size, &ignored) ? size : 0);
}

struct cursor symbols_load_names(struct symbols *symbols, const struct input *input, uint64_t offset, uint64_t size)
{
    struct error ignored = {0};

    if (!holds_table(input, offset, size))
        return (struct cursor){0};
    void *data = arena_alloc(&symbols->names, size + 1);
    return cursor_over(data, input_read(input, offset, data, size, &ignored) ? size : 0);
}

const char *symbols_name_at(struct cursor names, uint64_t offset)
{
    return offset < names.size && names.data[offset] ? (const char *)names.data + offset : NULL;
}

struct cursor symbols_peek(struct symbols *symbols, uint64_t offset, size_t size)
{
    struct error ignored = {0};

    if (offset >= symbols->input.size)
        return (struct cursor){0};
    size = min_u64(min_u64(size, sizeof(symbols->block)), symbols->input.size - offset);
    if (offset < symbols->block_offset || offset + size > symbols->block_offset + symbols->block_size) {
        symbols->block_offset = offset;
        symbols->block_size = min_u64(sizeof(symbols->block), symbols->input.size - offset);
        if (!input_read(&symbols->input, offset, symbols->block, symbols->block_size, &ignored)) {
            symbols->block_size = 0;
            return (struct cursor){0};
        }
    }
    return cursor_over(symbols->block + (offset - symbols->block_offset), size);
}

const struct code_segment *symbols_segment(const struct symbols *symbols, uint64_t address)
{
    ARRAY_EACH (segment, &symbols->segments) {
        if (address - segment->address < segment->size)
            return segment;
    }
    return NULL;
}

bool symbols_address(const struct symbols *symbols, uint64_t offset, uint64_t *address)
{
    ARRAY_EACH (segment, &symbols->segments) {
        if (offset - segment->offset < segment->size) {
            *address = segment->address + (offset - segment->offset);
            return true;
        }
    }
    return false;
}

void symbols_read_code(struct symbols *symbols, uint64_t address, void *code, size_t size)
{
    const struct code_segment *segment = symbols_segment(symbols, address);
    struct cursor in = {0};

    if (segment)
        in = symbols_peek(symbols, segment->offset + (address - segment->address), size);
    memset(code, 0, size);
    if (in.size)
        memcpy(code, in.data, in.size);
}

static void add_function(struct symbols *symbols, uint64_t start, uint64_t size, struct function function)
{
    if ((start | size) >= ADDRESS_LIMIT || symbols->functions.count == FUNCTION_LIMIT ||
        !symbols_segment(symbols, start))
        return;
    function.start = (int64_t)start;
    function.end = (int64_t)(start + size);
    array_add(&symbols->functions, function);
}

void symbols_add(struct symbols *symbols, uint64_t start, uint64_t size, const char *name)
{
    add_function(symbols, start, size, (struct function){.entry = (int64_t)start, .name = name});
}

void symbols_add_bounds(struct symbols *symbols, uint64_t start, uint64_t size, uint64_t entry, uint64_t unwind)
{
    add_function(symbols, start, size, (struct function){.entry = (int64_t)entry, .unwind = unwind});
}

static int compare_starts(const void *a, const void *b)
{
    return compare_i64(((const struct function *)a)->start, ((const struct function *)b)->start);
}

/* Of two names for one function, "malloc" is better than "__libc_malloc". */
static void absorb(struct function *kept, const struct function *alias)
{
    if (alias->name && (!kept->name || (*kept->name == '_' && *alias->name != '_')))
        kept->name = alias->name;
    if (kept->end == kept->start)
        kept->end = alias->end;
    if (!kept->unwind)
        kept->unwind = alias->unwind;
}

void symbols_merge(struct symbols *symbols)
{
    struct function *functions = symbols->functions.items;
    size_t count = 0;

    array_sort(&symbols->functions, compare_starts);
    ARRAY_EACH (function, &symbols->functions) {
        if (count && functions[count - 1].start == function->start)
            absorb(&functions[count - 1], function);
        else if (!count || function->start >= functions[count - 1].end) /* else it is a label inside a function */
            functions[count++] = *function;
    }
    symbols->functions.count = count;
    for (size_t i = 0; i < count; i++) {
        if (functions[i].end > functions[i].start)
            continue;
        const struct code_segment *segment = symbols_segment(symbols, functions[i].start);
        uint64_t next = i + 1 < count ? (uint64_t)functions[i + 1].start : ADDRESS_LIMIT;
        uint64_t left = segment->size - (functions[i].start - segment->address);
        functions[i].end += (int64_t)min_u64(next - functions[i].start, left);
    }
}

static struct function *last_from(const struct symbols *symbols, uint64_t address)
{
    size_t next = array_search(&symbols->functions, start, (int64_t)min_u64(address, ADDRESS_LIMIT) + 1);

    return next ? &symbols->functions.items[next - 1] : NULL;
}

struct function *symbols_around(const struct symbols *symbols, uint64_t address)
{
    struct function *function = last_from(symbols, address);

    return function && address < (uint64_t)function->end ? function : NULL;
}

struct function symbols_find(const struct symbols *symbols, uint64_t address)
{
    const struct function *before = last_from(symbols, address);

    if (before && address < (uint64_t)before->end) {
        const struct function *whole = symbols_around(symbols, before->entry);
        struct function part = *before;
        part.name = whole && whole->start == part.entry ? whole->name : NULL;
        return part;
    }
    uint64_t block = min_u64(address, ADDRESS_LIMIT) / NAMELESS_SIZE * NAMELESS_SIZE;
    int64_t start = (int64_t)max_u64(block, before ? before->end : 0);
    return (struct function){.start = start, .end = (int64_t)block + NAMELESS_SIZE, .entry = start};
}

bool symbols_exports(const struct symbols *symbols, const char *name)
{
    ARRAY_EACH (export, &symbols->exports) {
        if (!strcmp(*export, name))
            return true;
    }
    return false;
}

void symbols_free(struct symbols *symbols)
{
    array_free(&symbols->segments);
    array_free(&symbols->functions);
    array_free(&symbols->exports);
    arena_free(&symbols->names);
    input_close(&symbols->input);
}
