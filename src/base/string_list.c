#include "base/string_list.h"

#include "base/text.h"

#include <string.h>

#define SPACES " \t\r\n"

void strings_take(struct string_list *words, char *text)
{
    array_reserve(words, 2);
    words->items[words->count++] = text;
    words->items[words->count] = NULL;
}

void strings_add(struct string_list *words, const char *text)
{
    strings_take(words, xstrdup(text));
}

void strings_add_all(struct string_list *words, const char *const *list)
{
    while (list && *list)
        strings_add(words, *list++);
}

bool strings_contain(const struct string_list *words, const char *text)
{
    ARRAY_EACH (word, words) {
        if (!strcmp(*word, text))
            return true;
    }
    return false;
}

void strings_free(struct string_list *words)
{
    ARRAY_EACH (word, words)
        free(*word);
    array_free(words);
}
