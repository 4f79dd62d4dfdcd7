/* The DLL that this code is linked into, and other modules of its process. Paths are UTF-8. */
#pragma once

#include "base/util.h"

#include <windows.h>

/* NULL for an address outside every module. */
HMODULE module_at(const void *address);

HMODULE module_self(void);

/* Keeps this DLL loaded until the process ends, whatever FreeLibrary calls follow. */
void module_pin_self(void);

/* NULL if the module lacks it. */
void *module_export(HMODULE module, const char *name);

/* For free(), or NULL. The module NULL is the program. */
char *module_path(HMODULE module);

/* An absolute `path` as it is, and a relative one from this DLL's folder. For free(), or NULL. */
char *module_resolve(const char *path);

/* A kernel object's name that all DLLs of this process, and no other process, derive from `purpose`. */
struct shared_name {
    char text[64];
};

struct shared_name module_shared_name(const char *purpose);
