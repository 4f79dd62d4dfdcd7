/* How deep this thread is in each of the proxy's functions. Compiler thread-locals would not do: mingw's allocate,
 * and end the process if that fails. */
#pragma once

#include "base/util.h"

#define DEEPEST_NESTING 7

/* Every export of d3d12.dll has the number of its ordinal less 100. */
#define NESTING_SIZE_QUERY 19
#define NESTING_OWN_CALL 20 /* the proxy is calling a device, which must be shown as it really is */

/* d3d9.dll, which is also built for 32 bits, has only the numbers below this. */
#define NESTING_D3D9_COUNT 10

/* For DllMain. */
void nesting_init(void);
void nesting_free(void);

/* 0 outside the function. */
unsigned nesting_depth(unsigned function);

/* The depth must be below DEEPEST_NESTING. */
void nesting_enter(unsigned function);
void nesting_leave(unsigned function);
