/* Text for the user. Whatever came from a file stays text: control characters are shown as escapes. */
#pragma once

#include "base/util.h"

struct buffer;

/* Appends text as it is shown: valid UTF-8, with escapes for control characters. */
void console_escape(struct buffer *out, const char *text, size_t size);

/* Results, on standard output. Only a line feed in `format` itself ends a line: one in an argument is escaped. */
void console_print(const char *format, ...) PRINTF_LIKE(1);

/* One line on standard error, after "dxparity: ". */
void console_warn(const char *format, ...) PRINTF_LIKE(1);

/* How far a long job is, on standard error. Jobs that end within half a second show nothing. */
struct progress {
    const char *verb;
    uint64_t total;
    uint64_t next_ns; /* when to speak again */
    bool shown;
};

void progress_update(struct progress *progress, uint64_t done);
void progress_end(struct progress *progress);
