/* Names that differ only in their numbers, such as "Chunk 17" and "Chunk 18". '#' stands for any number. */
#pragma once

#include "base/util.h"

#include <string.h>

#define NAME_HEX_LEAST 8 /* digits, of an address or a hash without "0x" */

/* These stand in for strspn(), which in Wine's C library takes longer to set up than a name takes to read. */
static inline bool name_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline bool name_is_letter_up_to(char letter, char last)
{
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= last;
}

static inline bool name_is_in_word(char letter)
{
    return letter == '#' || name_is_digit(letter) || name_is_letter_up_to(letter, 'z');
}

/* The length of the number that starts there, or 0. A hexadecimal one must be a word of its own. */
static inline size_t name_number_at(const char *name, size_t at)
{
    const char *text = name + at;
    size_t length = 0;

    if (!at || !name_is_in_word(text[-1])) {
        size_t prefix = text[0] == '0' && (text[1] | 0x20) == 'x' ? 2 : 0, end = prefix;

        while (name_is_digit(text[end]) || name_is_letter_up_to(text[end], 'f'))
            end++;
        if (end >= (prefix ? prefix + 1 : NAME_HEX_LEAST) && !name_is_in_word(text[end]))
            return end;
    }
    while (name_is_digit(text[length]) || text[length] == '#')
        length++;
    return length;
}

/* Writes the name with '#' for each number. That is never longer than the name. */
static inline void name_pattern(const char *name, char *pattern)
{
    for (size_t at = 0; name[at];) {
        size_t length = name_number_at(name, at);

        *pattern++ = (char)(length ? '#' : name[at]);
        at += length ? length : 1;
    }
    *pattern = 0;
}

/* Writes `name` with '#' for each number that `other`, which has the same pattern, does not share. */
static inline void name_generalise(const char *name, const char *other, char *common)
{
    for (size_t at = 0, other_at = 0; name[at];) {
        size_t length = name_number_at(name, at), other_length = name_number_at(other, other_at);
        size_t step = length ? length : 1;

        if (!length)
            *common++ = name[at];
        else if (length != other_length || memcmp(name + at, other + other_at, length) != 0)
            *common++ = '#';
        else
            common = (char *)memcpy(common, name + at, step) + step;
        at += step;
        other_at += other_length ? other_length : other[other_at] != 0;
    }
    *common = 0;
}
