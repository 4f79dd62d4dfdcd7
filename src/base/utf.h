/* UTF-8 and UTF-16, without allocation. Whatever is invalid becomes U+FFFD. */
#pragma once

#include "base/util.h"

#define UTF_REPLACEMENT 0xfffd
#define UTF8_BYTES_PER_UNIT 3 /* the most that one UTF-16 unit, or one invalid byte, becomes */

/* Decodes the character at `*text`, which is before `end`, and steps past it. */
uint32_t utf8_next(const char **text, const char *end);

/* Writes up to 4 bytes, and returns how many. */
size_t utf8_put(char *out, uint32_t code);

/* Converts `units` of little-endian UTF-16, or fewer at a zero unit or when `out` is full.
 * Ends `out` with a zero byte, and returns its length. */
size_t utf16_to_utf8(const void *utf16, size_t units, char *out, size_t out_size);

/* True for what a terminal would obey and not show: C0 and C1 controls, and overrides of the writing direction. */
bool utf_is_control(uint32_t code);
