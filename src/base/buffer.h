/* Growable bytes or text. A zeroed buffer is empty. */
#pragma once

#include "base/array.h"

#include <stdarg.h>

struct buffer {
    char *items;
    size_t count, capacity;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vformat(struct buffer *buffer, const char *format, va_list args);

/* The contents with a zero byte after them, valid until the buffer changes. array_free() releases a buffer. */
char *buffer_text(struct buffer *buffer) RETURNS_NONNULL;
