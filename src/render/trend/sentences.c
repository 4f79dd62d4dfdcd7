#include "render/trend/sentences.h"

#include "compare/notes.h"
#include "render/diff/sentences.h"
#include "render/note.h"

#include <math.h>

#define SETTINGS_NAMED 6
#define WARNINGS_NAMED 4
#define VALUE_LIMIT 100 /* bytes of a setting */

/* With fewer, the builds' own noise is hardly known. */
#define TELLING_BUILDS 8

const char *change_kind_name(enum change_kind kind)
{
    static const char *const names[] = {[CHANGE_STEP] = "step", [CHANGE_DRIFT] = "drift", [CHANGE_OUTLIER] = "outlier"};

    return names[kind];
}

struct short_text figure_text(const struct quantity *kind, double value)
{
    return text_fixed(value * kind->unit, kind->scale == SCALE_SHARE ? 1 : 2);
}

static const char *name_of(const struct trend *trend, size_t build)
{
    return trend->builds.items[build].name;
}

static void describe_interval(struct estimate percent, struct buffer *out)
{
    buffer_format(out, "%+.1f%% (95%% interval: %+.1f%% to %+.1f%%)", percent.value, percent.low, percent.high);
}

static void describe_counts(const struct trend *trend, struct buffer *out)
{
    static const char *const nouns[CHANGE_KINDS][2] = {{"step", "steps"},
                                                       {"stretch of drift", "stretches of drift"},
                                                       {"build that stands apart", "builds that stand apart"}};
    const struct course *course = &trend->courses[FIGURE_MEASURED];
    size_t counts[CHANGE_KINDS] = {0}, others = trend->findings.count - course->shifts.count, named = 0;

    ARRAY_EACH (shift, &course->shifts)
        counts[shift->kind]++;
    for (enum change_kind kind = 0; kind < CHANGE_KINDS; kind++) {
        if (counts[kind])
            buffer_format(out, "%s%zu %s", named++ ? ", " : " Found: ", counts[kind], nouns[kind][counts[kind] > 1]);
    }
    if (named)
        buffer_add_text(out, ".");
    else if (outcome_is_change(trend->verdict))
        buffer_add_text(out, " The runs cannot tell where that came from.");
    else
        buffer_format(out, " No change shows in the %s time.", trend->measure == MEASURE_BUSY ? "busy" : "frame");
    if (others)
        buffer_format(out, " Other figures change in %zu %splace%s.", others, named ? "more " : "",
                      text_plural(others));
}

void trend_describe_headline(const struct trend *trend, struct buffer *out)
{
    const struct course *course = &trend->courses[FIGURE_MEASURED];

    if (trend_lacks_last(trend))
        buffer_format(out, "Unclear: the last build's runs cannot be compared. Up to %s,", name_of(trend, trend->last));
    else if (outcome_is_change(trend->verdict))
        buffer_format(out, "The last build is %.1f%% %s than the first level:", fabs(course->overall.value),
                      outcome_name(trend->verdict));
    else if (trend->verdict == OUTCOME_SAME)
        buffer_add_text(out, "The last build is the same as the first level:");
    else
        buffer_add_text(out, "The last build is not clearly slower or faster than the first level:");
    buffer_format(out, " a %s %.2f ms against %.2f, which is ",
                  trend->measure == MEASURE_BUSY ? "frame's busy time is" : "frame takes",
                  course->values[trend->last].value / NS_PER_MS, course->first_level / NS_PER_MS);
    describe_interval(course->overall, out);
    buffer_add_text(out, ".");
    if (trend->ends->same_work == TRISTATE_NO)
        buffer_add_text(out, " It does not do the same work as the first build.");
    if (trend->ends->pacing_worse && trend->verdict != OUTCOME_SLOWER)
        buffer_add_text(out, " Its pacing is worse than the first build's.");
    describe_counts(trend, out);
}

static void describe_noise(const struct trend *trend, size_t builds, struct buffer *out)
{
    const struct course *course = &trend->courses[FIGURE_MEASURED];

    if (course->noise_source == NOISE_ASSUMED) {
        buffer_format(out,
                      "%zu builds of one run each cannot tell their noise, so a standard deviation of %g%% is assumed "
                      "(--run-noise). Take three runs of each.",
                      builds, trend->ends->options.run_noise);
    } else if (isnan(course->run_noise)) {
        buffer_format(out, "With one run a build, the noise comes from the series itself: %.1f%%.", course->noise);
    } else if (course->has_scatter) {
        buffer_format(out,
                      "Builds scatter by %.1f%%, which is more than the %.1f%% between a build's runs explains. The "
                      "machine may change between builds, or each build may differ a little. A change must stand out "
                      "from that scatter.",
                      course->noise, course->run_noise);
    } else {
        buffer_format(out, "A build's runs scatter by %.1f%%.", course->run_noise);
        if (builds < TELLING_BUILDS)
            buffer_format(out,
                          " %zu builds are too few to tell a change of theirs from one of the machine between "
                          "their runs.",
                          builds);
    }
}

void trend_describe_method(const struct trend *trend, struct buffer *out)
{
    double least_seen = fmax(trend->courses[FIGURE_MEASURED].least_seen, trend->threshold);

    describe_noise(trend, trend->usable, out);
    if (trend->usable == 2)
        buffer_add_text(out, " Two builds are judged as `diff` judges them.");
    else if (least_seen < 100)
        buffer_format(out, " A step of under %.0f%% may go unseen.", ceil(least_seen));
    else
        buffer_add_text(out, " Even a doubling may go unseen.");
    if (trend->measure == MEASURE_BUSY)
        buffer_format(out, " %s verdict is on busy time: the longer of a frame's GPU work and its CPU work.",
                      trend->ends->is_replay ? "In a replay the" : "The");
}

void finding_describe_title(const struct trend *trend, const struct finding *finding, struct buffer *out)
{
    const struct shift *shift = &finding->shift;

    if (shift->kind == CHANGE_DRIFT)
        buffer_format(out, "Drift from %s to %s", name_of(trend, shift->from), name_of(trend, shift->to));
    else if (shift->kind == CHANGE_OUTLIER)
        buffer_format(out, "%s stands apart", name_of(trend, shift->at));
    else
        buffer_format(out, "Step %s %s", shift->to - shift->from > 1 ? "near" : "at", name_of(trend, shift->at));
}

static void describe_levels(const struct trend *trend, const struct shift *shift, struct buffer *out)
{
    struct quantity kind = quantity_of(shift->figure, trend->measure);

    buffer_format(out, "%s %s from %s to %s%s", kind.title, kind.scale == SCALE_SHARE ? "go" : "goes",
                  figure_text(&kind, shift->before).text, figure_text(&kind, shift->after).text,
                  kind.scale == SCALE_SHARE ? "" : " ms");
}

/* A step that brings the time back to where an earlier one took it from. */
static const struct shift *find_undone(const struct trend *trend, const struct shift *step)
{
    const struct shift *undone = NULL;

    ARRAY_EACH (earlier, &trend->courses[step->figure].shifts) {
        double left = fabs(step->after - earlier->before), size = fabs(earlier->after - earlier->before);
        if (earlier->kind == CHANGE_STEP && earlier->at < step->at && left < size / 4 &&
            fabs(step->before - earlier->after) < size / 4)
            undone = earlier;
    }
    return undone;
}

static void describe_step(const struct trend *trend, const struct shift *step, struct buffer *out)
{
    const struct shift *undone = find_undone(trend, step);
    size_t alone = step->at == trend->last ? trend->last : trend->first;

    if (step->to - step->from > 1)
        buffer_format(out, " The first build at the new level may be any from %s to %s.",
                      name_of(trend, step->from + 1), name_of(trend, step->to));
    if (undone)
        buffer_format(out, " That undoes the step at %s.", name_of(trend, undone->at));
    if (step->is_ambiguous)
        buffer_add_text(out, " A gradual change would fit nearly as well.");
    if (step->is_at_end)
        buffer_format(out, " Only %s is at the %s level, so it may be one odd %s.", name_of(trend, alone),
                      alone == trend->last ? "new" : "old",
                      trend->builds.items[alone].run_times.count > 1 ? "build" : "run");
}

void finding_describe(const struct trend *trend, const struct finding *finding, struct buffer *out)
{
    const struct shift *shift = &finding->shift;
    bool is_time = quantity_of(shift->figure, trend->measure).scale == SCALE_TIME;

    describe_levels(trend, shift, out);
    if (is_time) {
        buffer_add_text(out, ", which is ");
        describe_interval(shift->percent, out);
    }
    if (is_time && shift->kind == CHANGE_DRIFT)
        buffer_format(out, ", or %+.2f%% a build", shift->percent_per_build);
    buffer_add_text(out, shift->kind == CHANGE_OUTLIER ? ", and back in the next build." : ".");
    if (shift->kind == CHANGE_STEP)
        describe_step(trend, shift, out);
    if (shift->kind == CHANGE_DRIFT && shift->is_ambiguous)
        buffer_add_text(out, " One step or a few would fit nearly as well.");
    if (shift->kind == CHANGE_OUTLIER && trend->builds.items[shift->at].run_times.count == 1)
        buffer_add_text(out, " It has one run, so that may be the machine's doing: run it again.");

    /* Most figures just follow the mean. */
    ARRAY_EACH (companion, &finding->companions) {
        double ratio = companion->percent.value / shift->percent.value;
        if (shift->figure == FIGURE_MEASURED && quantity_of(companion->figure, trend->measure).scale == SCALE_TIME &&
            ratio > 0 && ratio < 2)
            continue;
        buffer_add_text(out, " ");
        describe_levels(trend, companion, out);
        buffer_add_text(out, ".");
    }
}

static void describe_setting(const char *key, const char *from, const char *to, struct buffer *out)
{
    struct buffer scratch = {0};

    buffer_format(out, "%.*s from %.*s", VALUE_LIMIT, key, VALUE_LIMIT,
                  from ? redact_setting(key, from, &scratch) : "none");
    buffer_format(out, " to %.*s", VALUE_LIMIT, to ? redact_setting(key, to, &scratch) : "none");
    array_free(&scratch);
}

void build_describe_changes(const struct build *build, struct buffer *out)
{
    for (size_t i = 0; i < min_u64(build->from_previous.count, SETTINGS_NAMED); i++) {
        const struct setting_change *change = &build->from_previous.items[i];
        buffer_add_text(out, i ? "; " : "");
        describe_setting(change->key, change->from, change->to, out);
    }
    if (build->from_previous.count > SETTINGS_NAMED)
        buffer_format(out, "; and %zu more", build->from_previous.count - SETTINGS_NAMED);
}

void finding_describe_setup(const struct trend *trend, const struct finding *finding, struct buffer *out)
{
    size_t before = out->count;

    for (size_t i = finding->shift.from + 1, named = 0; i <= finding->shift.to; i++) {
        if (!trend->builds.items[i].from_previous.count)
            continue;
        if (named++ == SETTINGS_NAMED) {
            buffer_add_text(out, " It changes in later builds too.");
            break;
        }
        buffer_format(out, "%sThe set-up changes at %s: ", out->count > before ? " " : "", name_of(trend, i));
        build_describe_changes(&trend->builds.items[i], out);
        buffer_add_text(out, ".");
    }
    if (finding->across && finding->across->same_work == TRISTATE_NO)
        buffer_format(out, "%sThe work changes too.", out->count > before ? " " : "");
}

void finding_describe_comparison(const struct trend_view *view, const struct finding *finding, struct buffer *out)
{
    const struct comparison *comparison = finding->across;
    size_t named = 0;

    if (!comparison)
        return;
    buffer_format(out, "With %s as A and %s as B: ", name_of(view->trend, finding->shift.from),
                  name_of(view->trend, finding->shift.to));
    comparison_describe_headline(comparison, out);
    comparison_describe_findings(comparison, view->paths, out);
    for (size_t i = comparison->work_warnings; i < comparison->warnings.count && named < WARNINGS_NAMED; i++) {
        /* A side's own are among the builds' notes, and the noise of one run may be known here. */
        const struct note_kind *kind = comparison->warnings.items[i].kind;
        if (kind == &caveats[CAVEAT_OF_SIDE] || (kind == &caveats[CAVEAT_ONE_RUN] && finding->run_noise > 0))
            continue;
        named++;
        buffer_add_text(out, " ");
        note_describe(&comparison->warnings.items[i], view->paths, out);
    }
}
