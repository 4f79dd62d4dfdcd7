#include "cli/commands.h"
#include "cli/launch_options.h"
#include "jobs/doctor/doctor.h"
#include "os/clock.h"
#include "os/folder.h"
#include "render/doctor.h"

#define DEFAULT_SECONDS 10
#define MOST_SECONDS 3600

static const struct option timeout_option = {
    .name = "--timeout",
    .value = "SECONDS",
    .help = "how long Wine and vulkaninfo may each take to answer (default: 10)",
};

/* An operand may be a game's exe, as for `install`. */
static bool add_operand(struct doctor_request *request, const char *operand, struct error *err)
{
    char *path = path_resolve(operand, err);

    if (path && path_is_folder(path)) {
        strings_add(&request->folders, path);
    } else if (path) {
        strings_take(&request->folders, path_folder(path));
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
        (arguments_get(arguments, &json_option) ? findings_print_json : findings_print_text)(&findings);
    }
    findings_free(&findings);
    strings_free(&request.folders);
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
