#include "base/text.h"
#include "cli/commands.h"
#include "cli/trace_options.h"
#include "jobs/diff.h"
#include "render/console.h"
#include "render/diff/json.h"
#include "render/diff/page.h"
#include "render/diff/text.h"
#include "render/diff/work.h"
#include "render/page/page.h"

#include <math.h>
#include <string.h>

static const struct option markdown_option = {.name = "--markdown", .help = "print Markdown, for a bug report"};
static const struct option output_option = {.name = "--output",
                                            .alias = "-o",
                                            .value = "FILE",
                                            .help = "also write a page (.html), Markdown (.md) or JSON (.json)"};
static const struct option all_option = {.name = "--all", .help = "show every row of each table"};
static const struct option threshold_option = {.name = "--threshold",
                                               .value = "PERCENT",
                                               .help =
                                                   "a difference that is shown to be smaller is `same` (default: 2)"};
static const struct option fail_option = {
    .name = "--fail-above",
    .value = "PERCENT",
    .help = "exit with 1 if B is slower by more than this, and with 3 if the runs cannot tell"};
static const struct option run_noise_option = {
    .name = "--run-noise",
    .value = "PERCENT",
    .help = "the standard deviation between runs, for a side of one run (default: 10)"};
static const struct option phases_option = {
    .name = "--phases", .value = "NAME", .help = "all, or game: without loading, menus and pauses (default: game)"};
static const struct option method_option = {
    .name = "--method", .value = "NAME", .help = "paired or distribution (default: paired for replays of one capture)"};
static const struct option measure_option = {
    .name = "--measure",
    .value = "NAME",
    .help = "frame or busy time (default: busy under a frame cap, and for replays)"};

static const struct option warm_up_option = {.name = "--warm-up",
                                             .value = "FRAMES",
                                             .help =
                                                 "how many frames to leave out at the start (default: only start-up)"};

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

enum form {
    FORM_TEXT,
    FORM_PAGE,
    FORM_MARKDOWN,
    FORM_JSON,
};

static const struct {
    const char *suffix;
    enum form form;
    struct output_kind kind;
} files[] = {
    {".html", FORM_PAGE, {"a page that dxparity wrote", page_is_own}},
    {".htm", FORM_PAGE, {"a page that dxparity wrote", page_is_own}},
    {".md", FORM_MARKDOWN, {"Markdown that `diff` wrote", diff_markdown_is_own}},
    {".json", FORM_JSON, {"JSON that `diff` wrote", diff_json_is_own}},
};

struct job {
    const struct arguments *arguments;
    struct diff_options options;
    struct diff diff;
    struct output output;
    enum form form; /* of the output; FORM_TEXT if there is none */
    double limit;   /* NAN without --fail-above */
    struct intern hidden_texts;
};

static bool parse_tristate(const struct arguments *arguments, const struct option *option, const char *yes,
                           const char *no, enum tristate *choice, struct error *err)
{
    const char *text = arguments_get(arguments, option);

    if (!text)
        return true;
    *choice = strcmp(text, yes) ? TRISTATE_NO : TRISTATE_YES;
    return *choice == TRISTATE_YES || !strcmp(text, no) ||
           error_set(err, "%s takes %s or %s, not %s", option->name, yes, no, text);
}

/* The first of an option's values counts, so the side's own come first. */
static bool parse_side(const struct arguments *given, size_t side, struct side_options *options, struct error *err)
{
    struct arguments own = {0};
    uint64_t frames = 0;

    for (size_t i = 0; i < COUNT_OF(shared_options); i++) {
        const char *value = arguments_get(given, &twin_options[i][side]);
        if (value)
            array_add(&own.options, (struct given_option){shared_options[i], value});
    }
    ARRAY_EACH (option, &given->options)
        array_add(&own.options, *option);
    bool ok =
        arguments_number(&own, &warm_up_option, &frames, err) && arguments_load_options(&own, &options->load, err);
    bool is_chosen = arguments_get(&own, &warm_up_option) || arguments_get(&own, &from_option);

    options->path = given->operands.items[side];
    options->warm_up = is_chosen ? (int64_t)min_u64(frames, INT64_MAX) : -1;
    arguments_free(&own);
    return ok;
}

static bool parse_options(struct job *job, struct error *err)
{
    const struct arguments *arguments = job->arguments;
    struct comparison_options *options = &job->options.comparison;

    if (arguments_get(arguments, &json_option) && arguments_get(arguments, &markdown_option))
        return error_set(err, "give --json or --markdown, not both: -o writes the other to a file");
    enum tristate all_phases = TRISTATE_NO;
    if (!parse_tristate(arguments, &phases_option, "all", "game", &all_phases, err))
        return false;
    options->keeps_all_phases = all_phases == TRISTATE_YES;
    return arguments_percent(arguments, &threshold_option, &options->threshold, err) &&
           arguments_percent(arguments, &run_noise_option, &options->run_noise, err) &&
           arguments_percent(arguments, &fail_option, &job->limit, err) &&
           parse_tristate(arguments, &method_option, "paired", "distribution", &options->pair, err) &&
           parse_tristate(arguments, &measure_option, "busy", "frame", &options->busy, err) &&
           parse_side(arguments, 0, &job->options.sides[0], err) &&
           parse_side(arguments, 1, &job->options.sides[1], err);
}

static bool open_output(struct job *job, struct error *err)
{
    const char *path = arguments_get(job->arguments, &output_option);

    for (size_t i = 0; path && i < COUNT_OF(files); i++) {
        if (text_ends_with_nocase(path, files[i].suffix)) {
            job->form = files[i].form;
            job->options.keeps_typical_runs = job->form == FORM_PAGE;
            return traces_open_output(&job->output, job->arguments, &output_option, &files[i].kind, err);
        }
    }
    return !path || error_set(err, "the output's name must end with .html, .md or .json, unlike %s", path);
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

static void write_form(struct job *job, FILE *out, enum form form)
{
    struct comparison *comparison = &job->diff.comparison;
    unsigned rows = arguments_get(job->arguments, &all_option) ? DIFF_ALL_ROWS : 0;
    struct shown_run shown[SIDES];

    if (form == FORM_JSON) {
        diff_json_write(&(struct json){out}, NULL, comparison, PATHS_WHOLE);
    } else if (form == FORM_PAGE) {
        for (size_t side = 0; side < SIDES; side++) {
            const struct side_loader *loader = &job->diff.loaders[side];
            shown[side] = (struct shown_run){side_typical_run(&comparison->sides[side]), &loader->traces.timeline,
                                             loader->summary, loader->traces.analysis.graph};
        }
        diff_page_write(out, comparison, shown);
    } else {
        diff_text_write(out, comparison, rows | (form == FORM_MARKDOWN ? DIFF_MARKDOWN : 0));
    }
}

static bool write_results(struct job *job, struct error *err)
{
    enum form printed = arguments_get(job->arguments, &markdown_option) ? FORM_MARKDOWN : FORM_TEXT;

    if (job->form != FORM_TEXT) {
        write_form(job, job->output.stream, job->form);
        if (!output_commit(&job->output, err))
            return false;
        console_warn("wrote %s", arguments_get(job->arguments, &output_option));
    }
    write_form(job, stdout, arguments_get(job->arguments, &json_option) ? FORM_JSON : printed);
    return true;
}

static int gate(const struct job *job)
{
    const struct comparison *comparison = &job->diff.comparison;
    enum gate gate = isnan(job->limit) ? GATE_PASSED : comparison_gate(comparison, job->limit);

    if (gate == GATE_FAILED) {
        console_warn("B is %.1f%% slower, which is above the limit of %g%%", comparison->percent.value, job->limit);
        return STATUS_FOUND;
    }
    if (gate == GATE_UNCLEAR) {
        if (work_gate_reason(comparison))
            console_warn("%s", work_gate_reason(comparison));
        else
            console_warn("these runs cannot tell whether B is more than %g%% slower", job->limit);
        return STATUS_UNCLEAR;
    }
    return STATUS_FINE;
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct job job = {arguments, .options.comparison = DEFAULT_COMPARISON_OPTIONS, .limit = NAN};
    int status = STATUS_UNABLE;

    if (parse_options(&job, err) && open_output(&job, err) && compare(&job, err) && write_results(&job, err))
        status = gate(&job);
    output_discard(&job.output);
    diff_free(&job.diff);
    intern_free(&job.hidden_texts);
    for (size_t side = 0; side < SIDES; side++)
        load_options_free(&job.options.sides[side].load);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "A B [--json] [-o PAGE.html]",
    .summary = "Say where the time differs between two traces, or two folders of runs.",
    .options = (const struct option *const[]){&json_option,       &markdown_option,
                                              &output_option,     &all_option,
                                              &threshold_option,  &fail_option,
                                              &run_noise_option,  &phases_option,
                                              &method_option,     &measure_option,
                                              &process_option,    TWINS_OF(0),
                                              &pid_option,        TWINS_OF(1),
                                              &swap_chain_option, TWINS_OF(2),
                                              &from_option,       TWINS_OF(3),
                                              &to_option,         TWINS_OF(4),
                                              &warm_up_option,    TWINS_OF(5),
                                              &manifest_option,   &provider_option,
                                              &event_text_option, NULL},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
