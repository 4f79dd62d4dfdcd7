#include "launch/journal.h"

#include "base/buffer.h"
#include "base/text.h"
#include "launch/notes.h"
#include "os/folder.h"
#include "os/text_file.h"

#include <string.h>

#define HEADER "dxparity journal "
#define VERSION 1
#define JOURNAL_LIMIT (64 * KIB)
#define MOST_STEPS 32 /* undoing each reads a file. A real journal has up to 12 */
#define SEARCH_DEPTH 16
#define SUFFIX ".journal"

/* Each file is written under this name and then renamed, so that no step is ever half done. */
#define PARTIAL_NAME "dxparity-partial" SUFFIX

static const char *const journal_names[] = {
    [JOURNAL_RUN] = "dxparity-run" SUFFIX, [JOURNAL_INSTALL] = "dxparity" SUFFIX};
static const char *const step_names[STEP_KIND_COUNT] = {"moved", "created", "editable", "output"};

/* FNV-1a. It is part of the format, unlike hash_bytes(). */
static struct short_text digest(enum step_kind kind, const char *data, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    struct short_text result;

    for (size_t i = 0; i < size && !(kind == STEP_EDITABLE && (data[i] == '\r' || data[i] == '\n')); i++)
        hash = (hash ^ (uint8_t)data[i]) * UINT64_C(0x100000001b3);
    snprintf(result.text, sizeof(result.text), "%016" PRIx64, hash);
    return result;
}

void journal_plan_move(struct journal *journal, const char *name, const char *new_name)
{
    array_add(&journal->steps, (struct journal_step){STEP_MOVED, xstrdup(name), xstrdup(new_name), NULL, 0});
}

void journal_plan_file(struct journal *journal, enum step_kind kind, const char *name, const char *data, size_t size)
{
    char *detail = xstrdup(kind == STEP_OUTPUT ? "-" : digest(kind, data, size).text);
    array_add(&journal->steps, (struct journal_step){kind, xstrdup(name), detail, data, size});
}

static bool rename_inside(const char *folder, const char *name, const char *new_name, struct error *err)
{
    char *from = path_join(folder, name), *to = path_join(folder, new_name);
    bool ok = file_rename(from, to, err);

    free(to);
    free(from);
    return ok;
}

static bool remove_inside(const char *folder, const char *name, struct error *err)
{
    char *path = path_join(folder, name);
    bool ok = !path_exists(path) || file_remove(path, err);

    free(path);
    return ok;
}

static bool create_inside(const char *folder, const char *name, const char *data, size_t size, struct error *err)
{
    char *partial = path_join(folder, PARTIAL_NAME);
    bool ok = file_create(partial, data, size, err) ? rename_inside(folder, PARTIAL_NAME, name, err)
                                                    : error_prefix(err, "cannot put %s there", name);
    free(partial);
    return ok;
}

static bool require_own_step(const struct journal_step *step, struct error *err)
{
    if (!name_is_staged(step->name))
        return error_set(err, "%s is not a name that dxparity stages", step->name);
    if (step->kind == STEP_MOVED && !name_moves_to(step->name, step->detail))
        return error_set(err, "dxparity never renames %s to %s", step->name, step->detail);
    if (step->kind == STEP_OUTPUT && !text_equal_nocase(step->name, STAGE_LOG_NAME))
        return error_set(err, "%s is not a file that the proxy writes", step->name);
    if (step->kind == STEP_EDITABLE && !text_equal_nocase(step->name, SETTINGS_NAME))
        return error_set(err, "%s is not a file of settings", step->name);
    return true;
}

static bool save(const struct journal *journal, struct error *err)
{
    struct buffer text = {0};

    buffer_format(&text, HEADER "%d\n", VERSION);
    ARRAY_EACH (step, &journal->steps)
        buffer_format(&text, "%s\t%s\t%s\n", step_names[step->kind], step->name, step->detail);
    bool ok = create_inside(journal->folder, journal_names[journal->owner], text.items, text.count, err);
    folder_sync(journal->folder);
    array_free(&text);
    return ok;
}

bool journal_apply(struct journal *journal, struct error *err)
{
    /* What could not be read back could not be undone. */
    ARRAY_EACH (step, &journal->steps) {
        if (!require_own_step(step, err))
            return false;
    }

    bool ok = save(journal, err);
    for (size_t i = 0; ok && i < journal->steps.count; i++) {
        const struct journal_step *step = &journal->steps.items[i];
        if (step->kind == STEP_MOVED)
            ok = rename_inside(journal->folder, step->name, step->detail, err);
        else if (step->kind != STEP_OUTPUT)
            ok = create_inside(journal->folder, step->name, step->data, step->size, err);
    }
    struct error second = {0};
    if (!ok && !journal_undo(journal, &second))
        launch_note(LAUNCH_FAILURE, field_text(second.text));
    return ok || error_prefix(err, "cannot stage the proxy in %s", journal->folder);
}

static bool parse_step(struct journal *journal, char *line, struct error *err)
{
    char *name = strchr(line, '\t'), *detail = name ? strchr(name + 1, '\t') : NULL;
    enum step_kind kind = 0;

    if (!detail)
        return error_set(err, "the line \"%s\" is not a step", line);
    *name++ = *detail++ = 0;
    while (kind < STEP_KIND_COUNT && strcmp(line, step_names[kind]) != 0)
        kind++;
    if (kind == STEP_KIND_COUNT)
        return error_set(err, "there is no step called %s", line);
    if (journal->steps.count == MOST_STEPS)
        return error_set(err, "it has more than %d steps", MOST_STEPS);
    array_add(&journal->steps, (struct journal_step){kind, xstrdup(name), xstrdup(detail), NULL, 0});
    return require_own_step(array_last(&journal->steps), err) ||
           error_prefix(err, "dxparity did not write it, so delete it");
}

static bool parse(struct journal *journal, char *text, struct error *err)
{
    char *line = text_next_line(&text);
    uint64_t version;

    if (!line || !text_starts_with(line, HEADER) || !text_to_u64(text_trim(line + strlen(HEADER)), &version))
        return error_set(err, "it does not start as a journal does");
    if (version > VERSION)
        return error_set(err, "it has version %" PRIu64 ", so it needs a newer dxparity", version);
    while ((line = text_next_line(&text))) {
        if (*(line = text_trim(line)) && !parse_step(journal, line, err))
            return false;
    }
    return true;
}

bool journal_load(struct journal *journal, struct error *err)
{
    char *path = path_join(journal->folder, journal_names[journal->owner]), *text = NULL;
    bool ok = !path_exists(path) || ((text = file_read_text(path, JOURNAL_LIMIT, err)) &&
                                     (parse(journal, text, err) || error_prefix(err, "cannot use %s", path)));
    free(text);
    free(path);
    return ok;
}

static bool is_unchanged(const struct journal_step *step, const char *path)
{
    struct error ignored = {0};
    size_t size = 0;
    char *data = NULL;

    /* An editor may have changed the encoding. */
    if (step->kind == STEP_EDITABLE && (data = file_read_text(path, STAGED_FILE_LIMIT, &ignored)))
        size = strlen(data);
    else if (step->kind == STEP_CREATED)
        data = file_read(path, STAGED_FILE_LIMIT, &size, &ignored);
    bool same = data && !path_is_link(path) && !strcmp(digest(step->kind, data, size).text, step->detail);
    free(data);
    return same;
}

bool journal_owns(const struct journal *journal, const char *path)
{
    ARRAY_EACH (step, &journal->steps) {
        if (text_equal_nocase(step->name, path_name(path)) && is_unchanged(step, path))
            return true;
    }
    return false;
}

void journal_back_up(const struct journal *journal, struct journal *copy)
{
    *copy = (struct journal){.folder = journal->folder, .owner = journal->owner};
    ARRAY_EACH (step, &journal->steps) {
        struct journal_step kept = {.kind = step->kind, .owns_data = true};
        struct error ignored = {0};
        char *path = folder_find(journal->folder, step->name);

        if (path && is_unchanged(step, path))
            kept.data = file_read(path, STAGED_FILE_LIMIT, &kept.size, &ignored);
        if (kept.data || step->kind == STEP_OUTPUT ||
            (step->kind == STEP_MOVED &&
             (!path || journal_owns(journal, path) || !strcmp(step->name, STAGE_LOG_NAME)))) {
            kept.name = xstrdup(step->name);
            kept.detail = xstrdup(step->detail);
            array_add(&copy->steps, kept);
        }
        free(path);
    }
}

bool journal_reapply(struct journal *copy, struct error *err)
{
    return !copy->steps.count || journal_apply(copy, err);
}

/* Whether the user's own file is at this step's name: its move was never done, or is already undone. */
static bool original_is_in_place(const struct journal *journal, const struct journal_step *step)
{
    for (const struct journal_step *move = journal->steps.items; move < step; move++) {
        if (move->kind == STEP_MOVED && text_equal_nocase(move->name, step->name))
            return !folder_has(journal->folder, move->detail);
    }
    return false;
}

static bool undo_file(const struct journal *journal, const struct journal_step *step, struct error *err)
{
    char *path = folder_find(journal->folder, step->name);
    bool in_place = original_is_in_place(journal, step), ok = true;

    if (path && (step->kind == STEP_OUTPUT ? !in_place : is_unchanged(step, path)))
        ok = file_remove(path, err);
    else if (path && !in_place)
        launch_note(LAUNCH_FILE_REPLACED, field_path(path));
    free(path);
    return ok;
}

static bool undo_move(const struct journal *journal, const struct journal_step *step, struct error *err)
{
    char *moved = folder_find(journal->folder, step->detail);
    bool ok = true;

    if (moved && folder_has(journal->folder, step->name))
        launch_note(LAUNCH_NAME_TAKEN, field_text(step->name), field_path(moved));
    else if (moved)
        ok = rename_inside(journal->folder, path_name(moved), step->name, err);
    free(moved);
    return ok;
}

bool journal_undo(struct journal *journal, struct error *err)
{
    bool ok = remove_inside(journal->folder, PARTIAL_NAME, err);

    for (size_t i = journal->steps.count; ok && i--;) {
        const struct journal_step *step = &journal->steps.items[i];
        ok = step->kind == STEP_MOVED ? undo_move(journal, step, err) : undo_file(journal, step, err);
    }
    if (journal->steps.count)
        folder_sync(journal->folder);
    journal_free(journal);
    return (ok && remove_inside(journal->folder, journal_names[journal->owner], err)) ||
           error_prefix(err, "%s is not yet as it was, and `dxparity uninstall` will try again", journal->folder);
}

static bool is_journal_name(const char *name)
{
    return !strcmp(name, journal_names[JOURNAL_RUN]) || !strcmp(name, journal_names[JOURNAL_INSTALL]) ||
           !strcmp(name, PARTIAL_NAME);
}

void journal_search(const char *top, struct string_list *folders)
{
    struct string_list paths = {0};

    folder_search(top, SUFFIX, SEARCH_DEPTH, &paths);
    ARRAY_EACH (path, &paths) {
        char *folder = path_folder(*path);
        if (is_journal_name(path_name(*path)) && !strings_contain(folders, folder))
            strings_add(folders, folder);
        free(folder);
    }
    strings_free(&paths);
}

void journal_free(struct journal *journal)
{
    ARRAY_EACH (step, &journal->steps) {
        free(step->name);
        free(step->detail);
        if (step->owns_data)
            free((char *)step->data);
    }
    array_free(&journal->steps);
}
