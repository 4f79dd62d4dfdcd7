#include "import/queue_profile/json.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *skip_space(char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')
        at++;
    return at;
}

/* Escapes stay as they are: vkd3d-proton writes none. NULL if the line does not close the string. */
static const char *read_string(char **at)
{
    char *start = *at + 1, *end = start;

    while (*(end += strcspn(end, "\"\\\r\n")) == '\\' && end[1])
        end += 2;
    *at = end;
    if (*end != '"')
        return NULL;
    *(*at)++ = 0;
    return start;
}

/* A game that sets its locale makes vkd3d-proton print decimal commas. In an object, no digit follows any other comma.
 */
static bool read_number(char **at, double *value)
{
    char *start = *at, *mark = start + strspn(start, "-0123456789");

    if (*mark == ',' && isdigit((unsigned char)mark[1]))
        *mark = '.';
    *value = strtod(start, at);
    return *at > start && __builtin_isfinite(*value);
}

static bool skip_value(char **at)
{
    size_t depth = 0;

    while (**at && (depth || !strchr(",}", **at))) {
        if (**at != '"') {
            depth += (**at == '{' || **at == '[') - (depth && (**at == '}' || **at == ']'));
            (*at)++;
        } else if (!read_string(at)) {
            return false;
        }
    }
    return **at;
}

static bool read_value(char **at, const char *key, struct profile_event *event)
{
    const char **text = text_equal_nocase(key, "name")  ? &event->name
                        : text_equal_nocase(key, "ph")  ? &event->phase
                        : text_equal_nocase(key, "pid") ? &event->pid
                        : text_equal_nocase(key, "tid") ? &event->tid
                                                        : NULL;
    double *number = text_equal_nocase(key, "ts") ? &event->ts : text_equal_nocase(key, "dur") ? &event->dur : NULL;

    if (text && **at == '"')
        return (*text = read_string(at));
    if (number && **at == '"') {
        char *quoted = *at + 1;
        return read_string(at) && read_number(&quoted, number) && !*quoted;
    }
    return number ? read_number(at, number) : skip_value(at);
}

enum object_kind {
    OBJECT_EVENT,
    OBJECT_WRAPPER, /* {"traceEvents": [ ... as other tools save a trace */
    OBJECT_BAD,
};

static enum object_kind read_object(char **at, struct profile_event *event)
{
    *event = (struct profile_event){"", "", "", ""};
    do {
        *at = skip_space(*at + 1);
        const char *key = **at == '"' ? read_string(at) : NULL;
        if (!key || *(*at = skip_space(*at)) != ':')
            return OBJECT_BAD;
        if (text_equal_nocase(key, "traceEvents"))
            return OBJECT_WRAPPER;
        *at = skip_space(*at + 1);
        if (!read_value(at, key, event))
            return OBJECT_BAD;
        *at = skip_space(*at);
    } while (**at == ',');
    return **at == '}' ? OBJECT_EVENT : OBJECT_BAD;
}

enum profile_status profile_next_event(char **rest, struct profile_event *event)
{
    for (char *start; (start = strchr(*rest, '{'));) {
        *rest = start;
        enum object_kind kind = read_object(rest, event);
        if (kind == OBJECT_EVENT)
            return PROFILE_EVENT;
        if (kind == OBJECT_BAD)
            return strchr(*rest, '{') ? PROFILE_DAMAGED : PROFILE_CUT;
    }
    return PROFILE_END;
}
