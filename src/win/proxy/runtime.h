/* Finding the real runtime. Loading takes no lock of ours: a mod's DllMain may call back into the proxy. */
#pragma once

#include "base/error.h"

#include <windows.h>

struct runtime_names {
    const char *api, *file, *chained_file, *wine_advice;
};

#define RUNTIME_NAMES(version)                                                                 \
    {                                                                                          \
        "Direct3D " version, "d3d" version ".dll", "d3d" version "_real.dll",                  \
            "; Wine's own runtime needs the override d3d" version "=n,b, not d3d" version "=n" \
    }

/* Each proxy defines this. */
extern const struct runtime_names runtime_names;

/* The chained file beside this DLL. NULL if there is none, or with `err` set if it is of no use. */
HMODULE runtime_load_chained(struct error *err);

/* The system's, or NULL with `err` set. */
HMODULE runtime_load_system(struct error *err);
