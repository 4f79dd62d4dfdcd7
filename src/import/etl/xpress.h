/* The plain LZ77 of MS-XCA, in which Windows compresses a trace's buffers. */
#pragma once

#include "base/cursor.h"

/* False unless `in` gives exactly `size` bytes. It moves past what that took. */
bool xpress_decompress(struct cursor *in, uint8_t *out, size_t size);
