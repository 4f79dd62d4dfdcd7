/* The one place where a file's bytes become text. A file is UTF-8, unless a byte order mark names UTF-16. Nothing here
 * ends the process, so a game may call it. */
#pragma once

#include "os/file.h"

enum text_encoding {
    ENCODING_UTF8,
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG,
};

/* Set `input`, and zero the rest. */
struct text_file {
    const struct input *input;
    uint64_t offset;
    enum text_encoding encoding;
    bool splits_line;  /* the last piece ended inside a line that is longer than a piece */
    bool is_cut_short; /* it ends in zero bytes, as after a crash. They and the line that they cut are left out */
};

/* The next whole lines, from at most `most` bytes, as UTF-8 for free(). NULL at the end, or with `err` set. */
char *text_file_read(struct text_file *file, size_t most, struct error *err);

/* A whole file of at most `limit` bytes, likewise. Here one that is cut short is an error. */
char *file_read_text(const char *path, uint64_t limit, struct error *err);
