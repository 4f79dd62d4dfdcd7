#include "render/diff/json.h"

#include "render/estimate.h"
#include "base/text.h"
#include "render/diff/gates.h"
#include "render/diff/counters.h"
#include "render/diff/images.h"
#include "render/diff/pacing.h"
#include "render/diff/memory.h"
#include "render/diff/ranking.h"
#include "render/diff/sentences.h"
#include "render/diff/work.h"
#include "render/machine.h"
#include "render/note.h"
#include "render/pacing.h"
#include "render/pipelines.h"
#include "render/sentences.h"

#include <math.h>
#include <string.h>

#define MS (1.0 / NS_PER_MS)

struct writer {
    struct json *json;
    const struct comparison *comparison;
    enum path_form paths;
    struct buffer text;
};

static void put_figure(struct json *json, const char *key, const struct figure *figure, double unit)
{
    if (isnan(figure->a.value)) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    estimate_write_json(json, "a", "a_interval", figure->a, unit);
    estimate_write_json(json, "b", "b_interval", figure->b, unit);
    estimate_write_json(json, "delta", "interval", figure->delta, unit);
    json_number(json, "noise", estimate_margin(figure->delta) * unit);
    json_number(json, "a_noise", estimate_margin(figure->a) * unit);
    json_number(json, "b_noise", estimate_margin(figure->b) * unit);
    json_text(json, "verdict", outcome_name(figure->verdict));
    json_close_object(json);
}

static void put_text(struct writer *writer, const char *key)
{
    const char *text = buffer_text(&writer->text);

    json_text(writer->json, key, *text ? text + (*text == ' ') : NULL);
    writer->text.count = 0;
}

static void put_path(struct writer *writer, const char *key, const char *path)
{
    json_text(writer->json, key, redact_path(path, writer->paths));
}

static void put_run(struct writer *writer, const struct run *run)
{
    struct json *json = writer->json;

    json_open_object(json, NULL);
    json_open_array(json, "files");
    ARRAY_EACH (path, &run->paths)
        put_path(writer, NULL, *path);
    json_close_array(json);
    json_uint(json, "pid", run->pid);
    json_text(json, "process", run->process);
    json_uint(json, "swap_chain", run->swap_chain);
    json_uint(json, "frames", run->kept.count);
    json_uint(json, "warm_up_frames", run->kept.items[0]);
    json_number(json, "from_ms", time_ms(run->frames.items[run->kept.items[0]].time.start - run->origin));
    json_number(json, "to_ms", time_ms(run->frames.items[*array_last(&run->kept)].time.end - run->origin));
    json_text(json, "bottleneck", time_use_name(run->bottleneck));
    json_open_array(json, "left_out");
    ARRAY_EACH (phase, &run->left_out)
        phase_write_json(json, phase, run->origin);
    json_close_array(json);
    json_close_object(json);
}

static void put_side(struct writer *writer, const char *key, const struct side *side)
{
    json_open_object(writer->json, key);
    put_path(writer, "path", side->path);
    side_describe(side, &writer->text);
    put_text(writer, "choice");
    machine_write_json(writer->json, machine_of_run(side->runs.items));
    translation_write_json(writer->json, &side->translation);
    patterns_write_json(writer->json, side->patterns);
    json_open_array(writer->json, "runs");
    ARRAY_EACH (run, &side->runs)
        put_run(writer, run);
    json_close_array(writer->json);
    json_close_object(writer->json);
}

static void put_setup(struct writer *writer)
{
    struct json *json = writer->json;

    json_open_array(json, "setup");
    ARRAY_EACH (difference, &writer->comparison->setup) {
        json_open_object(json, NULL);
        json_text(json, "key", difference->key);
        json_text(json, "a", redact_setting(difference->key, difference->values[0], &writer->text));
        json_text(json, "b", redact_setting(difference->key, difference->values[1], &writer->text));
        writer->text.count = 0;
        json_bool(json, "minor", difference->is_minor);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_if_known(const struct writer *writer, const char *key, uint32_t text)
{
    if (text)
        json_text(writer->json, key, causes_text(&writer->comparison->causes, text));
}

static void put_place(const struct writer *writer, const struct row *row)
{
    put_if_known(writer, "thread", row->thread);
    put_if_known(writer, "module", row->module);
    put_if_known(writer, "function", row->function);
    if (!row->function_count)
        return;
    json_open_array(writer->json, "functions");
    for (const struct function_change *change = row->functions; change < row->functions + row->function_count;
         change++) {
        json_open_object(writer->json, NULL);
        put_if_known(writer, "module", change->module);
        put_if_known(writer, "function", change->function);
        json_number(writer->json, "delta_ms", change->delta * MS);
        json_close_object(writer->json);
    }
    json_close_array(writer->json);
}

static void put_pipelines(struct json *json, const struct pipeline_list *list, bool is_ranked)
{
    json_open_array(json, "pipelines");
    ARRAY_EACH (pipeline, &list->all) {
        json_open_object(json, NULL);
        pipeline_write_json(json, pipeline->name);
        put_figure(json, "own_ms", &pipeline->own, MS);
        if (is_ranked)
            json_bool(json, "stands_out", pipeline->stands_out);
        json_close_object(json);
    }
    json_close_array(json);
    json_bool(json, "pipelines_complete", !list->lacks_some);
}

static void put_ranking(struct writer *writer)
{
    const struct pipeline_ranking *ranking = &writer->comparison->ranking;
    struct json *json = writer->json;

    if (!ranking->pass) {
        json_text(json, "ranking", NULL);
        return;
    }
    json_open_object(json, "ranking");
    json_text(json, "pass", ranking->pass);
    ranking_describe(writer->comparison, &writer->text);
    put_text(writer, "text");
    json_open_array(json, "shaders");
    ARRAY_EACH (shader, &ranking->shaders)
        shader_write_json(json, *shader);
    json_close_array(json);
    json_bool(json, "shared", ranking->is_shared);
    put_pipelines(json, &ranking->pipelines, true);
    json_close_object(json);
}

static void put_cause(struct writer *writer, const struct row *row)
{
    const struct comparison *comparison = writer->comparison;
    struct json *json = writer->json;

    json_text(json, "where", where_name(cause_where(&comparison->causes, row->cause)));
    json_text(json, "layer", owner_name(causes_get(&comparison->causes, row->cause)->owner));
    estimate_write_json(json, "delta_ms", "interval_ms", row->effect, MS);
    json_number(json, "noise_ms", estimate_margin(row->effect) * MS);
    cause_describe_label(&comparison->causes, row->cause, &writer->text);
    put_text(writer, "label");
    row_describe_overlap(comparison, row, &writer->text);
    put_text(writer, "overlap_text");
    cause_describe_parents(&comparison->causes, row->cause, &writer->text);
    buffer_add_text(&writer->text, causes_text(&comparison->causes, row->call));
    put_text(writer, "within");
    put_place(writer, row);
    if (row->pipelines.all.count || row->pipelines.lacks_some)
        put_pipelines(json, &row->pipelines, false);
    json_bool(json, "inferred", causes_get(&comparison->causes, row->cause)->inferred);
    json_bool(json, "minor", !row_matters(comparison, row));
    json_bool(json, "hidden", row_is_hidden(comparison, row));
    if (isnan(row->excess.value))
        return;
    json_bool(json, "stands_out", row->stands_out);
    estimate_write_json(json, "beyond_common_ms", "beyond_common_interval_ms", row->excess, MS);
}

static void put_rows(struct writer *writer, const char *key, const row_list *rows)
{
    const struct causes *causes = &writer->comparison->causes;
    struct json *json = writer->json;

    json_open_array(json, key);
    ARRAY_EACH (row, rows) {
        const struct cause *cause = causes_get(causes, row->cause);
        json_open_object(json, NULL);
        json_text(json, "name", causes_text(causes, cause->name));
        if (rows == &writer->comparison->rows)
            put_cause(writer, row);
        json_text(json, "detail", cause->detail ? causes_text(causes, cause->detail) : NULL);
        put_figure(json, "own_ms", &row->own, MS);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_pairs(const struct writer *writer)
{
    const struct causes *causes = &writer->comparison->causes;
    struct json *json = writer->json;

    json_open_array(json, "frames");
    ARRAY_EACH (pair, &writer->comparison->pairs) {
        json_open_object(json, NULL);
        json_uint(json, "frame", pair->number);
        json_number(json, "a_ms", pair->times[0] * MS);
        json_number(json, "b_ms", pair->times[1] * MS);
        json_text(json, "submission",
                  pair->submission ? causes_text(causes, causes_get(causes, pair->submission)->name) : NULL);
        json_number(json, "submission_delta_ms", pair->submission ? pair->submission_delta * MS : NAN);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_sensors(struct writer *writer)
{
    struct json *json = writer->json;

    json_open_array(json, "sensors");
    ARRAY_EACH (sensor, &writer->comparison->sensors) {
        json_open_object(json, NULL);
        json_text(json, "name", sensor->name);
        json_text(json, "unit", sensor->unit);
        json_number(json, "a", sensor->means[0]);
        json_number(json, "b", sensor->means[1]);
        json_bool(json, "differs", sensor->differs);
        json_close_object(json);
    }
    json_close_array(json);
    comparison_describe_sensors(writer->comparison, &writer->text);
    put_text(writer, "sensors_text");
    counter_changes_write_json(json, writer->comparison);
    comparison_describe_counters(writer->comparison, &writer->text);
    put_text(writer, "counters_text");
}

static void put_notes(const struct writer *writer)
{
    struct notes all = {0};

    notes_add_all(&all, &writer->comparison->warnings);
    notes_add_all(&all, &writer->comparison->notes);
    notes_write_json(writer->json, "notes", &all, writer->paths);
    notes_free(&all);
}

static void put_verdict(struct writer *writer)
{
    const struct comparison *comparison = writer->comparison;
    struct json *json = writer->json;

    json_text(json, "verdict", outcome_name(comparison->verdict));
    json_bool(json, "conclusive", comparison->is_conclusive);
    estimate_write_json(json, "percent", "percent_interval", comparison->percent, 1);
    json_number(json, "threshold", comparison->options.threshold);
    json_number(json, "more_runs", comparison->more_runs ? (double)comparison->more_runs : NAN);
    comparison_describe_headline(comparison, &writer->text);
    put_text(writer, "headline");
    comparison_describe_verdict(comparison, writer->paths, &writer->text);
    put_text(writer, "summary");
    comparison_describe_findings(comparison, writer->paths, &writer->text);
    put_text(writer, "findings_text");
    comparison_describe_advice(comparison, &writer->text);
    put_text(writer, "advice_text");
    notes_write_json(json, "warnings", &comparison->warnings, writer->paths);
    layers_write_json(json, comparison->layers);
    comparison_describe_layers(comparison, &writer->text);
    put_text(writer, "layers_text");
    json_text(json, "method", comparison->is_paired ? "paired" : "distribution");
    json_text(json, "measure", comparison->measure == MEASURE_BUSY ? "busy" : "frame");
    comparison_describe_method(comparison, &writer->text);
    put_text(writer, "method_text");
    json_uint(json, "paired_submissions", comparison->paired_submissions);
}

void diff_json_write(struct json *json, const char *key, const struct comparison *comparison, enum path_form paths)
{
    struct writer writer = {json, comparison, paths};

    json_open_object(json, key);
    put_verdict(&writer);
    pacing_write_changes(json, comparison);
    gates_write_json(json, comparison);
    work_write_json(json, comparison);
    if (comparison->images)
        images_write_json(json, comparison->images);
    put_side(&writer, "a", &comparison->sides[0]);
    put_side(&writer, "b", &comparison->sides[1]);
    put_setup(&writer);
    for (enum figure_id id = 0; id < FIGURES; id++) {
        if (id != FIGURE_MEASURED || comparison->measure == MEASURE_BUSY)
            put_figure(json, figure_kinds[id].key, comparison_figure(comparison, id), figure_kinds[id].unit);
    }
    put_rows(&writer, "causes", &comparison->rows);
    estimate_write_json(json, "unexplained_ms", "unexplained_interval_ms", comparison->unexplained, MS);
    json_number(json, "unexplained_noise_ms", estimate_margin(comparison->unexplained) * MS);
    estimate_write_json(json, "common_factor", "common_factor_interval", comparison->common_factor, 1);
    comparison_describe_common(comparison, &writer.text);
    put_text(&writer, "common_text");
    comparison_describe_memory(comparison, &writer.text);
    put_text(&writer, "memory_pressure");
    memory_diff_write_json(json, comparison);
    comparison_describe_commands(comparison, &writer.text);
    put_text(&writer, "commands_text");
    put_ranking(&writer);
    put_rows(&writer, "pipelines", &comparison->pipelines);
    put_rows(&writer, "submissions", &comparison->submissions);
    put_pairs(&writer);
    put_sensors(&writer);
    put_notes(&writer);
    json_close_object(json);
    array_free(&writer.text);
}

bool diff_json_is_own(const char *start, size_t size)
{
    (void)size;
    return text_starts_with(start, "{\n  \"verdict\"") && strstr(start, "\"percent_interval\"");
}
