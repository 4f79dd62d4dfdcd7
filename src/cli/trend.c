#include "jobs/trend/trend.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/compare_options.h"
#include "cli/trace_options.h"
#include "render/console.h"
#include "render/diff/json.h"
#include "render/diff/text.h"
#include "render/page/page.h"
#include "render/trend/trend.h"

#include <math.h>

static const struct option output_option = {.name = "--output",
                                            .alias = "-o",
                                            .value = "FILE",
                                            .help = "also write a page (.html), Markdown (.md) or JSON (.json)"};
static const struct option limit_option = {
    .name = "--fail-above",
    .value = "PERCENT",
    .help = "exit with 1 if the last build is slower than the first level by more than this, and with 3 if the runs "
            "cannot tell"};
static const struct option diff_option = {.name = "--diff",
                                          .help = "give what `diff` would for the first and the last build"};

/* Those that a command of `diff` must repeat to give the same answer. */
#define REPEATED_OPTIONS                                                                                    \
    &threshold_option, &run_noise_option, &phases_option, &method_option, &measure_option, &process_option, \
        &pid_option, &swap_chain_option, &from_option, &to_option, &warm_up_option, &manifest_option, &provider_option

static const struct output_kind trend_kinds[] = {
    [FORM_PAGE] = {"a page that dxparity wrote", page_is_own},
    [FORM_MARKDOWN] = {"Markdown that `trend` wrote", trend_markdown_is_own},
    [FORM_JSON] = {"JSON that `trend` wrote", trend_json_is_own},
};

struct job {
    const struct arguments *arguments;
    struct trend_options options;
    repeated_options repeated;
    struct trend_job trend;
    struct output output;
    enum diff_form form; /* of the output; FORM_TEXT if there is none */
    double limit;        /* NAN without --fail-above */
    struct intern hidden_texts;
};

static struct notes told;

/* The first build is read for every other, and would repeat its warnings each time. */
static void tell_once(const struct note *note)
{
    if (!notes_contain(&told, note))
        console_listener.note(note);
    notes_add(&told, note);
}

static bool parse_options(struct job *job, struct error *err)
{
    static const struct option *const repeated[] = {REPEATED_OPTIONS};
    const struct arguments *arguments = job->arguments;
    struct arguments as_for_diff = {0};

    job->options.paths = arguments->operands.items;
    job->options.count = arguments->operands.count;
    job->options.has_run_noise = arguments_get(arguments, &run_noise_option);
    job->options.only_ends = arguments_get(arguments, &diff_option);
    ARRAY_EACH (given, &arguments->options) {
        array_add(&as_for_diff.options,
                  (struct given_option){given->option == &limit_option ? &fail_option : given->option, given->value});
        for (size_t i = 0; i < COUNT_OF(repeated); i++) {
            if (given->option == repeated[i])
                array_add(&job->repeated,
                          (struct repeated_option){given->option->name, given->value, repeated[i] == &manifest_option});
        }
    }
    bool ok = arguments_comparison(&as_for_diff, &job->options.comparison, &job->limit, err) &&
              arguments_side(arguments, &job->options.side, err);
    arguments_free(&as_for_diff);
    return ok;
}

static bool open_output(struct job *job, struct error *err)
{
    bool ok = arguments_open_form(&job->output, &job->form, job->arguments, &output_option,
                                  job->options.only_ends ? diff_kinds : trend_kinds, err);

    job->options.is_for_page = job->options.only_ends && job->form == FORM_PAGE;
    return ok;
}

static bool is_shared(enum diff_form form)
{
    return form == FORM_PAGE || form == FORM_MARKDOWN;
}

static bool follow(struct job *job, struct error *err)
{
    const struct progress_listener listener = {tell_once, console_listener.update, console_listener.end};

    if (is_shared(job->form) || is_shared(arguments_form(job->arguments)))
        arguments_load_shareably(job->arguments, &job->options.side.load, &job->hidden_texts);
    progress_listen(&listener);
    bool ok = trend_run(&job->trend, &job->options, err);
    progress_listen(&console_listener);
    notes_free(&told);
    return ok;
}

static bool write_form(struct job *job, FILE *out, enum diff_form form, struct error *err)
{
    const struct trend_view view = {&job->trend.trend, &job->repeated, is_shared(form) ? PATHS_SHAREABLE : PATHS_WHOLE};

    if (job->options.only_ends)
        return diff_write(out, job->trend.ends, form, job->arguments, err);
    if (form == FORM_PAGE)
        trend_page_write(out, &view);
    else if (form == FORM_JSON)
        trend_json_write(&(struct json){out}, NULL, &view);
    else
        trend_text_write(out, &view, form == FORM_MARKDOWN, arguments_get(job->arguments, &all_option));
    return true;
}

static bool write_results(struct job *job, struct error *err)
{
    if (job->form != FORM_TEXT) {
        if (!write_form(job, job->output.stream, job->form, err) || !output_commit(&job->output, err))
            return false;
        console_warn("wrote %s", arguments_get(job->arguments, &output_option));
    }
    return write_form(job, stdout, arguments_form(job->arguments), err);
}

static int gate_status(const struct job *job)
{
    const struct trend *trend = &job->trend.trend;

    if (job->options.only_ends)
        return diff_gate_status(&job->trend.ends->comparison, job->limit);
    if (!isnan(job->limit) && comparison_gate(&trend->judged, job->limit) != GATE_PASSED)
        console_warn("with the first level as A, and the last build, %s, as B:", array_last(&trend->builds)->name);
    return diff_gate_status(&trend->judged, job->limit);
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct job job = {arguments, .options.comparison = DEFAULT_COMPARISON_OPTIONS, .limit = NAN};
    int status = STATUS_UNABLE;

    if (parse_options(&job, err) && open_output(&job, err) && follow(&job, err) && write_results(&job, err))
        status = gate_status(&job);
    output_discard(&job.output);
    trend_job_free(&job.trend);
    intern_free(&job.hidden_texts);
    load_options_free(&job.options.side.load);
    array_free(&job.repeated);
    return status;
}

const struct command trend_command = {
    .name = "trend",
    .usage = "RUNS... [--json] [-o PAGE.html]",
    .summary = "Follow many builds, each a trace or a folder of runs, and find steps and slow drift.",
    .options =
        (const struct option *const[]){&json_option, &markdown_option, &output_option, &all_option, &limit_option,
                                       &gate_option, &diff_option, REPEATED_OPTIONS, &event_text_option, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
