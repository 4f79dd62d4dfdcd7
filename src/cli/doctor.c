#include "cli/commands.h"
#include "cli/launch_options.h"
#include "jobs/doctor/doctor.h"
#include "os/clock.h"
#include "os/folder.h"
#include "render/doctor.h"
#include "render/self_test.h"

#define DEFAULT_SECONDS 10
#define SELF_TEST_SECONDS 60
#define MOST_SECONDS 3600

static const struct option timeout_option = {
    .name = "--timeout",
    .value = "SECONDS",
    .help = "how long Wine and vulkaninfo may each take to answer (default: 10), or an example to run (60)",
};

static const struct option self_test_option = {
    .name = "--self-test",
    .help = "run the examples plain, padded and recorded, and check what dxparity makes of them",
};

static bool read_limit(const struct arguments *arguments, uint64_t seconds, uint64_t *limit_ns, struct error *err)
{
    if (!arguments_number(arguments, &timeout_option, &seconds, err))
        return false;
    if (!seconds || seconds > MOST_SECONDS)
        return error_set(err, "--timeout must be from 1 to %d seconds", MOST_SECONDS);
    *limit_ns = seconds * NS_PER_S;
    return true;
}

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
    if (!read_limit(arguments, DEFAULT_SECONDS, &request->limit_ns, err) ||
        !arguments_setup(arguments, &request->setup, err))
        return false;
    request->runner = arguments_runner(arguments);
    request->exe = arguments_get(arguments, &exe_option);
    request->replayer = arguments_get(arguments, &replayer_option);
    for (const char **operand = arguments->operands.items; *operand; operand++) {
        if (!add_operand(request, *operand, err))
            return false;
    }
    return true;
}

static int examine(const struct arguments *arguments, struct error *err)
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

static bool read_self_test(const struct arguments *arguments, struct self_test_options *options, struct error *err)
{
    ARRAY_EACH (given, &arguments->options) {
        const struct option *option = given->option;

        if (option != &self_test_option && option != &runner_option && option != &steam_option &&
            option != &timeout_option && option != &json_option)
            return error_set(err, "--self-test runs dxparity's own examples, and takes no %s", option->name);
    }
    if (arguments->operands.items[0])
        return error_set(err, "--self-test runs dxparity's own examples, and takes no folder");
    options->runner = arguments_get(arguments, &runner_option);
    options->steam_id = arguments_get(arguments, &steam_option);
    return read_limit(arguments, SELF_TEST_SECONDS, &options->limit_ns, err);
}

static int self_test(const struct arguments *arguments, struct error *err)
{
    static const enum exit_status statuses[] = {
        [SELF_TEST_PASSED] = STATUS_FINE, [SELF_TEST_FAILED] = STATUS_FOUND, [SELF_TEST_INCOMPLETE] = STATUS_UNCLEAR};
    struct self_test_options options = {0};
    struct self_test test = {0};
    int status = STATUS_UNABLE;

    if (read_self_test(arguments, &options, err) && self_test_run(&options, &test, err)) {
        (arguments_get(arguments, &json_option) ? self_test_print_json : self_test_print_text)(&test);
        status = statuses[test.verdict];
    }
    self_test_free(&test);
    return status;
}

static int doctor(const struct arguments *arguments, struct error *err)
{
    return (arguments_get(arguments, &self_test_option) ? self_test : examine)(arguments, err);
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "[FOLDER]... [OPTIONS]",
    .summary = "Say what is set up here, and what to do about what is not.",
    .options = (const struct option *const[]){&steam_option, &runner_option, &exe_option, &pad_option, &chain_option,
                                              &log_option, &replayer_option, &self_test_option, &timeout_option,
                                              &json_option, NULL},
    .most_operands = SIZE_MAX,
    .run = doctor,
};
