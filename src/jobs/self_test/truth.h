/* Reads what an example wrote down under --truth. docs/dev/examples.md lists the keys. */
#pragma once

#include "base/array.h"

#define TRUTH_NUMBER_LIMIT 8

struct truth_line {
    const char *key, *text;
    uint64_t numbers[TRUTH_NUMBER_LIMIT]; /* those that the text starts with, and then zeros */
};

struct truth {
    char *text;
    ARRAY(struct truth_line) lines;
};

/* A file that is absent or unreadable has no lines. */
void truth_read(struct truth *truth, const char *path);
void truth_free(struct truth *truth);

/* The `index`th line with this key, or NULL. */
const struct truth_line *truth_nth(const struct truth *truth, const char *key, size_t index);
size_t truth_count(const struct truth *truth, const char *key);

/* The first number of the first line with this key, or 0. */
uint64_t truth_number(const struct truth *truth, const char *key);

/* For a key such as "pass.Lighting": what follows `prefix`. NULL if the key starts otherwise. */
const char *truth_subject(const struct truth_line *line, const char *prefix);
