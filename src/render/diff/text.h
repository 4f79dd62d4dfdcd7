/* A comparison for people: in a terminal, or as Markdown for a bug report. */
#pragma once

#include "compare/comparison.h"

enum diff_text_flag {
    DIFF_MARKDOWN = 0x1, /* it is passed on, so it names no folder */
    DIFF_ALL_ROWS = 0x2,
};

void diff_text_write(FILE *out, const struct comparison *comparison, unsigned flags);

/* For output_require_own(). */
bool diff_markdown_is_own(const char *start, size_t size);
