/* DWARF's call frame instructions, as far as they concern the stack and frame pointers. */
#include "system/symbols/reader.h"
#include "system/symbols/unwind.h"

#define STATE_LIMIT 8
#define OPERAND_BITS 0x3f
#define NUMBER_SIZE_LIMIT 4 /* bytes of a LEB128 */

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_ARGUMENTS_SIZE = 0x2e,
    CFA_ADVANCE = 0x40, /* these three have an operand in their low bits */
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

struct state {
    int64_t base, top, saved_frame_pointer;
};

struct machine {
    int64_t word_size, stack_pointer, frame_pointer; /* the last two are DWARF's numbers for them */
    int64_t left;                                    /* bytes of code up to the address that is wanted */
    struct state state, remembered[STATE_LIMIT];
    size_t depth;
};

static int64_t read_number(struct cursor *in)
{
    int64_t value = 0;

    for (size_t i = 0; i < NUMBER_SIZE_LIMIT; i++) {
        uint8_t byte = cursor_u8(in);
        value |= (int64_t)(byte & 0x7f) << 7 * i;
        if (!(byte & 0x80))
            return value;
    }
    in->overrun = true;
    return 0;
}

static bool execute(struct machine *machine, struct cursor *in)
{
    struct state *state = &machine->state;
    uint8_t code = cursor_u8(in), operand = code & OPERAND_BITS;
    int64_t offset;

    switch (code >= CFA_ADVANCE ? code - operand : code) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE:
        machine->left -= operand;
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->left -= (int64_t)cursor_uint(in, (size_t)1 << (code - CFA_ADVANCE_1));
        return true;
    case CFA_OFFSET:
    case CFA_RESTORE:
        offset = code >= CFA_RESTORE ? 0 : -read_number(in) * machine->word_size;
        if (operand == machine->frame_pointer)
            state->saved_frame_pointer = offset;
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->depth == STATE_LIMIT)
            return false;
        machine->remembered[machine->depth++] = *state;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->depth)
            return false;
        *state = machine->remembered[--machine->depth];
        return true;
    case CFA_DEFINE:
        state->base = read_number(in);
        state->top = read_number(in);
        return true;
    case CFA_DEFINE_REGISTER:
        state->base = read_number(in);
        return true;
    case CFA_DEFINE_OFFSET:
        state->top = read_number(in);
        return true;
    case CFA_ARGUMENTS_SIZE:
        read_number(in);
        return true;
    default:
        return false;
    }
}

static bool run(struct machine *machine, struct cursor in)
{
    while (machine->left >= 0 && cursor_left(&in)) {
        if (!execute(machine, &in))
            return false;
    }
    return !in.overrun;
}

/* A CIE or an FDE, without its length. */
static struct cursor read_entry(struct symbols *symbols, uint64_t offset)
{
    struct cursor length = symbols_peek(symbols, offset, sizeof(uint32_t));

    return symbols_peek(symbols, offset + sizeof(uint32_t), cursor_u32(&length));
}

/* Every x86 compiler counts code in bytes and the stack in words, downwards. */
static bool run_common_entry(struct machine *machine, struct cursor in)
{
    cursor_skip(&in, sizeof(uint32_t) + 1); /* its id and version */
    if (cursor_u8(&in) != 'z')
        return false;
    while (cursor_u8(&in))
        continue;
    if (read_number(&in) != 1 || cursor_u8(&in) != 0x80 - machine->word_size)
        return false;
    cursor_skip(&in, 1); /* the return address's register */
    cursor_skip(&in, read_number(&in));
    return run(machine, in);
}

bool unwind_elf(struct symbols *symbols, uint64_t address, size_t word_size, struct frame_rule *rule)
{
    const struct function *function = symbols_around(symbols, address);
    bool is_64_bit = word_size == sizeof(uint64_t);
    struct machine machine = {
        .word_size = (int64_t)word_size, .stack_pointer = is_64_bit ? 7 : 4, .frame_pointer = is_64_bit ? 6 : 5};

    if (!function || !function->unwind)
        return false;
    struct cursor in = read_entry(symbols, function->unwind);
    if (!run_common_entry(&machine, read_entry(symbols, function->unwind + sizeof(uint32_t) - cursor_u32(&in))))
        return false;

    in = read_entry(symbols, function->unwind);
    cursor_skip(&in, 2 * sizeof(uint32_t)); /* its CIE and its start */
    machine.left = (int64_t)address - function->start;
    if (machine.left >= cursor_u32(&in))
        return false;
    cursor_skip(&in, read_number(&in));
    if (!run(&machine, in))
        return false;
    *rule = (struct frame_rule){machine.state.base == machine.frame_pointer, machine.state.top,
                                machine.state.saved_frame_pointer};
    return rule->is_from_frame_pointer || machine.state.base == machine.stack_pointer;
}
