#include "base/alloc.h"

#include <stdarg.h>
#include <string.h>

#ifdef __linux__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#define LEAST_HUGE_BLOCK (32 * MIB) /* the C library maps so large a block by itself */

/* Spares most page faults and TLB misses. The advice covers the whole mapping, or realloc() could not move it. */
static void *with_huge_pages(void *memory, size_t size)
{
    if (size >= LEAST_HUGE_BLOCK) {
        size_t before = (uintptr_t)memory % sysconf(_SC_PAGESIZE);
        madvise((char *)memory - before, before + malloc_usable_size(memory), MADV_HUGEPAGE);
    }
    return memory;
}
#else
static void *with_huge_pages(void *memory, size_t size)
{
    (void)size;
    return memory;
}
#endif

void *xrequire(void *memory)
{
    if (!memory) {
        fputs("dxparity: out of memory: the input needs more than this machine, or a limit on this process, allows. "
              "Of a large trace, --from and --to read only a part\n",
              stderr);
        exit(2);
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return with_huge_pages(xrequire(calloc(count ? count : 1, size)), count * size);
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    size_t bytes;

    memory = xrequire(__builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(memory, bytes ? bytes : 1));
    return with_huge_pages(memory, bytes);
}

char *xstrndup(const char *text, size_t length)
{
    return memcpy(xcalloc(length + 1, 1), text, length);
}

char *xstrdup(const char *text)
{
    return xstrndup(text, strlen(text));
}

char *xformat(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);

    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = xcalloc(size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}
