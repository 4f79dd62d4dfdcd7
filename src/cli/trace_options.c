#include "cli/trace_options.h"

#include "base/text.h"

const struct option pid_option = {.name = "--pid", .value = "PID", .help = "only this process"};
const struct option process_option = {.name = "--process", .value = "NAME", .help = "only the process of this name"};
const struct option swap_chain_option = {
    .name = "--swap-chain", .value = "N", .help = "the frames of a process's Nth swap chain (default: its busiest)"};
const struct option from_option = {.name = "--from",
                                   .value = "TIME",
                                   .help = "leave out what is earlier: milliseconds from the first record, or 2.5s"};
const struct option to_option = {.name = "--to", .value = "TIME", .help = "leave out what is later"};
const struct option min_stall_option = {
    .name = "--min-stall", .value = "TIME", .help = "the shortest wait that is a stall (default: 1 ms)"};
const struct option manifest_option = {.name = "--manifest",
                                       .value = "FILE",
                                       .help = "an ETW manifest that names a provider's events; may be repeated",
                                       .repeats = true};
const struct option provider_option = {.name = "--provider",
                                       .value = "NAME-OR-GUID",
                                       .help = "only this provider's markers; may be repeated",
                                       .repeats = true};

const struct option event_text_option = {
    .name = "--event-text",
    .help = "keep the text of ETW events and of a log in what is made to be shared: it may be private"};

const struct option offset_option = {
    .name = "--offset",
    .value = "TIME",
    .help = "when a later trace begins, from the first one's start: -2.5s, or auto; once for each later trace",
    .repeats = true};

/* Leaves `*time` as it is without `text`. Only an offset may be negative. */
static bool parse_time_text(const char *text, const struct option *option, int64_t *time, struct error *err)
{
    static const struct {
        const char *suffix;
        int64_t ns;
    } units[] = {{"", NS_PER_MS}, {"ms", NS_PER_MS}, {"s", NS_PER_S}, {"us", NS_PER_US}};
    char *end;

    if (!text)
        return true;
    double number = strtod(text, &end);
    bool is_allowed = option == &offset_option ? __builtin_isfinite(number) : number >= 0;
    for (size_t i = 0; end > text && is_allowed && i < COUNT_OF(units); i++) {
        if (text_equal_nocase(end + (*end == ' '), units[i].suffix)) {
            *time = time_from_double(number * (double)units[i].ns + (number < 0 ? -0.5 : 0.5));
            return true;
        }
    }
    return error_set(err, "%s takes a time such as 250, 250ms or 2.5s, not %s", option->name, text);
}

static bool parse_time(const struct arguments *arguments, const struct option *option, int64_t *time, struct error *err)
{
    return parse_time_text(arguments_get(arguments, option), option, time, err);
}

static bool parse_offsets(const struct arguments *arguments, struct load_options *options, struct error *err)
{
    size_t later = arguments->operands.count - 1;

    for (const char *text; (text = arguments_nth(arguments, &offset_option, options->offsets.count));) {
        array_add(&options->offsets, TIME_UNKNOWN);
        if (!text_equal_nocase(text, "auto") &&
            !parse_time_text(text, &offset_option, array_last(&options->offsets), err))
            return false;
    }
    if (options->offsets.count && options->offsets.count != later)
        return error_set(err, "--offset is needed once for each trace after the first: %zu time%s here, not %zu", later,
                         text_plural(later), options->offsets.count);
    return true;
}

bool arguments_load_options(const struct arguments *arguments, struct load_options *options, struct error *err)
{
    *options = (struct load_options){
        .process = arguments_get(arguments, &process_option),
        .has_pid = arguments_get(arguments, &pid_option),
        .from = TIME_UNKNOWN,
        .to = TIME_UNKNOWN,
        .min_stall = DEFAULT_MIN_STALL,
    };
    for (const char *path; (path = arguments_nth(arguments, &manifest_option, options->manifests.count));)
        strings_add(&options->manifests, path);
    for (const char *name; (name = arguments_nth(arguments, &provider_option, options->providers.count));)
        strings_add(&options->providers, name);
    if (!parse_time(arguments, &min_stall_option, &options->min_stall, err) ||
        !parse_time(arguments, &from_option, &options->from, err) ||
        !parse_time(arguments, &to_option, &options->to, err) ||
        !arguments_number(arguments, &swap_chain_option, &options->swap_chain, err) ||
        !arguments_number(arguments, &pid_option, &options->pid, err))
        return false;
    if (options->to != TIME_UNKNOWN && options->to <= options->from)
        return error_set(err, "--to must be later than --from");
    return parse_offsets(arguments, options, err);
}

void arguments_load_shareably(const struct arguments *arguments, struct load_options *options,
                              struct intern *hidden_texts)
{
    options->hidden_texts = arguments_get(arguments, &event_text_option) ? NULL : hidden_texts;
    options->clean_texts = redact_timeline;
}

bool traces_load_operands(struct loaded_traces *traces, const struct arguments *arguments, enum path_form form,
                          struct error *err)
{
    struct load_options options;
    struct intern hidden_texts = {0};
    bool ok = arguments_load_options(arguments, &options, err);

    if (form == PATHS_SHAREABLE)
        arguments_load_shareably(arguments, &options, &hidden_texts);
    ok = ok && traces_load(traces, arguments->operands.items, arguments->operands.count, &options, err);
    intern_free(&hidden_texts);
    load_options_free(&options);
    return ok;
}

bool traces_open_output(struct output *output, const struct arguments *arguments, const struct option *option,
                        const struct output_kind *kind, struct error *err)
{
    const char *path = arguments_get(arguments, option);

    if (!path)
        return error_set(err, "the output needs a name: give %s %s", option->alias, option->value);
    ARRAY_EACH (input, &arguments->operands) {
        if (!output_require_distinct(path, *input, err))
            return false;
    }
    ARRAY_EACH (given, &arguments->options) {
        if (given->option == &manifest_option && !output_require_distinct(path, given->value, err))
            return false;
    }
    return output_require_own(path, kind->name, kind->is_own, err) && output_open(output, path, err);
}
