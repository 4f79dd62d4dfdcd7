#include "jobs/self_test/truth.h"

#include "base/ini.h"
#include "base/text.h"
#include "os/text_file.h"

#include <string.h>

#define TRUTH_SIZE_LIMIT (256 * KIB)

void truth_read(struct truth *truth, const char *path)
{
    struct error absent = {0};

    *truth = (struct truth){.text = file_read_text(path, TRUTH_SIZE_LIMIT, &absent)};
    for (struct ini ini = {.rest = truth->text}; truth->text && ini_next(&ini) && ini.value;) {
        struct truth_line line = {ini.key, ini.value};
        char *rest = ini.value;

        for (size_t i = 0; i < TRUTH_NUMBER_LIMIT; i++)
            line.numbers[i] = strtoull(rest, &rest, 0);
        array_add(&truth->lines, line);
    }
}

void truth_free(struct truth *truth)
{
    array_free(&truth->lines);
    free(truth->text);
}

const struct truth_line *truth_nth(const struct truth *truth, const char *key, size_t index)
{
    ARRAY_EACH (line, &truth->lines) {
        if (!strcmp(line->key, key) && !index--)
            return line;
    }
    return NULL;
}

size_t truth_count(const struct truth *truth, const char *key)
{
    size_t count = 0;

    ARRAY_EACH (line, &truth->lines)
        count += !strcmp(line->key, key);
    return count;
}

uint64_t truth_number(const struct truth *truth, const char *key)
{
    const struct truth_line *line = truth_nth(truth, key, 0);

    return line ? line->numbers[0] : 0;
}

const char *truth_subject(const struct truth_line *line, const char *prefix)
{
    return text_starts_with(line->key, prefix) ? line->key + strlen(prefix) : NULL;
}
