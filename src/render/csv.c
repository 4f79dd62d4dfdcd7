#include "render/csv.h"

#include "base/text.h"
#include "render/console.h"

#include <string.h>

struct csv {
    FILE *stream;
    unsigned kinds;
    struct buffer line, text;
};

/* Some spreadsheets skip spaces and quotes first, and some take the full-width signs too. */
static bool starts_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};

    text += strspn(text, " \"");
    if (*text >= 'A' && *text <= 'z')
        return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (text_starts_with(text, signs[i]))
            return true;
    }
    return false;
}

/* An apostrophe keeps a formula text. Where the list separator is a semicolon, a cell can start after any. */
static void add_text(struct csv *csv, const char *raw)
{
    size_t plain = 0;

    while (raw[plain] >= ' ' && raw[plain] <= '~' && raw[plain] != ',' && raw[plain] != ';' && raw[plain] != '"')
        plain++;
    if (!raw[plain] && !starts_formula(raw)) {
        buffer_add(&csv->line, raw, plain);
        return;
    }

    csv->text.count = 0;
    console_escape(&csv->text, raw, strlen(raw));
    const char *text = buffer_text(&csv->text);
    bool quoted = strpbrk(text, ",;\"");

    if (quoted)
        array_add(&csv->line, '"');
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            array_add(&csv->line, '\'');
        if (*at == '"')
            array_add(&csv->line, '"');
        array_add(&csv->line, *at);
    }
    if (quoted)
        array_add(&csv->line, '"');
}

static void add_decimal(struct csv *csv, uint64_t value, int decimals)
{
    buffer_add_text(&csv->line, text_decimal(value, decimals).text);
}

static void add_ms(struct csv *csv, int64_t ns)
{
    if (ns < 0)
        array_add(&csv->line, '-');
    add_decimal(csv, llabs(ns), 6);
}

static void add_cell(struct csv *csv, struct record_cell cell)
{
    if (cell.type == CELL_NUMBER)
        add_decimal(csv, (uint64_t)cell.number, 0);
    else if (cell.type == CELL_TIME)
        add_ms(csv, cell.number);
    else if (cell.type == CELL_TEXT)
        add_text(csv, cell.text);
    array_add(&csv->line, ',');
}

static void make_line(struct csv *csv, const char *type, const struct record_cell *cells)
{
    csv->line.count = 0;
    if (!is_power_of_two(csv->kinds))
        add_cell(csv, (struct record_cell){CELL_TEXT, .text = type});
    for (size_t i = 0; i < RECORD_COLUMNS; i++) {
        if (record_headings[i].kinds & csv->kinds)
            add_cell(csv, cells[i]);
    }
    *array_last(&csv->line) = '\n';
}

static void make_header(struct csv *csv)
{
    struct record_cell headings[RECORD_COLUMNS];

    for (size_t i = 0; i < RECORD_COLUMNS; i++)
        headings[i] = (struct record_cell){CELL_TEXT, .text = record_headings[i].name};
    make_line(csv, "type", headings);
}

static void write_record(void *context, const struct record *record)
{
    struct csv *csv = context;

    make_line(csv, record_kind_name(record->kind), record->cells);
    fwrite(csv->line.items, 1, csv->line.count, csv->stream);
}

bool csv_is_own(const char *start, size_t size)
{
    struct csv csv = {0};
    bool is_own = false;

    for (csv.kinds = 1; !is_own && csv.kinds < 1u << RECORD_KINDS; csv.kinds++) {
        make_header(&csv);
        is_own = size >= csv.line.count && !memcmp(start, csv.line.items, csv.line.count);

        /* The first release's header ends before the columns of the screen. */
        const char *header = buffer_text(&csv.line), *later = strstr(header, ",dropped,");
        size_t length = later ? (size_t)(later - header) : 0;
        is_own |= later && size > length && !memcmp(start, header, length) && start[length] == '\n';
    }
    array_free(&csv.line);
    return is_own;
}

void csv_write(FILE *stream, const struct analysis *analysis, unsigned kinds)
{
    struct csv csv = {stream, kinds};

    make_header(&csv);
    fwrite(csv.line.items, 1, csv.line.count, stream);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        if (kinds & 1u << kind)
            records_visit(analysis, kind, write_record, &csv);
    }
    array_free(&csv.line);
    array_free(&csv.text);
}
