#include "launch/stage.h"

#include "base/buffer.h"
#include "base/text.h"
#include "launch/notes.h"
#include "os/text_file.h"

#include <string.h>

bool stage_add_file(struct stage *stage, const char *name, const char *chain_name, const char *source,
                    struct error *err)
{
    struct staged_file file = {.name = name, .chain_name = chain_name};

    if (!(file.data = file_read(source, STAGED_FILE_LIMIT, &file.size, err)))
        return false;
    array_add(&stage->files, file);
    return true;
}

static bool recover_run(const char *folder, struct error *err)
{
    struct journal journal = {.folder = folder, .owner = JOURNAL_RUN};
    bool ok = journal_load(&journal, err);

    if (ok && journal.steps.count)
        launch_note(LAUNCH_RUN_RECOVERED, field_path(folder));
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
    journal_back_up(&stage->installed, &stage->replaced);

    char *settings = folder_find(folder, SETTINGS_NAME);
    if (settings && journal_owns(&stage->installed, settings))
        stage->replaced_settings = file_read_text(settings, SETTINGS_LIMIT, &(struct error){0});
    free(settings);
    return journal_undo(&stage->installed, err);
}

void stage_restore_install(struct stage *stage)
{
    struct error err = {0};

    if (!journal_reapply(&stage->replaced, &err))
        launch_note(LAUNCH_FAILURE, field_text(err.text));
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
    struct string_list names = {0};
    bool ok = true;

    folder_list(stage->folder, &names);
    ARRAY_EACH (name, &names) {
        if (text_equal_nocase(*name, path_name(path)) && strcmp(*name, path_name(path)) != 0)
            ok = error_set(err, "%s and %s beside it are one name to Windows: remove one", path, *name);
    }
    strings_free(&names);
    return ok;
}

/* Plans to free `name`, if it is taken. */
static bool plan_aside(struct stage *stage, const char *name, struct error *err)
{
    char *path = folder_find(stage->folder, name);

    if (!path)
        return true;
    char *aside = xformat("%s" ASIDE_SUFFIX, path_name(path));
    for (unsigned number = 2; folder_has(stage->folder, aside); number++) {
        free(aside);
        aside = xformat("%s" ASIDE_SUFFIX "%u", path_name(path), number);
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

static bool plan_settings(struct stage *stage, struct buffer *text, struct error *err)
{
    if (!stage_compose_settings(stage, text, err) || !plan_aside(stage, SETTINGS_NAME, err))
        return false;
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
    journal_free(&stage->replaced);
    free(stage->replaced_settings);
    folder_unlock(&stage->lock);
    free(stage->folder);
    *stage = (struct stage){0};
}
