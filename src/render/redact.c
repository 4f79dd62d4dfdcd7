#include "render/redact.h"

#include "base/text.h"
#include "os/path.h"
#include "os/platform.h"
#include "timeline/timeline.h"

#include <string.h>

#define VARIABLE_PREFIX "env."
#define SEPARATORS "/\\"

const char *redact_path(const char *path, enum path_form form)
{
    return form == PATHS_WHOLE ? path : path_name(path);
}

/* The length of "/home/" or "\Users\" if the text starts so, in either system's spelling. In a quoted path each
 * separator may be doubled. */
static size_t home_prefix(const char *text)
{
    char folder[8];

    if (!strchr(SEPARATORS, *text))
        return 0;
    size_t length = strcspn(text + 1, SEPARATORS), after = strspn(text + 1 + length, SEPARATORS);
    snprintf(folder, sizeof(folder), "%.*s", (int)min_u64(length, sizeof(folder)), text + 1);
    return after && (text_equal_nocase(folder, "home") || text_equal_nocase(folder, "users")) ? 1 + length + after : 0;
}

void redact_text(struct buffer *out, const char *text, enum path_form form)
{
    while (*text) {
        size_t prefix = form == PATHS_SHAREABLE ? home_prefix(text) : 0;
        size_t kept = prefix ? prefix : 1 + strcspn(text + 1, SEPARATORS);

        buffer_add(out, text, kept);
        text += kept;
        if (prefix) {
            buffer_add_text(out, "USER");
            text += strcspn(text, SEPARATORS ",;:\"");
        }
    }
}

void redact_timeline(struct timeline *timeline)
{
    struct buffer clean = {0};

    for (uint32_t id = 1; id <= timeline->strings.strings.count; id++) {
        const char *text = timeline_text(timeline, id);

        clean.count = 0;
        redact_text(&clean, text, PATHS_SHAREABLE);
        if (strcmp(buffer_text(&clean), text) != 0)
            intern_replace(&timeline->strings, id, clean.items, clean.count);
    }
    array_free(&clean);
}

const char *redact_home(const char *text, struct buffer *scratch)
{
    const char *home = variable_get_nonempty(ON_WINDOWS ? "USERPROFILE" : "HOME");
    size_t length = home ? strlen(home) : 0;
    struct buffer replaced = {0};

    if (!text)
        return NULL;
    for (const char *at = text; *at;) {
        bool starts_word = at == text || strchr(" \"=:(", at[-1]);
        bool is_home = length > 1 && starts_word && !strncmp(at, home, length) && strchr("/\\ \",:", at[length]);
        if (is_home)
            buffer_add_text(&replaced, ON_WINDOWS ? "%USERPROFILE%" : "$HOME");
        else
            buffer_add(&replaced, at, 1);
        at += is_home ? length : 1;
    }
    scratch->count = 0;
    redact_text(scratch, buffer_text(&replaced), PATHS_SHAREABLE);
    array_free(&replaced);
    return buffer_text(scratch);
}

const char *redact_setting(const char *key, const char *value, struct buffer *scratch)
{
    if (!value)
        return NULL;
    scratch->count = 0;
    if (text_starts_with(key, VARIABLE_PREFIX))
        buffer_add_text(scratch, variable_shareable_value(key + strlen(VARIABLE_PREFIX), value).text);
    else
        redact_text(scratch, value, PATHS_SHAREABLE);
    return buffer_text(scratch);
}
