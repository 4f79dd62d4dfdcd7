#include "launch/sampler/sites.h"

#include "base/cursor.h"
#include "os/clock.h"

#define LOADING_NS NS_PER_S /* a loader maps a module's code within this time of its header */

#define X86_CALL 0xe8
#define X86_CALL_SIZE 5
#define X86_INDIRECT 0xff
#define X86_LONGEST_CALL 7 /* without prefixes */
#define X86_ENDBR_MASK 0xfeffffff
#define X86_ENDBR 0xfa1e0ff3
#define X86_BND 0xf2
#define MODRM_CALL 2
#define MODRM_JMP 4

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

enum call {
    CALL_NONE = 1,
    CALL_INSIDE,  /* of a function in the same module */
    CALL_OUTWARD, /* through a pointer or an import's stub, so it may have left the module */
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

static unsigned modrm_operation(uint8_t modrm)
{
    return modrm >> 3 & 7;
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

/* An entry of the PLT, or a PE import's thunk. */
static bool is_stub(struct symbols *symbols, uint64_t address)
{
    uint8_t code[8], *at = code;

    symbols_read_code(symbols, address, code, sizeof(code));
    at += (load_u32(at) & X86_ENDBR_MASK) == X86_ENDBR ? sizeof(uint32_t) : 0;
    at += *at == X86_BND;
    return at[0] == X86_INDIRECT && modrm_operation(at[1]) == MODRM_JMP;
}

static enum call decode_call(struct symbols *symbols, uint64_t address)
{
    uint8_t code[X86_LONGEST_CALL + 1], *end = code + X86_LONGEST_CALL;

    symbols_read_code(symbols, address - X86_LONGEST_CALL, code, sizeof(code));
    uint64_t target = address + (int32_t)load_u32(end - sizeof(int32_t));
    if (end[-X86_CALL_SIZE] == X86_CALL && symbols_segment(symbols, target))
        return is_stub(symbols, target) ? CALL_OUTWARD : CALL_INSIDE;
    for (const uint8_t *at = code; at + 2 <= end; at++) {
        if (at[0] == X86_INDIRECT && modrm_operation(at[1]) == MODRM_CALL && at + indirect_size(at[1], at[2]) == end)
            return CALL_OUTWARD;
    }
    return CALL_NONE;
}

static enum call call_before(struct sites *sites, struct place place)
{
    enum call call = map_get(&sites->calls, (uintptr_t)place.module, place.address);

    if (!call) {
        call = decode_call(&place.module->symbols, place.address);
        map_put(&sites->calls, (uintptr_t)place.module, place.address, call);
    }
    return call;
}

/* Libraries keep no frame pointers, so the stack is searched for a return address. It also holds old ones.
 * One from a call inside a module is old, or its callee jumped to the library: then only that module can be right. */
static bool find_caller(const struct search *search, const struct perf_record *record, uint32_t *caller)
{
    struct cursor stack = cursor_over(record->data, record->size);
    const struct module *passed = NULL;

    while (cursor_left(&stack) >= record->sampled.word_size) {
        bool is_top = !stack.offset;
        uint64_t address = cursor_uint(&stack, record->sampled.word_size);
        const struct mapping *mapping = mappings_find(search->mappings, address);
        struct place place;

        if (!mapping || !mapping->is_code)
            continue;
        if (!locate(search, address, &place))
            return false;
        if (place.module->is_library)
            continue;
        if (!place.module->symbols.is_x86)
            return true; /* its code cannot be checked */

        enum call call = call_before(search->sites, place);
        if (call == CALL_NONE)
            continue;
        if (passed && passed != place.module)
            return true;
        if (call == CALL_OUTWARD || is_top) {
            place.address--; /* a call may be a function's last instruction */
            *caller = site_at(search->sites, place);
            return true;
        }
        passed = place.module;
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
    return !place.module->is_library || find_caller(&search, record, &sample->caller);
}

void sites_free(struct sites *sites)
{
    array_free(&sites->all);
    map_free(&sites->numbers);
    map_free(&sites->calls);
    modules_free(&sites->modules);
}
