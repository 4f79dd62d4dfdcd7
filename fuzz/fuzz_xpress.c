/* The input is the expanded size in 16 bits, then the compressed bytes. */
#include "harness.h"

#include "base/alloc.h"
#include "import/etl/xpress.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor in = cursor_over(data, size);
    size_t expanded = cursor_u16(&in);

    if (!expanded)
        return 0;

    struct cursor again = in;

    /* A byte that was not written would differ between the two. */
    uint8_t *zeros = xcalloc(expanded, 1), *ones = memset(xcalloc(expanded, 1), 0xff, expanded);
    if (xpress_expand(&in, zeros, expanded) &&
        (!xpress_expand(&again, ones, expanded) || memcmp(zeros, ones, expanded) != 0))
        abort();
    free(zeros);
    free(ones);
    return 0;
}
