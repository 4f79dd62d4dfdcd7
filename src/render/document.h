/* Headings, paragraphs and tables, laid out for a terminal or as Markdown, or handed to a page. All that is given to
 * it stays text. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "base/string_list.h"

struct document {
    FILE *out;
    bool is_markdown;
    bool keeps_lines;    /* a terminal gets each text on one line, however long */
    struct json *blocks; /* if set, each block becomes an object in its open array, and `out` is not used */
    bool has_begun;
    bool follows_table;
    bool is_indented;         /* the open list is under a subheading */
    const char *alignments;   /* of the open table: 'l' or 'r' for each column */
    struct string_list cells; /* row by row; the first is the header */
};

void document_heading(struct document *document, const char *text);
void document_subheading(struct document *document, const char *text);
void document_paragraph(struct document *document, const char *text);

/* A list is items that follow a heading. */
void document_item(struct document *document, const char *text);
void document_continue_item(struct document *document, const char *text); /* on a new line */

/* A table is its cells, between these two. A terminal gets the last column unpadded, so long text belongs there. */
void document_open_table(struct document *document, const char *alignments);
void document_cell(struct document *document, const char *format, ...) PRINTF_LIKE(2);
void document_cells(struct document *document, const char *const *texts); /* up to a NULL */
void document_close_table(struct document *document);

/* Of a table that has `shown` of `count` rows. */
void document_close_cut_table(struct document *document, size_t shown, size_t count);
