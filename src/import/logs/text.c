#include "import/logs/text.h"

#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

#define NUMBER_SIZE 64
#define PLAIN_SIZE_LIMIT 19 /* digits that fit 64 bits */
#define GROUP_DIGITS 3

static const char digits[] = "0123456789";

static bool is_filler(char letter)
{
    return letter == ' ' || letter == '_' || letter == '-';
}

/* For free(). */
static char *without_fillers(const char *start)
{
    char *text = xcalloc(strlen(start) + 1, 1), *out = text;

    for (; *start; start++) {
        if (!is_filler(*start))
            *out++ = (char)tolower((unsigned char)*start);
    }
    return text;
}

bool log_text_holds(const char *start, const char *const *words)
{
    char *text = without_fillers(start);

    while (*words && strstr(text, *words))
        words++;
    free(text);
    return !*words;
}

bool log_text_has_cell(const char *start, const char *word)
{
    static const char separators[] = ",;\t|\"", ends[] = ",;\t|\"\r\n";
    char *text = without_fillers(start);
    bool found = false;

    for (const char *at = text; !found && (at = strstr(at, word)); at++) {
        int before = at > text ? at[-1] : '\n', after = at[strlen(word)] ? at[strlen(word)] : '\n';
        found =
            strchr(ends, before) && strchr(ends, after) && (strchr(separators, before) || strchr(separators, after));
    }
    free(text);
    return found;
}

bool log_names_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (is_filler(*a))
            a++;
        while (is_filler(*b))
            b++;
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* Copies a number without the spaces and apostrophes that group its digits. False if it can be none. */
static bool copy_plain(const char *cell, char plain[NUMBER_SIZE])
{
    static const struct {
        const char *from, *to;
    } spellings[] = {{" ", ""},      {"'", ""},      {"\u00a0", ""}, {"\u202f", ""},
                     {"\u2009", ""}, {"\u2019", ""}, {"\u2212", "-"}};
    size_t length = 0;

    while (*cell && length < NUMBER_SIZE - 1) {
        if (isdigit((unsigned char)*cell) || strchr(".,-+eE", *cell)) {
            plain[length++] = *cell++;
            continue;
        }
        size_t i = 0;
        while (i < COUNT_OF(spellings) && !text_starts_with(cell, spellings[i].from))
            i++;
        if (i == COUNT_OF(spellings))
            return false;
        if (*spellings[i].to)
            plain[length++] = *spellings[i].to;
        cell += strlen(spellings[i].from);
    }
    plain[length] = 0;
    return !*cell;
}

static unsigned mark_of(char letter)
{
    return letter == ',' ? MARK_COMMA : MARK_POINT;
}

static unsigned proven_mark(const char *plain)
{
    const char *number = plain + strspn(plain, "+-"), *first = strpbrk(number, ".,");

    if (!first)
        return 0;
    /* Only what groups the digits can come twice, or before the other. */
    if (strpbrk(first + 1, ".,"))
        return (MARK_POINT | MARK_COMMA) ^ mark_of(*first);

    bool could_group = first > number && first - number <= GROUP_DIGITS && *number != '0' &&
                       strspn(first + 1, digits) == GROUP_DIGITS && !first[1 + GROUP_DIGITS];
    return could_group ? 0 : mark_of(*first);
}

static bool convert(const char *plain, unsigned mark, double *value)
{
    char text[NUMBER_SIZE], *out = text, *end;
    bool in_fraction = false;

    for (; *plain; plain++) {
        if (*plain != '.' && *plain != ',') {
            *out++ = *plain;
        } else if (mark_of(*plain) == mark) {
            *out++ = '.';
            in_fraction = true;
        } else if (in_fraction || strspn(plain + 1, digits) != GROUP_DIGITS) {
            return false;
        }
    }
    *out = 0;
    *value = strtod(text, &end);
    return end > text && !*end && __builtin_isfinite(*value);
}

unsigned log_number_mark(const char *cell)
{
    char plain[NUMBER_SIZE];
    double value;
    unsigned mark = copy_plain(cell, plain) ? proven_mark(plain) : 0;

    return mark && convert(plain, mark, &value) ? mark : 0;
}

static bool is_absent(const char *cell)
{
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "-", "nan", "-nan", "inf", "-inf", "null", "none"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal_nocase(cell, words[i]))
            return true;
    }
    return false;
}

/* The usual cell: digits, with a point if the file has those. Both operands are exact, so this rounds as strtod does.
 */
static bool parse_plain(const char *cell, unsigned marks, double *value)
{
    const char *point = NULL, *at = cell;
    uint64_t whole = 0;
    double divisor = 1;

    for (; *at; at++) {
        if (*at == '.' && !point && marks == MARK_POINT && at > cell) {
            point = at;
        } else if (*at >= '0' && *at <= '9' && at - cell < PLAIN_SIZE_LIMIT) {
            whole = whole * 10 + (*at - '0');
            divisor *= point ? 10 : 1;
        } else {
            return false;
        }
    }
    if (at == cell || whole > UINT64_C(1) << DBL_MANT_DIG)
        return false;
    *value = (double)whole / divisor;
    return true;
}

enum number_status log_number_parse(const char *cell, unsigned marks, double *value)
{
    char plain[NUMBER_SIZE];

    if (parse_plain(cell, marks, value))
        return NUMBER_FINE;
    if (!isdigit((unsigned char)*cell) && is_absent(cell))
        return NUMBER_ABSENT;
    if (!copy_plain(cell, plain))
        return NUMBER_INVALID;

    unsigned mark = proven_mark(plain);
    if (!mark && strpbrk(plain, ".,")) {
        /* The tools write points, so a file that shows no other habit is taken as they wrote it. */
        if (marks == (MARK_POINT | MARK_COMMA) || (!marks && strchr(plain, ',')))
            return NUMBER_AMBIGUOUS;
        mark = marks ? marks : MARK_POINT;
    }
    return convert(plain, mark, value) ? NUMBER_FINE : NUMBER_INVALID;
}

double log_time_of_day(const char *cell)
{
    const char *hours = strchr(cell, ':'), *seconds = strrchr(cell, ':');
    char plain[NUMBER_SIZE];
    double value;

    if (hours == seconds)
        return LOG_ABSENT;
    snprintf(plain, sizeof(plain), "%.*s", (int)strspn(seconds + 1, "0123456789.,"), seconds + 1);
    if (log_number_parse(plain, strchr(plain, ',') ? MARK_COMMA : MARK_POINT, &value))
        return LOG_ABSENT;
    value += 60 * strtod(hours + 1, NULL);
    while (hours > cell && isdigit((unsigned char)hours[-1]))
        hours--;
    return value + 3600 * strtod(hours, NULL);
}
