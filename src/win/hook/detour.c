#include "win/hook/detour.h"

#include "win/hook/module.h"
#include "win/hook/pointer_map.h"

#include <stdlib.h>
#include <string.h>

#define SLOTS_BEFORE 2 /* C++ keeps a class's type there */
#define SLOT_LIMIT 256 /* a class may have virtual functions beyond its interface's */

#define JUMP_NEAR 0xe9
#define JUMP_SHORT 0xeb /* into the padding before a function that can be hot-patched */

static struct pointer_map copies; /* by the address of a class's vtable, and by that of the copy itself */

/* A compiler's own jump stays in its module. */
static bool is_detoured(const uint8_t *function)
{
    const uint8_t *code = *function == JUMP_SHORT ? function + 2 + (int8_t)function[1] : function;
    int32_t distance;

    if (*code == JUMP_NEAR) {
        memcpy(&distance, code + 1, sizeof(distance));
        return module_at(code + 5 + distance) != module_at(function);
    }
    /* jmp [rip + x]; or mov rax, x and jmp rax; or push x */
    return !memcmp(code, "\xff\x25", 2) || (!memcmp(code, "\x48\xb8", 2) && !memcmp(code + 10, "\xff\xe0", 2)) ||
           *code == 0x68;
}

/* It is never freed, since every later object of the class shares it. */
static void **copy_vtable(void **vtable)
{
    MEMORY_BASIC_INFORMATION region;
    void **first = vtable - SLOTS_BEFORE, **copy = calloc(SLOTS_BEFORE + SLOT_LIMIT, sizeof(void *));

    if (!copy || !VirtualQuery(vtable, &region, sizeof(region))) {
        free(copy);
        return NULL;
    }
    void **start = (void *)first < region.AllocationBase ? vtable : first;
    size_t readable = (char *)region.BaseAddress + region.RegionSize - (char *)start;
    memcpy(copy + (start - first), start, min_u64(readable, (vtable + SLOT_LIMIT - start) * sizeof(void *)));
    return copy + SLOTS_BEFORE;
}

bool detour_avoid(const struct hook *hook, void *object)
{
    void **vtable = *(void ***)object, **copy = pointer_map_get(&copies, vtable);
    void *function = vtable[hook->slot];

    if (!copy && (entry_at(function) || !is_detoured(function)))
        return true;
    if (!copy && (copy = copy_vtable(vtable))) {
        pointer_map_put(&copies, copy, copy);
        pointer_map_put(&copies, vtable, copy);
    }
    if (copy)
        *(void ***)object = copy;
    return copy != NULL;
}
