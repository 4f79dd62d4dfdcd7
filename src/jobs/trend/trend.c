#include "jobs/trend/trend.h"

#include "base/progress.h"
#include "base/text.h"
#include "jobs/trend/builds.h"

#include <math.h>
#include <string.h>

static const struct note_kind not_compared = {"not-compared", SEVERITY_WARNING, "{} cannot be compared: {}."};

static void discard(struct diff *diff)
{
    if (diff)
        diff_free(diff);
    free(diff);
}

/* `diff` names the side that an error is of. Here that is a build. */
static void name_build(const struct build *const builds[SIDES], struct error *err)
{
    for (size_t side = 0; side < SIDES; side++) {
        if (text_starts_with(err->text, side ? "B: " : "A: ")) {
            struct error cause = *err;
            error_write(err, "build %s: %s", builds[side]->name, cause.text + strlen("A: "));
            return;
        }
    }
}

/* For discard(), or NULL. */
static struct diff *compare(const struct trend_job *job, size_t a, size_t b, const struct comparison_options *how,
                            struct error *err)
{
    const struct build *builds[SIDES] = {&job->trend.builds.items[a], &job->trend.builds.items[b]};
    struct diff_options options = {.comparison = *how, .is_for_page = job->options->is_for_page};
    struct diff *diff = xcalloc(1, sizeof(*diff));

    for (size_t side = 0; side < SIDES; side++) {
        bool is_one_path = builds[side]->paths.count == 1;
        options.sides[side] = job->options->side;
        options.sides[side].path = is_one_path ? builds[side]->paths.items[0] : builds[side]->name;
        options.sides[side].runs = is_one_path ? NULL : &builds[side]->paths;
    }
    if (diff_run(diff, &options, err))
        return diff;
    name_build(builds, err);
    discard(diff);
    return NULL;
}

/* A series has one measure: the one that `diff` chooses for its ends. Sets `*is_forced` if it would choose another for
 * these two, and then a failure means that they lack what the measure needs. */
static struct diff *compare_alike(const struct trend_job *job, size_t a, size_t b, struct comparison_options how,
                                  bool *is_forced, struct error *err)
{
    enum measure measure = job->ends->comparison.measure;

    /* Only the ends are judged, and other builds may lack a pass that a gate names. */
    how.gates = (struct gate_request){.limit = NAN};

    struct diff *diff = compare(job, a, b, &how, err);
    *is_forced = diff && diff->comparison.measure != measure;
    if (!*is_forced)
        return diff;
    discard(diff);
    how.busy = measure == MEASURE_BUSY ? TRISTATE_YES : TRISTATE_NO;
    return compare(job, a, b, &how, err);
}

static void measure(struct trend *trend, size_t index, struct diff *diff, size_t side)
{
    builds_take_label(&trend->builds.items[index], &diff->comparison.sides[side]);
    build_measure(&trend->builds.items[index], &diff->comparison, side);
}

/* Moves inwards past builds that crashed or froze. */
static bool find_ends(struct trend_job *job, struct error *err)
{
    struct trend *trend = &job->trend;

    for (trend->last = trend->builds.count - 1; trend->first < trend->last;) {
        discard(job->ends);
        if (!(job->ends = compare(job, trend->first, trend->last, &job->options->comparison, err)))
            return false;
        if (job->options->only_ends)
            return true;
        if (side_is_unsound(&job->ends->comparison, 0)) {
            measure(trend, trend->first++, job->ends, 0);
        } else if (side_is_unsound(&job->ends->comparison, 1)) {
            measure(trend, trend->last--, job->ends, 1);
        } else {
            measure(trend, trend->first, job->ends, 0);
            measure(trend, trend->last, job->ends, 1);
            comparison_shed_frames(&job->ends->comparison);
            trend->ends = &job->ends->comparison;
            return true;
        }
    }
    ARRAY_EACH (build, &trend->builds) {
        ARRAY_EACH (warning, &build->warnings)
            progress_note(warning);
    }
    return error_set(err, "fewer than two builds have runs that can be compared");
}

static bool measure_between(struct trend_job *job, struct error *err)
{
    struct trend *trend = &job->trend;
    struct progress progress = {"comparing the builds", trend->last - trend->first};

    for (size_t i = trend->first + 1; i < trend->last && !error_is_set(err); i++) {
        struct build *build = &trend->builds.items[i];
        bool is_forced;
        struct diff *diff = compare_alike(job, trend->first, i, job->options->comparison, &is_forced, err);
        if (diff) {
            measure(trend, i, diff, 1);
        } else if (is_forced) {
            build->is_left_out = true;
            notes_add(&build->warnings,
                      NOTE(&not_compared, field_text(build->name),
                           field_text("its traces lack the busy time that the others are judged by")));
            *err = (struct error){0};
        }
        discard(diff);
        progress_update(&progress, i - trend->first);
    }
    progress_end(&progress);
    return !error_is_set(err);
}

/* `diff` has to assume the noise of a single run, but the series has measured it. */
static double measured_run_noise(const struct trend_job *job, const struct shift *shift)
{
    const struct course *course = &job->trend.courses[FIGURE_MEASURED];
    const struct build *builds = job->trend.builds.items;

    if (job->options->has_run_noise || course->noise_source == NOISE_ASSUMED || job->trend.usable == 2 ||
        (builds[shift->from].run_times.count > 1 && builds[shift->to].run_times.count > 1))
        return 0;
    return ceil(10 * fmax(course->noise, course->run_noise)) / 10;
}

/* Two builds that each suit the first may not suit each other. The finding then stands without a comparison. */
static void compare_across(struct trend_job *job, struct finding *finding)
{
    struct trend *trend = &job->trend;
    struct comparison_options how = job->options->comparison;
    struct error reason = {0};

    finding->run_noise = measured_run_noise(job, &finding->shift);
    how.run_noise = finding->run_noise > 0 ? finding->run_noise : how.run_noise;
    if (!finding->run_noise && finding->shift.from == trend->first && finding->shift.to == trend->last) {
        finding->across = trend->ends;
        return;
    }

    struct diff *diff =
        compare_alike(job, finding->shift.from, finding->shift.to, how, &finding->names_measure, &reason);
    if (!diff)
        return;
    comparison_shed_frames(&diff->comparison);
    array_add(&job->across, diff);
    finding->across = &diff->comparison;
}

bool trend_run(struct trend_job *job, const struct trend_options *options, struct error *err)
{
    *job = (struct trend_job){options};
    if (!builds_list(&job->trend, options->paths, options->count, &options->side.load, err) || !find_ends(job, err))
        return false;
    if (options->only_ends)
        return true;
    if (!measure_between(job, err))
        return false;
    builds_check_labels(&job->trend);
    trend_find(&job->trend);
    ARRAY_EACH (finding, &job->trend.findings)
        compare_across(job, finding);
    return true;
}

void trend_job_free(struct trend_job *job)
{
    ARRAY_EACH (diff, &job->across)
        discard(*diff);
    array_free(&job->across);
    discard(job->ends);
    trend_free(&job->trend);
}
