/* What a page says of its timeline, as JSON. */
#include "base/json.h"
#include "render/base64.h"
#include "render/counters.h"
#include "render/log.h"
#include "render/memory.h"
#include "render/note.h"
#include "render/pacing.h"
#include "render/page/data.h"
#include "render/sentences.h"

#define FIGURE_ROWS 30

_Static_assert(SPAN_KINDS == 24 && SPAN_WORK == 20 && SPAN_UNTIMED == 64 && TRACK_LOG == 5 && LAYER_COUNT == 4 &&
                   LAYER_SCHEDULE == 3 && CODE_LIBRARY == 6 && OWNERS == 8 && OWNER_GPU == 6,
               "viewer/common/kinds.js has the same numbers");

static void put_moment(struct json *json, const char *key, const struct timeline *timeline, int64_t time)
{
    json_number(json, key, (double)(time - timeline->start));
}

static void put_tracks(struct json *json, const struct page_data *data)
{
    const struct timeline *timeline = data->analysis->timeline;

    json_open_array(json, "processes");
    ARRAY_EACH (process, &timeline->processes) {
        bool is_shown = data->shows_process[process - timeline->processes.items + 1];
        json_open_object(json, NULL);
        json_uint(json, "pid", is_shown ? process->pid : 0);
        json_text(json, "name", is_shown ? timeline_text(timeline, process->name) : "");
        json_close_object(json);
    }
    json_close_array(json);

    json_open_array(json, "tracks");
    ARRAY_EACH (id, &data->tracks) {
        const struct track *track = timeline_track(timeline, *id);
        json_open_object(json, NULL);
        json_uint(json, "kind", track->kind);
        json_uint(json, "process", track->process);
        json_text(json, "title", timeline_track_title(timeline, *id).text);
        if (track->kind == TRACK_THREAD)
            json_uint(json, "tid", track_thread_id(track));
        json_text(json, "unit", track->kind == TRACK_COUNTER ? timeline_text(timeline, track->label) : "");
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_frames(struct json *json, const struct timeline *timeline, const struct process_summary *summary)
{
    json_uint(json, "frames", summary->frame_count);
    json_uint(json, "timedFrames", summary->frames.count);
    json_number(json, "mean", summary->frame_time.mean);
    json_number(json, "median", summary->frame_time.median);
    json_number(json, "p99", summary->frame_time.p99);
    json_uint(json, "worstFrame", summary->worst_frame);
    json_uint(json, "typicalFrame", summary->typical_frame);
    json_bool(json, "gpuEstimated", summary->gpu_from_load);
    json_open_array(json, "layers");
    for (enum owner owner = 0; owner < OWNERS; owner++)
        json_number(json, NULL, summary->layers[owner]);
    json_close_array(json);
    json_open_array(json, "phases");
    ARRAY_EACH (phase, &summary->phases)
        phase_write_json(json, phase, timeline->start);
    json_close_array(json);
}

/* Parts of `report` that the timeline does not draw. */
static void put_figures(struct json *json, const struct analysis *analysis, const struct process_summary *summary,
                        struct buffer *text)
{
    struct document document = {.blocks = json};

    text->count = 0;
    pacing_describe_faults(summary, text);
    memory_describe_faults(analysis, summary, text);
    json_text(json, "faults", buffer_text(text));
    json_open_array(json, "figures");
    pacing_write_text(&document, summary);
    counters_write_text(&document, analysis->timeline, summary, FIGURE_ROWS);
    log_write_text(&document, analysis->timeline, &summary->log, FIGURE_ROWS);
    memory_write_text(&document, analysis, summary, FIGURE_ROWS);
    json_close_array(json);
}

static void put_summaries(struct json *json, const struct page_data *data, struct buffer *text)
{
    const struct analysis *analysis = data->analysis;
    const struct timeline *timeline = analysis->timeline;

    json_open_array(json, "summaries");
    ARRAY_EACH (index, &data->summaries) {
        const struct process_summary *summary = &analysis->processes.items[*index];
        json_open_object(json, NULL);
        json_uint(json, "process", summary->process);
        put_frames(json, timeline, summary);
        json_bool(json, "sampled", summary->sampled);
        json_bool(json, "hasRate", !summary->has_no_rate);
        json_text(json, "bottleneck", time_use_name(summary->bottleneck));
        text->count = 0;
        bottleneck_describe(analysis, summary, text);
        json_text(json, "verdict", buffer_text(text));
        if (!data->choice.process)
            put_figures(json, analysis, summary, text);
        json_open_object(json, "setup");
        ARRAY_EACH (setting, &timeline_process(timeline, summary->process)->settings) {
            const char *key = timeline_text(timeline, setting->key);
            json_text(json, key, redact_setting(key, timeline_text(timeline, setting->value), text));
        }
        json_close_object(json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_stalls(struct json *json, const struct page_data *data, struct buffer *text)
{
    const struct analysis *analysis = data->analysis;
    span_ids chain = {0};

    json_uint(json, "stallCount", analysis->stalls.count);
    json_open_array(json, "stalls");
    ARRAY_EACH (index, &data->stalls) {
        const struct stall *stall = &analysis->stalls.items[*index];
        json_open_object(json, NULL);
        put_moment(json, "start", analysis->timeline, stall->time.start);
        put_moment(json, "end", analysis->timeline, stall->time.end);
        json_uint(json, "process", stall->process);
        json_text(json, "kind", stall_kind_name(stall->kind));
        json_bool(json, "loading", stall->is_loading);
        json_uint(json, "group", stall->group);
        json_uint(json, "groupCount", analysis->groups.items[stall->group].count);
        json_uint(json, "groupTotal", analysis->groups.items[stall->group].total);
        text->count = 0;
        stall_describe(analysis, stall, true, text);
        json_text(json, "text", buffer_text(text));
        json_open_array(json, "chain");
        page_data_chain(analysis, stall, &chain);
        ARRAY_EACH (id, &chain)
            json_uint(json, NULL, data->numbers[*id]);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&chain);
}

static void write_facts(FILE *out, const struct page_data *data, const char *title, uint64_t steps)
{
    const struct timeline *timeline = data->analysis->timeline;
    struct json json = {out};
    struct buffer text = {0};

    json_open_object(&json, NULL);
    json_text(&json, "title", title);
    put_moment(&json, "start", timeline, data->range.start);
    put_moment(&json, "end", timeline, data->range.end);
    put_moment(&json, "completeFrom", timeline, time_max(timeline->complete_from, timeline->start));
    json_uint(&json, "clockError", timeline->clock_error);
    json_uint(&json, "events", timeline->events);
    json_uint(&json, "lost", timeline->lost);
    json_uint(&json, "spans", data->span_count);
    json_uint(&json, "cpuSamples", data->cpu_sample_count);
    json_uint(&json, "steps", steps);
    json_open_array(&json, "ranges");
    for (size_t i = 0; i < data->choice.range_count; i++) {
        json_open_object(&json, NULL);
        put_moment(&json, "start", timeline, data->choice.ranges[i].start);
        put_moment(&json, "end", timeline, data->choice.ranges[i].end);
        json_close_object(&json);
    }
    json_close_array(&json);
    notes_write_json(&json, "notes", &timeline->notes, PATHS_SHAREABLE);
    put_tracks(&json, data);
    put_summaries(&json, data, &text);
    put_stalls(&json, data, &text);
    json_close_object(&json);
    array_free(&text);
}

void page_data_write(FILE *out, const struct page_data *data, const char *id, const char *title)
{
    struct buffer bytes = {0};
    uint64_t steps = page_data_encode(data, &bytes);

    fprintf(out, "<script type=\"application/json\" id=\"%s-facts\">", id);
    write_facts(out, data, title, steps);
    fprintf(out, "</script>\n<script type=\"text/plain\" id=\"%s-spans\">", id);
    base64_write(out, &bytes);
    fputs("</script>\n", out);
    array_free(&bytes);
}
