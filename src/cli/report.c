#include "base/text.h"
#include "cli/commands.h"
#include "cli/trace_options.h"
#include "render/report/report.h"

#include <string.h>

static const struct option markers_option = {
    .name = "--markers", .help = "list a frame's markers, their gaps and the submissions that they enclose"};
static const struct option frame_option = {
    .name = "--frame",
    .value = "N",
    .help = "the frame to list: a number, typical (the default in text), worst or all"};
static const struct option all_option = {.name = "--all", .help = "show every row of each table, and the set-up"};
static const struct option markdown_option = {.name = "--markdown", .help = "print Markdown, for a bug report"};

static bool parse_marker_choice(const struct arguments *arguments, struct marker_choice *choice, struct error *err)
{
    const char *frame = arguments_get(arguments, &frame_option);

    if (!frame && arguments_get(arguments, &markers_option))
        choice->kind = arguments_get(arguments, &json_option) ? MARKERS_ALL : MARKERS_TYPICAL;
    if (!frame)
        return true;
    choice->kind = !strcmp(frame, "typical") ? MARKERS_TYPICAL
                   : !strcmp(frame, "worst") ? MARKERS_WORST
                   : !strcmp(frame, "all")   ? MARKERS_ALL
                                             : MARKERS_NUMBERED;
    if (choice->kind == MARKERS_NUMBERED && (!text_to_u64(frame, &choice->number) || !choice->number))
        return error_set(err, "--frame takes a number from 1, typical, worst or all, not %s", frame);
    return true;
}

static bool require_frame(const struct analysis *analysis, struct marker_choice choice, struct error *err)
{
    uint64_t most = 0;

    ARRAY_EACH (summary, &analysis->processes)
        most = max_u64(most, summary->frame_count);
    return choice.number <= most ||
           error_set(err, "there is no frame %" PRIu64 ": the trace has %" PRIu64, choice.number, most);
}

static bool report(const struct arguments *arguments, struct loaded_traces *traces, struct error *err)
{
    bool is_json = arguments_get(arguments, &json_option), is_markdown = arguments_get(arguments, &markdown_option);
    unsigned flags =
        (is_markdown ? REPORT_MARKDOWN : 0) | (arguments_get(arguments, &all_option) ? REPORT_ALL_ROWS : 0);
    struct marker_choice markers = {0};

    if (is_json && is_markdown)
        return error_set(err, "give --json or --markdown, not both");
    if (!parse_marker_choice(arguments, &markers, err) ||
        !traces_load_operands(traces, arguments, is_markdown ? PATHS_SHAREABLE : PATHS_WHOLE, err) ||
        !require_frame(&traces->analysis, markers, err))
        return false;
    if (is_json)
        report_print_json(&traces->analysis, markers);
    else
        report_print_text(&traces->analysis, markers, flags);
    return true;
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct loaded_traces traces = {0};
    bool ok = report(arguments, &traces, err);

    traces_free(&traces);
    return ok ? STATUS_FINE : STATUS_UNABLE;
}

const struct command report_command = {
    .name = "report",
    .usage = "TRACE... [--json]",
    .summary = "Show frames, passes, and every stall with its cause.",
    .options = (const struct option *const[]){&json_option, &markdown_option, &markers_option, &frame_option,
                                              &all_option, TRACE_OPTIONS, &event_text_option, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
