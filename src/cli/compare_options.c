#include "cli/compare_options.h"

#include "base/text.h"
#include "cli/trace_options.h"
#include "render/console.h"
#include "render/diff/gates.h"
#include "render/diff/json.h"
#include "render/diff/page.h"
#include "render/diff/text.h"
#include "render/page/page.h"

#include <math.h>
#include <string.h>

const struct option markdown_option = {.name = "--markdown", .help = "print Markdown, for a bug report"};
const struct option all_option = {.name = "--all", .help = "show every row of each table"};
const struct option threshold_option = {.name = "--threshold",
                                        .value = "PERCENT",
                                        .help = "a difference that is shown to be smaller is `same` (default: 2)"};
const struct option fail_option = {
    .name = "--fail-above",
    .value = "PERCENT",
    .help = "exit with 1 if B is slower by more than this, and with 3 if the runs cannot tell"};
const struct option gate_option = {
    .name = "--gate",
    .value = "NAME",
    .repeats = true,
    .help = "what --fail-above judges: mean (default), median, p99, low1, low0.1, variation, hitches, dropped, "
            "displayed, judder, latency, display-latency, cpu, gpu, or a pass, as NAME or pass:NAME; may be repeated"};
const struct option run_noise_option = {.name = "--run-noise",
                                        .value = "PERCENT",
                                        .help =
                                            "the standard deviation between runs, for a side of one run (default: 10)"};
const struct option phases_option = {
    .name = "--phases", .value = "NAME", .help = "all, or game: without loading, menus and pauses (default: game)"};
const struct option method_option = {
    .name = "--method", .value = "NAME", .help = "paired or distribution (default: paired for replays of one capture)"};
const struct option measure_option = {.name = "--measure",
                                      .value = "NAME",
                                      .help = "frame or busy time (default: busy under a frame cap, and for replays)"};
const struct option warm_up_option = {.name = "--warm-up",
                                      .value = "FRAMES",
                                      .help = "how many frames to leave out at the start (default: only start-up)"};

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

static bool parse_gates(const struct arguments *arguments, struct gate_request *gates, struct error *err)
{
    for (const char *name; (name = arguments_nth(arguments, &gate_option, gates->count));) {
        if (gates->count == GATE_LIMIT)
            return error_set(err, "--gate may be given %d times at most", GATE_LIMIT);
        gates->names[gates->count++] = name;
    }
    if (!arguments_percent(arguments, &fail_option, &gates->limit, err))
        return false;
    return !gates->count || !isnan(gates->limit) || error_set(err, "--gate needs a limit: give --fail-above PERCENT");
}

bool arguments_comparison(const struct arguments *arguments, struct comparison_options *options, double *limit,
                          struct error *err)
{
    enum tristate all_phases = TRISTATE_NO;

    if (arguments_get(arguments, &json_option) && arguments_get(arguments, &markdown_option))
        return error_set(err, "give --json or --markdown, not both: -o writes the other to a file");
    if (!parse_tristate(arguments, &phases_option, "all", "game", &all_phases, err))
        return false;
    options->keeps_all_phases = all_phases == TRISTATE_YES;
    if (!parse_gates(arguments, &options->gates, err))
        return false;
    *limit = options->gates.limit;
    return arguments_percent(arguments, &threshold_option, &options->threshold, err) &&
           arguments_percent(arguments, &run_noise_option, &options->run_noise, err) &&
           parse_tristate(arguments, &method_option, "paired", "distribution", &options->pair, err) &&
           parse_tristate(arguments, &measure_option, "busy", "frame", &options->busy, err);
}

bool arguments_side(const struct arguments *arguments, struct side_options *options, struct error *err)
{
    bool is_chosen = arguments_get(arguments, &warm_up_option) || arguments_get(arguments, &from_option);
    uint64_t frames = 0;
    bool ok = arguments_number(arguments, &warm_up_option, &frames, err) &&
              arguments_load_options(arguments, &options->load, err);

    options->warm_up = is_chosen ? (int64_t)min_u64(frames, INT64_MAX) : -1;
    return ok;
}

enum diff_form arguments_form(const struct arguments *arguments)
{
    if (arguments_get(arguments, &json_option))
        return FORM_JSON;
    return arguments_get(arguments, &markdown_option) ? FORM_MARKDOWN : FORM_TEXT;
}

static bool load_run(void *context, size_t side, const struct run *run, struct run_trace *trace, struct error *err)
{
    struct diff *diff = context;

    if (!diff_load_run(diff, side, run, err))
        return false;
    *trace = (struct run_trace){&diff->loaders[side].traces.analysis, diff->loaders[side].summary};
    return true;
}

bool diff_write(FILE *out, struct diff *diff, enum diff_form form, const struct arguments *arguments, struct error *err)
{
    struct comparison *comparison = &diff->comparison;
    unsigned rows = arguments_get(arguments, &all_option) ? DIFF_ALL_ROWS : 0;

    if (form == FORM_PAGE)
        return diff_page_write(out, comparison, (struct run_source){load_run, diff}, err);
    if (form == FORM_JSON)
        diff_json_write(&(struct json){out}, NULL, comparison, PATHS_WHOLE);
    else
        diff_text_write(out, comparison, rows | (form == FORM_MARKDOWN ? DIFF_MARKDOWN : 0));
    return true;
}

int diff_gate_status(const struct comparison *comparison, double limit)
{
    static const int statuses[] = {
        [GATE_PASSED] = STATUS_FINE, [GATE_FAILED] = STATUS_FOUND, [GATE_UNCLEAR] = STATUS_UNCLEAR};
    enum gate all = isnan(limit) ? GATE_PASSED : comparison_gate(comparison, limit);
    struct buffer reason = {0};
    enum gate_doubt doubt;

    ARRAY_EACH (gate, &comparison->gates) {
        if (all == GATE_PASSED || gate_judge(comparison, gate, limit, &doubt) != all)
            continue;
        reason.count = 0;
        gate_describe(comparison, gate, limit, &reason);
        console_warn("%s", buffer_text(&reason));
    }
    array_free(&reason);
    return statuses[all];
}

const struct output_kind diff_kinds[] = {
    [FORM_PAGE] = {"a page that dxparity wrote", page_is_own},
    [FORM_MARKDOWN] = {"Markdown that `diff` wrote", diff_markdown_is_own},
    [FORM_JSON] = {"JSON that `diff` wrote", diff_json_is_own},
};

bool arguments_open_form(struct output *output, enum diff_form *form, const struct arguments *arguments,
                         const struct option *option, const struct output_kind *kinds, struct error *err)
{
    static const struct {
        const char *suffix;
        enum diff_form form;
    } files[] = {{".html", FORM_PAGE}, {".htm", FORM_PAGE}, {".md", FORM_MARKDOWN}, {".json", FORM_JSON}};
    const char *path = arguments_get(arguments, option);

    for (size_t i = 0; path && i < COUNT_OF(files); i++) {
        if (text_ends_with_nocase(path, files[i].suffix)) {
            *form = files[i].form;
            return traces_open_output(output, arguments, option, &kinds[*form], err);
        }
    }
    return !path || error_set(err, "the output's name must end with .html, .md or .json, unlike %s", path);
}
