#include "render/console.h"

#include "base/buffer.h"
#include "base/utf.h"
#include "os/clock.h"
#include "render/note.h"

#include <string.h>
#include <unistd.h>

/* Stands for the format's own line feeds while the arguments are filled in. The second byte is never valid UTF-8,
 * and the rest is chosen anew for each process, so that no file can hold it. */
static const char *line_mark(void)
{
    static char mark[24];
    if (!mark[0])
        snprintf(mark, sizeof(mark), "\n\xff%016" PRIx64, clock_now_ns());
    return mark;
}

void console_escape(struct buffer *out, const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        const char *plain = text;
        while (text < end && *text >= ' ' && *text <= '~')
            text++;
        buffer_add(out, plain, text - plain);
        if (text == end)
            break;

        char bytes[4];
        uint32_t code = utf8_next(&text, end);
        if (utf_is_control(code))
            buffer_format(out, code < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)code);
        else
            buffer_add(out, bytes, utf8_put(bytes, code));
    }
}

static void write_escaped(FILE *stream, const char *format, va_list args)
{
    const char *mark = line_mark();
    size_t mark_length = strlen(mark);
    struct buffer marked = {0}, text = {0}, shown = {0};

    for (const char *at = format; *at; at++)
        buffer_add(&marked, *at == '\n' ? mark : at, *at == '\n' ? mark_length : 1);
    buffer_vformat(&text, buffer_text(&marked), args);

    for (const char *at = buffer_text(&text), *end = at + text.count; at < end;) {
        const char *stop = at;
        while (stop < end && (*stop != *mark || strncmp(stop, mark, mark_length) != 0))
            stop++;
        console_escape(&shown, at, stop - at);
        if (stop < end)
            array_add(&shown, '\n');
        at = stop < end ? stop + mark_length : end;
    }
    fputs(buffer_text(&shown), stream);
    array_free(&shown);
    array_free(&marked);
    array_free(&text);
}

void console_print(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    write_escaped(stdout, format, args);
    va_end(args);
}

void console_warn(const char *format, ...)
{
    fflush(stdout);
    fputs("dxparity: ", stderr);

    va_list args;
    va_start(args, format);
    write_escaped(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    fflush(stderr);
}

void note_warn(const char *prefix, const struct note *note)
{
    struct buffer text = {0};

    note_describe(note, PATHS_WHOLE, &text);
    console_warn("%s%s", prefix, buffer_text(&text));
    array_free(&text);
}

static void show_note(const struct note *note)
{
    note_warn("", note);
}

static void show_progress(struct progress *progress, uint64_t done)
{
    uint64_t now = clock_now_ns();

    if (!progress->next_ns)
        progress->next_ns = now + 500 * NS_PER_MS;
    if (now < progress->next_ns || !progress->total)
        return;

    /* A terminal's line is redrawn, and a log gets a new one now and then. */
    bool terminal = isatty(STDERR_FILENO);
    fprintf(stderr, "dxparity: %s, %.0f%%%c", progress->verb, 100.0 * (double)done / (double)progress->total,
            terminal ? '\r' : '\n');
    fflush(stderr);
    progress->shown = terminal;
    progress->next_ns = now + (terminal ? 100 : 3000) * NS_PER_MS;
}

static void end_progress(struct progress *progress)
{
    if (progress->shown) {
        fprintf(stderr, "%*s\r", (int)(strlen("dxparity: , 100%") + strlen(progress->verb)), "");
        fflush(stderr);
    }
    progress->shown = false;
}

const struct progress_listener console_listener = {show_note, show_progress, end_progress};

void notes_print(const char *title, const struct notes *notes)
{
    struct buffer text = {0};

    if (notes->count)
        console_print("\n%s:\n", title);
    ARRAY_EACH (note, notes) {
        text.count = 0;
        note_describe(note, PATHS_WHOLE, &text);
        console_print("  - %s\n", buffer_text(&text));
    }
    array_free(&text);
}
