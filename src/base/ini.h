/* "key = value" lines, as people write them, split in place and without allocation. */
#pragma once

#include "base/util.h"

struct ini {
    char *rest;  /* the text not yet read */
    size_t line; /* of the current entry, counted from 1 */
    char *key;
    char *value; /* NULL for a line without '=', all of which is in `key` */
};

/* Skips empty lines, comments and section names. False at the end. */
bool ini_next(struct ini *ini);

/* Cuts off white space, and then a pair of quotes. */
char *ini_unquote(char *value);
