#include "render/diff/gates.h"
#include "render/diff/sentences.h"
#include "render/estimate.h"
#include "render/note.h"
#include "render/sentences.h"
#include "render/trend/cause.h"
#include "render/trend/sentences.h"
#include "render/trend/trend.h"

#include <math.h>
#include <string.h>

#define MS (1.0 / NS_PER_MS)

static const char *const list_keys[CHANGE_KINDS] = {"steps", "drift", "outliers"};

struct writer {
    struct json *json;
    const struct trend_view *view;
    const struct trend *trend;
    struct buffer text;
};

static void put_text(struct writer *writer, const char *key)
{
    json_text(writer->json, key, writer->text.count ? buffer_text(&writer->text) : NULL);
    writer->text.count = 0;
}

static size_t argument_of(const struct writer *writer, size_t build)
{
    return writer->trend->builds.items[build].argument;
}

static void put_shift(const struct writer *writer, const struct shift *shift)
{
    struct quantity kind = quantity_of(shift->figure, writer->trend->measure);
    struct json *json = writer->json;

    json_uint(json, "index", argument_of(writer, shift->at));
    estimate_write_json(json, "percent", "percent_interval", shift->percent, 1);
    json_text(json, "kind", change_kind_name(shift->kind));
    json_text(json, "figure", kind.key);
    json_text(json, "name", writer->trend->builds.items[shift->at].name);
    json_uint(json, "build", shift->at);
    json_uint(json, "from_build", shift->from);
    json_uint(json, "to_build", shift->to);
    if (shift->kind != CHANGE_OUTLIER) {
        json_open_array(json, "index_range");
        json_uint(json, NULL, argument_of(writer, shift->from + (shift->kind == CHANGE_STEP)));
        json_uint(json, NULL, argument_of(writer, shift->to));
        json_close_array(json);
        json_bool(json, "ambiguous", shift->is_ambiguous);
    }
    if (shift->kind == CHANGE_DRIFT)
        json_number(json, "percent_per_build", shift->percent_per_build);
    json_number(json, "before", shift->before * kind.unit);
    json_number(json, "after", shift->after * kind.unit);
}

static void put_shifts(const struct writer *writer, const char *key, const shift_list *shifts)
{
    json_open_array(writer->json, key);
    ARRAY_EACH (shift, shifts) {
        json_open_object(writer->json, NULL);
        put_shift(writer, shift);
        json_close_object(writer->json);
    }
    json_close_array(writer->json);
}

static void put_same_work(struct json *json, const struct comparison *comparison)
{
    if (comparison->same_work == TRISTATE_AUTO)
        json_text(json, "same_work", NULL);
    else
        json_bool(json, "same_work", comparison->same_work == TRISTATE_YES);
}

static void put_causes(struct writer *writer, const struct finding *finding)
{
    const struct causes *causes = &finding->across->causes;
    const struct row *rows[CAUSES_LISTED];
    size_t count = finding_list_causes(finding, rows);
    struct json *json = writer->json;

    json_open_array(json, "causes");
    for (size_t i = 0; i < count; i++) {
        const struct cause *cause = causes_get(causes, rows[i]->cause);
        json_open_object(json, NULL);
        json_text(json, "name", causes_text(causes, cause->name));
        json_text(json, "layer", owner_name(cause->owner));
        estimate_write_json(json, "delta_ms", "interval_ms", rows[i]->effect, MS);
        json_number(json, "noise_ms", estimate_margin(rows[i]->effect) * MS);
        finding_describe_cause(finding, rows[i], &writer->text);
        put_text(writer, "text");
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_comparison(struct writer *writer, const struct finding *finding)
{
    const struct comparison *comparison = finding->across;
    struct json *json = writer->json;

    if (!comparison) {
        json_text(json, "diff", NULL);
        return;
    }
    json_open_object(json, "diff");
    json_text(json, "verdict", outcome_name(comparison->verdict));
    estimate_write_json(json, "percent", "percent_interval", comparison->percent, 1);
    put_same_work(json, comparison);
    finding_describe_comparison(writer->view, finding, &writer->text);
    put_text(writer, "summary");
    layers_write_json(json, comparison->layers);
    comparison_describe_layers(comparison, &writer->text);
    put_text(writer, "layers_text");
    put_causes(writer, finding);
    json_close_object(json);
}

static void put_finding(struct writer *writer, const struct finding *finding)
{
    json_open_object(writer->json, NULL);
    put_shift(writer, &finding->shift);
    finding_describe_title(writer->trend, finding, &writer->text);
    put_text(writer, "title");
    finding_describe(writer->trend, finding, &writer->text);
    put_text(writer, "text");
    finding_describe_setup(writer->trend, finding, &writer->text);
    put_text(writer, "setup_text");
    finding_describe_command(writer->view, finding, &writer->text);
    put_text(writer, "command");
    put_shifts(writer, "with", &finding->companions);
    put_comparison(writer, finding);
    json_close_object(writer->json);
}

/* CHANGE_KINDS stands for all that are of another figure than the measured time. */
static void put_findings(struct writer *writer, const char *key, enum change_kind kind)
{
    json_open_array(writer->json, key);
    ARRAY_EACH (finding, &writer->trend->findings) {
        if ((finding->shift.figure == FIGURE_MEASURED ? finding->shift.kind : CHANGE_KINDS) == kind)
            put_finding(writer, finding);
    }
    json_close_array(writer->json);
}

static void put_setup(struct writer *writer, const struct build *build)
{
    struct json *json = writer->json;

    json_open_array(json, "setup");
    ARRAY_EACH (change, &build->from_previous) {
        json_open_object(json, NULL);
        json_text(json, "key", change->key);
        json_text(json, "from", redact_setting(change->key, change->from, &writer->text));
        json_text(json, "to", redact_setting(change->key, change->to, &writer->text));
        writer->text.count = 0;
        json_close_object(json);
    }
    json_close_array(json);
    build_describe_changes(build, &writer->text);
    put_text(writer, "setup_text");
}

static void put_build(struct writer *writer, const struct build *build)
{
    struct json *json = writer->json;

    json_open_object(json, NULL);
    json_uint(json, "index", build->argument);
    json_text(json, "name", build->name);
    json_text(json, "label", build->is_labelled ? build->name : NULL);
    json_open_array(json, "paths");
    ARRAY_EACH (path, &build->paths) {
        trend_describe_path(writer->view, *path, &writer->text);
        put_text(writer, NULL);
    }
    json_close_array(json);
    json_open_array(json, "runs_ms");
    ARRAY_EACH (time, &build->run_times)
        json_number(json, NULL, *time * MS);
    json_close_array(json);
    json_uint(json, "frames", build->frames);
    json_bool(json, "left_out", build->is_left_out);
    json_bool(json, "other_work", build->does_other_work);
    put_setup(writer, build);
    notes_write_json(json, "warnings", &build->warnings, writer->view->paths);
    json_close_object(json);
}

static void put_course(const struct writer *writer, const struct quantity *kind, const struct course *course)
{
    struct json *json = writer->json;

    json_open_object(json, kind->key);
    json_text(json, "title", kind->title);
    json_text(json, "unit", kind->unit_name);
    json_open_array(json, "builds");
    for (size_t i = 0; i < writer->trend->builds.count; i++) {
        if (isnan(course->values[i].value)) {
            json_text(json, NULL, NULL);
            continue;
        }
        json_open_object(json, NULL);
        estimate_write_json(json, "value", "interval", course->values[i], kind->unit);
        json_number(json, "noise", estimate_margin(course->values[i]) * kind->unit);
        json_number(json, "level", course->levels[i] * kind->unit);
        json_close_object(json);
    }
    json_close_array(json);
    put_shifts(writer, "changes", &course->shifts);
    json_close_object(json);
}

static void put_courses(const struct writer *writer, const char *key, bool of_layers)
{
    json_open_object(writer->json, key);
    for (size_t figure = 0; figure < QUANTITIES; figure++) {
        struct quantity kind = quantity_of(figure, writer->trend->measure);
        if (writer->trend->courses[figure].is_known && (kind.scale == SCALE_LAYER) == of_layers)
            put_course(writer, &kind, &writer->trend->courses[figure]);
    }
    json_close_object(writer->json);
}

static void put_verdict(struct writer *writer)
{
    static const char *const sources[] = {
        [NOISE_ASSUMED] = "assumed", [NOISE_OF_RUNS] = "runs", [NOISE_OF_SERIES] = "series"};
    const struct trend *trend = writer->trend;
    const struct course *course = &trend->courses[FIGURE_MEASURED];
    struct json *json = writer->json;

    json_text(json, "verdict", outcome_name(trend->verdict));
    estimate_write_json(json, "percent", "percent_interval", course->overall, 1);
    json_number(json, "first_level_ms", course->first_level * MS);
    put_same_work(json, trend->ends);
    json_number(json, "threshold", trend->threshold);
    json_text(json, "measure", trend->measure == MEASURE_BUSY ? "busy" : "frame");
    trend_describe_headline(trend, &writer->text);
    put_text(writer, "headline");
    json_open_object(json, "noise");
    json_text(json, "from", sources[course->noise_source]);
    json_number(json, "build_percent", course->noise);
    json_number(json, "run_percent", course->run_noise);
    json_number(json, "least_step_percent", course->least_seen);
    json_close_object(json);
    trend_describe_method(trend, &writer->text);
    put_text(writer, "method_text");
    notes_write_json(json, "notes", &trend->notes, writer->view->paths);
}

void trend_json_write(struct json *json, const char *key, const struct trend_view *view)
{
    struct writer writer = {json, view, view->trend};

    json_open_object(json, key);
    put_verdict(&writer);
    gates_write_json(json, &view->trend->judged);
    for (enum change_kind kind = 0; kind < CHANGE_KINDS; kind++)
        put_findings(&writer, list_keys[kind], kind);
    put_findings(&writer, "other_changes", CHANGE_KINDS);
    json_open_array(json, "builds");
    ARRAY_EACH (build, &view->trend->builds)
        put_build(&writer, build);
    json_close_array(json);
    put_courses(&writer, "figures", false);
    put_courses(&writer, "layers_ms", true);
    json_close_object(json);
    array_free(&writer.text);
}

bool trend_json_is_own(const char *start, size_t size)
{
    (void)size;
    return text_starts_with(start, "{\n  \"verdict\"") && strstr(start, "\"first_level_ms\"");
}
