/* A frame-time log as a table: its header, its rows, their numbers, and the columns that become counters. */
#pragma once

#include "base/table.h"
#include "import/logs/text.h"

#define LOG_NO_COLUMN (-1)

/* No frame takes an hour. A spreadsheet that took decimal points for thousands leaves such numbers. */
#define LOG_DURATION_LIMIT (3600 * NS_PER_S)

struct log_counter {
    const char *column, *name, *unit;
    double scale;
};

struct log_sensor {
    const struct log_counter *counter;
    int column;
};

struct log_table {
    struct import *import;
    struct timeline *timeline;
    struct error *err;
    struct text_file file;
    char *heading, *lines; /* the file's first piece, which has the header, and its current one */
    bool is_unreadable;    /* the error is the file's, and has its name */
    struct table header, row;
    unsigned marks;
    int hex_column; /* if above 0, its cells start with "0x", which shows how far a separator in the first moved them */
    bool ends_in_row; /* no line break follows the last row */
    uint64_t rows, skipped, timeless;
    ARRAY(struct log_sensor) sensors;
    struct map last_readings; /* by process and column */
};

static inline bool log_has(double value)
{
    return !__builtin_isnan(value);
}

/* Opens the file, and finds its separator by the first of `columns` that it has. The list ends with NULL. */
bool log_table_open(struct log_table *log, struct import *import, const char *const *columns);

/* The next row while the header is looked for. False if there is none, or with the error set. */
bool log_table_next_title(struct log_table *log);

/* Takes the current row as the header. */
void log_table_take_header(struct log_table *log);

/* Frees it. If `ok`, a log without rows is an error. An error gets the file's name. */
bool log_table_close(struct log_table *log, bool ok);

/* The row's first cell that has one of the names, in their order; or LOG_NO_COLUMN. The list ends with NULL. */
int log_find_any(const struct table *row, const char *const *names);
#define log_find(row, ...) log_find_any(row, (const char *const[]){__VA_ARGS__, NULL})

/* The next row, whatever it holds. */
bool log_table_next_raw(struct log_table *log);

/* The next row of data. False at the end, or with the error set. */
bool log_table_next(struct log_table *log);

/* These give LOG_ABSENT for a cell without a value, and for a bad one, which also sets the error. */
double log_number(struct log_table *log, int column);
double log_duration(struct log_table *log, int column, double ns_per_unit); /* in ns; it may be negative */
double log_frame_time(struct log_table *log, int column, double ns_per_unit);

void log_table_find_sensors(struct log_table *log, const struct log_counter *counters, size_t count);

struct log_reading {
    const struct log_counter *counter;
    size_t row;
    double value;
};

typedef ARRAY(struct log_reading) log_readings;

/* Appends the values of the current row that differ from the process's last. */
void log_table_read_sensors(struct log_table *log, uint32_t process, size_t row, log_readings *readings);

void log_add_reading(struct timeline *timeline, uint32_t process, const struct log_reading *reading, int64_t time);

/* To the nearest nanosecond. */
static inline int64_t log_time(double ns)
{
    return time_from_double(ns + (ns < 0 ? -0.5 : 0.5));
}
