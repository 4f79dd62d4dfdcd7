#include "launch/sampler/sites.h"

#include "base/cursor.h"
#include "os/clock.h"
#include "system/symbols/unwind.h"

#define LOADING_NS NS_PER_S /* a loader maps a module's code within this time of its header */

#define FRAME_LIMIT 16

#define X86_CALL 0xe8
#define X86_CALL_SIZE 5
#define X86_INDIRECT 0xff
#define X86_LONGEST_CALL 7 /* without prefixes */
#define MODRM_CALL 0x10
#define MODRM_OPERATION 0x38

/* Where an address lies. */
struct place {
    struct module *module;
    uint64_t address; /* in the module, if it has symbols */
};

struct search {
    struct sites *sites;
    struct mappings *mappings;
    uint32_t pid;
};

/* Wine copies code that is not aligned to pages in the file into anonymous memory, after the mapped header. */
static bool locate(const struct search *search, uint64_t address, struct place *place)
{
    struct modules *modules = &search->sites->modules;
    struct mapping *mapping = mappings_find(search->mappings, address);

    if (!mapping) {
        *place = (struct place){modules_anonymous(modules)};
        return true;
    }
    *place = (struct place){modules_get(modules, mapping, search->pid)};
    if (!place->module)
        return false;
    uint64_t offset = address - mapping->start + mapping->offset;
    if (place->module->symbols.format != SYMBOLS_NONE) {
        if (!symbols_address(&place->module->symbols, offset, &place->address))
            place->address = offset;
        return true;
    }

    struct mapping *header = mapping->inode ? NULL : mappings_find_header(search->mappings, mapping);
    if (!header || place->module->is_library)
        return true;
    struct module *image = modules_get(modules, header, search->pid);
    if (!image)
        return false;
    if (address - header->start >= image->symbols.image_size)
        return true;
    if (mapping->time - header->time > LOADING_NS) {
        /* Either a hook has patched the module, or it was unloaded and other code has its place. */
        mapping->time = header->time;
        mappings_read(search->mappings, search->pid, perf_now());
        return locate(search, address, place);
    }
    *place = (struct place){image, address - header->start};
    return true;
}

static uint32_t site_at(struct sites *sites, struct place place)
{
    struct function function = {.entry = -1};

    if (place.module->symbols.format != SYMBOLS_NONE)
        function = symbols_find(&place.module->symbols, place.address);

    uint32_t number = map_get(&sites->numbers, (uintptr_t)place.module, function.entry);
    if (number)
        return number;
    array_add(&sites->all, (struct site){place.module, function.name, function.entry});
    map_put(&sites->numbers, (uintptr_t)place.module, function.entry, sites->all.count);
    return sites->all.count;
}

/* Of the instruction FF with this ModRM byte, and this byte after it. */
static size_t indirect_size(uint8_t modrm, uint8_t sib)
{
    static const size_t displacements[] = {0, 1, 4};
    unsigned mode = modrm >> 6, base = modrm & 7;

    if (mode == 3)
        return 2;
    bool has_sib = base == 4, is_absolute = !mode && (has_sib ? sib & 7 : base) == 5;
    return 2 + has_sib + (is_absolute ? 4 : displacements[mode]);
}

static bool follows_call(struct place place)
{
    uint8_t code[X86_LONGEST_CALL + 1], *end = code + X86_LONGEST_CALL;

    symbols_read_code(&place.module->symbols, place.address - X86_LONGEST_CALL, code, sizeof(code));
    for (const uint8_t *at = code; at + 2 <= end; at++) {
        if (at[0] == X86_INDIRECT && (at[1] & MODRM_OPERATION) == MODRM_CALL && at + indirect_size(at[1], at[2]) == end)
            return true;
    }
    return end[-X86_CALL_SIZE] == X86_CALL;
}

struct registers {
    uint64_t address, stack_pointer, frame_pointer;
};

/* 0 for an address outside the sample's copy of the stack. */
static uint64_t read_stack(const struct perf_record *record, uint64_t address)
{
    struct cursor stack = cursor_over(record->data, record->size);

    cursor_seek(&stack, address - record->sampled.stack_pointer);
    return cursor_uint(&stack, record->sampled.word_size);
}

static bool step_out(const struct perf_record *record, struct place place, bool is_running, struct registers *registers)
{
    struct symbols *symbols = &place.module->symbols;
    size_t word_size = record->sampled.word_size;
    struct frame_rule rule;

    bool has_rule = symbols->format == SYMBOLS_ELF
                        ? unwind_elf(symbols, place.address, word_size, &rule)
                        : word_size == sizeof(uint64_t) && unwind_pe(symbols, place.address, is_running, &rule);
    if (!symbols->is_x86 || !has_rule)
        return false;
    uint64_t top = (rule.is_from_frame_pointer ? registers->frame_pointer : registers->stack_pointer) + rule.top;
    uint64_t saved_at = top + rule.saved_frame_pointer;
    if (rule.saved_frame_pointer && saved_at >= registers->stack_pointer) /* else it has been popped */
        registers->frame_pointer = read_stack(record, saved_at);
    registers->address = read_stack(record, top - word_size);
    registers->stack_pointer = top;
    return true;
}

/* Unwinds through the libraries. To search the stack for a return address would find old ones in unused slots. */
static bool find_caller(const struct search *search, const struct perf_record *record, struct place place,
                        uint32_t *caller)
{
    struct registers registers = {0, record->sampled.stack_pointer, record->sampled.frame_pointer};

    for (size_t i = 0; i < FRAME_LIMIT && step_out(record, place, !i, &registers); i++) {
        const struct mapping *mapping = mappings_find(search->mappings, registers.address);

        if (!mapping || !mapping->is_code)
            break;
        if (!locate(search, registers.address, &place))
            return false;
        if (place.module->symbols.format != SYMBOLS_NONE && !follows_call(place))
            break;
        place.address--; /* a call may be a function's last instruction */
        if (!place.module->is_library) {
            *caller = site_at(search->sites, place);
            break;
        }
    }
    return true;
}

bool sites_resolve(struct sites *sites, struct mappings *mappings, const struct perf_record *record,
                   struct dxp_cpu_sample *sample)
{
    struct search search = {sites, mappings, record->pid};
    struct place place;

    if (!locate(&search, record->sampled.address, &place))
        return false;
    sample->site = site_at(sites, place);
    sample->caller = 0;
    return !place.module->is_library || find_caller(&search, record, place, &sample->caller);
}

void sites_free(struct sites *sites)
{
    array_free(&sites->all);
    map_free(&sites->numbers);
    modules_free(&sites->modules);
}
