#include "analysis/analyser.h"

#include "base/limits.h"
#include "base/text.h"

/* A long trace takes more steps without being quadratic. */
#define STEPS_PER_SPAN 100

static void add_summary(struct analyser *analyser, uint32_t process)
{
    struct analysis *analysis = analyser->analysis;

    if (!process || analyser->summary_ids[process])
        return;
    array_add(&analysis->processes,
              (struct process_summary){.process = process, .mean_gpu_busy = -1, .bottleneck = USE_UNKNOWN});
    analyser->summary_ids[process] = analysis->processes.count;
}

static bool is_wanted(const struct analysis *analysis, uint32_t process)
{
    return !analysis->options.process || analysis->options.process == process;
}

static void survey_spans(struct analyser *analyser)
{
    struct analysis *analysis = analyser->analysis;
    struct counts *counts = &analysis->counts;

    ARRAY_EACH (span, &analyser->timeline->spans) {
        analyser->renders[span->track] |=
            span->kind == SPAN_PRESENT || span->kind == SPAN_SUBMIT || span->kind == SPAN_FRAME_MARK;
        if (span_is_graphics_wait(span))
            coverage_add(&analyser->waits[span->track], span_interval(span));
        if (span_layer(span) != LAYER_SCHEDULE && span->kind != SPAN_SIGNAL)
            add_summary(analyser, span->process);
        if (!analyser_in_range(analyser, span->start) || (span->process && !is_wanted(analysis, span->process)))
            continue;
        counts->presents += span->kind == SPAN_PRESENT;
        counts->gpu_work += span->kind == SPAN_WORK && !(span->flags & SPAN_OF_RUNTIME);
        counts->untimed_work += span->kind == SPAN_PACKET && span->flags & SPAN_UNTIMED && span->process &&
                                timeline_process(analyser->timeline, span->process)->times_calls;
        counts->vsyncs += span->kind == SPAN_VSYNC;
        counts->markers +=
            span->kind == SPAN_MARKER && timeline_track(analyser->timeline, span->track)->kind != TRACK_LOG;
    }
}

static void survey(struct analyser *analyser)
{
    const struct timeline *timeline = analyser->timeline;

    survey_spans(analyser);
    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        const struct process *process = timeline_process(timeline, id);
        if (process->frames.count || process->settings.count || process->shows_waits)
            add_summary(analyser, id);
        /* A log's frame stands for a Present even where it tells nothing more of it. */
        ARRAY_EACH (frame, &process->frames)
            analyser->analysis->counts.presents +=
                !frame->present && is_wanted(analyser->analysis, id) && analyser_in_range(analyser, frame->end);
    }
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        enum track_kind kind = timeline_track(timeline, id)->kind;
        coverage_finish(&analyser->waits[id]);
        analyser->has_log |= kind == TRACK_LOG;
        if (kind == TRACK_DISPLAY)
            array_add(&analyser->displays, id);
    }
}

static void summary_free(struct process_summary *summary)
{
    if (summary->context) {
        array_free(&summary->context->frames);
        array_free(&summary->context->firsts);
        free(summary->context);
    }
    array_free(&summary->frames);
    array_free(&summary->firsts);
    array_free(&summary->passes);
    array_free(&summary->pipelines);
    array_free(&summary->engines);
    array_free(&summary->runtime_work);
    array_free(&summary->markers);
    array_free(&summary->gaps);
    array_free(&summary->calls);
    array_free(&summary->groups);
    array_free(&summary->compiles);
    array_free(&summary->phases);
    ARRAY_EACH (hitch, &summary->hitches) {
        array_free(&hitch->log);
        array_free(&hitch->counters);
    }
    array_free(&summary->hitches);
    array_free(&summary->log);
    array_free(&summary->counters);
    array_free(&summary->critical_path);
    array_free(&summary->modules);
    array_free(&summary->functions);
    array_free(&summary->all_modules);
    memory_summary_free(&summary->memory);
    notes_free(&summary->warnings);
}

static int compare_summaries(const void *left, const void *right)
{
    const struct process_summary *a = left, *b = right;
    return a->is_compositor != b->is_compositor ? a->is_compositor - b->is_compositor
                                                : compare_u64(b->frame_count, a->frame_count);
}

/* Other processes were needed to explain the wanted one's stalls. */
static void keep_wanted_summaries(struct analysis *analysis)
{
    size_t kept = 0;

    ARRAY_EACH (summary, &analysis->processes) {
        if (is_wanted(analysis, summary->process))
            analysis->processes.items[kept++] = *summary;
        else
            array_add(&analysis->others, *summary);
    }
    analysis->processes.count = kept;
    array_sort(&analysis->processes, compare_summaries);
    ARRAY_EACH (summary, &analysis->processes)
        analysis->graph->processes[summary->process].summary = summary_in_context(summary);
    ARRAY_EACH (summary, &analysis->others)
        analysis->graph->processes[summary->process].summary = summary_in_context(summary);
}

static bool is_compositor(const char *name)
{
    static const char *const compositors[] = {
        "dwm.exe",     "Xorg",         "X",        "Xwayland",     "gamescope",       "gamescope-wl",
        "gnome-shell", "kwin_wayland", "kwin_x11", "sway",         "Hyprland",        "weston",
        "mutter",      "picom",        "compiz",   "vrcompositor", "vrcompositor.exe"};

    for (size_t i = 0; i < COUNT_OF(compositors); i++) {
        if (text_equal_nocase(name, compositors[i]))
            return true;
    }
    return false;
}

bool analysis_require_budget(const struct analysis *analysis, struct error *err)
{
    return budget_holds(&analysis->budget) ||
           error_set(err,
                     "too many of the trace's waits overlap one another or long stretches of work: explaining them "
                     "would take over %s steps for %s spans. It may be damaged; --from and --to cut it",
                     text_count(analysis->budget.limit).text, text_count(analysis->timeline->spans.count).text);
}

static bool analyse(struct analyser *analyser, struct error *err)
{
    const struct timeline *timeline = analyser->timeline;

    survey(analyser);
    ARRAY_EACH (summary, &analyser->analysis->processes) {
        const struct process *process = timeline_process(timeline, summary->process);
        summary->is_compositor = process->is_compositor || is_compositor(timeline_text(timeline, process->name));
        frames_select(analyser, summary);
        phases_find(summary);
    }
    frames_measure_gpu(analyser);
    totals_add_up(analyser);
    pacing_find(analyser);
    screen_find(analyser);
    analyser->graph = analyser->analysis->graph = graph_create(analyser->analysis, analyser->budget);
    ARRAY_EACH (summary, &analyser->analysis->processes) {
        if (!is_wanted(analyser->analysis, summary->process))
            continue;
        bottleneck_find(analyser, summary);
        layers_find(analyser, summary);
        hitches_find(analyser, summary);
        log_count_warnings(analyser, summary);
        smoothness_find(summary);
        functions_find(analyser, summary);
        translation_count(analyser, summary);
        memory_find(analyser->analysis, summary);
    }
    counters_find(analyser);
    warnings_find(analyser);
    stalls_find(analyser);
    if (!analysis_require_budget(analyser->analysis, err))
        return false;
    stalls_group(analyser);
    keep_wanted_summaries(analyser->analysis);
    return true;
}

bool analysis_run(struct analysis *analysis, const struct timeline *timeline, const struct analysis_options *options,
                  struct error *err)
{
    *analysis = (struct analysis){timeline, *options};
    analysis->budget.limit = STEP_LIMIT + STEPS_PER_SPAN * (timeline->spans.count + timeline->samples);

    struct analyser analyser = {
        .analysis = analysis,
        .timeline = timeline,
        .role_sums = xcalloc(timeline->tracks.count + 1, STEP_GROUPS * sizeof(int64_t)),
        .waits = xcalloc(timeline->tracks.count + 1, sizeof(coverage)),
        .renders = xcalloc(timeline->tracks.count + 1, sizeof(bool)),
        .summary_ids = xcalloc(timeline->processes.count + 1, sizeof(uint32_t)),
        .budget = &analysis->budget,
        .sums = xcalloc(timeline->strings.strings.count + 1, sizeof(int64_t)),
    };

    bool ok = analyse(&analyser, err);

    for (size_t i = 0; i <= timeline->tracks.count; i++)
        array_free(&analyser.waits[i]);
    array_free(&analyser.steps);
    array_free(&analyser.scratch);
    array_free(&analyser.cause_sums);
    array_free(&analyser.displays);
    map_free(&analyser.slow_firsts);
    free(analyser.sums);
    free(analyser.summary_ids);
    free(analyser.renders);
    free(analyser.waits);
    free(analyser.role_sums);
    return ok;
}

void analysis_free(struct analysis *analysis)
{
    ARRAY_EACH (summary, &analysis->processes)
        summary_free(summary);
    ARRAY_EACH (summary, &analysis->others)
        summary_free(summary);
    graph_free(analysis->graph);
    analysis->graph = NULL;
    array_free(&analysis->others);
    array_free(&analysis->processes);
    array_free(&analysis->stalls);
    array_free(&analysis->links);
    array_free(&analysis->groups);
}
