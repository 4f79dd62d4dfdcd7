#include "launch/stage.h"

#include "base/buffer.h"
#include "os/clock.h"
#include "os/console.h"
#include "os/file.h"
#include "base/ini.h"
#include "base/text.h"

#include <string.h>

#define SETTINGS_NAME "dxparity.ini"
#define SETTINGS_VERSION 1
#define SETTINGS_LIMIT MIB

bool stage_add_file(struct stage *stage, const char *name, const char *chain_name, const char *source,
                    struct error *err)
{
    struct staged_file file = {.name = name, .chain_name = chain_name};

    if (!(file.data = file_read(source, STAGED_FILE_LIMIT, &file.size, err)))
        return false;
    array_add(&stage->files, file);
    return true;
}

void stage_add_setting(struct stage *stage, const char *key, const char *value)
{
    array_add(&stage->settings, (struct setting){xstrdup(key), value ? xstrdup(value) : NULL});
}

/* The last of the first `count` settings that has this key, as in the proxy. Counts from 1; 0 if there is none. */
static size_t find_setting(const struct stage *stage, const char *key, size_t count)
{
    while (count && !text_equal_nocase(stage->settings.items[count - 1].key, key))
        count--;
    return count;
}

const char *stage_setting(const struct stage *stage, const char *key)
{
    size_t number = find_setting(stage, key, stage->settings.count);
    return number ? stage->settings.items[number - 1].value : NULL;
}

static bool recover_run(const char *folder, struct error *err)
{
    struct journal journal = {.folder = folder, .owner = JOURNAL_RUN};
    bool ok = journal_load(&journal, err);

    if (ok && journal.steps.count)
        console_warn("an earlier run did not end in order: taking its files out of %s", folder);
    ok = ok && journal_undo(&journal, err);
    journal_free(&journal);
    return ok;
}

/* --chain lasts until `uninstall`, so that a second install need not repeat it. */
static void inherit_chain(struct stage *stage)
{
    ARRAY_EACH (step, &stage->installed.steps) {
        ARRAY_EACH (file, &stage->files)
            stage->chain |= file->chain_name && !strcmp(step->detail, file->chain_name);
    }
}

bool stage_open(struct stage *stage, const char *folder, enum journal_owner owner, struct error *err)
{
    stage->folder = xstrdup(folder);
    stage->journal = (struct journal){.folder = stage->folder, .owner = owner};
    stage->installed = (struct journal){.folder = stage->folder, .owner = JOURNAL_INSTALL};
    if (!folder_lock(&stage->lock, folder, err) || !journal_load(&stage->installed, err) || !recover_run(folder, err))
        return false;
    if (owner == JOURNAL_RUN)
        return true;
    inherit_chain(stage);
    return journal_undo(&stage->installed, err);
}

static bool holds_bytes(const char *path, const struct staged_file *file)
{
    struct error ignored = {0};
    size_t size;
    char *data = file_read(path, file->size, &size, &ignored);
    bool same = data && size == file->size && !memcmp(data, file->data, size);

    free(data);
    return same;
}

bool stage_has_foreign(const struct stage *stage, const char *name)
{
    char *path = folder_find(stage->folder, name);
    bool foreign = path && !journal_owns(&stage->installed, path);

    for (size_t i = 0; foreign && i < stage->files.count; i++)
        foreign = !holds_bytes(path, &stage->files.items[i]);
    free(path);
    return foreign;
}

/* With two spellings of one name, nobody can say which of them Wine would load. */
static bool require_one_spelling(const struct stage *stage, const char *path, struct error *err)
{
    struct words names = {0};
    bool ok = true;

    folder_list(stage->folder, &names);
    ARRAY_EACH (name, &names) {
        if (text_equal_nocase(*name, path_name(path)) && strcmp(*name, path_name(path)) != 0)
            ok = error_set(err, "%s and %s beside it are one name to Windows: remove one", path, *name);
    }
    words_free(&names);
    return ok;
}

/* Plans to free `name`, if it is taken. */
static bool plan_aside(struct stage *stage, const char *name, struct error *err)
{
    char *path = folder_find(stage->folder, name);

    if (!path)
        return true;
    char *aside = xformat("%s.saved", path_name(path));
    for (unsigned number = 2; folder_has(stage->folder, aside); number++) {
        free(aside);
        aside = xformat("%s.saved%u", path_name(path), number);
    }
    journal_plan_move(&stage->journal, path_name(path), aside);
    bool ok = require_one_spelling(stage, path, err);
    free(aside);
    free(path);
    return ok;
}

static bool plan_chain(struct stage *stage, const char *path, const char *chain_name, struct error *err)
{
    if (!stage->chain)
        return error_set(err,
                         "%s is already there, and is never overwritten. It may be a mod or vkd3d-proton: with "
                         "--chain it becomes %s for the time being, and the proxy forwards to it",
                         path, chain_name);
    if (folder_has(stage->folder, chain_name))
        return error_set(err, "cannot chain %s, because there is a %s beside it already: move one of them away", path,
                         chain_name);
    journal_plan_move(&stage->journal, path_name(path), chain_name);
    return require_one_spelling(stage, path, err);
}

static bool plan_file(struct stage *stage, const struct staged_file *file, struct error *err)
{
    char *path = folder_find(stage->folder, file->name);
    bool ok = true;

    /* A copy of the proxy must not be chained to itself, which would pad twice. */
    if (!path || !holds_bytes(path, file)) {
        ok = file->chain_name && path && !journal_owns(&stage->installed, path)
                 ? plan_chain(stage, path, file->chain_name, err)
                 : plan_aside(stage, file->name, err);
        journal_plan_file(&stage->journal, STEP_CREATED, file->name, file->data, file->size);
    }
    free(path);
    return ok;
}

static bool adopt_setting(struct stage *stage, size_t own_count, const char *key, const char *value, struct error *err)
{
    uint64_t version;

    if (!text_equal_nocase(key, "version")) {
        if (!find_setting(stage, key, own_count))
            stage_add_setting(stage, key, value);
    } else if (text_to_u64(value, &version) && version > SETTINGS_VERSION) {
        return error_set(err, "it has version %s, so it needs a newer dxparity", value);
    }
    return true;
}

static bool adopt_settings(struct stage *stage, struct error *err)
{
    char *path = folder_find(stage->folder, SETTINGS_NAME);

    if (!path)
        return true;
    char *text = file_read_text(path, SETTINGS_LIMIT, err);
    size_t own_count = stage->settings.count;
    bool ok = text != NULL;
    for (struct ini ini = {.rest = text}; ok && ini_next(&ini);)
        ok = !ini.value || adopt_setting(stage, own_count, ini.key, ini.value, err) ||
             error_prefix(err, "cannot use %s", path);
    if (ok && !journal_owns(&stage->installed, path))
        console_warn(
            "%s is set aside for the time being. Its settings stay in force, apart from the padding and the recording",
            path);
    free(text);
    free(path);
    return ok;
}

static bool reads_back_bare(const char *value)
{
    char *line = xformat("key = %s", value);
    struct ini ini = {.rest = line};
    bool same = ini_next(&ini) && !strcmp(ini.value, value);

    free(line);
    return same;
}

static bool plan_settings(struct stage *stage, struct buffer *text, struct error *err)
{
    if (!adopt_settings(stage, err) || !plan_aside(stage, SETTINGS_NAME, err))
        return false;
    /* The stamp tells this file from one that the user copied from an earlier install. */
    buffer_format(text, "# Staged by dxparity (%" PRIx64 "), which removes this file while this line is here.\n",
                  clock_now_ns());
    buffer_format(text, "version = %d\n", SETTINGS_VERSION);
    ARRAY_EACH (setting, &stage->settings) {
        if (!setting->value)
            continue;
        if (strpbrk(setting->value, "\r\n"))
            return error_set(err, "%s cannot hold the line break in %s", SETTINGS_NAME, setting->value);
        const char *quote = reads_back_bare(setting->value) ? "" : "\"";
        buffer_format(text, "%s = %s%s%s\n", setting->key, quote, setting->value, quote);
    }
    journal_plan_file(&stage->journal, STEP_EDITABLE, SETTINGS_NAME, text->items, text->count);
    return true;
}

static bool plan_log(struct stage *stage, struct error *err)
{
    const char *chosen = stage_setting(stage, "log");

    if (chosen && *chosen)
        return true; /* a log that the user asked for is the user's */
    bool ok = plan_aside(stage, STAGE_LOG_NAME, err);
    journal_plan_file(&stage->journal, STEP_OUTPUT, STAGE_LOG_NAME, NULL, 0);
    return ok;
}

bool stage_apply(struct stage *stage, struct error *err)
{
    struct buffer settings = {0};
    bool ok = plan_settings(stage, &settings, err) && plan_log(stage, err);

    for (size_t i = 0; ok && i < stage->files.count; i++)
        ok = plan_file(stage, &stage->files.items[i], err);
    ok = ok && journal_apply(&stage->journal, err);
    array_free(&settings);
    return ok;
}

void stage_close(struct stage *stage)
{
    ARRAY_EACH (file, &stage->files)
        free(file->data);
    ARRAY_EACH (setting, &stage->settings) {
        free(setting->key);
        free(setting->value);
    }
    array_free(&stage->files);
    array_free(&stage->settings);
    journal_free(&stage->journal);
    journal_free(&stage->installed);
    folder_unlock(&stage->lock);
    free(stage->folder);
    *stage = (struct stage){0};
}
