#include "import/ftrace/slice.h"

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | ' ') >= 'a' && (c | ' ') <= 'f' ? (c | ' ') - 'a' + 10U : UINT8_MAX;
}

bool slice_number(struct slice *slice, unsigned base, uint64_t *number)
{
    struct slice rest = *slice;
    size_t count = 0;
    uint64_t value = 0;

    if (rest.size > 2 && rest.text[1] == 'x' && slice_skip(&rest, "0x"))
        base = 16;
    for (; count < rest.size && digit_value(rest.text[count]) < base; count++) {
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(rest.text[count]), &value))
            return false;
    }
    if (count) {
        *number = value;
        *slice = slice_from(rest, count);
    }
    return count;
}

struct slice slice_split(struct slice *slice, char separator)
{
    const char *end = slice->size ? memchr(slice->text, separator, slice->size) : NULL;
    struct slice first = {slice->text, end ? (size_t)(end - slice->text) : slice->size};

    *slice = slice_from(*slice, first.size + 1);
    return first;
}

size_t slice_find(struct slice slice, const char *part)
{
    size_t size = strlen(part);

    for (size_t at = 0; at + size <= slice.size; at++) {
        if (slice.text[at] == part[0] && !memcmp(slice.text + at, part, size))
            return at;
    }
    return SIZE_MAX;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct slice slice_trim(struct slice slice)
{
    while (slice.size && is_space(slice.text[slice.size - 1]))
        slice.size--;
    while (slice.size && is_space(slice.text[0]))
        slice = slice_from(slice, 1);
    return slice;
}
