/* Hooks on the functions that a module imports by name. Nothing here loads a DLL, opens a file or allocates, so DllMain
 * may call it. It takes the loader's lock: hold no lock that a DllMain could want.
 *
 *     static struct import_hook hooks[] = {[SLEEP] = IMPORT_HOOK(Sleep, game_sleep)};
 *     imports_patch_game(hooks, COUNT_OF(hooks));
 *     ... and in game_sleep(): IMPORT_NEXT(&hooks[SLEEP], game_sleep)(milliseconds);
 *
 * Patching again is harmless, and reaches the modules that were loaded since. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>
#include <windows.h>

struct import_hook {
    const char *name;
    void *replacement;
    _Atomic(void *) original; /* what the first patched slot held, unless it was set before */
};

#define IMPORT_HOOK(function_name, function)              \
    {                                                     \
        .name = #function_name, .replacement = (function) \
    }

/* What the replacement should call, with the type of `function`. */
#define IMPORT_NEXT(hook, function) \
    ((__typeof__(function) *)atomic_load_explicit(&(hook)->original, memory_order_acquire))

/* False for Windows' and Wine's DLLs, graphics runtimes, drivers, overlays and this project's DLLs. */
bool imports_is_game_module(HMODULE module);

/* No module is unloaded meanwhile, and no other thread is in a visit. */
void imports_visit_game(void (*visit)(HMODULE module, void *context), void *context);

/* Patches the imports of those names from any DLL or API set that is not the game's own, and delay-loaded ones whose
 * DLL is loaded. A slot is left alone if that would cut out somebody else's hook. The first patch pins this DLL.
 * Call it from a visit. Returns how many slots it changed. */
size_t imports_patch(HMODULE module, struct import_hook *hooks, size_t count);

/* Likewise for variables that hold the address of one of kernel32's or kernelbase's functions. At most 32 hooks. */
void imports_patch_variables(HMODULE module, struct import_hook *hooks, size_t count);

/* What GetProcAddress should give, having found `function` under the hook's name. */
void *imports_redirect(struct import_hook *hook, void *function);

/* imports_patch() for each of the game's modules. */
size_t imports_patch_game(struct import_hook *hooks, size_t count);
