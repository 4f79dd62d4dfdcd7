/* A list of strings that owns them. A zeroed one is empty; any other ends with NULL, like a command line. */
#pragma once

#include "base/array.h"

struct string_list {
    char **items;
    size_t count, capacity;
};

/* Appends `text`, which came from malloc(). */
void strings_take(struct string_list *words, char *text);
void strings_add(struct string_list *words, const char *text);

/* Appends a list that ends with NULL, or that is NULL. */
void strings_add_all(struct string_list *words, const char *const *list);

bool strings_contain(const struct string_list *words, const char *text);

static inline const char *const *strings_array(const struct string_list *words)
{
    return (const char *const *)words->items;
}

void strings_free(struct string_list *words);
