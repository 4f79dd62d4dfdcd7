#include "render/trend/view.h"

#include "os/path.h"
#include "os/platform.h"
#include "os/shell.h"

#include <string.h>

static bool is_separator(char letter)
{
    return letter == '/' || (ON_WINDOWS && letter == '\\');
}

/* Of the folder that all paths begin with, with its separator. */
static size_t common_folder_length(const struct trend *trend)
{
    const char *first = trend->builds.items->paths.items[0];
    size_t common = strlen(first);

    ARRAY_EACH (build, &trend->builds) {
        ARRAY_EACH (path, &build->paths) {
            size_t length = 0;
            for (size_t i = 0; i < common && first[i] == (*path)[i]; i++)
                length = is_separator(first[i]) && (*path)[i + 1] && !is_separator((*path)[i + 1]) ? i + 1 : length;
            common = length;
        }
    }
    return common;
}

/* Paths that share only a root would tell all their folders. */
void trend_describe_path(const struct trend_view *view, const char *path, struct buffer *out)
{
    if (view->paths == PATHS_WHOLE) {
        buffer_add_text(out, path);
        return;
    }

    size_t common = common_folder_length(view->trend), length = strlen(path);
    bool shares_little = path_is_absolute(path) && common <= strlen(ON_WINDOWS ? "C:\\" : "/");
    while (length > common + 1 && is_separator(path[length - 1]))
        length--;
    char *trimmed = xstrndup(path, length);
    redact_text(out, shares_little ? path_name(trimmed) : trimmed + common, view->paths);
    free(trimmed);
}

/* Inside double quotes an interactive shell would expand "!". */
static void add_word(struct buffer *out, const char *word)
{
    if (ON_WINDOWS || !strchr(word, '!')) {
        char *quoted = shell_quote(word);
        buffer_format(out, " %s", quoted);
        free(quoted);
        return;
    }
    buffer_add_text(out, " '");
    for (; *word; word++)
        buffer_format(out, "%s%c", *word == '\'' ? "'\\'" : "", *word);
    buffer_add_text(out, "'");
}

static void add_paths(const struct trend_view *view, const struct build *build, struct buffer *out)
{
    struct buffer shown = {0};

    ARRAY_EACH (path, &build->paths) {
        shown.count = 0;
        trend_describe_path(view, *path, &shown);

        char *word = xformat("%s%s", *buffer_text(&shown) == '-' ? "./" : "", buffer_text(&shown));
        add_word(out, word);
        free(word);
    }
    array_free(&shown);
}

void finding_describe_command(const struct trend_view *view, const struct finding *finding, struct buffer *out)
{
    const struct build *a = &view->trend->builds.items[finding->shift.from];
    const struct build *b = &view->trend->builds.items[finding->shift.to];

    buffer_add_text(out, a->paths.count == 1 && b->paths.count == 1 ? "dxparity diff" : "dxparity trend --diff");
    add_paths(view, a, out);
    add_paths(view, b, out);
    ARRAY_EACH (option, view->options) {
        add_word(out, option->name);
        add_word(out, option->is_path ? redact_path(option->value, view->paths) : option->value);
    }
    if (finding->run_noise > 0)
        buffer_format(out, " --run-noise %.1f", finding->run_noise);
    if (finding->names_measure)
        buffer_format(out, " --measure %s", view->trend->measure == MEASURE_BUSY ? "busy" : "frame");
}
