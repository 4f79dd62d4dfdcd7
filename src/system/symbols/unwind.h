/* One step up an x86 stack, by a file's unwind information. */
#pragma once

#include "system/symbols/symbols.h"

/* The frame's top is the caller's stack pointer, and the return address lies just below it. */
struct frame_rule {
    bool is_from_frame_pointer;  /* else from the stack pointer */
    int64_t top;                 /* from that register */
    int64_t saved_frame_pointer; /* from the top, or 0 if the register still has the caller's */
};

/* False if the file has no rule for the address, or one that needs more than those two registers. */
bool unwind_elf(struct symbols *symbols, uint64_t address, size_t word_size, struct frame_rule *rule);

/* Likewise, for 64-bit code. `is_running` is false for an address inside a call that has not returned. */
bool unwind_pe(struct symbols *symbols, uint64_t address, bool is_running, struct frame_rule *rule);
