#include "cli/commands.h"
#include "cli/trace_options.h"
#include "render/console.h"
#include "render/page/page.h"
#include "render/redact.h"

static const struct option output_option = {
    .name = "--output", .alias = "-o", .value = "PAGE.html", .help = "the page"};

static const struct output_kind page = {"a page that dxparity wrote", page_is_own};

static int run(const struct arguments *arguments, struct error *err)
{
    struct loaded_traces traces = {0};
    struct output output = {0};
    struct buffer title = {0};

    ARRAY_EACH (path, &arguments->operands)
        buffer_format(&title, "%s%s", title.count ? ", " : "", redact_path(*path, PATHS_SHAREABLE));
    if (traces_open_output(&output, arguments, &output_option, &page, err) &&
        traces_load_operands(&traces, arguments, PATHS_SHAREABLE, err) &&
        page_write(output.stream, &traces.analysis, buffer_text(&title), err) && output_commit(&output, err))
        console_print("Wrote %s\n", arguments_get(arguments, &output_option));
    output_discard(&output);
    traces_free(&traces);
    array_free(&title);
    return STATUS_FINE;
}

const struct command view_command = {
    .name = "view",
    .usage = "TRACE... -o PAGE.html",
    .summary = "Write the timeline as one page that works offline.",
    .options = (const struct option *const[]){&output_option, TRACE_OPTIONS, &event_text_option, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
