#include "base/text.h"
#include "cli/commands.h"
#include "cli/trace_options.h"
#include "render/console.h"
#include "render/csv.h"
#include "render/perfetto/perfetto.h"

#include <string.h>

static const struct option output_option = {.name = "--output",
                                            .alias = "-o",
                                            .value = "FILE",
                                            .help = "a name that ends in .pftrace, .perfetto-trace or .csv"};
static const struct option table_option = {
    .name = "--table", .value = "NAME", .help = "only frames, passes or stalls, in a CSV file (default: all three)"};

static const struct output_kind csv = {"a table that `export` wrote", csv_is_own};
static const struct output_kind perfetto = {"a trace that `export` wrote", perfetto_is_own};

/* Sets the kinds of record that a CSV file is to hold, or none for a Perfetto trace. */
static bool choose_format(const struct arguments *arguments, unsigned *csv_kinds, struct error *err)
{
    static const char *const tables[RECORD_KINDS] = {"frames", "passes", "stalls"};
    const char *path = arguments_get(arguments, &output_option), *table = arguments_get(arguments, &table_option);

    if (!path)
        return true; /* opening the output says so */
    if (text_ends_with_nocase(path, ".pftrace") || text_ends_with_nocase(path, ".perfetto-trace"))
        return !table || error_set(err, "--table is for a .csv file: a Perfetto trace holds everything");
    if (!text_ends_with_nocase(path, ".csv"))
        return error_set(err, "cannot tell the format of %s: end its name in .pftrace, .perfetto-trace or .csv%s", path,
                         text_ends_with_nocase(path, ".html") ? ". For a page, use dxparity view" : "");
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        *csv_kinds |= !table || !strcmp(table, tables[kind]) ? 1u << kind : 0;
    return *csv_kinds || error_set(err, "--table takes frames, passes or stalls, not %s", table);
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct loaded_traces traces = {0};
    struct output output = {0};
    unsigned csv_kinds = 0;

    if (choose_format(arguments, &csv_kinds, err) &&
        traces_open_output(&output, arguments, &output_option, csv_kinds ? &csv : &perfetto, err) &&
        traces_load_operands(&traces, arguments, PATHS_SHAREABLE, err)) {
        if (csv_kinds)
            csv_write(output.stream, &traces.analysis, csv_kinds);
        else
            perfetto_write(output.stream, &traces.analysis);
        if (output_commit(&output, err))
            console_print("Wrote %s\n", arguments_get(arguments, &output_option));
    }
    output_discard(&output);
    traces_free(&traces);
    return STATUS_FINE;
}

const struct command export_command = {
    .name = "export",
    .usage = "TRACE... -o FILE",
    .summary = "Write a Perfetto trace (.pftrace), or frames, passes and stalls as CSV.",
    .options = (const struct option *const[]){&output_option, &table_option, TRACE_OPTIONS, &event_text_option, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
