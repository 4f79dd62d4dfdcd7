/* Entry points: the addresses that go into vtables. Each stands for one hook and one original, and tells the hook
 * which that is. So a hook knows what to call wherever its entry point was copied, and whatever became of the slot. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>

#define ENTRY_LIMIT 1024
#define ENTRY_SIZE 32

struct hook {
    size_t slot;
    void *replacement;
    _Atomic(struct entry *) entries;
    size_t cell; /* where each thread's TLS block has the original of the hook's latest call */
};

/* The entry points' code reads the first three members. */
struct entry {
    void *replacement, *original;
    size_t cell;
    struct entry *next; /* of the same hook */
};

extern struct entry entry_table[ENTRY_LIMIT];
extern const uint8_t entry_code[ENTRY_LIMIT][ENTRY_SIZE];
extern unsigned long _tls_index; /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the loader's */

/* The entry point of this pair, which is made on first use, or NULL if none is left. */
void *entry_point(struct hook *hook, void *original);

/* Likewise, but never makes one. */
void *entry_point_find(const struct hook *hook, const void *original);

/* NULL if `function` is no entry point of this DLL. */
static inline const struct entry *entry_at(const void *function)
{
    size_t offset = (uintptr_t)function - (uintptr_t)entry_code;

    return offset < sizeof(entry_code) ? &entry_table[offset / ENTRY_SIZE] : NULL;
}

/* The original of the call that is in this hook. It changes when the thread enters the same hook again. */
static inline void *entry_original(const struct hook *hook)
{
    char **blocks;

#ifdef _WIN64
    __asm__ volatile("movq %%gs:0x58, %0" : "=r"(blocks));
#else
    __asm__ volatile("movl %%fs:0x2c, %0" : "=r"(blocks));
#endif
    return *(void **)(blocks[_tls_index] + hook->cell);
}
