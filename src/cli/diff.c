#include "os/console.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/diff_sides.h"
#include "render/diff/json.h"
#include "render/diff/page.h"
#include "render/diff/text.h"
#include "import/import.h"
#include "timeline/weight.h"

#include <math.h>
#include <string.h>

static const struct option markdown_option = {.name = "--markdown", .help = "print Markdown, for a bug report"};
static const struct option output_option = {.name = "--output",
                                            .alias = "-o",
                                            .value = "FILE",
                                            .help = "also write a page (.html), Markdown (.md) or JSON (.json)"};
static const struct option all_option = {.name = "--all", .help = "show every row of each table"};
static const struct option threshold_option = {
    .name = "--threshold", .value = "PERCENT", .help = "a smaller difference is `same` (default: 2)"};
static const struct option fail_option = {.name = "--fail-above",
                                          .value = "PERCENT",
                                          .help = "exit with 1 if B is slower by more than this, and beyond the noise"};
static const struct option method_option = {
    .name = "--method", .value = "NAME", .help = "paired or distribution (default: paired for replays of one capture)"};
static const struct option measure_option = {
    .name = "--measure",
    .value = "NAME",
    .help = "frame or busy time (default: busy under a frame cap, and for replays)"};

enum form {
    FORM_NONE,
    FORM_PAGE,
    FORM_MARKDOWN,
    FORM_JSON,
};

struct job {
    const struct arguments *arguments;
    struct comparison comparison;
    struct side_loader loaders[SIDES];
    struct output output;
    enum form form;
    double limit; /* NAN without --fail-above */
};

static bool parse_wish(const struct arguments *arguments, const struct option *option, const char *yes, const char *no,
                       enum wish *wish, struct error *err)
{
    const char *text = arguments_get(arguments, option);

    *wish = !text ? WISH_AUTO : !strcmp(text, yes) ? WISH_YES : WISH_NO;
    return *wish != WISH_NO || !strcmp(text, no) ||
           error_set(err, "%s takes %s or %s, not %s", option->name, yes, no, text);
}

static bool open_output(struct job *job, struct error *err)
{
    const char *path = arguments_get(job->arguments, &output_option);

    if (!path)
        return true;
    job->form = text_ends_with_nocase(path, ".html") || text_ends_with_nocase(path, ".htm") ? FORM_PAGE
                : text_ends_with_nocase(path, ".md")                                        ? FORM_MARKDOWN
                : text_ends_with_nocase(path, ".json")                                      ? FORM_JSON
                                                                                            : FORM_NONE;
    if (job->form == FORM_NONE)
        return error_set(err, "the output's name must end with .html, .md or .json, unlike %s", path);
    return traces_open_output(&job->output, job->arguments, &output_option, err);
}

static bool parse_options(struct job *job, struct error *err)
{
    const struct arguments *arguments = job->arguments;
    struct comparison_options *options = &job->comparison.options;

    if (arguments_get(arguments, &json_option) && arguments_get(arguments, &markdown_option))
        return error_set(err, "give --json or --markdown, not both: -o writes the other to a file");
    return arguments_percent(arguments, &threshold_option, &options->threshold, err) &&
           arguments_percent(arguments, &fail_option, &job->limit, err) &&
           parse_wish(arguments, &method_option, "paired", "distribution", &options->pair, err) &&
           parse_wish(arguments, &measure_option, "busy", "frame", &options->busy, err);
}

static bool load_sides(struct job *job, struct error *err)
{
    /* A mistake in A's name is not kept waiting for B. */
    if (import_recognises(job->arguments->operands.items[0]))
        side_read_ahead(&job->loaders[1], job->arguments, 1);
    for (size_t side = 0; side < SIDES; side++) {
        job->loaders[side].keeps_last = job->form == FORM_PAGE;
        if (!side_load(&job->loaders[side], job->arguments, &job->comparison, side,
                       arguments_get(job->arguments, &output_option), err))
            return false;
    }
    return true;
}

static void write_form(const struct job *job, FILE *out, enum form form)
{
    if (form == FORM_JSON)
        diff_json_write(&(struct json){out}, NULL, &job->comparison, true);
    else
        diff_text_write(out, &job->comparison,
                        (form == FORM_MARKDOWN ? DIFF_MARKDOWN : 0) |
                            (arguments_get(job->arguments, &all_option) ? DIFF_ALL_ROWS : 0));
}

static bool write_page(struct job *job, struct error *err)
{
    struct shown_run shown[SIDES];

    for (size_t side = 0; side < SIDES; side++) {
        struct side_loader *loader = &job->loaders[side];
        const struct run *run = side_typical_run(&job->comparison.sides[side]);
        if (!side_recall(loader, run, err))
            return false;
        shown[side] = (struct shown_run){run, &loader->traces.timeline, loader->summary};
    }
    diff_page_write(job->output.stream, &job->comparison, shown);
    return true;
}

static bool write_output(struct job *job, struct error *err)
{
    if (job->form == FORM_NONE)
        return true;
    if (job->form != FORM_PAGE)
        write_form(job, job->output.stream, job->form);
    if ((job->form == FORM_PAGE && !write_page(job, err)) || !output_commit(&job->output, err))
        return false;
    console_warn("wrote %s", arguments_get(job->arguments, &output_option));
    return true;
}

static int gate(const struct job *job)
{
    const struct estimate *percent = &job->comparison.percent;

    if (!(percent->value > job->limit))
        return STATUS_FINE;
    if (percent->low <= 0) {
        console_warn("%+.1f%% is above the limit of %g%%, but within the noise: take more or longer runs",
                     percent->value, job->limit);
        return STATUS_FINE;
    }
    console_warn("B is %.1f%% slower, which is above the limit of %g%%", percent->value, job->limit);
    return STATUS_FOUND;
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct job job = {arguments, .limit = NAN};
    int status = STATUS_UNABLE;

    weight_count_twice();
    comparison_init(&job.comparison);
    if (parse_options(&job, err) && open_output(&job, err) && load_sides(&job, err) &&
        comparison_make(&job.comparison, err) && write_output(&job, err)) {
        write_form(&job, stdout,
                   arguments_get(arguments, &json_option)       ? FORM_JSON
                   : arguments_get(arguments, &markdown_option) ? FORM_MARKDOWN
                                                                : FORM_NONE);
        status = gate(&job);
    }
    output_discard(&job.output);
    comparison_free(&job.comparison);
    for (size_t side = 0; side < SIDES; side++)
        side_loader_free(&job.loaders[side]);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "A B [--json] [-o PAGE.html]",
    .summary = "Say where the time differs between two traces, or two folders of runs.",
    .options =
        (const struct option *const[]){&json_option, &markdown_option, &output_option, &all_option, &threshold_option,
                                       &fail_option, &method_option, &measure_option, SIDE_OPTIONS, NULL},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
