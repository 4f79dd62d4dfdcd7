#include "win/hook/settings.h"

#include "base/ini.h"
#include "base/text.h"
#include "os/text_file.h"
#include "win/hook/module.h"
#include "win/hook/path.h"

#include <stdlib.h>
#include <string.h>

#define SETTINGS_SIZE_LIMIT MIB
#define VARIABLE_NAME_LIMIT 64

struct setting {
    const char *key, *value;
};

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
    size_t most = 1;

    for (const char *at = settings->text; *at; at++)
        most += *at == '=';
    if (!(settings->items = calloc(most, sizeof(*settings->items))))
        return error_set(err, "out of memory for %s", path);

    for (struct ini ini = {.rest = settings->text}; ini_next(&ini);) {
        if (ini.value)
            settings->items[settings->count++] = (struct setting){ini.key, ini.value};
        else if (!error_is_set(&settings->warning))
            error_write(&settings->warning, "line %zu of %s is not \"key = value\": %s", ini.line, path, ini.key);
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
    if (path_may_exist(path)) {
        settings->text = file_read_text(path, SETTINGS_SIZE_LIMIT, err);
        loaded = settings->text && parse(settings, path, err) && check_version(settings, path, err);
    }
    if (!loaded)
        settings_free(settings);
    free(path);
    return loaded;
}

char *environment_get(const char *name)
{
    wchar_t *wide_name = win32_wide(name), *wide = calloc(PATH_UNIT_LIMIT, sizeof(*wide));
    char *value = NULL;

    SetLastError(ERROR_SUCCESS);
    if (wide_name && wide &&
        (GetEnvironmentVariableW(wide_name, wide, PATH_UNIT_LIMIT) || GetLastError() != ERROR_ENVVAR_NOT_FOUND))
        value = win32_text(wide);
    free(wide);
    free(wide_name);
    return value;
}

char *settings_get(const struct settings *settings, const char *key)
{
    char name[VARIABLE_NAME_LIMIT];

    snprintf(name, sizeof(name), "DXPARITY_%s", key); /* Windows ignores the letter case */
    char *variable = environment_get(name);
    const char *value = variable ? ini_unquote(variable) : file_value(settings, key);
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
