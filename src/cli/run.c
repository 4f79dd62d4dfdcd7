#include "cli/commands.h"
#include "cli/launch_options.h"
#include "cli/record_options.h"
#include "decode/etw/schemas.h"
#include "launch/kernel/kernel.h"
#include "launch/launch.h"

static const struct option kernel_option = {
    .name = "--kernel", .help = "also record the kernel's GPU, display and scheduler events, beside the recording"};
static const struct option program_only_option = {
    .name = "--program-only", .help = "with --kernel on Linux: leave out the events of all other processes"};
static const struct option trace_provider_option = {
    .name = "--provider",
    .value = "GUID|NAME",
    .help = "with --kernel on Windows: an ETW provider of the program's; may be repeated",
    .repeats = true};
static const struct option trace_manifest_option = {
    .name = "--manifest", .value = "FILE", .help = "likewise, every provider of this manifest", .repeats = true};

static bool check_kernel_options(const struct arguments *arguments, const struct setup_request *request,
                                 struct error *err)
{
    static const struct option *const dependents[] = {&program_only_option, &trace_provider_option,
                                                      &trace_manifest_option};

    if (arguments_get(arguments, &kernel_option))
        return request->record || error_set(err, "--kernel needs --record FILE, beside which its trace is saved");
    for (size_t i = 0; i < COUNT_OF(dependents); i++) {
        if (arguments_get(arguments, dependents[i]))
            return error_set(err, "%s needs --kernel", dependents[i]->name);
    }
    return true;
}

static bool list_providers(const struct arguments *arguments, struct string_list *providers, struct error *err)
{
    struct etw_schemas schemas = {0};
    const char *value;
    bool ok = true;

    while ((value = arguments_nth(arguments, &trace_provider_option, providers->count)))
        strings_add(providers, value);
    for (size_t i = 0; ok && (value = arguments_nth(arguments, &trace_manifest_option, i)); i++)
        ok = etw_schemas_load_manifest(&schemas, value, err);
    etw_schemas_list_guids(&schemas, providers);
    etw_schemas_free(&schemas);
    return ok;
}

static void run_traced(const struct arguments *arguments, struct invocation *invocation,
                       const struct setup_request *request, struct launch_result *result, struct error *err)
{
    struct string_list providers = {0};
    struct kernel_trace trace;
    struct error later = {0};

    if (setup_check_game(&invocation->game, request, err) && list_providers(arguments, &providers, err) &&
        kernel_trace_start(&trace,
                           &(struct kernel_request){request->record, arguments_get(arguments, &program_only_option),
                                                    strings_array(&providers)},
                           err)) {
        bool has_run = launch_run(invocation, request, NULL, result, err);
        kernel_trace_stop(&trace, has_run ? err : &later);
    }
    strings_free(&providers);
}

static int run(const struct arguments *arguments, struct error *err)
{
    const struct runner_choice choice = arguments_runner(arguments);
    struct setup_request request;
    struct invocation invocation;
    struct launch_result result = {.status = STATUS_UNABLE};

    if (!arguments_setup(arguments, &request, err) || !check_kernel_options(arguments, &request, err))
        return STATUS_UNABLE;
    if (invocation_open(&invocation, arguments->operands.items, arguments_get(arguments, &exe_option), request.record,
                        &choice, err)) {
        if (arguments_get(arguments, &kernel_option))
            run_traced(arguments, &invocation, &request, &result, err);
        else
            launch_run(&invocation, &request, NULL, &result, err);
    }
    invocation_close(&invocation);
    strings_free(&result.vendor_libraries);
    return result.has_lost_recording ? STATUS_UNABLE : result.status;
}

const struct command run_command = {
    .name = "run",
    .usage = "[--pad T] [--record FILE] [OPTIONS] -- PROGRAM [ARGUMENTS]",
    .summary = "Start a program under the proxy, and put its folder back afterwards.",
    .options =
        (const struct option *const[]){&pad_option, &hide_nothing_option, RECORD_OPTIONS, &vulkan_option,
                                       &sample_option, &exe_option, &chain_option, &anti_cheat_option, &log_option,
                                       &steam_option, &runner_option, &kernel_option, &program_only_option,
                                       &trace_provider_option, &trace_manifest_option, NULL},
    .most_operands = SIZE_MAX,
    .operands_end_options = true,
    .run = run,
};
