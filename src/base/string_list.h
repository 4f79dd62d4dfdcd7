/* A list of strings that owns them. A zeroed one is empty; any other ends with NULL, like a command line. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct words {
    char **items;
    size_t count, capacity;
};

/* Appends `text`, which came from malloc(). */
void words_take(struct words *words, char *text);
void words_add(struct words *words, const char *text);

/* Appends a list that ends with NULL, or that is NULL. */
void words_add_all(struct words *words, const char *const *list);

bool words_contain(const struct words *words, const char *text);

/* Appends the words of `line`, which quotes and backslashes join as in a shell. Nothing is expanded.
 * On Windows a backslash and an apostrophe are letters like any other. */
bool words_split(struct words *words, const char *line, struct error *err);

/* `text` as one word for a shell, for free(). */
char *word_quote(const char *text) RETURNS_NONNULL;

static inline const char *const *words_list(const struct words *words)
{
    return (const char *const *)words->items;
}

void words_free(struct words *words);
