/* Turns the cheapest model into changes, with their intervals. */
#include "compare/trend/fit.h"

#include "compare/student.h"
#include "compare/trend/search.h"

#include <math.h>

#define USUAL_RISK 0.05

/* Shares of a time. */
#define TIMES_RESOLUTION 1e-4
#define USUAL_SCATTER 0.05

/* In variances. The places that fit within so much of the best hold a step's in 95% of cases (Siegmund, 1988). */
#define PLACE_REACH 7.35
#define RIVAL_REACH 4
#define CLEAR_SAVING 8 /* of a cost */

#define NINE_IN_TEN 1.28 /* standard errors */
#define SCATTER_FACTOR 3 /* of variances */

/* The first level is read from this share of the series, so that a change too small to be found hardly raises it. */
#define FIRST_LEVEL_SHARE 0.25

struct fitter {
    struct fit *fit;
    struct points points;
    struct regression regression;
    struct costs costs;
    struct model model;
    struct variance variance;
    double squares, ramps_save;
};

struct fit_options fit_options_of_times(double threshold)
{
    return (struct fit_options){.least_change = log1p(threshold / 100),
                                .least_variance = TIMES_RESOLUTION * TIMES_RESOLUTION,
                                .usual_scatter = USUAL_SCATTER,
                                .risk_share = 1};
}

static struct estimate estimate_of(const struct fitter *fitter, struct contrast contrast)
{
    double margin =
        student_quantile(fitter->variance.freedom, USUAL_RISK) * sqrt(contrast.variance * fitter->variance.value);

    return (struct estimate){contrast.value, contrast.value - margin, contrast.value + margin};
}

static struct estimate combine(struct fitter *fitter, const double *factors)
{
    regression_fit(&fitter->regression, &fitter->model);
    return estimate_of(fitter, regression_combination(&fitter->regression, &fitter->model, factors));
}

/* Whether a term, added to what is fitted, leaves at most `reach` variances more than the model does. */
static bool fits_within(const struct fitter *fitter, double gain, double reach)
{
    double variance = fmax(fitter->variance.value, fitter->costs.noise.least);

    return gain >= 0 && fitter->regression.squares - gain - fitter->squares <= reach * variance;
}

static void place_step(struct fitter *fitter, size_t index, struct change *step)
{
    struct model others = fitter->model;
    size_t least = 1, most = fitter->points.count - 1;

    model_remove(&others, index);
    regression_fit(&fitter->regression, &others);
    for (const struct term *term = others.terms; term < others.terms + others.count; term++) {
        if (term->shape == SHAPE_STEP && term->first < step->at)
            least = max_u64(least, term->first + 1);
        else if (term->shape == SHAPE_STEP)
            most = min_u64(most, term->first - 1);
    }
    for (size_t at = least; at <= most; at++) {
        if (fits_within(fitter, regression_gain(&fitter->regression, (struct term){SHAPE_STEP, at, at}), PLACE_REACH)) {
            step->from = min_u64(step->from, at - 1);
            step->to = max_u64(step->to, at);
        }
    }
    step->is_ambiguous = fits_within(fitter, search_long_ramp(&fitter->regression, step->at).gain, RIVAL_REACH);
}

static bool matters(const struct fitter *fitter, struct estimate size)
{
    return fabs(size.value) >= fitter->costs.options.least_change && estimate_is_clear(size);
}

static void add_step_or_outlier(struct fitter *fitter, size_t index)
{
    struct term term = fitter->model.terms[index];
    double factors[COUNT_OF(fitter->model.terms)] = {0};

    factors[index] = 1;
    struct change change = {.kind = term.shape == SHAPE_STEP ? CHANGE_STEP : CHANGE_OUTLIER,
                            .at = term.first,
                            .from = term.first - 1,
                            .to = term.first,
                            .size = combine(fitter, factors)};
    if (!matters(fitter, change.size))
        return;
    change.before = fitter->fit->levels[change.at] - change.size.value;
    if (change.kind == CHANGE_STEP)
        place_step(fitter, index, &change);
    array_add(&fitter->fit->changes, change);
}

/* What the ramps alone add between two points. */
static struct estimate drift_between(struct fitter *fitter, size_t from, size_t to)
{
    double factors[COUNT_OF(fitter->model.terms)] = {0};

    for (size_t i = 0; i < fitter->model.count; i++) {
        struct term term = fitter->model.terms[i];
        if (term.shape == SHAPE_RAMP)
            factors[i] = term_value(&fitter->points, term, to) - term_value(&fitter->points, term, from);
    }
    return combine(fitter, factors);
}

static void add_drift(struct fitter *fitter, size_t from, size_t to)
{
    struct change drift = {.kind = CHANGE_DRIFT,
                           .at = from,
                           .from = from,
                           .to = to,
                           .before = fitter->fit->levels[from],
                           .size = drift_between(fitter, from, to)};
    struct model others = fitter->model;

    if (!matters(fitter, drift.size))
        return;
    for (size_t i = others.count; i-- > 0;) {
        if (others.terms[i].shape == SHAPE_RAMP && others.terms[i].first < to && others.terms[i].last > from)
            model_remove(&others, i);
    }
    regression_fit(&fitter->regression, &others);
    drift.is_ambiguous =
        fitter->ramps_save < CLEAR_SAVING || fits_within(fitter, search_step(&fitter->regression).gain, RIVAL_REACH);
    array_add(&fitter->fit->changes, drift);
}

static size_t next_knot(const struct fitter *fitter, size_t after)
{
    size_t next = fitter->points.count - 1;

    for (const struct term *term = fitter->model.terms; term < fitter->model.terms + fitter->model.count; term++) {
        if (term->shape == SHAPE_RAMP && term->last > after)
            next = min_u64(next, term->first > after ? term->first : term->last);
    }
    return next;
}

/* Ramps may overlap. A drift lasts for as long as they clearly add up to one direction. */
static void add_drifts(struct fitter *fitter)
{
    size_t start = 0, end = fitter->points.count - 1;
    int direction = 0;

    for (size_t knot = 0, next; knot < end; knot = next) {
        next = next_knot(fitter, knot);

        struct estimate rise = drift_between(fitter, knot, next);
        int own = (rise.low > 0) - (rise.high < 0);
        if (own != direction && direction)
            add_drift(fitter, start, knot);
        start = own != direction ? knot : start;
        direction = own;
    }
    if (direction)
        add_drift(fitter, start, end);
}

/* The last build stands for itself, whether or not a step was found there. */
static struct estimate last_against_first(struct fitter *fitter)
{
    size_t last = fitter->points.count - 1, later = (size_t)ceil(FIRST_LEVEL_SHARE * (double)fitter->points.count);
    struct model model = fitter->model;

    model.terms[model.count++] = (struct term){SHAPE_STEP, later, later};
    model.terms[model.count++] = (struct term){SHAPE_STEP, last, last};
    regression_fit(&fitter->regression, &model);
    return estimate_of(fitter, regression_difference(&fitter->regression, 0, last));
}

static void describe_noise(const struct fitter *fitter)
{
    const struct noise *noise = &fitter->costs.noise;
    const struct variance *variance = &fitter->variance;
    double count = (double)fitter->points.count;
    struct fit *fit = fitter->fit;

    fit->noise_source = variance->is_of_runs ? NOISE_OF_RUNS : NOISE_OF_SERIES;
    if (noise->is_assumed)
        fit->noise_source = NOISE_ASSUMED;
    fit->noise = sqrt(variance->value);
    fit->run_noise = sqrt(noise->of_one_run);
    fit->margin = student_quantile(variance->freedom, USUAL_RISK) * fit->noise;
    fit->least_seen = (cost_step_quantile(&fitter->costs, variance->freedom) + NINE_IN_TEN) *
                      sqrt(fmax(variance->value, noise->least) * count / (count - 1));
    fit->has_scatter = noise->freedom > 0 && !variance->is_of_runs &&
                       variance->value > SCATTER_FACTOR * fmax(noise->of_runs, noise->least);
}

static int compare_changes(const void *a, const void *b)
{
    return compare_u64(((const struct change *)a)->at, ((const struct change *)b)->at);
}

void fit_series(struct fit *fit, const struct observation *observations, size_t count,
                const struct fit_options *options)
{
    struct fitter fitter = {fit, .costs = {.options = *options, .points = count}};

    *fit = (struct fit){.levels = xcalloc(count, sizeof(double))};
    fitter.costs.noise = noise_measure(&fitter.points, observations, count, options);
    regression_init(&fitter.regression, &fitter.points);
    fitter.model = search_model(&fitter.regression, &fitter.costs, &fitter.ramps_save);
    fit->is_cut_short = fitter.model.count + 1 >= TERM_LIMIT;

    regression_fit(&fitter.regression, &fitter.model);
    fitter.squares = fitter.regression.squares;
    fitter.variance = cost_variance(&fitter.costs, &fitter.model, fitter.squares);
    for (size_t i = 0; i < count; i++)
        fit->levels[i] = regression_level(&fitter.regression, i);
    add_drifts(&fitter);
    for (size_t i = 0; i < fitter.model.count; i++) {
        if (fitter.model.terms[i].shape != SHAPE_RAMP)
            add_step_or_outlier(&fitter, i);
    }
    array_sort(&fit->changes, compare_changes);
    fit->overall = last_against_first(&fitter);
    describe_noise(&fitter);
    regression_free(&fitter.regression);
    points_free(&fitter.points);
}

void fit_free(struct fit *fit)
{
    array_free(&fit->changes);
    free(fit->levels);
}
