#include "base/buffer.h"

#include <limits.h>
#include <string.h>

#define USUAL_LENGTH 64 /* of what is formatted at once */

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    array_reserve(buffer, size);
    if (size)
        memcpy(buffer->items + buffer->count, data, size);
    buffer->count += size;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list args)
{
    va_list again;
    array_reserve(buffer, USUAL_LENGTH);
    size_t space = min_u64(buffer->capacity - buffer->count, INT_MAX);
    va_copy(again, args);
    int length = vsnprintf(buffer->items + buffer->count, space, format, again);
    va_end(again);
    if (length <= 0)
        return;

    size_t size = (size_t)length + 1;
    if (size > space) {
        array_reserve(buffer, size);
        vsnprintf(buffer->items + buffer->count, size, format, args);
    }
    buffer->count += length;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vformat(buffer, format, args);
    va_end(args);
}

char *buffer_text(struct buffer *buffer)
{
    array_reserve(buffer, 1);
    buffer->items[buffer->count] = 0;
    return buffer->items;
}

/* As the C runtime splits it: backslashes are doubled only before a quote. */
void buffer_add_windows_word(struct buffer *line, const char *word)
{
    bool is_quoted = !*word || strpbrk(word, " \t\n\v\"&|<>^()");
    size_t slashes = 0;

    buffer_format(line, "%s%s", line->count ? " " : "", is_quoted ? "\"" : "");
    for (;; word++) {
        size_t more = *word == '"' ? slashes + 1 : !*word && is_quoted ? slashes : 0;
        while (more--)
            array_add(line, '\\');
        if (!*word)
            break;
        slashes = *word == '\\' ? slashes + 1 : 0;
        array_add(line, *word);
    }
    buffer_add_text(line, is_quoted ? "\"" : "");
}
