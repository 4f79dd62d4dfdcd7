/* Hooks on COM methods. Slots are patched in place, because runtimes know their objects by their vtable's address.
 *
 *     static struct hook reset_hook = HOOK(ID3D12GraphicsCommandListVtbl, Reset, list_reset);
 *     hook_install(&reset_hook, list);
 *     ... and in list_reset(): HOOK_NEXT(&reset_hook, list_reset)(list, allocator, state);
 *
 * A DLL may have one hook on a slot. Any number of DLLs may hook the same slot, in any order. */
#pragma once

#include "win/hook/entry.h"

#include <windows.h>

#define HOOK(vtable_type, method, function)                                               \
    {                                                                                     \
        .slot = offsetof(vtable_type, method) / sizeof(void *), .replacement = (function) \
    }

/* Inside a hook: what it should call, with the type of `function`. */
#define HOOK_NEXT(hook, function) ((__typeof__(function) *)entry_original(hook))

enum hook_result {
    HOOK_FAILED,   /* the vtable cannot be written, or there is no memory; it is as it was */
    HOOK_PRESENT,  /* patched before, perhaps with another hook of this project's over it */
    HOOK_COVERED,  /* the slot holds code that may be a third party's hook, which calls ours; it is as it was */
    HOOK_PATCHED,  /* for the first time in this vtable */
    HOOK_RESTORED, /* the runtime had rewritten the slot, or made a new vtable at an old one's address */
};

/* Patches the slot in the vtable of `object`'s class, which must be long enough. Calling it again takes no lock while
 * the hook is on top or under another of this project's, so call it wherever a runtime may have rewritten its table. */
enum hook_result hook_install(struct hook *hook, void *object);

/* Likewise, for a slot that the runtime has just filled: whatever it holds is no third party's hook. */
enum hook_result hook_reinstall(struct hook *hook, void *object);

/* For a vtable that is the object's own, in writable memory. Its address says nothing, since objects come and go there.
 * Unless the runtime has just filled the slot, it is patched only over code that a runtime is known to use. */
enum hook_result hook_install_own(struct hook *hook, void *object, bool is_fresh);

/* Outside a hook: the method that lies under it in this object's vtable, or the slot's own if none is known. */
void *hook_below(const struct hook *hook, const void *object);

/* The DLL with an object's own code, whatever this project has hooked. May be NULL. */
HMODULE hook_home(const void *object);

static inline void **hook_slot(const struct hook *hook, const void *object)
{
    return *(void **const *)object + hook->slot;
}
