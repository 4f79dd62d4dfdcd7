#include "win/proxy/nesting.h"

#include <windows.h>

/* All depths share one thread-local word. */
#define DEPTH_BITS 3

_Static_assert(DEEPEST_NESTING == (1 << DEPTH_BITS) - 1, "a depth fills its bits");
_Static_assert(NESTING_OWN_CALL < 64 / DEPTH_BITS && NESTING_D3D9_COUNT <= 32 / DEPTH_BITS, "the depths fit in a word");

static DWORD tls_index = TLS_OUT_OF_INDEXES;

void nesting_init(void)
{
    tls_index = TlsAlloc();
}

void nesting_free(void)
{
    TlsFree(tls_index);
}

static uintptr_t depths(void)
{
    return (uintptr_t)TlsGetValue(tls_index);
}

static uintptr_t one_level(unsigned function)
{
    return (uintptr_t)1 << function * DEPTH_BITS;
}

unsigned nesting_depth(unsigned function)
{
    return depths() / one_level(function) & DEEPEST_NESTING;
}

void nesting_enter(unsigned function)
{
    TlsSetValue(tls_index, (void *)(depths() + one_level(function)));
}

void nesting_leave(unsigned function)
{
    TlsSetValue(tls_index, (void *)(depths() - one_level(function)));
}
