/* Text for the user. Whatever came from a file stays text: control characters are shown as escapes. */
#pragma once

#include "base/progress.h"

struct buffer;

/* Appends text as it is shown: valid UTF-8, with escapes for control characters. */
void console_escape(struct buffer *out, const char *text, size_t size);

/* Results, on standard output. Only a line feed in `format` itself ends a line: one in an argument is escaped. */
void console_print(const char *format, ...) PRINTF_LIKE(1);

/* One line on standard error, after "dxparity: ". */
void console_warn(const char *format, ...) PRINTF_LIKE(1);

/* A title and a list on standard output, or nothing if there is no note. */
void notes_print(const char *title, const struct notes *notes);

/* One line on standard error, after `prefix`. */
void note_warn(const char *prefix, const struct note *note);

/* Shows notes and progress on standard error. A step that ends within half a second shows nothing. */
extern const struct progress_listener console_listener;
