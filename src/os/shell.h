/* Command lines as this system's shell writes them. */
#pragma once

#include "base/error.h"
#include "base/string_list.h"

/* Appends the words of `line`, which quotes and backslashes join as in a shell. Nothing is expanded.
 * On Windows a backslash and an apostrophe are letters like any other. */
bool shell_split(struct string_list *words, const char *line, struct error *err);

/* `text` as one word for a shell, for free(). */
char *shell_quote(const char *text) RETURNS_NONNULL;
