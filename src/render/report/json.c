#include "analysis/graph/graph.h"
#include "analysis/pipelines.h"
#include "analysis/usage.h"
#include "base/json.h"
#include "render/counters.h"
#include "render/log.h"
#include "render/machine.h"
#include "render/memory.h"
#include "render/note.h"
#include "render/pacing.h"
#include "render/pipelines.h"
#include "render/report/report.h"
#include "render/sentences.h"

#include <math.h>

struct printer {
    struct json json;
    const struct analysis *analysis;
    const struct timeline *timeline;
    struct buffer text;
    struct submitted_work work; /* if markers are listed */
};

static void put_ms(struct printer *printer, const char *key, double ns)
{
    json_number(&printer->json, key, ns / NS_PER_MS);
}

static void put_moment(struct printer *printer, const char *key, int64_t time)
{
    put_ms(printer, key, (double)(time - printer->timeline->start));
}

static void put_name(struct printer *printer, const char *key, uint32_t name)
{
    json_text(&printer->json, key, timeline_text(printer->timeline, name));
}

static void put_time(struct printer *printer, const struct named_time *time, const char *mean_key)
{
    struct json *json = &printer->json;

    put_name(printer, "name", time->name);
    if (time->other)
        put_name(printer, "until", time->other);
    if (time->key) {
        json_bool(json, "inferred", true);
        put_name(printer, "key", time->key);
        put_name(printer, "detail", time->detail);
    }
    json_uint(json, "count", time->count);
    put_ms(printer, mean_key, time->count ? (double)time->total / (double)time->count : 0);
    put_ms(printer, "total_ms", (double)time->total);
    if (time->loading)
        put_ms(printer, "loading_ms", (double)time->loading);
    if (time->is_estimated)
        json_bool(json, "estimated", true);
}

static void put_times(struct printer *printer, const char *key, const named_times *times, const char *mean_key)
{
    json_open_array(&printer->json, key);
    ARRAY_EACH (time, times) {
        json_open_object(&printer->json, NULL);
        put_time(printer, time, mean_key);
        json_close_object(&printer->json);
    }
    json_close_array(&printer->json);
}

/* Those of the pass at `*next`, which it moves past them. */
static void put_pass_pipelines(struct printer *printer, const pass_pipelines *all, size_t *next)
{
    struct json *json = &printer->json;
    bool is_complete = true;

    json_open_array(json, "pipelines");
    for (uint32_t pass = all->items[*next].pass; *next < all->count && all->items[*next].pass == pass; ++*next) {
        const struct pass_pipeline *pipeline = &all->items[*next];
        if (!pipeline->name) {
            is_complete = false;
            continue;
        }
        json_open_object(json, NULL);
        pipeline_write_json(json, timeline_text(printer->timeline, pipeline->name));
        if (pipeline->is_timed) {
            json_uint(json, "count", pipeline->calls);
            put_ms(printer, "total_ms", (double)pipeline->total);
        }
        json_close_object(json);
    }
    json_close_array(json);
    json_bool(json, "pipelines_complete", is_complete);
}

static void put_passes(struct printer *printer, const struct process_summary *summary)
{
    pass_pipelines pipelines = pass_pipelines_find(printer->analysis, summary);
    size_t next = 0;

    json_open_array(&printer->json, "passes");
    for (size_t i = 0; i < summary->passes.count; i++) {
        json_open_object(&printer->json, NULL);
        put_time(printer, &summary->passes.items[i], "gpu_ms");
        if (next < pipelines.count && pipelines.items[next].pass == i)
            put_pass_pipelines(printer, &pipelines, &next);
        json_close_object(&printer->json);
    }
    json_close_array(&printer->json);
    array_free(&pipelines);
}

static void put_code(struct printer *printer, uint32_t module, uint32_t function)
{
    put_name(printer, "module", module);
    if (function)
        put_name(printer, "function", function);
}

static void put_site(struct printer *printer, uint32_t id)
{
    if (id)
        put_code(printer, timeline_site(printer->timeline, id)->module, timeline_site(printer->timeline, id)->function);
}

/* With `all`, each has its share of so many samples in place of its time. */
static void put_code_times(struct printer *printer, const char *key, const code_times *times, uint64_t all)
{
    struct json *json = &printer->json;

    json_open_array(json, key);
    ARRAY_EACH (time, times) {
        json_open_object(json, NULL);
        put_code(printer, time->module, time->function);
        json_text(json, "layer", owner_name(time->owner));
        json_uint(json, "samples", time->samples);
        if (time->spins)
            json_bool(json, "spins", true);
        if (all)
            json_number(json, "percent", 100 * (double)time->samples / (double)all);
        else
            put_ms(printer, "ms", time->time);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_event(struct printer *printer, const struct frame_event *event)
{
    const struct span *span = event->span;
    struct json *json = &printer->json;

    json_open_object(json, NULL);
    json_text(json, "kind",
              span->kind == SPAN_MARKER    ? "marker"
              : span->kind == SPAN_SUBMIT  ? "submit"
              : span->kind == SPAN_PRESENT ? "present"
                                           : "call");
    put_name(printer, "name", span->name);
    put_moment(printer, "start_ms", span->start);
    put_ms(printer, "ms", (double)(span->end - span->start));
    json_uint(json, "depth", event->depth);
    if (span->detail)
        put_name(printer, "detail", span->detail);
    if (event->gap != TIME_UNKNOWN)
        put_ms(printer, "gap_ms", (double)event->gap);
    if (event->gpu.start != TIME_UNKNOWN) {
        put_moment(printer, "gpu_start_ms", event->gpu.start);
        put_ms(printer, "gpu_ms", (double)interval_length(event->gpu));
    }
    json_close_object(json);
}

static void put_marked_frames(struct printer *printer, const struct process_summary *summary,
                              struct marker_choice choice)
{
    struct json *json = &printer->json;
    frame_windows windows = {0};
    frame_events events = {0};
    size_t end;

    frame_windows_find(&windows, printer->analysis, summary);
    json_open_array(json, "marked_frames");
    for (size_t i = marker_choice_apply(choice, summary, &windows, &end); i < end; i++) {
        json_open_object(json, NULL);
        json_uint(json, "frame", i + 1);
        json_open_array(json, "events");
        frame_events_list(&events, printer->analysis, &printer->work, summary->thread, windows.items[i].time);
        ARRAY_EACH (event, &events)
            put_event(printer, event);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&events);
    array_free(&windows);
}

static void put_frames(struct printer *printer, const struct process_summary *summary)
{
    struct json *json = &printer->json;

    json_uint(json, "frames", summary->frame_count);
    json_uint(json, "generated_frames", summary->generated_frames);
    json_bool(json, "sampled", summary->sampled);
    json_uint(json, "swap_chain", summary->swap_chains ? summary->swap_chain : 0);
    json_uint(json, "swap_chains", summary->swap_chains);
    json_open_object(json, "frame_ms");
    put_ms(printer, "mean", summary->has_no_rate ? NAN : summary->frame_time.mean);
    put_ms(printer, "median", summary->has_no_rate ? NAN : summary->frame_time.median);
    put_ms(printer, "p99", summary->sampled ? NAN : summary->frame_time.p99);
    put_ms(printer, "worst", summary->sampled ? NAN : summary->frame_time.worst);
    json_close_object(json);
    if (summary->frames.count && !summary->has_no_rate)
        layers_write_json(json, summary->layers);

    json_text(json, "bottleneck", time_use_name(summary->bottleneck));
    printer->text.count = 0;
    bottleneck_describe(printer->analysis, summary, &printer->text);
    json_text(json, "verdict", buffer_text(&printer->text));
    notes_write_json(json, "warnings", &summary->warnings, PATHS_WHOLE);
    if (summary->gpu_from_load)
        json_bool(json, "gpu_busy_estimated", true);
    if (summary->mean_gpu_busy >= 0)
        put_ms(printer, "gpu_busy_ms", summary->mean_gpu_busy);
    if (timeline_process(printer->timeline, summary->process)->shows_waits && summary->frames.count) {
        put_ms(printer, "cpu_busy_ms", summary->mean_use[USE_CPU] - summary->mean_idle);
        json_open_object(json, "time_ms");
        for (enum time_use use = 0; use < USE_COUNT; use++)
            put_ms(printer, time_use_name(use), summary->mean_use[use]);
        json_close_object(json);
    }
}

static void put_phases_and_hitches(struct printer *printer, const struct process_summary *summary)
{
    const struct causes *causes = &printer->analysis->graph->causes;
    struct json *json = &printer->json;

    json_open_array(json, "phases");
    ARRAY_EACH (phase, &summary->phases)
        phase_write_json(json, phase, printer->timeline->start);
    json_close_array(json);
    json_open_array(json, "hitches");
    ARRAY_EACH (hitch, &summary->hitches) {
        const struct frame *frame = summary->frames.items[hitch->frame].frame;
        const struct cause *cause = hitch->cause ? causes_get(causes, hitch->cause) : NULL;
        json_open_object(json, NULL);
        put_moment(printer, "start_ms", frame->start);
        put_ms(printer, "ms", (double)frame_length(frame));
        json_text(json, "cause", cause ? causes_text(causes, cause->name) : NULL);
        json_text(json, "layer", owner_name(cause ? cause->owner : OWNER_UNKNOWN));
        put_site(printer, hitch->site);
        hitch_write_counters_json(json, printer->timeline, hitch);
        log_write_json(json, printer->timeline, &hitch->log, true);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_process(struct printer *printer, const struct process_summary *summary, struct marker_choice markers)
{
    const struct process *process = timeline_process(printer->timeline, summary->process);
    struct json *json = &printer->json;

    json_open_object(json, NULL);
    json_uint(json, "pid", process->pid);
    put_name(printer, "name", process->name);
    put_frames(printer, summary);
    pacing_write_json(json, summary);
    put_phases_and_hitches(printer, summary);
    put_passes(printer, summary);
    if (summary->pipelines.count)
        put_times(printer, "pipelines", &summary->pipelines, "gpu_ms");
    if (summary->runtime_work.count)
        put_times(printer, "runtime_gpu_work", &summary->runtime_work, "gpu_ms");
    put_times(printer, "calls", &summary->calls, "cpu_ms");
    put_times(printer, "marker_spans", &summary->markers, "cpu_ms");
    if (summary->cpu_samples) {
        json_uint(json, "cpu_samples", summary->cpu_samples);
        put_code_times(printer, "modules", &summary->modules, 0);
        put_code_times(printer, "functions", &summary->functions, 0);
        put_code_times(printer, "all_modules", &summary->all_modules, summary->cpu_samples);
    }
    translation_write_json(json, &summary->translation);
    if (markers.kind != MARKERS_NONE) {
        put_times(printer, "marker_gaps", &summary->gaps, "cpu_ms");
        put_marked_frames(printer, summary, markers);
    }
    json_uint(json, "probable_compiles", summary->compiles.count);
    memory_write_json(json, printer->analysis, summary);
    counters_write_json(json, printer->timeline, summary);
    log_write_json(json, printer->timeline, &summary->log, false);
    machine_write_json(json, machine_of_process(printer->timeline, summary->process));
    json_open_object(json, "setup");
    ARRAY_EACH (setting, &process->settings) {
        const char *key = timeline_text(printer->timeline, setting->key);
        const char *value = setting->value ? timeline_text(printer->timeline, setting->value) : NULL;
        json_text(json, key, redact_setting(key, value, &printer->text));
    }
    json_close_object(json);
    json_close_object(json);
}

static void put_stall(struct printer *printer, const struct stall *stall)
{
    struct json *json = &printer->json;

    json_open_object(json, NULL);
    json_uint(json, "pid", timeline_process(printer->timeline, stall->process)->pid);
    put_moment(printer, "start_ms", stall->time.start);
    put_ms(printer, "ms", (double)interval_length(stall->time));
    json_text(json, "kind", stall_kind_name(stall->kind));
    json_text(json, "reason", stall_reason_name(stall->reason));
    printer->text.count = 0;
    stall_describe(printer->analysis, stall, true, &printer->text);
    json_text(json, "cause", buffer_text(&printer->text));
    put_site(printer, stall->site);
    json_bool(json, "guessed", stall->is_guessed);
    json_bool(json, "loading", stall->is_loading);
    json_open_object(json, "blocked_by");
    if (stall->blocker)
        json_uint(json, "pid", timeline_process(printer->timeline, stall->blocker)->pid);
    else
        json_text(json, "pid", NULL);
    put_name(printer, "name", stall->blocker_name);
    json_close_object(json);
    json_close_object(json);
}

/* Its process, and the name that the page gives its row. */
static void put_track(struct printer *printer, uint32_t track, uint32_t process)
{
    if (process)
        json_uint(&printer->json, "pid", timeline_process(printer->timeline, process)->pid);
    else
        json_text(&printer->json, "pid", NULL);
    json_text(&printer->json, "name", timeline_track_title(printer->timeline, track).text);
}

static void put_engines(struct printer *printer)
{
    engine_usages usages = engine_usages_find(printer->analysis);

    json_open_array(&printer->json, "engines");
    ARRAY_EACH (usage, &usages) {
        json_open_object(&printer->json, NULL);
        put_track(printer, usage->track, usage->process);
        json_uint(&printer->json, "count", usage->count);
        put_ms(printer, "total_ms", (double)usage->total);
        json_close_object(&printer->json);
    }
    json_close_array(&printer->json);
    array_free(&usages);
}

static void put_threads(struct printer *printer)
{
    uint32_t wanted = printer->analysis->options.process;
    struct json *json = &printer->json;

    json_open_array(json, "threads");
    for (uint32_t id = 1; id <= printer->timeline->tracks.count; id++) {
        const struct track *track = timeline_track(printer->timeline, id);
        if (track->kind != TRACK_THREAD || (wanted && track->process != wanted))
            continue;
        struct thread_usage usage = thread_usage_find(printer->analysis, id);
        if (!usage.running && !usage.blocked && !usage.ready && !usage.waiting)
            continue;
        json_open_object(json, NULL);
        put_track(printer, id, track->process);
        json_uint(json, "tid", track_thread_id(track));
        put_ms(printer, "running_ms", (double)usage.running);
        if (usage.is_estimated)
            json_bool(json, "running_estimated", true);
        put_ms(printer, "blocked_ms", (double)usage.blocked);
        put_ms(printer, "ready_ms", (double)usage.ready);
        put_ms(printer, "waits_ms", (double)usage.waiting);
        json_close_object(json);
    }
    json_close_array(json);
}

void report_print_json(const struct analysis *analysis, struct marker_choice markers)
{
    const struct timeline *timeline = analysis->timeline;
    struct printer printer = {{stdout}, analysis, timeline};
    struct json *json = &printer.json;

    if (markers.kind != MARKERS_NONE)
        submitted_work_find(&printer.work, timeline);
    json_open_object(json, NULL);
    json_uint(json, "events", timeline->events);
    json_uint(json, "lost", timeline->lost);
    json_uint(json, "untimed_work", analysis->counts.untimed_work);
    put_moment(&printer, "duration_ms", timeline->end);
    put_moment(&printer, "complete_from_ms", time_max(timeline->complete_from, timeline->start));
    put_ms(&printer, "clock_error_ms", (double)timeline->clock_error);
    put_ms(&printer, "clock_conflict_ms", (double)timeline->clock_conflict);
    json_open_object(json, "counts");
    json_uint(json, "presents", analysis->counts.presents);
    json_uint(json, "gpu_work", analysis->counts.gpu_work);
    json_uint(json, "vsyncs", analysis->counts.vsyncs);
    json_uint(json, "markers", analysis->counts.markers);
    json_close_object(json);

    json_open_array(json, "processes");
    ARRAY_EACH (summary, &analysis->processes)
        put_process(&printer, summary, markers);
    json_close_array(json);
    put_engines(&printer);
    put_threads(&printer);
    json_open_array(json, "stalls");
    ARRAY_EACH (stall, &analysis->stalls)
        put_stall(&printer, stall);
    json_close_array(json);
    notes_write_json(json, "notes", &timeline->notes, PATHS_WHOLE);
    json_close_object(json);
    array_free(&printer.text);
    submitted_work_free(&printer.work);
}
