#include "win/hook/vtable.h"

#include "win/hook/module.h"
#include "win/hook/mutex.h"
#include "win/hook/pointer_map.h"
#include "win/hook/slot.h"

#define ADD_REF_SLOT 1
#define CHAIN_LIMIT 16

typedef void *original_finder(void *function);

static struct pointer_map class_slots;     /* by the address of a slot: the original that was last patched over */
static struct pointer_map finders;         /* by the address of a function: the original_finder of its module */
static struct pointer_map runtime_modules; /* those whose code a runtime has put into an object's own vtable */

/* Every DLL with hooks exports this, so that each can follow a slot's chain through the others. */
__declspec(dllexport) original_finder dxparity_hook_original;

void *dxparity_hook_original(void *function)
{
    const struct entry *entry = entry_at(function);

    return entry ? entry->original : NULL;
}

static void *no_original(void *function)
{
    (void)function;
    return NULL;
}

static original_finder *finder_of(void *function)
{
    original_finder *finder = pointer_map_get(&finders, function);

    if (!finder) {
        finder = module_export(module_at(function), "dxparity_hook_original");
        finder = finder ? finder : no_original;
        pointer_map_put(&finders, function, finder);
    }
    return finder;
}

/* Follows this project's hooks down from `function`, to this DLL's or to the first code that is not theirs. */
static void *chain_end(void *function)
{
    for (int i = 0; i < CHAIN_LIMIT && function && !entry_at(function); i++) {
        void *next = finder_of(function)(function);
        if (!next)
            break;
        function = next;
    }
    return function;
}

HMODULE hook_home(const void *object)
{
    void *end = chain_end((*(void **const *)object)[ADD_REF_SLOT]);

    return module_at(entry_at(end) ? chain_end(entry_at(end)->original) : end);
}

void *hook_below(const struct hook *hook, const void *object)
{
    void **slot = hook_slot(hook, object);
    const struct entry *entry = entry_at(chain_end(*slot));
    void *original = entry ? entry->original : pointer_map_get(&class_slots, slot);

    return original ? original : *slot;
}

/* `end` has taken the place of a chain that led to `original`. If it is a third party's hook, it calls ours, and to
 * patch over it could make a loop. So only code from where the object or its earlier method came counts as a rewrite.
 */
static bool is_rewrite(const void *object, void *original, void *end)
{
    HMODULE module = module_at(end);

    return end == original || (module && (module == hook_home(object) || module == module_at(original)));
}

/* One for all DLLs of the process, or one could protect a page again just before another writes to it. */
static HANDLE patch_mutex(void)
{
    static _Atomic(HANDLE) kept;
    HANDLE mutex = atomic_load(&kept);

    if (!mutex) {
        HANDLE created = CreateMutexA(NULL, FALSE, module_shared_name("hook").text);
        if (atomic_compare_exchange_strong(&kept, &mutex, created))
            return created;
        CloseHandle(created);
    }
    return mutex;
}

static bool patch(struct hook *hook, void **slot, void *current)
{
    HANDLE mutex = patch_mutex();
    void *entry = entry_point(hook, current);

    module_pin_self();
    if (!entry || !mutex_lock(mutex))
        return false;
    bool patched = slot_exchange(slot, current, entry);
    if (patched)
        pointer_map_put(&class_slots, slot, current);
    ReleaseMutex(mutex);
    return patched;
}

static enum hook_result install(struct hook *hook, void *object, bool is_fresh)
{
    void **slot = hook_slot(hook, object), *tried = NULL;

    /* Whatever needs the loader's lock happens outside the mutex, so another thread may get in between. */
    for (void *current; (current = __atomic_load_n(slot, __ATOMIC_ACQUIRE)) && current != tried; tried = current) {
        void *end = chain_end(current);
        if (entry_at(end))
            return HOOK_PRESENT;

        void *original = pointer_map_get(&class_slots, slot);
        if (original && !is_fresh && !is_rewrite(object, chain_end(original), end))
            return HOOK_COVERED;
        if (patch(hook, slot, current))
            return original ? HOOK_RESTORED : HOOK_PATCHED;
    }
    return HOOK_FAILED;
}

enum hook_result hook_install(struct hook *hook, void *object)
{
    return install(hook, object, false);
}

enum hook_result hook_reinstall(struct hook *hook, void *object)
{
    return install(hook, object, true);
}

static void *entry_for_own(struct hook *hook, void *object, void *current, bool is_fresh, enum hook_result *refusal)
{
    HMODULE module = module_at(chain_end(current));

    *refusal = HOOK_COVERED;
    if (!is_fresh && (!module || (module != hook_home(object) && !pointer_map_get(&runtime_modules, module))))
        return NULL;
    *refusal = HOOK_FAILED;
    if (module)
        pointer_map_put(&runtime_modules, module, module);
    module_pin_self();
    return entry_point(hook, current);
}

/* A runtime may rewrite dozens of slots at each Reset, so an original that is known takes no lock and no system call.
 */
enum hook_result hook_install_own(struct hook *hook, void *object, bool is_fresh)
{
    void **slot = hook_slot(hook, object);
    enum hook_result refusal;

    for (void *current; (current = __atomic_load_n(slot, __ATOMIC_ACQUIRE));) {
        void *entry = entry_point_find(hook, current);

        if (!entry && entry_at(chain_end(current)))
            return HOOK_PRESENT;
        if (!entry && !(entry = entry_for_own(hook, object, current, is_fresh, &refusal)))
            return refusal;
        if (InterlockedCompareExchangePointer(slot, entry, current) == current)
            return HOOK_PATCHED;
    }
    return HOOK_FAILED;
}
