#include "win/hook/settings.h"

#include "base/file.h"
#include "base/text.h"
#include "win/hook/module.h"
#include "win/hook/path.h"

#include <stdlib.h>
#include <string.h>

#define SETTINGS_SIZE_LIMIT MIB
#define VARIABLE_NAME_LIMIT 64

struct setting {
    const char *key, *value;
};

/* Text that was copied from a web page has no-break spaces. */
static char *trim(char *text)
{
    static const char no_break_space[] = "\xc2\xa0";
    const size_t width = strlen(no_break_space);

    while (text_starts_with(text = text_trim(text), no_break_space))
        text += width;
    while (text_ends_with_nocase(text = text_trim(text), no_break_space))
        text[strlen(text) - width] = 0;
    return text;
}

/* A folder may be called "Game #2", so after a separator only a closing quote lets a comment start. */
static char *cut_comment(char *value)
{
    bool in_path = false, in_quotes = false;

    for (char *at = value; *at; at++) {
        in_quotes ^= *at == '"';
        in_path = *at != '"' && (in_path || *at == '/' || *at == '\\');
        if (!in_path && !in_quotes && strchr(" \t", at[0]) && at[1] && strchr("#;", at[1])) {
            *at = 0;
            break;
        }
    }
    return value;
}

/* Explorer's "Copy as path" adds quotes, and cmd's `set` keeps them. */
static char *unquote(char *value)
{
    value = trim(value);
    size_t length = strlen(value);
    if (length < 2 || value[0] != '"' || value[length - 1] != '"')
        return value;
    value[length - 1] = 0;
    return value + 1;
}

static const char *file_value(const struct settings *settings, const char *key)
{
    for (size_t i = settings->count; i--;) {
        if (text_equal_nocase(settings->items[i].key, key))
            return settings->items[i].value;
    }
    return NULL;
}

static bool parse(struct settings *settings, const char *path, struct error *err)
{
    size_t most = 1, number = 1;

    for (const char *at = settings->text; *at; at++)
        most += *at == '=';
    if (!(settings->items = calloc(most, sizeof(*settings->items))))
        return error_set(err, "out of memory for %s", path);

    for (char *rest = settings->text, *line; (line = text_next_line(&rest)); number++) {
        line = trim(line);
        if (!*line || strchr("#;[", *line))
            continue;
        char *equals = strchr(line, '=');
        if (equals) {
            *equals = 0;
            settings->items[settings->count++] = (struct setting){trim(line), unquote(cut_comment(equals + 1))};
        } else if (!error_is_set(&settings->warning)) {
            error_write(&settings->warning, "line %zu of %s is not \"key = value\": %s", number, path, line);
        }
    }
    return true;
}

static bool check_version(const struct settings *settings, const char *path, struct error *err)
{
    const char *text = file_value(settings, "version");
    uint64_t version = SETTINGS_VERSION;

    if (text && (!text_to_u64(text, &version) || !version))
        return error_set(err, "%s has the version \"%s\", which is not a number from 1 up", path, text);
    if (version > SETTINGS_VERSION)
        return error_set(err, "%s has version %s, and this DLL reads up to %d: install a newer dxparity", path, text,
                         SETTINGS_VERSION);
    return true;
}

bool settings_load(struct settings *settings, struct error *err)
{
    char *path = module_resolve(SETTINGS_FILE);
    bool loaded = true;

    *settings = (struct settings){0};
    if (!path)
        return error_set(err, "out of memory for " SETTINGS_FILE);
    if (path_exists(path)) {
        settings->text = file_read_text(path, SETTINGS_SIZE_LIMIT, err);
        loaded = settings->text && parse(settings, path, err) && check_version(settings, path, err);
    }
    if (!loaded)
        settings_free(settings);
    free(path);
    return loaded;
}

/* From Windows, not from the C library, whose copy is not UTF-8 and misses what the program has set since. */
static char *environment_value(const char *key)
{
    wchar_t name[VARIABLE_NAME_LIMIT] = L"DXPARITY_"; /* Windows ignores the letter case of the rest */
    wchar_t *wide = calloc(PATH_UNIT_LIMIT, sizeof(*wide));
    char *value = NULL;

    for (size_t length = wcslen(name); *key && length < COUNT_OF(name) - 1;)
        name[length++] = (unsigned char)*key++;
    SetLastError(ERROR_SUCCESS);
    if (wide && (GetEnvironmentVariableW(name, wide, PATH_UNIT_LIMIT) || GetLastError() != ERROR_ENVVAR_NOT_FOUND))
        value = path_from_wide(wide);
    free(wide);
    return value;
}

char *settings_get(const struct settings *settings, const char *key)
{
    char *variable = environment_value(key);
    const char *value = variable ? unquote(variable) : file_value(settings, key);
    char *copy = value ? strdup(value) : NULL;

    free(variable);
    return copy;
}

void settings_free(struct settings *settings)
{
    free(settings->text);
    free(settings->items);
    *settings = (struct settings){0};
}
