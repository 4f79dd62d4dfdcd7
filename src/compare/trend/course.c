#include "compare/trend/course.h"

#include <math.h>

/* A layer with less than this share of the time, in every build, is not followed. */
#define LEAST_LAYER 0.0005

/* Of a share's root: from 0 to 2 frames in 1,000, or from 10 to 21. */
#define LEAST_SHARE_CHANGE 0.045

/* Times the threshold: a tail is the less steady. */
#define PACING_FACTOR 2.5

struct finder {
    struct course *course;
    size_t figure;
    struct quantity kind;
    const struct build *builds;
    size_t count;
    const struct comparison *ends;
    ARRAY(struct observation) observations;
    struct fit fit;
};

static double to_scale(enum figure_scale scale, double value)
{
    if (scale == SCALE_TIME)
        return log(fmax(value, 1));
    return scale == SCALE_SHARE ? sqrt(fmax(value, 0)) : value;
}

static double from_scale(enum figure_scale scale, double value)
{
    if (scale == SCALE_TIME)
        return exp(value);
    return scale == SCALE_SHARE ? pow(fmax(value, 0), 2) : fmax(value, 0);
}

static size_t build_at(const struct finder *finder, size_t observation)
{
    return (size_t)finder->observations.items[observation].position;
}

static void observe(struct finder *finder)
{
    enum figure_scale scale = finder->kind.scale;
    double least = scale == SCALE_LAYER ? LEAST_LAYER * finder->ends->measured.a.value : -INFINITY;

    for (size_t i = 0; i < finder->count; i++) {
        const struct build *build = &finder->builds[i];
        struct sample_mean mean = build->means ? build->means[finder->figure] : (struct sample_mean){{NAN, NAN, NAN}};
        finder->course->values[i] = mean.estimate;
        finder->course->levels[i] = NAN;
        if (build->is_left_out || isnan(mean.estimate.value))
            continue;

        double value = to_scale(scale, mean.estimate.value), error = mean.error;
        if (scale == SCALE_TIME)
            error /= fmax(mean.estimate.value, 1);
        else if (scale == SCALE_SHARE)
            error = value > 0 ? error / (2 * value) : 0;
        array_add(&finder->observations, (struct observation){(double)i, value, build->run_times.count, error * error});
        finder->course->is_known |= mean.estimate.value > least;
    }
    finder->course->is_known &= finder->observations.count >= 2;
}

/* All figures but the first share one chance of a false finding. */
static struct fit_options choose_options(const struct finder *finder)
{
    double threshold = finder->ends->options.threshold, time = finder->ends->measured.a.value, frames = 0;
    struct fit_options options = fit_options_of_times(threshold * (finder->kind.is_pacing ? PACING_FACTOR : 1));

    if (finder->figure == FIGURE_MEASURED)
        return options;
    options.risk_share = 1 / (double)FIGURES;
    options.usual_scatter = INFINITY;
    if (finder->kind.scale == SCALE_LAYER) {
        options.least_change = threshold / 100 * time;
        options.least_variance *= time * time;
    } else if (finder->kind.scale == SCALE_SHARE) {
        ARRAY_EACH (observation, &finder->observations)
            frames += (double)finder->builds[(size_t)observation->position].frames / (double)finder->observations.count;
        options.least_change = LEAST_SHARE_CHANGE;
        options.least_variance = 1 / (4 * frames);
    }
    return options;
}

static struct estimate percent_of(enum figure_scale scale, double before, struct estimate size)
{
    double base = from_scale(scale, before);

    if (base <= 0)
        return (struct estimate){NAN, NAN, NAN};
    return (struct estimate){100 * (from_scale(scale, before + size.value) / base - 1),
                             100 * (from_scale(scale, before + size.low) / base - 1),
                             100 * (from_scale(scale, before + size.high) / base - 1)};
}

static void add_shift(struct finder *finder, const struct change *change)
{
    enum figure_scale scale = finder->kind.scale;
    struct shift shift = {
        .kind = change->kind,
        .figure = finder->figure,
        .at = build_at(finder, change->at),
        .from = build_at(finder, change->from),
        .to = build_at(finder, change->to),
        .before = from_scale(scale, change->before),
        .after = from_scale(scale, change->before + change->size.value),
        .percent = percent_of(scale, change->before, change->size),
        .is_ambiguous = change->is_ambiguous,
        .is_at_end = change->kind == CHANGE_STEP && (change->at == 1 || change->at + 1 == finder->observations.count),
    };

    shift.percent_per_build = 100 * (pow(1 + shift.percent.value / 100, 1 / (double)(shift.to - shift.from)) - 1);
    array_add(&finder->course->shifts, shift);
}

/* Two builds are a comparison, so `diff` has the word. */
static void follow_comparison(struct finder *finder, const struct figure *figure)
{
    struct course *course = finder->course;
    size_t first = build_at(finder, 0), last = build_at(finder, 1);
    bool is_change = outcome_is_change(figure->verdict);

    course->overall = estimate_percent(figure->delta, figure->a.value);
    course->first_level = figure->a.value;
    course->levels[first] = is_change ? figure->a.value : (figure->a.value + figure->b.value) / 2;
    course->levels[last] = is_change ? figure->b.value : course->levels[first];
    if (is_change)
        array_add(&course->shifts, (struct shift){.kind = CHANGE_STEP,
                                                  .figure = finder->figure,
                                                  .at = last,
                                                  .from = first,
                                                  .to = last,
                                                  .before = figure->a.value,
                                                  .after = figure->b.value,
                                                  .percent = course->overall});
}

static void follow_fit(struct finder *finder)
{
    enum figure_scale scale = finder->kind.scale;
    struct course *course = finder->course;
    const struct fit *fit = &finder->fit;
    double first = array_last(&finder->observations)->value - fit->overall.value;

    for (size_t i = 0; i < finder->observations.count; i++) {
        const struct observation *observation = &finder->observations.items[i];
        struct estimate *value = &course->values[build_at(finder, i)];
        course->levels[build_at(finder, i)] = from_scale(scale, fit->levels[i]);

        /* The series knows better than what is assumed of one run. */
        if (observation->runs == 1 && fit->noise_source != NOISE_ASSUMED) {
            value->low = from_scale(scale, observation->value - fit->margin);
            value->high = from_scale(scale, observation->value + fit->margin);
        }
    }
    ARRAY_EACH (change, &fit->changes)
        add_shift(finder, change);
    course->first_level = from_scale(scale, first);
    course->overall = percent_of(scale, first, fit->overall);
}

void course_find(struct course *course, size_t figure, const struct build *builds, size_t count,
                 const struct comparison *ends)
{
    struct finder finder = {course, figure, quantity_of(figure, ends->measure), builds, count, ends};
    const struct figure *compared = figure_in(ends, figure);
    size_t usable = 0;

    *course = (struct course){.values = xcalloc(count, sizeof(*course->values)),
                              .levels = xcalloc(count, sizeof(*course->levels))};
    for (size_t i = 0; i < count; i++)
        usable += !builds[i].is_left_out;
    observe(&finder);
    if (course->is_known) {
        const struct fit_options options = choose_options(&finder);
        fit_series(&finder.fit, finder.observations.items, finder.observations.count, &options);
        if (usable == 2 && compared)
            follow_comparison(&finder, compared);
        else
            follow_fit(&finder);
        course->noise = 100 * finder.fit.noise;
        course->run_noise = 100 * finder.fit.run_noise;
        course->least_seen = finder.kind.scale == SCALE_TIME ? 100 * expm1(finder.fit.least_seen) : NAN;
        course->noise_source = finder.fit.noise_source;
        course->has_scatter = finder.fit.has_scatter;
        course->is_cut_short = finder.fit.is_cut_short;
    }
    fit_free(&finder.fit);
    array_free(&finder.observations);
}

void course_free(struct course *course)
{
    free(course->values);
    free(course->levels);
    array_free(&course->shifts);
}
