/* Tables of hooks, for interfaces that come in versions. */
#pragma once

#include "win/hook/d3d12_api.h"
#include "win/hook/vtable.h"
#include "win/recorder/recorder.h"

/* On x86-64 the caller owns the stack, so a hook that passes on enough words serves any method that has no float
 * among its first four parameters. The short form is for calls that are made by the thousand. The spare words are
 * the caller's own variables, so they must never be written: see meson.build. */
#define FEW_PARAMETERS void *self, void *a, void *b, void *c, void *d, void *e
#define FEW_ARGUMENTS self, a, b, c, d, e
#define MANY_PARAMETERS FEW_PARAMETERS, void *f, void *g, void *h, void *i, void *j, void *k
#define MANY_ARGUMENTS FEW_ARGUMENTS, f, g, h, i, j, k

/* The upper half of such a word is undefined where the parameter has 32 bits. */
#define AS_UINT(word) ((UINT)(uintptr_t)(word))

/* Compiles only if the headers give the method that many parameters after its object. */
#define CHECK_PARAMETER_COUNT(vtable_type, method, count) \
    _Static_assert(sizeof(((vtable_type *)0)->method(0, ZEROS_##count)) == sizeof(HRESULT), #method " gives a result")
#define ZEROS_3 0, 0, 0
#define ZEROS_4 0, ZEROS_3
#define ZEROS_5 0, ZEROS_4
#define ZEROS_6 0, ZEROS_5
#define ZEROS_7 0, ZEROS_6
#define ZEROS_8 0, ZEROS_7
#define ZEROS_9 0, ZEROS_8
#define ZEROS_10 0, ZEROS_9

_Static_assert(sizeof(void *) == 8, "a 32-bit method pops its own arguments");

/* Declares FUNCTION_hook and starts the definition of the function, in which NEXT(function) is the method below. */
#define HOOKED(vtable_type, method, result, function, ...)                    \
    static result WINAPI function(__VA_ARGS__);                               \
    static struct hook function##_hook = HOOK(vtable_type, method, function); \
    static result WINAPI function(__VA_ARGS__)

#define NEXT(function) HOOK_NEXT(&function##_hook, function)

/* A vtable ends with the newest interface that it serves, so a slot is touched only through an interface with it. */
struct hook_entry {
    struct hook *hook;
    const IID *iid;
    const char *counted; /* of a watched vtable: what is missed without the hook */
};

/* Installs each hook whose interface the object has. A failure becomes a note. */
void hooks_install(void *object, const struct hook_entry *entries, size_t count);

/* Another interface of the object, to be released, or NULL. */
void *com_query(void *object, const IID *iid);

/* Likewise, of the object behind Streamline's proxies, if it is one. */
void *com_query_base(void *object, const IID *iid);

/* Accepts NULL. */
void com_release(void *object);
