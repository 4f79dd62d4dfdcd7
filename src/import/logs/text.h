/* What the readers of text logs share: telling a format by its words, and numbers as spreadsheets spell them. */
#pragma once

#include "import/importer.h"

#define LOG_ABSENT __builtin_nan("")
#define SECONDS_PER_DAY 86400

/* True if the start of a file holds every word of a list that ends with NULL. Words are given in
 * lower case, and without the spaces, dashes and underscores that the file may have in them. */
bool log_text_holds(const char *start, const char *const *words);

/* True if some line has the word, given likewise, as a whole cell among others. */
bool log_text_has_cell(const char *start, const char *word);

/* True if two names differ only in letter case, spaces, dashes and underscores. */
bool log_names_match(const char *a, const char *b);

enum decimal_mark {
    MARK_POINT = 0x1,
    MARK_COMMA = 0x2,
};

enum number_status {
    NUMBER_FINE,
    NUMBER_ABSENT,    /* an empty cell, "NA" or the like */
    NUMBER_AMBIGUOUS, /* "1,234", where the file's other numbers do not settle it */
    NUMBER_INVALID,
};

/* The decimal mark that this cell proves its file to use, or 0. */
unsigned log_number_mark(const char *cell);

/* `marks` are those that the file is known to use. */
enum number_status log_number_parse(const char *cell, unsigned marks, double *value);

/* Seconds, from "2025-1-31 12:00:00.123456789", or LOG_ABSENT. The date is not read, as spreadsheets respell it. */
double log_time_of_day(const char *cell);
