/* Small work on zero-terminated text, without allocation. Letter case is ASCII's, whatever the locale. */
#pragma once

#include "base/util.h"

bool text_equal_nocase(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_starts_with_nocase(const char *text, const char *prefix);
bool text_contains_nocase(const char *text, const char *part);
bool text_ends_with_nocase(const char *text, const char *suffix);

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);

/* Cuts the next line off `*rest`, in place, and steps past it. NULL at the end. */
char *text_next_line(char **rest);
/* Cuts all lines apart, and returns the last that is not empty, or NULL. */
char *text_last_line(char *text);

/* A whole decimal or 0x number, and nothing else. */
bool text_to_u64(const char *text, uint64_t *value);

/* A formatted number. As a temporary it lasts to the end of its statement: printf("%s", text_count(n).text). */
struct short_text {
    char text[32];
};

struct short_text text_count(uint64_t value); /* 3,211,264 */
struct short_text text_bytes(uint64_t bytes); /* 3.06 MiB */

/* These are for long outputs, of which printf() would take most of the time. `decimals` is at most 9.
 * The first is given units of the last place. The second gives what "%.*f" does, to its first 31 letters. */
struct short_text text_decimal(uint64_t value, int decimals);
struct short_text text_fixed(double value, int decimals);

static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
