/* What stands in for the functions of evntprov.h. */
#pragma once

#include "win/hook/imports.h"

/* Call it from a visit, or from the loader's notification. */
void etw_calls_patch(HMODULE module);

/* What GetProcAddress should give, having found `function` under `name`. */
void *etw_calls_replace(HMODULE module, const char *name, void *function);
