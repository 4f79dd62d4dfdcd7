#include "cli/commands.h"
#include "cli/launch_options.h"
#include "cli/record_options.h"
#include "launch/launch.h"

static int run(const struct arguments *arguments, struct error *err)
{
    const struct runner_choice choice = arguments_runner(arguments);
    struct setup_request request;
    struct invocation invocation;
    int status = STATUS_UNABLE;

    if (!arguments_setup(arguments, &request, err))
        return status;
    if (invocation_open(&invocation, arguments->operands.items, arguments_get(arguments, &exe_option), request.record,
                        &choice, err))
        launch_run(&invocation, &request, &status, err);
    invocation_close(&invocation);
    return status;
}

const struct command run_command = {
    .name = "run",
    .usage = "[--pad T] [--record FILE] [OPTIONS] -- PROGRAM [ARGUMENTS]",
    .summary = "Start a program under the proxy, and put its folder back afterwards.",
    .options = (const struct option *const[]){&pad_option, RECORD_OPTIONS, &exe_option, &chain_option, &log_option,
                                              &steam_option, &runner_option, NULL},
    .most_operands = SIZE_MAX,
    .operands_end_options = true,
    .run = run,
};
