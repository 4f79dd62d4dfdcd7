#include "base/string_list.h"

#include "base/buffer.h"
#include "os/platform.h"
#include "base/text.h"

#include <string.h>

#define SPACES " \t\r\n"

void words_take(struct words *words, char *text)
{
    array_reserve(words, 2);
    words->items[words->count++] = text;
    words->items[words->count] = NULL;
}

void words_add(struct words *words, const char *text)
{
    words_take(words, xstrdup(text));
}

void words_add_all(struct words *words, const char *const *list)
{
    while (list && *list)
        words_add(words, *list++);
}

bool words_contain(const struct words *words, const char *text)
{
    ARRAY_EACH (word, words) {
        if (!strcmp(*word, text))
            return true;
    }
    return false;
}

bool words_split(struct words *words, const char *line, struct error *err)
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
        words_take(words, buffer_text(&word));
        if (quote)
            return error_set(err, "a quote is not closed in: %s", line);
    }
    return true;
}

char *word_quote(const char *text)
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

void words_free(struct words *words)
{
    ARRAY_EACH (word, words)
        free(*word);
    array_free(words);
}
