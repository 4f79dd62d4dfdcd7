#include "jobs/doctor/doctor.h"
#include "os/clock.h"
#include "os/console.h"
#include "os/folder.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/launch_options.h"

#include <string.h>

#define DEFAULT_SECONDS 10
#define MOST_SECONDS 3600

static const char *const status_names[] = {
    [FINDING_OK] = "ok", [FINDING_NOTE] = "note", [FINDING_WARNING] = "warning", [FINDING_PROBLEM] = "problem"};

static const struct option timeout_option = {
    .name = "--timeout",
    .value = "SECONDS",
    .help = "how long Wine and vulkaninfo may each take to answer (default: 10)",
};

static size_t count_status(const struct findings *findings, enum finding_status status)
{
    size_t count = 0;

    ARRAY_EACH (finding, findings)
        count += finding->status == status;
    return count;
}

static void print_text(const struct findings *findings)
{
    size_t problems = count_status(findings, FINDING_PROBLEM), warnings = count_status(findings, FINDING_WARNING);

    ARRAY_EACH (finding, findings) {
        if (finding == findings->items || strcmp(finding->area, finding[-1].area) != 0)
            console_print("%s\n", finding->area);
        console_print("  %-8s %s: %s\n", status_names[finding->status], finding->name, finding->text);
        if (finding->advice)
            console_print("%11s-> %s\n", "", finding->advice);
        if (finding->command)
            console_print("%14s%s\n", "", finding->command);
    }
    console_print("\n%zu problem%s and %zu warning%s.\n", problems, text_plural(problems), warnings,
                  text_plural(warnings));
}

static void print_json(const struct findings *findings)
{
    struct json json = {stdout};

    json_open_object(&json, NULL);
    json_uint(&json, "problems", count_status(findings, FINDING_PROBLEM));
    json_uint(&json, "warnings", count_status(findings, FINDING_WARNING));
    json_open_array(&json, "findings");
    ARRAY_EACH (finding, findings) {
        json_open_object(&json, NULL);
        json_string(&json, "area", finding->area);
        json_string(&json, "name", finding->name);
        json_string(&json, "status", status_names[finding->status]);
        json_string(&json, "text", finding->text);
        json_string(&json, "advice", finding->advice);
        json_string(&json, "command", finding->command);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
}

/* An operand may be a game's exe, as for `install`. */
static bool add_operand(struct doctor_request *request, const char *operand, struct error *err)
{
    char *path = path_resolve(operand, err);

    if (path && path_is_folder(path)) {
        words_add(&request->folders, path);
    } else if (path) {
        words_take(&request->folders, path_folder(path));
        request->program = operand;
    }
    free(path);
    return !error_is_set(err);
}

static bool read_request(const struct arguments *arguments, struct doctor_request *request, struct error *err)
{
    uint64_t seconds = DEFAULT_SECONDS;

    if (!arguments_number(arguments, &timeout_option, &seconds, err) ||
        !arguments_setup(arguments, &request->setup, err))
        return false;
    if (!seconds || seconds > MOST_SECONDS)
        return error_set(err, "--timeout must be from 1 to %d seconds", MOST_SECONDS);
    request->limit_ns = seconds * NS_PER_S;
    request->runner = arguments_runner(arguments);
    request->exe = arguments_get(arguments, &exe_option);
    request->replayer = arguments_get(arguments, &replayer_option);
    for (const char **operand = arguments->operands.items; *operand; operand++) {
        if (!add_operand(request, *operand, err))
            return false;
    }
    return true;
}

static int doctor(const struct arguments *arguments, struct error *err)
{
    struct doctor_request request = {0};
    struct findings findings = {0};
    bool ok = read_request(arguments, &request, err);

    if (ok) {
        doctor_examine(&request, &findings);
        (arguments_get(arguments, &json_option) ? print_json : print_text)(&findings);
    }
    findings_free(&findings);
    words_free(&request.folders);
    return ok ? STATUS_FINE : STATUS_UNABLE;
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "[FOLDER]... [OPTIONS]",
    .summary = "Say what is set up here, and what to do about what is not.",
    .options = (const struct option *const[]){&steam_option, &runner_option, &exe_option, &pad_option, &chain_option,
                                              &log_option, &replayer_option, &timeout_option, &json_option, NULL},
    .most_operands = SIZE_MAX,
    .run = doctor,
};
