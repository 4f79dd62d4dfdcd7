#include "win/recorder/d3d12/watch.h"

#include <assert.h>

static void **vtable_of(const struct vtable_watch *watch)
{
    return __atomic_load_n((void ***)watch->object, __ATOMIC_ACQUIRE);
}

static void *read_slot(void *const *vtable, const struct watched_slot *slot)
{
    return __atomic_load_n(&vtable[slot->index], __ATOMIC_RELAXED);
}

static bool has_own_vtable(struct vtable_watch *watch)
{
    void **vtable = vtable_of(watch);
    MEMORY_BASIC_INFORMATION region;

    if ((uintptr_t)vtable >= watch->heap_start && (uintptr_t)vtable < watch->heap_end)
        return true;
    if (!VirtualQuery(vtable, &region, sizeof(region)) || region.Type == MEM_IMAGE || region.Protect != PAGE_READWRITE)
        return false;
    watch->heap_start = (uintptr_t)region.BaseAddress;
    watch->heap_end = watch->heap_start + region.RegionSize;
    return true;
}

static void note_loss(const struct watched_slot *slot)
{
    if (!entry_at(slot->held))
        recorder_note("The runtime or another hook took over a command list's method, so the count of %s may be short.",
                      slot->entry->counted);
}

static void hook_slot_again(struct vtable_watch *watch, struct watched_slot *slot, bool is_own, bool is_fresh)
{
    struct hook *hook = slot->entry->hook;

    if (is_own)
        hook_install_own(hook, watch->object, is_fresh);
    else if (is_fresh)
        hook_reinstall(hook, watch->object);
    else
        hook_install(hook, watch->object);
    slot->held = read_slot(vtable_of(watch), slot);
    slot->has_changed = false;
    note_loss(slot);
}

void watch_add(struct vtable_watch *watch, void *object, const struct hook_entry *entries, size_t count)
{
    void *view = NULL;

    assert(watch->count + count <= WATCH_LIMIT);
    watch->object = object;
    watch->vtable = vtable_of(watch);
    bool is_own = has_own_vtable(watch);
    for (size_t i = 0; i < count; i++) {
        if (!i || entries[i].iid != entries[i - 1].iid) {
            com_release(view);
            view = com_query(object, entries[i].iid);
        }
        if (view == object) {
            struct watched_slot *slot = &watch->slots[watch->count++];

            *slot = (struct watched_slot){.entry = &entries[i], .index = entries[i].hook->slot};
            hook_slot_again(watch, slot, is_own, is_own);
        }
    }
    com_release(view);
}

bool watch_look(struct vtable_watch *watch)
{
    bool has_changed = false;

    watch->vtable = vtable_of(watch);
    for (struct watched_slot *slot = watch->slots; slot < watch->slots + watch->count; slot++) {
        void *held = read_slot(watch->vtable, slot);

        slot->has_changed |= held != slot->held;
        slot->held = held;
        has_changed |= slot->has_changed;
    }
    return has_changed;
}

void watch_note_losses(const struct vtable_watch *watch)
{
    for (uint32_t i = 0; i < watch->count; i++) {
        if (watch->slots[i].has_changed)
            note_loss(&watch->slots[i]);
    }
}

void watch_restore(struct vtable_watch *watch)
{
    void **vtable = vtable_of(watch);
    bool is_asked = false, is_own = false;

    for (struct watched_slot *slot = watch->slots; slot < watch->slots + watch->count; slot++) {
        bool is_fresh = read_slot(vtable, slot) != slot->held;

        if (!is_fresh && !slot->has_changed)
            continue;
        if (!is_asked)
            is_own = has_own_vtable(watch);
        is_asked = true;
        /* In another class's vtable, a third party may have been there for long. */
        hook_slot_again(watch, slot, is_own, is_fresh && (is_own || vtable == watch->vtable));
    }
    watch->vtable = vtable;
}
