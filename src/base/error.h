/* An error is one sentence for the user: what went wrong, and where. */
#pragma once

#include "base/util.h"

struct error {
    char text[1024]; /* empty while nothing is wrong, so every one starts zeroed */
};

static inline bool error_is_set(const struct error *err)
{
    return err->text[0] != 0;
}

void error_write(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_write_at(struct error *err, uint64_t offset, const char *format, ...) PRINTF_LIKE(3);
void error_write_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_write_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_failed(void)
{
    return false;
}

/* Each is false, so that a function can `return error_set(...)`. Macros let static analysis see that. */
#define error_set(...) (error_write(__VA_ARGS__), error_failed())
#define error_at(...) (error_write_at(__VA_ARGS__), error_failed())         /* names a byte offset */
#define error_errno(...) (error_write_errno(__VA_ARGS__), error_failed())   /* ends with errno's meaning */
#define error_prefix(...) (error_write_prefix(__VA_ARGS__), error_failed()) /* puts "context: " in front */
