#include "jobs/load.h"

#include "base/text.h"
#include "import/import.h"
#include "import/wine_log/wine_log.h"
#include "merge/merge.h"

static const struct note_kind unknown_provider = {
    "unknown-provider", SEVERITY_WARNING,
    "No marker is from a provider that --provider names. One that the trace gives no name is chosen by its GUID."};

static bool is_wanted_process(const void *user, uint64_t pid, const char *name)
{
    const struct load_options *options = user;
    char *with_suffix = xformat("%s.exe", options->process ? options->process : "");
    bool is_named =
        !options->process || text_equal_nocase(name, options->process) || text_equal_nocase(name, with_suffix);

    free(with_suffix);
    return is_named && (!options->has_pid || pid == options->pid);
}

static bool fail_with_processes(const struct timeline *timeline, const char *wanted, struct error *err)
{
    struct buffer known = {0};

    ARRAY_EACH (process, &timeline->processes) {
        if (process->frames.count || process->pools_swap_chains || timeline->processes.count == 1)
            buffer_format(&known, "%s%" PRIu64 "%s%s", known.count ? ", " : ". These present: ", process->pid,
                          process->name ? " " : "", timeline_text(timeline, process->name));
    }
    error_write(err, "the trace has no process %s%s", wanted, buffer_text(&known));
    array_free(&known);
    return false;
}

/* Of several with the name, the one with the most frames. */
static bool choose_process(const struct timeline *timeline, const struct load_options *options, uint32_t *chosen,
                           struct error *err)
{
    if (!options->process && !options->has_pid)
        return true;
    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        const struct process *process = timeline_process(timeline, id);
        if (is_wanted_process(options, process->pid, timeline_text(timeline, process->name)) &&
            (!*chosen || process->frames.count > timeline_process(timeline, *chosen)->frames.count))
            *chosen = id;
    }
    return *chosen ||
           fail_with_processes(timeline, options->process ? options->process : text_decimal(options->pid, 0).text, err);
}

static bool has_markers(const struct timeline *timeline)
{
    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_MARKER && timeline_track(timeline, span->track)->kind != TRACK_LOG)
            return true;
    }
    return false;
}

static bool require_new(const struct source *sources, const struct trace_identity *identities, size_t last,
                        struct error *err)
{
    for (size_t i = 0; i < last; i++) {
        if (identities[i].size == identities[last].size && identities[i].digest == identities[last].digest)
            return error_set(err, "%s and %s are the same trace: name it once", sources[i].path, sources[last].path);
    }
    return true;
}

static bool read_sources(struct source *sources, size_t count, const struct load_options *options, struct error *err)
{
    struct trace_identity *identities = xcalloc(count, sizeof(*identities));
    struct etw_schemas schemas = {0};
    struct import_options import = {&schemas, strings_array(&options->providers),
                                    .hidden_texts = options->hidden_texts};
    bool ok = true;

    /* Of several traces, it is not known what a time means until all have been read and aligned. */
    if (count == 1)
        import.selection =
            (struct import_selection){time_max(options->from, 0), time_max(options->to, 0), is_wanted_process, options};
    ARRAY_EACH (path, &options->manifests)
        ok = ok && etw_schemas_load_manifest(&schemas, *path, err);
    for (size_t i = 0; ok && i < count; i++) {
        ok = import_trace(&sources[i].timeline, sources[i].path, &import, &identities[i], err) &&
             require_new(sources, identities, i, err);
        sources[i].is_recording = identities[i].is_recording;
    }
    etw_schemas_free(&schemas);
    free(identities);
    return ok;
}

static bool combine(struct timeline *timeline, struct source *sources, size_t count, struct error *err)
{
    if (count == 1) {
        *timeline = sources->timeline;
        timeline_init(&sources->timeline);
        return true;
    }
    if (!merge_can_identify(sources, count, err) || !merge_align(timeline, sources, count, err))
        return false;
    merge_append(timeline, sources, count);
    return true;
}

/* A log is of all the processes of a Wine prefix, so it may serve several recordings. One is enough. */
static bool attach_log(struct source *sources, size_t count, const char *path, const struct load_options *options,
                       struct error *err)
{
    struct error mismatch = {0};
    bool is_attached = false;

    for (struct source *source = sources; source < sources + count; source++) {
        struct wine_log_job job = {.path = path, .recording_path = source->path, .is_shared = options->hidden_texts};
        struct error reason = {0};

        if (!source->is_recording)
            continue;
        if (wine_log_attach(&source->timeline, &job, &reason))
            is_attached = true;
        else if (job.is_other_run)
            mismatch = reason;
        else
            return error_set(err, "%s", reason.text);
    }
    if (!is_attached && error_is_set(&mismatch))
        return error_set(err, "%s", mismatch.text);
    return is_attached ||
           error_set(err, "%s is a log of Wine or Proton, which has no frames: name a recording of that run too", path);
}

/* `*log` is set to the path that is no trace, if there is one. */
static bool list_sources(struct source *sources, size_t *listed, const char **log, const char *const *paths,
                         size_t count, const struct load_options *options, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        int64_t offset = i && i <= options->offsets.count ? options->offsets.items[i - 1] : TIME_UNKNOWN;

        if (!wine_log_recognises(paths[i])) {
            if (offset != TIME_UNKNOWN && *log == paths[0])
                return error_set(err, "--offset counts from the first trace, so name the log %s after it", *log);
            sources[*listed] = (struct source){.path = paths[i], .offset = offset};
            timeline_init(&sources[(*listed)++].timeline);
        } else if (*log) {
            return error_set(err, "%s and %s are both logs, and a run has one", *log, paths[i]);
        } else if (offset != TIME_UNKNOWN) {
            return error_set(err, "%s is on the recording's clock, so its --offset must be auto", paths[i]);
        } else {
            *log = paths[i];
        }
    }
    return true;
}

bool traces_read(struct timeline *timeline, const char *const *paths, size_t count, const struct load_options *options,
                 struct error *err)
{
    struct source *sources = xcalloc(count, sizeof(*sources));
    const char *log = NULL;
    size_t listed = 0;

    timeline_init(timeline);
    bool ok = list_sources(sources, &listed, &log, paths, count, options, err) &&
              read_sources(sources, listed, options, err) && (!log || attach_log(sources, listed, log, options, err)) &&
              combine(timeline, sources, listed, err);
    for (size_t i = 0; i < listed; i++)
        timeline_free(&sources[i].timeline);
    free(sources);
    if (!ok)
        return false;
    if (options->clean_texts)
        options->clean_texts(timeline);
    timeline_finish(timeline);
    if (options->providers.count && !has_markers(timeline))
        notes_add(&timeline->notes, NOTE(&unknown_provider));
    return true;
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

bool traces_load(struct loaded_traces *traces, const char *const *paths, size_t count,
                 const struct load_options *options, struct error *err)
{
    struct analysis_options chosen = {
        .min_stall = options->min_stall, .range = ALL_TIME, .swap_chain = min_u64(options->swap_chain, UINT32_MAX)};
    struct timeline *timeline = &traces->timeline;

    *traces = (struct loaded_traces){0};
    traces->is_read = traces_read(timeline, paths, count, options, err);
    if (!traces->is_read || !choose_process(timeline, options, &chosen.process, err))
        return false;
    if (options->from > timeline->end - timeline->start)
        return error_set(err, "--from is past the trace's end, which is at %.3f ms",
                         time_ms(timeline->end - timeline->start));

    chosen.range.start = options->from == TIME_UNKNOWN ? timeline->loaded_at : timeline->start + options->from;
    if (options->to != TIME_UNKNOWN)
        chosen.range.end = time_min(timeline->start + options->to, TIME_LIMIT);
    return analysis_run(&traces->analysis, timeline, &chosen, err) && require_swap_chain(&traces->analysis, err);
}

void traces_free(struct loaded_traces *traces)
{
    analysis_free(&traces->analysis);
    timeline_free(&traces->timeline);
}

void load_options_free(struct load_options *options)
{
    strings_free(&options->manifests);
    strings_free(&options->providers);
    array_free(&options->offsets);
}
