#include "jobs/ab/suite.h"

#include "base/ini.h"
#include "base/map.h"
#include "base/progress.h"
#include "base/text.h"
#include "compare/trend/build.h"
#include "jobs/ab/ab.h"
#include "os/output.h"
#include "os/text_file.h"

#include <math.h>
#include <string.h>

#define STATE_NAME "suite.ini"
#define STATE_VERSION 1
#define STATE_LIMIT (16 * MIB)

static const struct note_kind next_capture = {"next-capture", SEVERITY_NOTE, "capture {} of {}: {}"};
static const struct note_kind has_answer = {"has-answer", SEVERITY_NOTE, "it has its answer from an earlier call"};
static const struct note_kind capture_failed = {"capture-failed", SEVERITY_WARNING, "{} has no result: {}"};

static bool require_free_name(const struct suite *suite, const struct suite_entry *entry, struct error *err)
{
    static const char *const own_names[] = {STATE_NAME, SUITE_MARKDOWN_NAME, SUITE_JSON_NAME};
    bool is_taken = false;

    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        is_taken |= text_equal_nocase(entry->name, own_names[i]);
    for (const struct suite_entry *other = suite->entries.items; other < entry; other++)
        is_taken |= text_equal_nocase(entry->name, other->name);
    return !is_taken || error_set(err, "the name of a folder for %s is taken: rename the capture", entry->capture);
}

static bool list_captures(struct suite *suite, const char *captures, struct error *err)
{
    struct string_list names = {0};
    bool ok = true;

    folder_list(captures, &names);
    ARRAY_EACH (name, &names) {
        if (!ok || **name == '.' || !text_ends_with_nocase(*name, ".gfxr"))
            continue;
        char *stem = xstrndup(*name, path_stem_length(*name));
        array_add(&suite->entries,
                  (struct suite_entry){stem, path_join(captures, *name), path_join(suite->folder, stem)});
        ok = require_free_name(suite, array_last(&suite->entries), err);
    }
    strings_free(&names);
    return ok && (suite->entries.count || error_set(err, "the folder %s holds no .gfxr capture", captures));
}

/* As for one experiment: it goes on unless it has ended, or if a limit ended it that is higher now. */
static bool read_state(struct suite *suite, size_t most_rounds, struct error *err)
{
    char *path = path_join(suite->folder, STATE_NAME), *text = file_read_text(path, STATE_LIMIT, err);
    uint64_t version = 0, finished = 0, limited_at = 0, number;

    for (struct ini ini = {text}; text && ini_next(&ini);) {
        if (!ini.value || !text_to_u64(ini.value, &number))
            continue;
        if (!strcmp(ini.key, "dxparity_suite"))
            version = number;
        else if (!strcmp(ini.key, "finished"))
            finished = number;
        else if (!strcmp(ini.key, "limited_at"))
            limited_at = number;
        else if (!strcmp(ini.key, "done"))
            array_add(&suite->done, number);
    }
    if (text && version != STATE_VERSION)
        error_write(err, "%s is not of a version that this dxparity reads: name another folder", path);
    if (finished && !(limited_at && limited_at < most_rounds))
        suite->done.count = 0;
    free(text);
    free(path);
    return !error_is_set(err);
}

static bool take_up(struct suite *suite, size_t most_rounds, struct error *err)
{
    struct string_list names = {0};
    size_t visible = 0;

    folder_list(suite->folder, &names);
    ARRAY_EACH (name, &names)
        visible += **name != '.';
    bool is_own = strings_contain(&names, STATE_NAME);
    strings_free(&names);
    if (visible && !is_own)
        return error_set(err,
                         "%s holds files that are not from `ab` on a folder of captures: name a new or an empty one",
                         suite->folder);
    return !is_own || read_state(suite, most_rounds, err);
}

/* An earlier table must not stand beside newer runs. */
static bool remove_summaries(const struct suite *suite, struct error *err)
{
    char *markdown = path_join(suite->folder, SUITE_MARKDOWN_NAME), *json = path_join(suite->folder, SUITE_JSON_NAME);
    bool ok = file_remove(markdown, err) && file_remove(json, err);

    free(json);
    free(markdown);
    return ok;
}

bool suite_open(struct suite *suite, const char *captures, const struct ab_options *options, struct error *err)
{
    *suite = (struct suite){xstrdup(options->folder), .limit = options->limit};
    return list_captures(suite, captures, err) && folder_create(suite->folder, err) &&
           folder_lock(&suite->lock, suite->folder, err) && take_up(suite, options->most_rounds, err) &&
           suite_save(suite, false, err) && remove_summaries(suite, err);
}

void suite_announce(const struct suite *suite, const struct suite_entry *entry)
{
    progress_note(NOTE(&next_capture, field_count(entry - suite->entries.items + 1), field_count(suite->entries.count),
                       field_text(entry->name)));
}

bool suite_has_answer(const struct suite *suite, struct suite_entry *entry, const struct ab_options *options)
{
    uint64_t fingerprint = ab_fingerprint(options);
    bool is_done = false;

    entry->mark = fingerprint ^ hash_bytes(entry->name, strlen(entry->name));
    ARRAY_EACH (mark, &suite->done)
        is_done |= *mark == entry->mark;
    entry->is_from_earlier = is_done && ab_folder_has_ended(entry->folder, fingerprint, options->most_rounds);
    if (entry->is_from_earlier)
        progress_note(NOTE(&has_answer));
    return entry->is_from_earlier;
}

bool suite_take_result(struct suite *suite, struct suite_entry *entry, const struct ab_options *options,
                       struct error *err)
{
    struct diff_options diff_options = options->diff;
    struct diff *diff = xcalloc(1, sizeof(*diff));
    size_t limited_at = ab_folder_limited_at(entry->folder);

    for (size_t side = 0; side < SIDES; side++)
        diff_options.sides[side].path = entry->sides[side] = ab_folder_side(entry->folder, side);
    if (!diff_run(diff, &diff_options, err)) {
        diff_free(diff);
        free(diff);
        return false;
    }
    entry->diff = diff;
    entry->rounds = max_u64(diff->comparison.sides[0].runs.count, diff->comparison.sides[1].runs.count);
    entry->gate = isnan(suite->limit) ? GATE_PASSED : comparison_gate(&diff->comparison, suite->limit);
    comparison_shed_frames(&diff->comparison);
    if (limited_at && (!suite->limited_at || limited_at < suite->limited_at))
        suite->limited_at = limited_at;
    return true;
}

void suite_take_failure(struct suite_entry *entry, enum suite_failure failure, const struct error *reason)
{
    entry->failure = failure;
    entry->error = xstrdup(reason->text);
    progress_note(NOTE(&capture_failed, field_text(entry->name), field_text(entry->error)));
}

bool suite_save(const struct suite *suite, bool has_ended, struct error *err)
{
    const struct suite_entry *last = array_last(&suite->entries);
    char *path = path_join(suite->folder, STATE_NAME);
    struct buffer text = {0};

    ARRAY_EACH (entry, &suite->entries)
        has_ended &= !entry->failure;
    buffer_format(&text, "dxparity_suite = %d\nfinished = %d\nlimited_at = %zu\n", STATE_VERSION, has_ended,
                  suite->limited_at);
    ARRAY_EACH (entry, &suite->entries) {
        if (entry->diff)
            buffer_format(&text, "done = %" PRIu64 "\n", entry->mark);
    }

    /* Until the last entry has had its turn, some may be for those that have not. */
    for (size_t i = 0; !last->diff && !last->failure && i < suite->done.count; i++)
        buffer_format(&text, "done = %" PRIu64 "\n", suite->done.items[i]);
    bool ok = output_save(path, text.items, text.count, err);
    array_free(&text);
    free(path);
    return ok;
}

void suite_free(struct suite *suite)
{
    ARRAY_EACH (entry, &suite->entries) {
        if (entry->diff)
            diff_free(entry->diff);
        free(entry->diff);
        for (size_t side = 0; side < SIDES; side++)
            free(entry->sides[side]);
        free(entry->error);
        free(entry->folder);
        free(entry->capture);
        free(entry->name);
    }
    array_free(&suite->entries);
    array_free(&suite->done);
    folder_unlock(&suite->lock);
    free(suite->folder);
}
