/* The dxparity.ini that is staged: the options, what an ini of the user's lends, and the user's edits to an install's.
 */
#include "launch/stage.h"

#include "base/ini.h"
#include "base/text.h"
#include "launch/notes.h"
#include "os/clock.h"
#include "os/text_file.h"

#include <string.h>

#define SETTINGS_VERSION 1
#define FIRST_LINE "# Staged by dxparity ("
#define DIGESTS_LINE "# Lines other than these are yours, and outlast another install:"

void stage_add_setting(struct stage *stage, const char *key, const char *value)
{
    array_add(&stage->settings, (struct staged_setting){xstrdup(key), value ? xstrdup(value) : NULL});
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
        launch_note(LAUNCH_SETTINGS_SET_ASIDE, field_path(path));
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

static struct short_text line_digest(const char *line)
{
    uint32_t hash = 0;
    struct short_text digest;

    for (; *line; line++)
        hash = hash * 31 + (uint8_t)*line;
    snprintf(digest.text, sizeof(digest.text), " %08" PRIx32, hash);
    return digest;
}

/* Whether a line of the earlier install's ini is the user's. Without `digests`, no option's key counts as edited. */
static bool keep_edit(struct stage *stage, size_t own_count, const char *line, const char *digests)
{
    if (!*line || text_starts_with(line, FIRST_LINE) || text_starts_with(line, DIGESTS_LINE) ||
        (digests && strstr(digests, line_digest(line).text)))
        return false;

    char *copy = xstrdup(line);
    struct ini ini = {.rest = copy};
    bool keeps = true;
    if (ini_next(&ini) && ini.value) {
        size_t own = find_setting(stage, ini.key, own_count);
        const struct staged_setting *setting = own ? &stage->settings.items[own - 1] : NULL;
        keeps = !text_equal_nocase(ini.key, "version") &&
                (!setting || (digests && (!setting->value || setting->is_default)));
        if (keeps)
            stage_add_setting(stage, ini.key, ini.value);
    }
    free(copy);
    return keeps;
}

static void add_edits(struct stage *stage, size_t own_count, struct buffer *text)
{
    char *rest = stage->replaced_settings;
    const char *found = strstr(rest, DIGESTS_LINE);
    char *digests = found ? xstrndup(found, strcspn(found, "\r\n")) : NULL;

    for (char *line; (line = text_next_line(&rest));) {
        if (keep_edit(stage, own_count, line = text_trim(line), digests))
            buffer_format(text, "%s\n", line);
    }
    free(digests);
}

bool stage_compose_settings(struct stage *stage, struct buffer *text, struct error *err)
{
    size_t own_count = stage->settings.count;
    struct buffer digests = {0};

    if (!adopt_settings(stage, err))
        return false;
    ARRAY_EACH (setting, &stage->settings) {
        if (setting->value && strpbrk(setting->value, "\r\n"))
            return error_set(err, "%s cannot hold the line break in %s", SETTINGS_NAME, setting->value);
    }
    /* The stamp tells this file from one that the user copied from an earlier install. */
    buffer_format(text, FIRST_LINE "%" PRIx64 "), which removes this file while this line is here.\n", clock_now_ns());
    buffer_format(text, "version = %d\n", SETTINGS_VERSION);
    ARRAY_EACH (setting, &stage->settings) {
        if (!setting->value)
            continue;
        const char *quote = reads_back_bare(setting->value) ? "" : "\"";
        char *line = xformat("%s = %s%s%s", setting->key, quote, setting->value, quote);
        buffer_format(text, "%s\n", line);
        buffer_add_text(&digests, line_digest(line).text);
        free(line);
    }
    if (stage->journal.owner == JOURNAL_INSTALL)
        buffer_format(text, DIGESTS_LINE "%s\n", buffer_text(&digests));
    if (stage->replaced_settings)
        add_edits(stage, own_count, text);
    array_free(&digests);
    return true;
}
