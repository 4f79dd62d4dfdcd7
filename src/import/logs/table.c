#include "import/logs/table.h"

#include "base/text.h"
#include "import/notes.h"

#include <string.h>

/* How much of a log is searched for its decimal mark. */
#define SEARCH_SIZE (256 * KIB)

static void take_lines(struct log_table *log, char *lines)
{
    log->row.rest = lines;
    log->ends_in_row = *lines && !strchr("\r\n", lines[strlen(lines) - 1]);
}

bool log_table_open(struct log_table *log, struct import *import, const char *const *columns)
{
    *log = (struct log_table){
        .import = import, .timeline = import->timeline, .err = import->err, .file = {&import->input}};
    if (!(log->heading = import_lines(import, &log->file)))
        return false;

    const char *const *column = columns;
    while (*column && !table_open(&log->row, log->heading, *column))
        column++;
    take_lines(log, log->heading);
    return *column ||
           error_set(log->err, "it has no header with a column %s, between commas, semicolons, tabs or bars", *columns);
}

bool log_table_next_title(struct log_table *log)
{
    return table_next_row(&log->row, log->err);
}

bool log_table_next_raw(struct log_table *log)
{
    while (!error_is_set(log->err) && !table_next_row(&log->row, log->err) && !error_is_set(log->err)) {
        free(log->lines);
        log->lines = import_lines(log->import, &log->file);
        log->is_unreadable = error_is_set(log->err);
        if (!log->lines)
            return false;
        take_lines(log, log->lines);
    }
    return !error_is_set(log->err);
}

static unsigned find_marks(const struct table *from)
{
    char *copy = xcalloc(SEARCH_SIZE + 1, 1);
    struct table rows = {.rest = copy, .separator = from->separator};
    struct error ignored = {0};
    unsigned marks = 0;

    /* The last row of the copy may be cut, and prove a wrong mark. */
    strncpy(copy, from->rest, SEARCH_SIZE);
    bool is_whole = !copy[SEARCH_SIZE - 1];
    while (table_next_row(&rows, &ignored) && (is_whole || *rows.rest)) {
        for (size_t i = 0; i < rows.count; i++)
            marks |= log_number_mark(rows.cells[i]);
    }
    free(copy);
    return marks;
}

void log_table_take_header(struct log_table *log)
{
    log->header = log->row;
    log->marks = find_marks(&log->row);
}

bool log_table_close(struct log_table *log, bool ok)
{
    ok = ok && !error_is_set(log->err);
    if (ok && !log->rows)
        ok = error_set(log->err, "it has no rows below its header: nothing was presented while it was recorded");
    if (!ok && log->heading && !log->is_unreadable)
        error_write_prefix(log->err, "%s", log->import->input.path);
    if (log->skipped)
        import_note(log->timeline, IMPORT_SKIPPED_LINES, field_count(log->skipped));
    if (log->timeless)
        import_note(log->timeline, IMPORT_TIMELESS_ROWS, field_count(log->timeless));
    free(log->lines);
    free(log->heading);
    array_free(&log->sensors);
    map_free(&log->last_readings);
    return ok;
}

int log_find_any(const struct table *row, const char *const *names)
{
    for (; *names; names++) {
        for (size_t i = 0; i < row->count; i++) {
            if (log_names_match(row->cells[i], *names))
                return (int)i;
        }
    }
    return LOG_NO_COLUMN;
}

static bool repeats_header(const struct log_table *log)
{
    size_t same = 0;

    while (same < log->row.count && log_names_match(log->row.cells[same], table_cell(&log->header, (int)same)))
        same++;
    return same == log->header.count;
}

/* A comment, a row of units or a row of totals. */
static bool is_remark(const struct table *row)
{
    static const char *const totals[] = {"Total", "Totals", "Sum", "Average", "Mean", "Median", "Min", "Max"};
    size_t with_digits = 0;

    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        if (text_equal_nocase(row->cells[0], totals[i]))
            return true;
    }
    for (size_t i = 0; i < row->count && !with_digits; i++)
        with_digits += strpbrk(row->cells[i], "0123456789") != NULL;
    return !with_digits || row->count == 1 || text_starts_with(row->cells[0], "# ");
}

/* PresentMon quotes nothing, so a program such as "Papers, Please.exe" makes several cells. */
static void join_first_cells(struct log_table *log)
{
    struct table *row = &log->row;
    size_t surplus = row->count - log->header.count;

    if (log->hex_column <= 0 || !text_starts_with(row->cells[log->hex_column + surplus], "0x"))
        return;
    for (size_t i = 0; i < surplus; i++) {
        char *end = row->cells[i] + strlen(row->cells[i]);
        memset(end, ' ', row->cells[i + 1] - end);
        *end = row->separator;
    }
    row->count -= surplus;
    memmove(row->cells + 1, row->cells + 1 + surplus, (row->count - 1) * sizeof(*row->cells));
}

bool log_table_next(struct log_table *log)
{
    struct table *row = &log->row;

    while (log_table_next_raw(log)) {
        if (row->count > log->header.count)
            join_first_cells(log);
        if (row->count > log->header.count)
            return error_set(log->err,
                             "line %" PRIu64 " has %zu cells, and the header %zu. If its numbers have decimal commas, "
                             "save it with semicolons between the cells",
                             row->line, row->count, log->header.count);
        if (row->count < log->header.count && !*row->rest && log->ends_in_row) {
            import_note(log->timeline, IMPORT_LOG_CUT_SHORT);
        } else if (is_remark(row)) {
            log->skipped++;
        } else if (!repeats_header(log)) {
            log->rows++;
            return true;
        }
    }
    return false;
}

static double refuse_cell(struct log_table *log, int column, const char *why)
{
    if (!error_is_set(log->err))
        error_write(log->err, "line %" PRIu64 ": %.40s is \"%.40s\", %s", log->row.line,
                    table_cell(&log->header, column), table_cell(&log->row, column), why);
    return LOG_ABSENT;
}

double log_number(struct log_table *log, int column)
{
    double value = 0;

    if (column == LOG_NO_COLUMN)
        return LOG_ABSENT;
    switch (log_number_parse(table_cell(&log->row, column), log->marks, &value)) {
    case NUMBER_FINE:
        return value;
    case NUMBER_ABSENT:
        return LOG_ABSENT;
    case NUMBER_AMBIGUOUS:
        return refuse_cell(log, column,
                           "which may have decimals or thousands: save the log with one decimal mark and no grouping");
    default:
        return refuse_cell(log, column, "which is not a number");
    }
}

double log_duration(struct log_table *log, int column, double ns_per_unit)
{
    double ns = log_number(log, column) * ns_per_unit;

    if (ns > (double)LOG_DURATION_LIMIT || ns < -(double)LOG_DURATION_LIMIT)
        return refuse_cell(log, column,
                           "which is over an hour. A spreadsheet may have taken the decimal point for a mark of "
                           "thousands: give the original log");
    return ns;
}

double log_frame_time(struct log_table *log, int column, double ns_per_unit)
{
    double ns = log_duration(log, column, ns_per_unit);

    if (column >= 0 && (size_t)column >= log->row.count)
        return refuse_cell(log, column, "as the line ends before that column");
    log->timeless += !log_has(ns);
    return ns < 0 ? refuse_cell(log, column, "and no frame takes less than no time") : ns;
}

void log_table_find_sensors(struct log_table *log, const struct log_counter *counters, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int column = log_find(&log->header, counters[i].column);
        if (column != LOG_NO_COLUMN)
            array_add(&log->sensors, (struct log_sensor){&counters[i], column});
    }
}

/* A sensor that a machine lacks reads 0 throughout, so a counter starts at its first other value. */
void log_table_read_sensors(struct log_table *log, uint32_t process, size_t row, log_readings *readings)
{
    ARRAY_EACH (sensor, &log->sensors) {
        double value = log_number(log, sensor->column) * sensor->counter->scale;
        uint64_t bits;

        memcpy(&bits, &value, sizeof(bits));
        if (!log_has(value) || map_put(&log->last_readings, process, sensor->column, bits) == bits)
            continue;
        array_add(readings, (struct log_reading){sensor->counter, row, value});
    }
}

void log_add_reading(struct timeline *timeline, uint32_t process, const struct log_reading *reading, int64_t time)
{
    timeline_add_sample(timeline, process, reading->counter->name, reading->counter->unit,
                        (struct sample){time, reading->value});
}
