/* Finds what each gate names, and whether B is shown to exceed the limit in it. */
#include "base/buffer.h"
#include "base/text.h"
#include "compare/comparer.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define NAMES_SUGGESTED 5
#define NAME_LIMIT 100 /* bytes of a name that are compared for likeness, and shown */

static const char *pass_name(const struct causes *causes, uint32_t id)
{
    return causes_get(causes, id)->kind == CAUSE_PASS ? causes_text(causes, causes_get(causes, id)->name) : NULL;
}

/* Levenshtein's, whatever the case. A name that holds the wanted one is near, however long it is. */
static size_t distance_between(const char *wanted, const char *name)
{
    size_t row[NAME_LIMIT + 1], width = min_u64(strlen(name), NAME_LIMIT);

    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < NAME_LIMIT && wanted[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t changed = diagonal + (tolower((unsigned char)wanted[i]) != tolower((unsigned char)name[j - 1]));
            diagonal = row[j];
            row[j] = min_u64(changed, min_u64(row[j], row[j - 1]) + 1);
        }
    }
    return text_contains_nocase(name, wanted) ? min_u64(row[width], 1) : row[width];
}

static bool refuse_name(const struct causes *causes, const char *wanted, struct error *err)
{
    ARRAY(struct keyed) near = {0};
    struct buffer passes = {0}, figures = {0};
    struct map seen = {0};

    for (uint32_t id = 1; id <= causes->all.count; id++) {
        if (pass_name(causes, id) && !map_put(&seen, causes_get(causes, id)->name, 0, 1))
            array_add(&near, (struct keyed){distance_between(wanted, pass_name(causes, id)), id});
    }
    if (near.count)
        sort_keyed(near.items, near.count);
    for (size_t i = 0; i < min_u64(near.count, NAMES_SUGGESTED); i++)
        buffer_format(&passes, "%s\"%.*s\"", i ? ", " : "The nearest passes are ", NAME_LIMIT,
                      pass_name(causes, near.items[i].index));
    for (enum figure_id id = 0; id < FIGURES; id++) {
        if (figure_kinds[id].gate)
            buffer_format(&figures, "%s%s", id ? ", " : "", figure_kinds[id].gate);
    }
    error_write(err, "--gate: no figure or pass is called \"%.*s\". %s. The figures are %s", NAME_LIMIT, wanted,
                near.count ? buffer_text(&passes) : "These traces have no passes", buffer_text(&figures));
    array_free(&figures);
    array_free(&passes);
    array_free(&near);
    map_free(&seen);
    return false;
}

static bool find_gate(const struct causes *causes, const char *name, struct gate_finding *gate, struct error *err)
{
    bool is_pass = text_starts_with(name, PASS_PREFIX);

    *gate = (struct gate_finding){.figure_id = FIGURES};
    name += is_pass ? strlen(PASS_PREFIX) : 0;
    for (enum figure_id id = 0; !is_pass && id < FIGURES; id++) {
        if (figure_kinds[id].gate && !strcmp(name, figure_kinds[id].gate)) {
            gate->figure_id = id;
            return true;
        }
    }
    for (uint32_t id = 1; id <= causes->all.count; id++) {
        if (pass_name(causes, id) && !strcmp(pass_name(causes, id), name)) {
            gate->pass = causes_get(causes, id)->name;
            return true;
        }
    }
    return refuse_name(causes, name, err);
}

bool gates_find(struct comparison *comparison, struct error *err)
{
    const struct gate_request *request = &comparison->options.gates;

    if (!request->count)
        array_add(&comparison->gates, (struct gate_finding){.figure_id = FIGURE_MEASURED});
    for (size_t i = 0; i < request->count; i++) {
        struct gate_finding gate;
        bool is_new = true;
        if (!find_gate(&comparison->causes, request->names[i], &gate, err))
            return false;
        ARRAY_EACH (other, &comparison->gates)
            is_new &= other->figure_id != gate.figure_id || other->pass != gate.pass;
        if (is_new)
            array_add(&comparison->gates, gate);
    }
    return true;
}

/* The GPU's time in all passes of that name, with those inside them. A side without any may call it otherwise. */
static struct figure measure_pass(const struct comparer *comparer, uint32_t name, double risk)
{
    const struct causes *causes = &comparer->comparison->causes;
    struct replicates replicates = comparer->replicates;
    size_t count = replicates.all.count;
    bool *is_within = xcalloc(causes->all.count + 1, sizeof(*is_within));
    double *values = xcalloc(SIDES * count, sizeof(*values));

    for (uint32_t id = 1; id <= causes->all.count; id++) {
        const struct cause *cause = causes_get(causes, id);
        is_within[id] = cause->kind == CAUSE_PASS && (cause->name == name || is_within[cause->parent]);
        for (size_t i = 0; is_within[id] && i < SIDES * count; i++)
            values[i] += replicates.all.items[i % count].means[i / count][slot_total(id)];
    }
    replicates.risk = risk;
    struct figure figure = replicates_figure(&replicates, values, comparer->comparison->options.threshold);
    free(values);
    free(is_within);
    return figure.a.value > 0 && figure.b.value > 0 ? figure : unknown_figure;
}

/* Each gate is a further chance to fail a B that is no worse, so they share one risk. */
void gates_measure(const struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    double risk = comparer->replicates.risk / (double)comparison->gates.count;

    ARRAY_EACH (gate, &comparison->gates)
        gate->figure = gate->figure_id == FIGURES ? measure_pass(comparer, gate->pass, risk)
                                                  : figure_measure(comparer, gate->figure_id, risk);
}

static enum gate cannot_tell(enum gate_doubt reason, enum gate_doubt *doubt)
{
    *doubt = reason;
    return GATE_UNCLEAR;
}

enum gate gate_judge(const struct comparison *comparison, const struct gate_finding *gate, double limit,
                     enum gate_doubt *doubt)
{
    const struct figure *figure = &gate->figure;

    *doubt = DOUBT_NOISE;
    if (comparison->is_unsound)
        return cannot_tell(DOUBT_UNSOUND, doubt);
    if (isnan(figure->a.value))
        return cannot_tell(DOUBT_UNKNOWN, doubt);

    enum gate result = limit_judge(figure->a.value, figure->delta, limit, gate_slack(gate));
    if (result == GATE_FAILED)
        return comparison->a_did_less ? cannot_tell(DOUBT_WORK, doubt) : GATE_FAILED;
    if (comparison->may_do_less)
        return cannot_tell(DOUBT_WORK, doubt);
    if (result == GATE_PASSED && comparison->may_be_slower)
        return cannot_tell(DOUBT_PHASE, doubt);
    if (result == GATE_PASSED && !comparison->options.gates.count && comparison->pacing_worse &&
        !outcome_is_change(comparison->measured.verdict))
        return cannot_tell(DOUBT_PACING, doubt);
    return result;
}

enum gate comparison_gate(const struct comparison *comparison, double limit)
{
    enum gate all = GATE_PASSED;
    enum gate_doubt doubt;

    ARRAY_EACH (gate, &comparison->gates)
        all = gate_join(all, gate_judge(comparison, gate, limit, &doubt));
    return all;
}
