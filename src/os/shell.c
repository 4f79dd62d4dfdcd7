#include "os/shell.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/platform.h"

#include <string.h>

#define SPACES " \t\r\n"

bool shell_split(struct string_list *words, const char *line, struct error *err)
{
    for (const char *at = line; *(at += strspn(at, SPACES));) {
        struct buffer word = {0};
        char quote = 0;

        for (; *at && (quote || !strchr(SPACES, *at)); at++) {
            if (quote ? *at == quote : *at == '"' || (!ON_WINDOWS && *at == '\'')) {
                quote = quote ? 0 : *at;
                continue;
            }
            if (!ON_WINDOWS && *at == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\$`", at[1])))
                at++;
            buffer_add(&word, at, 1);
        }
        strings_take(words, buffer_text(&word));
        if (quote)
            return error_set(err, "a quote is not closed in: %s", line);
    }
    return true;
}

char *shell_quote(const char *text)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+,./:\\";
    struct buffer word = {0};

    if (*text && !text[strspn(text, plain)] && (ON_WINDOWS || !strchr(text, '\\')))
        return xstrdup(text);
    if (ON_WINDOWS)
        return xformat("\"%s%s\"", text, text_ends_with_nocase(text, "\\") ? "\\" : "");
    buffer_add(&word, "\"", 1);
    for (; *text; text++)
        buffer_format(&word, "%s%c", strchr("\"\\$`", *text) ? "\\" : "", *text);
    buffer_add(&word, "\"", 1);
    return buffer_text(&word);
}
