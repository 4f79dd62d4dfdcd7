/* How deep this thread is in each of the proxy's functions. Compiler thread-locals would not do: mingw's allocate,
 * and end the process if that fails. */
#pragma once

#include "base/util.h"

#define NESTING_LIMIT 7

/* Every export has the number of its ordinal less 100. */
#define NESTING_SIZE_QUERY 19
#define NESTING_HEAP 20

/* For DllMain. */
void nesting_init(void);
void nesting_free(void);

/* 0 outside the function. */
unsigned nesting_depth(unsigned function);

/* The depth must be below NESTING_LIMIT. */
void nesting_enter(unsigned function);
void nesting_leave(unsigned function);
