/* The input is the decompressed size in 16 bits, then the compressed bytes. */
#include "harness.h"

#include "base/alloc.h"
#include "import/etl/xpress.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor in = cursor_over(data, size);
    size_t decompressed = cursor_u16(&in);

    if (!decompressed)
        return 0;

    struct cursor again = in;

    /* A byte that was not written would differ between the two. */
    uint8_t *zeros = xcalloc(decompressed, 1), *ones = memset(xcalloc(decompressed, 1), 0xff, decompressed);
    if (xpress_decompress(&in, zeros, decompressed) &&
        (!xpress_decompress(&again, ones, decompressed) || memcmp(zeros, ones, decompressed) != 0))
        abort();
    free(zeros);
    free(ones);
    return 0;
}
