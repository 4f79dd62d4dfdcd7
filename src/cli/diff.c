#include "cli/commands.h"
#include "cli/compare_options.h"
#include "cli/trace_options.h"
#include "jobs/ab/folder.h"
#include "jobs/diff.h"
#include "render/console.h"

#include <math.h>
#include <string.h>

static const struct option output_option = {.name = "--output",
                                            .alias = "-o",
                                            .value = "FILE",
                                            .help = "also write a page (.html), Markdown (.md) or JSON (.json)"};

#define TWINS(name, value)                           \
    {                                                \
        {name "-a", value, "the same, for A alone"}, \
        {                                            \
            name "-b", value, "for B alone"          \
        }                                            \
    }

/* Each of these holds for both sides, and has a twin for A and one for B. */
static const struct option twin_options[][SIDES] = {
    TWINS("--process", "NAME"), TWINS("--pid", "PID"), TWINS("--swap-chain", "N"),
    TWINS("--from", "TIME"),    TWINS("--to", "TIME"), TWINS("--warm-up", "FRAMES"),
};

static const struct option *const shared_options[] = {&process_option, &pid_option, &swap_chain_option,
                                                      &from_option,    &to_option,  &warm_up_option};

#define TWINS_OF(i) &twin_options[i][0], &twin_options[i][1]

struct job {
    const struct arguments *arguments;
    char *paths[SIDES];
    struct diff_options options;
    struct diff diff;
    struct output output;
    enum diff_form form; /* of the output; FORM_TEXT if there is none */
    double limit;        /* NAN without --fail-above */
    struct intern hidden_texts;
};

/* The first of an option's values counts, so the side's own come first. */
static bool parse_side(const struct arguments *given, size_t side, struct side_options *options, struct error *err)
{
    struct arguments own = {0};

    for (size_t i = 0; i < COUNT_OF(shared_options); i++) {
        const char *value = arguments_get(given, &twin_options[i][side]);
        if (value)
            array_add(&own.options, (struct given_option){shared_options[i], value});
    }
    ARRAY_EACH (option, &given->options)
        array_add(&own.options, *option);
    bool ok = arguments_side(&own, options, err);

    arguments_free(&own);
    return ok;
}

static bool parse_options(struct job *job, struct error *err)
{
    const char *const *operands = job->arguments->operands.items;
    bool ok = arguments_comparison(job->arguments, &job->options.comparison, &job->limit, err);

    if (ok && !operands[1] && !ab_folder_is_own(operands[0]))
        return error_set(err, "diff needs two traces or folders, or one folder that `ab` made");
    for (size_t side = 0; ok && side < SIDES; side++) {
        job->paths[side] = operands[1] ? xstrdup(operands[side]) : ab_folder_side(operands[0], side);
        job->options.sides[side].path = job->paths[side];
        ok = parse_side(job->arguments, side, &job->options.sides[side], err);
    }
    return ok;
}

static bool open_output(struct job *job, struct error *err)
{
    bool ok = arguments_open_form(&job->output, &job->form, job->arguments, &output_option, diff_kinds, err);

    job->options.is_for_page = job->form == FORM_PAGE;
    return ok;
}

/* One comparison serves all forms, so if one is made to be shared, the others lack the private text too. */
static bool compare(struct job *job, struct error *err)
{
    bool is_shared =
        job->form == FORM_PAGE || job->form == FORM_MARKDOWN || arguments_get(job->arguments, &markdown_option);

    for (size_t side = 0; is_shared && side < SIDES; side++)
        arguments_load_shareably(job->arguments, &job->options.sides[side].load, &job->hidden_texts);
    return diff_run(&job->diff, &job->options, err);
}

static bool write_results(struct job *job, struct error *err)
{
    if (job->form != FORM_TEXT) {
        if (!diff_write(job->output.stream, &job->diff, job->form, job->arguments, err) ||
            !output_commit(&job->output, err))
            return false;
        console_warn("wrote %s", arguments_get(job->arguments, &output_option));
    }
    return diff_write(stdout, &job->diff, arguments_form(job->arguments), job->arguments, err);
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct job job = {arguments, .options.comparison = DEFAULT_COMPARISON_OPTIONS, .limit = NAN};
    int status = STATUS_UNABLE;

    if (parse_options(&job, err) && open_output(&job, err) && compare(&job, err) && write_results(&job, err))
        status = diff_gate_status(&job.diff.comparison, job.limit);
    output_discard(&job.output);
    diff_free(&job.diff);
    intern_free(&job.hidden_texts);
    for (size_t side = 0; side < SIDES; side++) {
        load_options_free(&job.options.sides[side].load);
        free(job.paths[side]);
    }
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "A B [--json] [-o PAGE.html]",
    .summary = "Say where the time differs between two traces, or two folders of runs.",
    .options = (const struct option *const[]){&json_option,       &markdown_option,   &output_option,
                                              &all_option,        &threshold_option,  &fail_option,
                                              &gate_option,       &run_noise_option,  &phases_option,
                                              &method_option,     &measure_option,    &process_option,
                                              TWINS_OF(0),        &pid_option,        TWINS_OF(1),
                                              &swap_chain_option, TWINS_OF(2),        &from_option,
                                              TWINS_OF(3),        &to_option,         TWINS_OF(4),
                                              &warm_up_option,    TWINS_OF(5),        &manifest_option,
                                              &provider_option,   &event_text_option, NULL},
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
