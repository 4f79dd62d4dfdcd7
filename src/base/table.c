#include "base/table.h"

#include "base/text.h"

#include <string.h>

static const char separators[] = "\t,;|";

static int fold(char letter)
{
    if (letter == ' ' || letter == '-')
        return '_';
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Where `name` ends, if `text` starts with it. */
static const char *skip_name(const char *text, const char *name)
{
    for (; *name; text++, name++) {
        if (fold(*text) != fold(*name))
            return NULL;
    }
    return text;
}

/* The separator on either side of the word from `start` to `end`, or 0 if that is no whole cell. */
static char separator_around(const char *text, const char *start, const char *end)
{
    bool spaced = (start > text && start[-1] == ' ') || *end == ' ';
    bool apart = (start == text || strchr(" \r\n", start[-1])) && strchr(" \r\n", *end);

    while (start > text && (start[-1] == ' ' || start[-1] == '"'))
        start--;
    end += strspn(end, " \"");
    char before = start > text ? start[-1] : '\n', after = *end ? *end : '\n';
    bool first = before == '\n' || before == '\r', last = after == '\n' || after == '\r';
    if (strchr(separators, after) && (first || before == after))
        return after;
    if (strchr(separators, before) && last)
        return before;
    return spaced && apart ? ' ' : 0;
}

bool table_open(struct table *table, char *text, const char *column)
{
    char found = 0;

    /* A title may hold the same word, so spaces count only if no real separator turns up. */
    for (const char *at = text; *at && (!found || found == ' '); at++) {
        const char *end = skip_name(at, column);
        char separator = end ? separator_around(text, at, end) : 0;
        found = separator ? separator : found;
    }
    *table = (struct table){.rest = text, .separator = found};
    return found;
}

/* Removes the quotes of the cell at `cell`, and returns what follows them. A quote that its line does not close
 * is ordinary text: no table that we read has a line break in a cell. */
static char *unquote(char *cell)
{
    char *close = cell + 1;

    while ((close = strchr(close, '"')) && close[1] == '"')
        close += 2;
    if (!close)
        return cell;

    char *out = cell;
    for (const char *in = cell + 1; in < close; in += *in == '"' ? 2 : 1)
        *out++ = *in;
    *out = 0;
    return close + 1;
}

static bool split_line(struct table *table, char *line, struct error *err)
{
    table->count = 0;
    for (char *cell = line; cell;) {
        if (table->count == TABLE_COLUMN_LIMIT)
            return error_set(err, "line %" PRIu64 " has more than %d columns", table->line, TABLE_COLUMN_LIMIT);
        while (*cell == ' ')
            cell++;
        char *end = strchr(*cell == '"' ? unquote(cell) : cell, table->separator);
        if (end)
            *end++ = 0;
        table->cells[table->count++] = text_trim(cell);
        cell = end;
    }
    while (table->count && !*table->cells[table->count - 1])
        table->count--;
    return true;
}

bool table_next_row(struct table *table, struct error *err)
{
    for (char *line; (line = text_next_line(&table->rest));) {
        table->line++;
        if (!split_line(table, line, err))
            return false;
        if (table->count)
            return true;
    }
    return false;
}

int table_find(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        const char *end = skip_name(table->cells[i], name);
        if (end && !*end)
            return (int)i;
    }
    return -1;
}

const char *table_cell(const struct table *table, int index)
{
    return index >= 0 && (size_t)index < table->count ? table->cells[index] : "";
}
