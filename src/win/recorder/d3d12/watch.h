/* Keeps the hooks of a command list in place. Microsoft's runtime gives each list a vtable of its own, switches it at
 * Reset, and hands slots to the driver and back whenever ETW or validation starts or stops (D3D12RuntimeBypass.md). */
#pragma once

#include "win/recorder/d3d12/hooks.h"

#define WATCH_LIMIT 56

struct watched_slot {
    const struct hook_entry *entry;
    void *held; /* at the last look */
    uint32_t index;
    bool has_changed; /* since it was last hooked */
};

struct vtable_watch {
    void *object, *vtable;          /* the latter at the last look */
    uintptr_t heap_start, heap_end; /* writable memory of no module, in which its vtable has been */
    uint32_t count;
    struct watched_slot slots[WATCH_LIMIT];
};

/* Hooks and watches each method that the new object has. */
void watch_add(struct vtable_watch *watch, void *object, const struct hook_entry *entries, size_t count);

/* True if a slot has changed since it was last hooked. */
bool watch_look(struct vtable_watch *watch);

/* Notes what the changed slots have left uncounted. */
void watch_note_losses(const struct vtable_watch *watch);

/* Hooks the changed slots again. What has changed since the last look is taken for the runtime's doing. */
void watch_restore(struct vtable_watch *watch);
