#include "jobs/self_test/example.h"

#include "base/progress.h"
#include "base/text.h"
#include "jobs/self_test/ending.h"
#include "jobs/self_test/host.h"
#include "jobs/self_test/notes.h"
#include "launch/kernel/kernel.h"
#include "launch/setup.h"
#include "os/interrupt.h"
#include "os/platform.h"
#include "os/text_file.h"

#include <string.h>

#define TRUTH_NAME "truth.txt"
#define OUTPUT_NAME "output.txt"
#define LOG_LIMIT (16 * MIB)
#define WARNING_LIMIT 5 /* from one log */

/* The proxy is staged as `run` does it. Nothing is undone, since the whole folder goes. */
static bool stage_example(const struct example_run *run, const struct game *game, struct string_list *environment,
                          struct error *err)
{
    const struct setup_request request = {.pad = run->mode == EXAMPLE_PADDED ? EXAMPLE_PAD_TARGET : NULL,
                                          .record = run->mode == EXAMPLE_RECORDED ? run->trace : NULL};
    char *installed = installed_file_find(run->example->exe, err);
    bool ok = installed && folder_create(game->folder, err) && file_copy(installed, game->exe, err);

    if (ok && (request.pad || request.record)) {
        struct setup setup;

        ok = setup_apply(&setup, game, &request, JOURNAL_RUN, err);
        strings_add_all(environment, strings_array(&setup.variables));
        setup_close(&setup);
    }
    free(installed);
    return ok;
}

/* For free(). Empty if there is no such file. */
static char *read_log(const struct example_run *run, const char *name)
{
    struct error absent = {0};
    char *path = path_join(run->folder, name), *text = file_read_text(path, LOG_LIMIT, &absent);

    free(path);
    return text ? text : xstrdup("");
}

/* Keeps its warnings and errors. False if the proxy never loaded. */
static bool read_proxy_log(const struct example_run *run, struct notes *warnings)
{
    char *text = read_log(run, STAGE_LOG_NAME), *rest = text;
    size_t most = warnings->count + WARNING_LIMIT;
    bool has_loaded = false;

    for (char *line; (line = text_next_line(&rest));) {
        const char *after_pid = strstr(line, "] "), *said = after_pid ? after_pid + strlen("] ") : "";

        has_loaded |= text_starts_with(said, "loaded in ");
        if ((text_starts_with(said, "warning: ") || text_starts_with(said, "error: ")) && warnings->count < most)
            notes_add(warnings, SELF_NOTE(SELF_LOG_WARNS, field_text(run->name), field_text(said)));
    }
    free(text);
    return has_loaded;
}

/* It may name anything, so it is no part of the result. */
static void tell_last_message(const struct example_run *run)
{
    char *text = read_log(run, OUTPUT_NAME);
    const char *last = text_last_line(text);

    if (last)
        progress_note(SELF_NOTE(SELF_RUNNER_SAYS, field_text(last)));
    free(text);
}

static void start_example(struct example_host *host, struct example_run *run, const char *exe,
                          const struct string_list *environment, struct example_exit *exit)
{
    struct string_list arguments = {0};
    char *output = path_join(run->folder, OUTPUT_NAME), *truth = path_join(run->folder, TRUTH_NAME);

    strings_add_all(&arguments, (const char *[]){"--truth", TRUTH_NAME, NULL});
    if (run->example->draws)
        strings_add_all(&arguments, (const char *[]){"--frames", text_decimal(EXAMPLE_FRAMES, 0).text, NULL});
    strings_add_all(&arguments, run->example->arguments);
    exit->limit_ns = host->limit_ns + host->setup_ns;
    host->setup_ns = 0;

    const struct tool_run tool = {.exe = exe,
                                  .arguments = strings_array(&arguments),
                                  .environment = strings_array(environment),
                                  .folder = run->folder,
                                  .output_path = output,
                                  .limit_ns = exit->limit_ns};
    runner_run_tool(&host->runner, &tool, &exit->process, &exit->start_error);
    truth_read(&run->truth, truth);
    exit->has_loaded_proxy = read_proxy_log(run, host->warnings);
    if (!run->truth.lines.count && run->example->machine == PE_MACHINE_X64 && !interrupt_pending())
        tell_last_message(run);
    strings_free(&arguments);
    free(truth);
    free(output);
}

static void run_staged(struct example_host *host, struct example_run *run, const char *exe,
                       const struct string_list *environment, struct notes *ending)
{
    /* Not through kernel_trace_stop(), which would announce a file that is about to be removed. */
    struct kernel_trace trace = {.tracer = &wpr_tracer, .path = run->trace};
    struct example_exit exit = {0};
    struct error wpr_error = {0};
    bool traces = run->mode == EXAMPLE_TRACED;

    if (!traces || wpr_tracer.start(&trace, &(struct kernel_request){0}, &wpr_error)) {
        start_example(host, run, exe, environment, &exit);
        if (traces)
            wpr_tracer.stop(&trace, &wpr_error);
    }
    if (error_is_set(&wpr_error))
        notes_add(ending, SELF_NOTE(SELF_WPR_FAILED, field_text(wpr_error.text)));
    else
        ending_judge(run, &exit, ending);
}

static bool stage_and_run(struct example_host *host, struct example_run *run, struct notes *ending, struct error *err)
{
    struct game game = {.folder = path_join(host->scratch.path, run->name), .machine = run->example->machine};
    struct string_list environment = {0};

    game.exe = path_join(game.folder, path_name(run->example->exe));
    game.uses[run->example->api] = PE_IMPORTED;
    run->folder = xstrdup(game.folder);
    if (run->mode == EXAMPLE_RECORDED || run->mode == EXAMPLE_TRACED)
        run->trace = path_join(run->folder, run->mode == EXAMPLE_RECORDED ? "run.dxp" : "run.etl");

    bool ok = stage_example(run, &game, &environment, err);
    if (ok) {
        example_host_add_environment(host, &environment);
        run_staged(host, run, game.exe, &environment, ending);
    }
    strings_free(&environment);
    game_free(&game);
    return ok && (!interrupt_pending() || error_set(err, "interrupted"));
}

/* The example had our rights. Without them wpr would ask for them, twice, which a self-test should not do. */
static void find_etl_obstacle(const struct truth *plain, struct notes *obstacle)
{
    const char *system = variable_get("OS"); /* as for `run --kernel`, the tests reach wpr's side by this */
    char *wpr = process_find_program("wpr");

    if (platform_is_wine() || !(ON_WINDOWS || (system && !strcmp(system, "Windows_NT"))))
        notes_add(obstacle, SELF_NOTE(SELF_NEEDS_WINDOWS));
    else if (!wpr)
        notes_add(obstacle, SELF_NOTE(SELF_NO_WPR));
    else if (!truth_number(plain, "elevated"))
        notes_add(obstacle, SELF_NOTE(SELF_NEEDS_RIGHTS));
    free(wpr);
}

static bool is_installed(const char *name)
{
    struct error absent = {0};
    char *path = installed_file_find(name, &absent);

    free(path);
    return !error_is_set(&absent);
}

bool example_run(struct example_host *host, struct example_run *run, struct notes *ending, struct error *err)
{
    if (!host->has_runner)
        notes_add(ending, SELF_NOTE(SELF_NO_WINE));
    else if (run->mode == EXAMPLE_TRACED)
        find_etl_obstacle(run->plain, ending);
    else if (run->example->machine == PE_MACHINE_X86 && !is_installed(run->example->exe))
        notes_add(ending, SELF_NOTE(SELF_NOT_INSTALLED));
    return ending->count || stage_and_run(host, run, ending, err);
}

void example_run_free(struct example_run *run)
{
    free(run->folder);
    free(run->trace);
    truth_free(&run->truth);
}
