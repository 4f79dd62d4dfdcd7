/* Delimited text as people and spreadsheets save it, split in place and without allocation. */
#pragma once

#include "base/error.h"

#define TABLE_COLUMN_LIMIT 256

struct table {
    char *rest;     /* the text not yet read */
    char separator; /* ' ' stands for any run of spaces */
    uint64_t line;  /* of the current row, counted from 1 */
    size_t count;
    char *cells[TABLE_COLUMN_LIMIT];
};

/* Finds the separator: the one that follows or precedes `column`, a name that the header must hold, in any letter case.
 * False if the text has no such header. */
bool table_open(struct table *table, char *text, const char *column);

/* Reads the next row that is not empty, with quotes and surrounding spaces removed. False at the end, or with `err`
 * set. */
bool table_next_row(struct table *table, struct error *err);

/* The index of the current row's cell of that name, or -1. Letter case is ignored, and ' ', '-' and '_' are alike. */
int table_find(const struct table *table, const char *name);

/* "" for a cell that the row lacks, and for the index -1. */
const char *table_cell(const struct table *table, int index);
