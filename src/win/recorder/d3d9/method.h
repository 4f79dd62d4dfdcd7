/* How the hooks on Direct3D 9 are written. A 32-bit method pops its own arguments, so each has its real ones. */
#pragma once

#include "win/hook/vtable.h"
#include "win/recorder/recorder.h"

/* Declares the hook on a method and starts its replacement, whose object is `self`. NEXT() is the runtime's. */
#define METHOD(type, interface, method, function, ...)                            \
    static type WINAPI function(interface *self, ##__VA_ARGS__);                  \
    static struct hook function##_hook = HOOK(interface##Vtbl, method, function); \
    static type WINAPI function(interface *self, ##__VA_ARGS__)
#define NEXT(function, ...) HOOK_NEXT(&function##_hook, function)(self, ##__VA_ARGS__)

static inline void install(struct hook *hook, void *object)
{
    if (hook_install(hook, object) == HOOK_FAILED)
        recorder_note("A Direct3D 9 vtable cannot be patched, so some calls are not recorded.");
}
