/* Scanning text in place, inside a file that is mapped or unpacked. */
#pragma once

#include "base/util.h"

#include <string.h>

/* Text that need not end with a zero byte. */
struct slice {
    const char *text;
    size_t size;
};

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice.size == strlen(text) && (!slice.size || !memcmp(slice.text, text, slice.size));
}

static inline struct slice slice_from(struct slice slice, size_t start)
{
    return start < slice.size ? (struct slice){slice.text + start, slice.size - start} : (struct slice){"", 0};
}

/* Each of these steps past what it reads, and is false if that is not there. */
static inline bool slice_skip(struct slice *slice, const char *prefix)
{
    size_t size = strlen(prefix);

    if (slice->size < size || memcmp(slice->text, prefix, size) != 0)
        return false;
    *slice = slice_from(*slice, size);
    return true;
}

bool slice_number(struct slice *slice, unsigned base, uint64_t *number); /* "0x" overrides the base */

/* Cuts off and returns what precedes the first `separator`, or all. */
struct slice slice_split(struct slice *slice, char separator);

/* Where `part` first is, or SIZE_MAX. */
size_t slice_find(struct slice slice, const char *part);
struct slice slice_trim(struct slice slice);
