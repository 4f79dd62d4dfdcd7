#include "jobs/doctor/checks.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/platform.h"
#include "os/shell.h"
#include "os/text_file.h"

#include <string.h>

#define ANSWER_LIMIT (4 * MIB)

void doctor_say(struct doctor *doctor, enum finding_status status, const char *name, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vformat(&text, format, args);
    va_end(args);
    array_add(doctor->findings, (struct finding){doctor->area, xstrdup(name), buffer_text(&text), status});
}

void doctor_advise(struct doctor *doctor, const char *advice)
{
    array_last(doctor->findings)->advice = xstrdup(advice);
}

void doctor_suggest(struct doctor *doctor, const char *command, const char *argument)
{
    char *quoted = argument ? shell_quote(argument) : NULL;

    array_last(doctor->findings)->command = quoted ? xformat("%s %s", command, quoted) : xstrdup(command);
    free(quoted);
}

static const char *last_assignment(const struct string_list *words, const char *name, const char *value)
{
    ARRAY_EACH (word, words) {
        if (text_starts_with(*word, name) && (*word)[strlen(name)] == '=')
            value = *word + strlen(name) + 1;
    }
    return value;
}

const char *doctor_variable(const struct doctor *doctor, const char *name)
{
    const char *value = last_assignment(&doctor->launch_options, name, variable_get(name));

    value = last_assignment(&doctor->runner.words, name, value);
    return value && *value ? value : NULL;
}

char *doctor_ask(const struct doctor *doctor, const char *const *words, struct error *err)
{
    struct scratch scratch = {0};
    struct string_list environment = {0};
    struct process_result result = {0};
    char *answer = NULL;

    if (!scratch_open(&scratch, err))
        return NULL;
    char *path = path_join(scratch.path, "answer");
    strings_add_all(&environment, (const char *[]){"DISPLAY", "WAYLAND_DISPLAY", NULL});
    strings_take(&environment, xformat("WINEPREFIX=%s/prefix", scratch.path));
    strings_take(&environment, xformat("XDG_CACHE_HOME=%s", scratch.path));
    const struct process_request process = {words, strings_array(&environment), .output_path = path,
                                            .limit_ns = doctor->request->limit_ns};
    if (process_run(&process, &result, err)) {
        if (result.timed_out)
            error_write(err, "%s gave no answer in %" PRIu64 " s", words[0], process.limit_ns / NS_PER_S);
        else
            answer = file_read_text(path, ANSWER_LIMIT, err);
    }
    free(path);
    strings_free(&environment);
    scratch_close(&scratch);
    return answer;
}
