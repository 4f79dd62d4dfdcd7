#include "render/diff/gates.h"

#include "render/estimate.h"
#include "render/diff/work.h"

#include <math.h>

static const char *const result_names[] = {
    [GATE_PASSED] = "passed", [GATE_FAILED] = "failed", [GATE_UNCLEAR] = "unclear"};

static bool is_pass(const struct gate_finding *gate)
{
    return gate->figure_id == FIGURES;
}

static const char *name_of(const struct comparison *comparison, const struct gate_finding *gate)
{
    return is_pass(gate) ? causes_text(&comparison->causes, gate->pass) : figure_kinds[gate->figure_id].gate;
}

static const struct figure_kind *kind_of(const struct gate_finding *gate)
{
    return &figure_kinds[is_pass(gate) ? FIGURE_GPU_BUSY : gate->figure_id];
}

static void describe_values(const struct gate_finding *gate, struct buffer *out)
{
    const struct figure *figure = &gate->figure;
    const struct figure_kind *kind = kind_of(gate);
    struct estimate percent = estimate_percent(figure->delta, figure->a.value);

    buffer_format(out, "B has %.2f %s against A's %.2f, which is ", figure->b.value * kind->unit, kind->unit_name,
                  figure->a.value * kind->unit);
    if (isnan(percent.value))
        buffer_format(out, "%+.2f (%+.2f to %+.2f)", figure->delta.value * kind->unit, figure->delta.low * kind->unit,
                      figure->delta.high * kind->unit);
    else
        buffer_format(out, "%+.1f%% (%+.1f%% to %+.1f%%)", percent.value, percent.low, percent.high);
}

static void describe_withheld(const struct comparison *comparison, struct buffer *out)
{
    size_t named = 0;

    buffer_add_text(out, "the mean is within the limit, but B's pacing is worse. Choose what to judge: --gate mean");
    for (enum figure_id id = 0; id < FIGURES; id++) {
        if (comparison->pacing_worse & FIGURE_BIT(id))
            buffer_format(out, "%s%s", named++ ? ", " : ", or ", figure_kinds[id].gate);
    }
}

static void describe_doubt(const struct comparison *comparison, const struct gate_finding *gate, enum gate_doubt doubt,
                           struct buffer *out)
{
    if (doubt == DOUBT_UNSOUND)
        buffer_add_text(out, "these runs cannot be compared");
    else if (doubt == DOUBT_UNKNOWN && is_pass(gate))
        buffer_add_text(out, "the sides do not both have GPU time in a pass of that name");
    else if (doubt == DOUBT_UNKNOWN && (gate->figure_id == FIGURE_LOW_1 || gate->figure_id == FIGURE_LOW_01))
        buffer_format(out, "it takes %s frames in every run, and no samples",
                      gate->figure_id == FIGURE_LOW_1 ? "100" : "1,000");
    else if (doubt == DOUBT_UNKNOWN)
        buffer_add_text(out, "not every run's trace gives that figure");
    else if (doubt == DOUBT_WORK)
        buffer_add_text(out, work_gate_reason(comparison) ? work_gate_reason(comparison)
                                                          : "A left out work of the capture, so the gate cannot tell");
    else if (doubt == DOUBT_PHASE)
        buffer_add_text(out, "a phase that only one side has is left out, and could turn the result");
    else
        describe_withheld(comparison, out);
}

static void describe_finding(const struct comparison *comparison, const struct gate_finding *gate, double limit,
                             struct buffer *out)
{
    enum gate_doubt doubt;
    enum gate result = gate_judge(comparison, gate, limit, &doubt);

    if (result == GATE_UNCLEAR && doubt != DOUBT_NOISE) {
        describe_doubt(comparison, gate, doubt, out);
        return;
    }
    if (result == GATE_PASSED && gate_slack(gate) > 0 && gate->figure.b.value <= 0) {
        buffer_add_text(out, "B has none");
        return;
    }
    describe_values(gate, out);
    if (result == GATE_UNCLEAR)
        buffer_format(out, ", so these runs cannot tell whether it is above the limit of %g%%", limit);
    else if (result == GATE_FAILED)
        buffer_format(out, ", and above the limit of %g%%", limit);
    else if (gate->figure.delta.high <= gate->figure.a.value * limit / 100)
        buffer_format(out, ", and within the limit of %g%%", limit);
    else
        buffer_format(out, ", and within the %g %s that always pass", gate_slack(gate) * kind_of(gate)->unit,
                      kind_of(gate)->unit_name);
}

void gate_describe(const struct comparison *comparison, const struct gate_finding *gate, double limit,
                   struct buffer *out)
{
    static const char *const verbs[] = {
        [GATE_PASSED] = "passes", [GATE_FAILED] = "fails", [GATE_UNCLEAR] = "cannot tell"};
    enum gate_doubt doubt;

    buffer_format(out, "The gate on %s%.200s %s: ", is_pass(gate) ? "the pass " : "", name_of(comparison, gate),
                  verbs[gate_judge(comparison, gate, limit, &doubt)]);
    describe_finding(comparison, gate, limit, out);
}

void gates_write_text(struct document *document, const struct comparison *comparison)
{
    double limit = comparison->options.gates.limit;
    struct buffer text = {0};

    if (isnan(limit))
        return;
    document_heading(document, "Gates");
    ARRAY_EACH (gate, &comparison->gates) {
        text.count = 0;
        gate_describe(comparison, gate, limit, &text);
        buffer_add_text(&text, ".");
        document_item(document, buffer_text(&text));
    }
    array_free(&text);
}

static void put_gate(struct json *json, const struct comparison *comparison, const struct gate_finding *gate)
{
    const struct figure *figure = &gate->figure;
    double limit = comparison->options.gates.limit, unit = kind_of(gate)->unit;
    struct buffer text = {0};
    enum gate_doubt doubt;

    json_open_object(json, NULL);
    json_text(json, "name", name_of(comparison, gate));
    json_text(json, "kind", is_pass(gate) ? "pass" : "figure");
    json_text(json, "result", result_names[gate_judge(comparison, gate, limit, &doubt)]);
    json_number(json, "limit", limit);
    json_text(json, "unit", kind_of(gate)->unit_name);
    json_number(json, "a", figure->a.value * unit);
    json_number(json, "b", figure->b.value * unit);
    estimate_write_json(json, "delta", "interval", figure->delta, unit);
    estimate_write_json(json, "percent", "percent_interval", estimate_percent(figure->delta, figure->a.value), 1);
    gate_describe(comparison, gate, limit, &text);
    buffer_add_text(&text, ".");
    json_text(json, "text", buffer_text(&text));
    json_close_object(json);
    array_free(&text);
}

void gates_write_json(struct json *json, const struct comparison *comparison)
{
    double limit = comparison->options.gates.limit;

    json_text(json, "gate", isnan(limit) ? NULL : result_names[comparison_gate(comparison, limit)]);
    json_open_array(json, "gates");
    for (size_t i = 0; !isnan(limit) && i < comparison->gates.count; i++)
        put_gate(json, comparison, &comparison->gates.items[i]);
    json_close_array(json);
}
