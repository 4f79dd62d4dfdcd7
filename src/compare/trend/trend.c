#include "compare/trend/trend.h"

#include "compare/notes.h"
#include "compare/student.h"

#include <math.h>

#define USUAL_RISK 0.05

/* A player would notice a time of pacing that changes by this share and by so much, as in a comparison. */
#define NOTICED_SHARE 0.1
#define NOTICED_TIME (NS_PER_MS / 2.0)

static const struct note_kind fewer_frames = {
    "fewer-frames", SEVERITY_NOTE,
    "{} shares {} frames with the first build, and others {}. Its times are scaled by the first build's in those."};
static const struct note_kind cut_short = {
    "cut-short", SEVERITY_WARNING, "The series changes too often for all changes to be found: give fewer builds."};

static void scale_mean(struct sample_mean *mean, double factor)
{
    struct estimate *estimate = &mean->estimate;

    *mean = (struct sample_mean){{factor * estimate->value, factor * estimate->low, factor * estimate->high},
                                 factor * mean->error};
}

/* A replay that ends early lacks some scenes, which must not look like a change of speed. */
static void scale_short_replays(struct trend *trend)
{
    const struct build *fullest = trend->builds.items;

    ARRAY_EACH (build, &trend->builds)
        fullest = build->paired_frames > fullest->paired_frames ? build : fullest;
    ARRAY_EACH (build, &trend->builds) {
        if (!build->paired_frames || build->paired_frames == fullest->paired_frames || build->is_left_out)
            continue;
        for (size_t figure = 0; figure < QUANTITIES; figure++) {
            if (quantity_of(figure, trend->measure).scale != SCALE_SHARE && build->firsts[figure] > 0)
                scale_mean(&build->means[figure], fullest->firsts[figure] / build->firsts[figure]);
        }

        double factor = fullest->firsts[FIGURE_MEASURED] / fmax(build->firsts[FIGURE_MEASURED], 1);
        ARRAY_EACH (time, &build->run_times)
            *time *= factor;
        if (build != &trend->builds.items[trend->first] && fabs(factor - 1) * 100 > trend->threshold / 2)
            notes_add(&build->warnings, NOTE(&fewer_frames, field_text(build->name), field_count(build->paired_frames),
                                             field_count(fullest->paired_frames)));
    }
}

/* A noisier figure may show a step as a drift, or a drift as a step. */
static bool is_same_event(const struct shift *found, const struct shift *other)
{
    bool overlaps = other->from < found->to && found->from < other->to;
    bool is_alike = (other->after > other->before) == (found->after > found->before);

    if ((found->kind == CHANGE_DRIFT) == (other->kind == CHANGE_DRIFT))
        return overlaps && (found->kind != CHANGE_DRIFT || is_alike);
    return overlaps && is_alike && other->is_ambiguous;
}

static bool is_noticed(const struct trend *trend, const struct shift *shift)
{
    struct quantity quantity = quantity_of(shift->figure, trend->measure);
    bool is_variation = shift->figure == FIGURE_VARIATION || shift->figure == FIGURE_DISPLAYED_VARIATION;
    double base = fmin(shift->before, shift->after);

    if (!quantity.is_pacing || quantity.scale != SCALE_TIME)
        return true;
    base = is_variation ? fmax(base, trend->courses[FIGURE_MEASURED].values[shift->from].value) : base;
    return fabs(shift->after - shift->before) >= fmax(NOTICED_SHARE * base, NOTICED_TIME);
}

static void add_finding(struct trend *trend, const struct shift *shift)
{
    if (!is_noticed(trend, shift))
        return;
    ARRAY_EACH (finding, &trend->findings) {
        if (finding->shift.figure != shift->figure && is_same_event(&finding->shift, shift)) {
            if (finding->shift.kind == shift->kind)
                array_add(&finding->companions, *shift);
            return;
        }
    }

    /* In one run, a tail is easily the machine's. */
    bool is_weak = shift->figure != FIGURE_MEASURED && shift->kind == CHANGE_OUTLIER &&
                   trend->builds.items[shift->at].run_times.count == 1;
    if (!is_weak)
        array_add(&trend->findings, (struct finding){*shift});
}

static void give_verdict(struct trend *trend)
{
    const struct comparison *ends = trend->ends;
    struct estimate overall = trend->courses[FIGURE_MEASURED].overall;
    bool differs_otherwise = ends->may_be_slower || ends->may_be_faster || ends->pacing_worse || ends->pacing_better;

    if (trend_lacks_last(trend))
        trend->verdict = OUTCOME_UNCLEAR;
    else if (fmax(-overall.low, overall.high) <= trend->threshold)
        trend->verdict = differs_otherwise ? OUTCOME_UNCLEAR : OUTCOME_SAME;
    else if (estimate_is_clear(overall))
        trend->verdict = overall.value > 0 ? OUTCOME_SLOWER : OUTCOME_FASTER;
}

static void add_notes(struct trend *trend)
{
    static const enum caveat of_measure[] = {CAVEAT_CAP_HIDES, CAVEAT_REPLAYERS_FRAME_TIME, CAVEAT_BUSY_UNKNOWN,
                                             CAVEAT_OWN_LIMITER};

    ARRAY_EACH (note, &trend->ends->notes) {
        for (size_t i = 0; i < COUNT_OF(of_measure); i++) {
            if (note->kind == &caveats[of_measure[i]])
                notes_add(&trend->notes, note);
        }
    }
    if (trend->courses[FIGURE_MEASURED].is_cut_short)
        notes_add(&trend->notes, NOTE(&cut_short));
}

/* All that keeps a comparison of the two ends from a gate does so here too. Only the interval is the series'. Like
 * those of `diff`, several gates share one risk. */
static void set_gates(struct trend *trend)
{
    const struct comparison *ends = trend->ends;
    double widening = normal_quantile(USUAL_RISK / (double)ends->gates.count) / normal_quantile(USUAL_RISK);
    struct comparison *judged = &trend->judged;

    *judged = *ends;
    judged->gates = (__typeof__(judged->gates)){0};
    judged->is_unsound |= trend_lacks_last(trend);
    ARRAY_EACH (gate, &ends->gates) {
        array_add(&judged->gates, *gate);
        if (gate->figure_id == FIGURES || figure_is_count(gate->figure_id) || isnan(gate->figure.a.value) ||
            trend->usable == 2)
            continue;

        const struct course *course = &trend->courses[gate->figure_id];
        struct figure *figure = &array_last(&judged->gates)->figure;
        struct estimate percent = course->overall;
        double unit = course->first_level / 100;
        figure->a.value = course->first_level;
        figure->b = course->values[trend->last];
        figure->delta =
            (struct estimate){unit * percent.value, unit * (percent.value + widening * (percent.low - percent.value)),
                              unit * (percent.value + widening * (percent.high - percent.value))};
    }
}

void trend_find(struct trend *trend)
{
    const struct build *previous = &trend->builds.items[trend->first];

    trend->measure = trend->ends->measure;
    trend->threshold = trend->ends->options.threshold;
    trend->usable = 1;
    for (size_t i = trend->first + 1; i < trend->builds.count; i++) {
        if (trend->builds.items[i].is_left_out)
            continue;
        trend->usable++;
        build_follow(&trend->builds.items[i], previous);
        previous = &trend->builds.items[i];
    }
    scale_short_replays(trend);
    trend->courses = xcalloc(QUANTITIES, sizeof(*trend->courses));
    for (size_t figure = 0; figure < QUANTITIES; figure++) {
        course_find(&trend->courses[figure], figure, trend->builds.items, trend->builds.count, trend->ends);
        if (quantity_of(figure, trend->measure).scale == SCALE_LAYER)
            continue;
        ARRAY_EACH (shift, &trend->courses[figure].shifts)
            add_finding(trend, shift);
    }
    give_verdict(trend);
    set_gates(trend);
    add_notes(trend);
}

void trend_free(struct trend *trend)
{
    for (size_t figure = 0; trend->courses && figure < QUANTITIES; figure++)
        course_free(&trend->courses[figure]);
    free(trend->courses);
    ARRAY_EACH (build, &trend->builds)
        build_free(build);
    array_free(&trend->builds);
    ARRAY_EACH (finding, &trend->findings)
        array_free(&finding->companions);
    array_free(&trend->findings);
    array_free(&trend->judged.gates);
    notes_free(&trend->notes);
}
