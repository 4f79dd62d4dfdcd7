#include "base/text.h"

#include <string.h>

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool text_equal_nocase(const char *a, const char *b)
{
    while (*a && lower(*a) == lower(*b))
        a++, b++;
    return !*a && !*b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool text_starts_with_nocase(const char *text, const char *prefix)
{
    while (*prefix && lower(*text) == lower(*prefix))
        text++, prefix++;
    return !*prefix;
}

bool text_contains_nocase(const char *text, const char *part)
{
    do {
        size_t same = 0;
        while (part[same] && lower(text[same]) == lower(part[same]))
            same++;
        if (!part[same])
            return true;
    } while (*text++);
    return false;
}

bool text_ends_with_nocase(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal_nocase(text + length - suffix_length, suffix);
}

static bool is_space(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

char *text_trim(char *text)
{
    while (is_space(*text))
        text++;
    for (char *end = text + strlen(text); end > text && is_space(end[-1]);)
        *--end = 0;
    return text;
}

char *text_next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");

    if (!*line)
        return NULL;
    *rest = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    return line;
}

char *text_last_line(char *text)
{
    char *last = NULL;
    for (char *line; (line = text_next_line(&text));)
        last = *line ? line : last;
    return last;
}

bool text_to_u64(const char *text, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    bool hexadecimal = text[0] == '0' && lower(text[1]) == 'x';
    uint64_t base = hexadecimal ? 16 : 10, number = 0;

    text += hexadecimal ? 2 : 0;
    do {
        const char *digit = memchr(digits, lower(*text), base);
        if (!digit || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, (uint64_t)(digit - digits), &number))
            return false;
    } while (*++text);
    *value = number;
    return true;
}

struct short_text text_count(uint64_t value)
{
    char digits[24];
    int length = snprintf(digits, sizeof(digits), "%" PRIu64, value);
    struct short_text result = {0};
    char *out = result.text;

    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct short_text text_decimal(uint64_t value, int decimals)
{
    struct short_text result;
    char digits[2 * sizeof(result.text)] = {0}, *first = digits + sizeof(result.text);

    for (int place = 0; value || place <= decimals; place++, value /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + value % 10);
    }
    memcpy(result.text, first, sizeof(result.text));
    return result;
}

struct short_text text_fixed(double value, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double scaled = value * scales[decimals];
    struct short_text result;

    /* Here every half is a double, so the product's rounding can reach one but not cross it. */
    if (!__builtin_signbit(scaled) && scaled < 0x1p52) {
        int64_t below = (int64_t)scaled;
        double fraction = scaled - (double)below;
        if (fraction != 0.5)
            return text_decimal(below + (fraction > 0.5), decimals);
    }
    snprintf(result.text, sizeof(result.text), "%.*f", decimals, value);
    return result;
}

struct short_text text_bytes(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct short_text result;
    size_t unit = (63 - __builtin_clzll(bytes | 1)) / 10;
    double value = (double)bytes / (double)(UINT64_C(1) << 10 * unit);

    int decimals = value == (double)(int)value || value >= 100 ? 0 : value >= 10 ? 1 : 2;
    snprintf(result.text, sizeof(result.text), "%.*f %s", decimals, value, units[unit]);
    return result;
}
