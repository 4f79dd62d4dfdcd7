#include "cli/trace_options.h"

#include "base/text.h"
#include "import/import.h"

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

/* `offsets` has room for every operand. */
static bool parse_offsets(const struct arguments *arguments, int64_t *offsets, struct error *err)
{
    size_t later = arguments->operands.count - 1, given = 0;

    while (arguments_nth(arguments, &offset_option, given))
        given++;
    if (given && given != later)
        return error_set(err, "--offset is needed once for each trace after the first: %zu time%s here, not %zu", later,
                         text_plural(later), given);
    for (size_t i = 0; i < later; i++) {
        const char *text = arguments_nth(arguments, &offset_option, i);
        offsets[i] = TIME_UNKNOWN;
        if (text && !text_equal_nocase(text, "auto") && !parse_time_text(text, &offset_option, &offsets[i], err))
            return false;
    }
    return true;
}

static bool is_named(const char *name, const char *wanted)
{
    char *with_suffix = xformat("%s.exe", wanted);
    bool same = text_equal_nocase(name, wanted) || text_equal_nocase(name, with_suffix);

    free(with_suffix);
    return same;
}

static bool fail_with_processes(const struct timeline *timeline, const char *wanted, struct error *err)
{
    struct buffer known = {0};

    ARRAY_EACH (process, &timeline->processes) {
        if (process->frames.count || timeline->processes.count == 1)
            buffer_format(&known, "%s%" PRIu64 "%s%s", known.count ? ", " : ". These present: ", process->pid,
                          process->name ? " " : "", timeline_text(timeline, process->name));
    }
    error_write(err, "the trace has no process %s%s", wanted, buffer_text(&known));
    array_free(&known);
    return false;
}

/* Of several with the name, the one with the most frames. */
static bool choose_process(const struct timeline *timeline, const struct arguments *arguments, uint32_t *chosen,
                           struct error *err)
{
    const char *name = arguments_get(arguments, &process_option), *pid_text = arguments_get(arguments, &pid_option);
    uint64_t pid = 0;

    if (!arguments_number(arguments, &pid_option, &pid, err))
        return false;
    for (uint32_t id = 1; (name || pid_text) && id <= timeline->processes.count; id++) {
        const struct process *process = timeline_process(timeline, id);
        if ((!pid_text || process->pid == pid) && (!name || is_named(timeline_text(timeline, process->name), name)) &&
            (!*chosen || process->frames.count > timeline_process(timeline, *chosen)->frames.count))
            *chosen = id;
    }
    return *chosen || (!name && !pid_text) || fail_with_processes(timeline, name ? name : pid_text, err);
}

static bool has_markers(const struct timeline *timeline)
{
    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_MARKER)
            return true;
    }
    return false;
}

static bool import_operands(struct timeline *timeline, const struct arguments *arguments, struct error *err)
{
    struct words manifests = {0}, providers = {0};

    for (const char *path; (path = arguments_nth(arguments, &manifest_option, manifests.count));)
        words_add(&manifests, path);
    for (const char *name; (name = arguments_nth(arguments, &provider_option, providers.count));)
        words_add(&providers, name);
    int64_t *offsets = xcalloc(arguments->operands.count, sizeof(*offsets));
    struct import_options options = {words_list(&manifests), .providers = words_list(&providers), .offsets = offsets};
    bool ok = parse_offsets(arguments, offsets, err) &&
              import_traces(timeline, arguments->operands.items, arguments->operands.count, &options, err);
    if (ok && providers.count && !has_markers(timeline))
        timeline_note(timeline, "No marker is from a provider that --provider names. One that the trace gives no name "
                                "is chosen by its GUID.");
    free(offsets);
    words_free(&manifests);
    words_free(&providers);
    return ok;
}

static bool require_swap_chain(const struct analysis *analysis, struct error *err)
{
    uint32_t most = 0;

    ARRAY_EACH (summary, &analysis->processes)
        most = max_u64(most, summary->swap_chains);
    if (analysis->options.swap_chain > most)
        return error_set(err, "there is no swap chain %u: the most that a process has is %u",
                         analysis->options.swap_chain, most);
    return true;
}

bool traces_load(struct loaded_traces *traces, const struct arguments *arguments, struct error *err)
{
    struct analysis_options options = {.min_stall = DEFAULT_MIN_STALL, .range = ALL_TIME};
    struct timeline *timeline = &traces->timeline;
    int64_t from = TIME_UNKNOWN, to = TIME_UNKNOWN;
    uint64_t swap_chain = 0;

    *traces = (struct loaded_traces){0};
    if (!parse_time(arguments, &min_stall_option, &options.min_stall, err) ||
        !parse_time(arguments, &from_option, &from, err) || !parse_time(arguments, &to_option, &to, err) ||
        !arguments_number(arguments, &swap_chain_option, &swap_chain, err))
        return false;
    if (to != TIME_UNKNOWN && to <= from)
        return error_set(err, "--to must be later than --from");
    traces->is_read = import_operands(timeline, arguments, err);
    if (!traces->is_read || !choose_process(timeline, arguments, &options.process, err))
        return false;
    if (from > timeline->end - timeline->start)
        return error_set(err, "--from is past the trace's end, which is at %.3f ms",
                         time_ms(timeline->end - timeline->start));

    options.swap_chain = min_u64(swap_chain, UINT32_MAX);
    options.range.start = from == TIME_UNKNOWN ? timeline->loaded_at : timeline->start + from;
    options.range.end = to == TIME_UNKNOWN ? options.range.end : time_min(timeline->start + to, TIME_LIMIT);
    return analysis_run(&traces->analysis, timeline, &options, err) && require_swap_chain(&traces->analysis, err);
}

bool traces_open_output(struct output *output, const struct arguments *arguments, const struct option *option,
                        struct error *err)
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
    return output_open(output, path, err);
}

void traces_free(struct loaded_traces *traces)
{
    analysis_free(&traces->analysis);
    timeline_free(&traces->timeline);
}
