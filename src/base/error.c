#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static void write_then(struct error *err, const char *format, va_list args, const char *joint, const char *tail)
{
    vsnprintf(err->text, sizeof(err->text), format, args);
    strncat(err->text, joint, sizeof(err->text) - strlen(err->text) - 1);
    strncat(err->text, tail, sizeof(err->text) - strlen(err->text) - 1);
}

void error_write(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    write_then(err, format, args, "", "");
    va_end(args);
}

void error_write_at(struct error *err, uint64_t offset, const char *format, ...)
{
    char place[48];
    snprintf(place, sizeof(place), "(at byte %" PRIu64 ")", offset);

    va_list args;
    va_start(args, format);
    write_then(err, format, args, " ", place);
    va_end(args);
}

void error_write_errno(struct error *err, const char *format, ...)
{
    const char *meaning = strerror(errno);

    va_list args;
    va_start(args, format);
    write_then(err, format, args, ": ", meaning);
    va_end(args);
}

void error_write_prefix(struct error *err, const char *format, ...)
{
    struct error inner = *err;

    va_list args;
    va_start(args, format);
    write_then(err, format, args, ": ", inner.text);
    va_end(args);
}
