#include "render/document.h"

#include "base/text.h"
#include "render/console.h"

#include <string.h>

#define LINE_WIDTH 120

/* A longer cell pushes the rest of its own row aside, and not the whole column. */
#define COLUMN_LIMIT 48

/* For free(). */
static char *escape(const struct document *document, const char *text)
{
    struct buffer shown = {0}, marked = {0};

    console_escape(&shown, text, strlen(text));
    if (!document->is_markdown)
        return buffer_text(&shown);
    for (const char *at = buffer_text(&shown); *at; at++) {
        if (strchr("\\`*_[]<>|#~&!$@", *at))
            buffer_add_text(&marked, "\\");
        buffer_add(&marked, at, 1);
    }
    array_free(&shown);
    return buffer_text(&marked);
}

static size_t width_of(const char *text, size_t size)
{
    size_t width = 0;

    for (size_t i = 0; i < size; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

/* False unless the document is for a page. */
static bool put_block(const struct document *document, const char *kind, const char *text)
{
    if (!document->blocks)
        return false;
    json_open_object(document->blocks, NULL);
    json_text(document->blocks, kind, text);
    json_close_object(document->blocks);
    return true;
}

static void begin_block(struct document *document)
{
    if (document->blocks)
        return;
    document->follows_table = false;
    if (document->has_begun)
        fputc('\n', document->out);
    document->has_begun = true;
    document->is_indented = false;
}

static void write_wrapped(const struct document *document, const char *first, const char *indent, const char *text)
{
    char *escaped = escape(document, text);
    size_t column = strlen(first);

    fputs(first, document->out);
    for (const char *word = escaped; *word;) {
        size_t size = 1 + strcspn(word + 1, " "), width = width_of(word, size);
        bool breaks = !document->is_markdown && !document->keeps_lines && *word == ' ' && column + width > LINE_WIDTH;
        if (breaks)
            fprintf(document->out, "\n%s", indent);
        fwrite(word + breaks, 1, size - breaks, document->out);
        column = breaks ? strlen(indent) + width - 1 : column + width;
        word += size;
    }
    fputc('\n', document->out);
    free(escaped);
}

static void write_heading(struct document *document, const char *mark, const char *text)
{
    if (put_block(document, "heading", text))
        return;
    begin_block(document);
    write_wrapped(document, mark, "", text);
    if (document->is_markdown)
        fputc('\n', document->out);
    document->has_begun = false;
}

void document_heading(struct document *document, const char *text)
{
    write_heading(document, document->is_markdown ? "### " : "", text);
}

void document_subheading(struct document *document, const char *text)
{
    write_heading(document, document->is_markdown ? "#### " : "  ", text);
    document->is_indented = true;
}

void document_paragraph(struct document *document, const char *text)
{
    if (put_block(document, "text", text))
        return;
    begin_block(document);
    write_wrapped(document, "", "", text);
}

void document_item(struct document *document, const char *text)
{
    const char *indent = document->is_indented ? "    " : "  ";

    if (put_block(document, "text", text))
        return;
    if (document->follows_table && document->is_markdown)
        begin_block(document);
    write_wrapped(document, document->is_markdown ? "- " : indent, "    ", text);
    document->has_begun = true;
}

void document_continue_item(struct document *document, const char *text)
{
    if (!put_block(document, "text", text))
        write_wrapped(document, document->is_markdown ? "  " : "      ", "      ", text);
}

void document_open_table(struct document *document, const char *alignments)
{
    begin_block(document);
    document->alignments = alignments;
}

void document_cell(struct document *document, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vformat(&text, format, args);
    va_end(args);
    strings_take(&document->cells, escape(document, buffer_text(&text)));
    array_free(&text);
}

void document_cells(struct document *document, const char *const *texts)
{
    for (; *texts; texts++)
        document_cell(document, "%s", *texts);
}

static void write_markdown_table(const struct document *document, size_t columns)
{
    for (size_t i = 0; i < document->cells.count; i++) {
        fprintf(document->out, "| %s %s", document->cells.items[i], (i + 1) % columns ? "" : "|\n");
        for (size_t column = 0; i + 1 == columns && column < columns; column++)
            fprintf(document->out, "|---%s%s", document->alignments[column] == 'r' ? ":" : "",
                    column + 1 < columns ? "" : "|\n");
    }
}

static void write_plain_table(const struct document *document, size_t columns)
{
    size_t *widths = xcalloc(columns, sizeof(*widths));

    for (size_t i = 0; i < document->cells.count; i++) {
        size_t width = width_of(document->cells.items[i], strlen(document->cells.items[i]));
        widths[i % columns] = max_u64(widths[i % columns], width <= COLUMN_LIMIT ? width : 0);
    }
    for (size_t i = 0; i < document->cells.count; i++) {
        const char *cell = document->cells.items[i];
        bool is_right = document->alignments[i % columns] == 'r', is_last = (i + 1) % columns == 0;
        int padding = (int)(widths[i % columns] - min_u64(widths[i % columns], width_of(cell, strlen(cell))));
        if (!is_last || *cell)
            fprintf(document->out, "  %*s%s%*s", is_right ? padding : 0, "", cell, is_right || is_last ? 0 : padding,
                    "");
        if (is_last)
            fputc('\n', document->out);
    }
    free(widths);
}

static void put_table(const struct document *document)
{
    json_open_object(document->blocks, NULL);
    json_text(document->blocks, "alignments", document->alignments);
    json_open_array(document->blocks, "cells");
    for (size_t i = 0; i < document->cells.count; i++)
        json_text(document->blocks, NULL, document->cells.items[i]);
    json_close_array(document->blocks);
    json_close_object(document->blocks);
}

void document_close_table(struct document *document)
{
    if (document->blocks)
        put_table(document);
    else
        (document->is_markdown ? write_markdown_table : write_plain_table)(document, strlen(document->alignments));
    document->follows_table = true;
    strings_free(&document->cells);
}

void document_close_cut_table(struct document *document, size_t shown, size_t count)
{
    for (size_t column = 1; count > shown && document->alignments[column]; column++)
        document_cell(document, "%s", "");
    if (count > shown)
        document_cell(document, "... and %s more; %s--all shows them", text_count(count - shown).text,
                      document->blocks ? "report " : "");
    document_close_table(document);
}
