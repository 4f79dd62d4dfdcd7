/* Windows' unwind codes for x64, as far as they concern the stack and frame pointers. */
#include "system/symbols/reader.h"
#include "system/symbols/unwind.h"

#define WORD 8
#define RBP 5
#define INFORMATION_LIMIT (UNWIND_HEAD_SIZE + UINT8_MAX * sizeof(uint16_t))
#define FRAME_OFFSET_UNIT 16

#define EPILOGUE_LIMIT 20
#define X86_REX_B 0x41
#define X86_POP 0x58
#define X86_RET 0xc3

enum {
    PUSH = 0,
    ALLOCATE_LARGE = 1,
    ALLOCATE_SMALL = 2,
    SET_FRAME_POINTER = 3,
    SAVE = 4,
    EPILOGUE = 6,
    SAVE_XMM = 8,
};

/* `saved_at` is from the same register as the top, or negative. */
static void finish_rule(struct frame_rule *rule, int64_t saved_at)
{
    rule->top += WORD;
    rule->saved_frame_pointer = saved_at < 0 ? 0 : saved_at - rule->top;
}

/* The codes describe only the prologue. In an epilogue what remains is pops, and a return or a jump. */
static bool is_in_epilogue(struct symbols *symbols, uint64_t address, struct frame_rule *rule)
{
    uint8_t code[EPILOGUE_LIMIT];
    struct cursor in = cursor_over(code, sizeof(code));
    int64_t saved_at = -1;

    symbols_read_code(symbols, address, code, sizeof(code));
    for (;; rule->top += WORD) {
        uint8_t first = cursor_u8(&in), operation = first == X86_REX_B ? cursor_u8(&in) : first;
        if (first == X86_POP + RBP)
            saved_at = rule->top;
        if ((operation & ~7) == X86_POP)
            continue;
        if (!rule->top && operation != X86_RET)
            return false;
        finish_rule(rule, saved_at);
        return true;
    }
}

/* `done` is how many bytes of the function have run. */
static bool undo_prologue(struct cursor in, uint64_t done, struct frame_rule *rule)
{
    bool is_chained = cursor_u16(&in) & UNWIND_IS_CHAINED;
    uint8_t count = cursor_u8(&in), frame = cursor_u8(&in);
    struct cursor codes = cursor_take_items(&in, count, sizeof(uint16_t));
    int64_t saved_at = -1;

    while (cursor_left(&codes)) {
        uint8_t after = cursor_u8(&codes), byte = cursor_u8(&codes), operation = byte & 15, operand = byte >> 4;
        bool has_slot = operation == ALLOCATE_LARGE || operation == SAVE || operation == SAVE_XMM;
        int64_t slot = has_slot ? cursor_u16(&codes) : 0;

        if ((operation > SAVE && operation != EPILOGUE && operation != SAVE_XMM) ||
            (operation == ALLOCATE_LARGE && operand) || (operation == SET_FRAME_POINTER && (frame & 15) != RBP))
            return false;
        if (after > done)
            continue;
        if ((operation == PUSH || operation == SAVE) && operand == RBP)
            saved_at = rule->top + slot * WORD;
        if (operation == PUSH)
            rule->top += WORD;
        else if (operation == ALLOCATE_LARGE)
            rule->top += slot * WORD;
        else if (operation == ALLOCATE_SMALL)
            rule->top += (int64_t)(operand + 1) * WORD;
        else if (operation == SET_FRAME_POINTER)
            *rule = (struct frame_rule){true, -(int64_t)(frame >> 4) * FRAME_OFFSET_UNIT};
    }
    finish_rule(rule, saved_at);
    return !is_chained && !codes.overrun;
}

bool unwind_pe(struct symbols *symbols, uint64_t address, bool is_running, struct frame_rule *rule)
{
    const struct function *function = symbols_around(symbols, address);

    *rule = (struct frame_rule){0};
    if (!function || !function->unwind) { /* a leaf, which leaves the stack alone */
        rule->top = WORD;
        return is_running;
    }
    if (is_running && is_in_epilogue(symbols, address, rule))
        return true;
    return function->entry == function->start &&
           undo_prologue(symbols_peek(symbols, function->unwind, INFORMATION_LIMIT),
                         address - function->start + !is_running, rule);
}
