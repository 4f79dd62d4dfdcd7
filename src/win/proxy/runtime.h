/* Finding the real d3d12.dll. Loading takes no lock of ours: a mod's DllMain may call back into the proxy. */
#pragma once

#include "base/error.h"

#include <windows.h>

#define RUNTIME_CHAINED "d3d12_real.dll"

/* RUNTIME_CHAINED beside this DLL. NULL if there is none, or with `err` set if it is of no use. */
HMODULE runtime_load_chained(struct error *err);

/* The system's, or NULL with `err` set. */
HMODULE runtime_load_system(struct error *err);
