/* The noise of a comparison. With several runs a side, it is the spread of the runs' means. Within one run, frames
 * depend on their neighbours, so it is read from the run's slowest waves: a series' first few cosine coefficients are
 * nearly independent, and each has the variance of its mean. Paired runs share their waves, which then cancel. */
#include "compare/comparer.h"
#include "compare/rounds.h"
#include "compare/student.h"

#include <math.h>
#include <string.h>

#define LEAST_WAVES 3
#define MOST_WAVES 8
#define USUAL_RISK 0.05

const struct figure unknown_figure = {{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}};

static double *new_vector(struct comparer *comparer, const double *copied)
{
    double *vector = xcalloc(comparer->slots, sizeof(*vector));

    if (copied)
        memcpy(vector, copied, comparer->slots * sizeof(*vector));
    array_add(&comparer->replicates.vectors, vector);
    return vector;
}

/* A change of scene is no noise, so a wave has no weight on the whole of any phase. */
static void centre_on_phases(const struct series *series, double *weights)
{
    size_t start = 0;

    ARRAY_EACH (end, &series->phase_ends) {
        double mean = 0;
        for (size_t i = start; i < *end; i++)
            mean += weights[i] / (double)(*end - start);
        for (; start < *end; start++)
            weights[start] -= mean;
    }
}

/* Adds the series' coefficient of that wave, times `scale`. Wave 0 is the mean. */
static void add_wave(double *vector, const struct series *series, size_t wave, double scale)
{
    double count = (double)series->count, *weights = xcalloc(series->count, sizeof(*weights));
    double step = M_PI * (double)wave / count, height = scale / count * (wave ? M_SQRT2 : 1);

    /* Frame i weighs cos(step * (i + 0.5)). Turning a point by `step` gives each from the last. */
    double x = height * cos(step / 2), y = height * sin(step / 2), cosine = cos(step), sine = sin(step);
    for (size_t i = 0; i < series->count; i++) {
        weights[i] = x;
        x = weights[i] * cosine - y * sine;
        y = weights[i] * sine + y * cosine;
    }
    if (wave && series->phase_ends.count > 1)
        centre_on_phases(series, weights);
    for (enum figure_id id = 0; id < FIGURES; id++) {
        const double *values = series->values[id];
        double sum = values ? 0 : NAN;
        for (size_t i = 0; values && i < series->count; i++)
            sum += weights[i] * values[i];
        vector[id] += !wave && !isnan(series->levels[id]) ? scale * series->levels[id] : sum;
    }
    ARRAY_EACH (share, &series->shares) {
        vector[slot_total(share->cause)] += weights[share->frame] * share->total;
        vector[slot_critical(share->cause)] += weights[share->frame] * share->critical;
    }
    free(weights);
}

static size_t run_count(const struct comparer *comparer, size_t side)
{
    return comparer->comparison->sides[side].runs.count;
}

static void add_side_wave(const struct comparer *comparer, double *vector, size_t side, size_t wave, double scale)
{
    for (size_t run = 0; run < run_count(comparer, side); run++)
        add_wave(vector, &comparer->series[side][run], wave, scale / (double)run_count(comparer, side));
}

/* Waves that are short against the frames' memory are weaker than the mean's noise, so fewer are used. */
static size_t count_waves(const struct series *series, const struct series *paired)
{
    const double *times = series->values[FIGURE_MEASURED];
    double mean = 0, squares = 0, products = 0, previous = 0;

    for (size_t i = 0; i < series->count; i++)
        mean += (times[i] - (paired ? paired->values[FIGURE_MEASURED][i] : 0)) / (double)series->count;
    for (size_t i = 0; i < series->count; i++) {
        double deviation = times[i] - (paired ? paired->values[FIGURE_MEASURED][i] : 0) - mean;
        squares += deviation * deviation;
        products += deviation * previous;
        previous = deviation;
    }
    double correlation = squares > 0 ? products / squares : 0;
    double waves = fmin(fmax((double)series->count * (1 - correlation) / (2 * M_PI), LEAST_WAVES), MOST_WAVES);
    return min_u64((size_t)waves, series->count - 1);
}

/* Of the sides from `first` to `last`, moved together. */
static void add_noise_within(struct comparer *comparer, size_t first, size_t last)
{
    struct replicates *replicates = &comparer->replicates;
    size_t waves = count_waves(comparer->series[first], last != first ? comparer->series[last] : NULL);

    for (size_t wave = 1; wave <= waves; wave++) {
        struct replicate replicate = replicates->all.items[0];
        for (size_t side = first; side <= last; side++) {
            double *moved = new_vector(comparer, replicate.means[side]);
            add_side_wave(comparer, moved, side, wave, 1 / sqrt((double)waves));
            replicate.means[side] = moved;
        }
        replicate.source = replicates->sources;
        array_add(&replicates->all, replicate);
    }
    replicates->freedom[replicates->sources++] = (double)waves;
}

/* Of the sides from `first` to `last`, whose runs of one number are moved together. */
static void add_noise_between(struct comparer *comparer, size_t first, size_t last)
{
    struct replicates *replicates = &comparer->replicates;
    double runs = (double)run_count(comparer, first), scale = 1 / sqrt(runs * (runs - 1));

    for (size_t run = 0; run < run_count(comparer, first); run++) {
        struct replicate replicate = replicates->all.items[0];
        for (size_t side = first; side <= last; side++) {
            double *moved = new_vector(comparer, NULL);
            add_wave(moved, &comparer->series[side][run], 0, 1);
            for (size_t slot = 0; slot < comparer->slots; slot++)
                moved[slot] = replicate.means[side][slot] + scale * (moved[slot] - replicate.means[side][slot]);
            replicate.means[side] = moved;
        }
        replicate.source = replicates->sources;
        array_add(&replicates->all, replicate);
    }
    replicates->freedom[replicates->sources++] = runs - 1;
}

static bool has_paired_rounds(const struct comparer *comparer)
{
    struct rounds rounds = {.count = run_count(comparer, 0)};

    if (!comparer->comparison->options.is_in_rounds || comparer->has_left_out_runs || rounds.count < LEAST_ROUNDS ||
        rounds.count != run_count(comparer, 1))
        return false;
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t run = 0; run < rounds.count; run++) {
            const struct series *series = &comparer->series[side][run];
            for (size_t i = 0; i < series->count; i++)
                rounds.times[side][run] += series->values[FIGURE_MEASURED][i] / (double)series->count;
        }
    }
    return rounds_pair_up(&rounds);
}

/* A slow run is taken to be slow in all its parts, except where a cap sets its frame time. */
static void add_assumed_noise(struct comparer *comparer)
{
    const struct comparison *comparison = comparer->comparison;
    struct replicates *replicates = &comparer->replicates;
    const double well_known = 1e6;

    for (size_t side = 0; side < SIDES; side++) {
        if (run_count(comparer, side) > 1)
            continue;
        struct replicate replicate = replicates->all.items[0];
        double *moved = new_vector(comparer, replicate.means[side]);
        bool is_capped = comparison->sides[side].runs.items->pacing != PACED_NOT && !comparison->is_replay;
        for (size_t slot = 0; slot < comparer->slots; slot++) {
            bool is_frame_time =
                slot == FIGURE_FRAME || slot == FIGURE_MEDIAN || slot == FIGURE_P99 || slot == FIGURE_DISPLAYED;
            if (slot != FIGURE_HITCHES && !(is_capped && is_frame_time && comparison->measure == MEASURE_BUSY))
                moved[slot] *= 1 + comparison->options.run_noise / 100;
        }
        replicate.means[side] = moved;
        replicate.source = replicates->sources;
        array_add(&replicates->all, replicate);
    }
    replicates->freedom[replicates->sources++] = well_known;
}

void replicates_build(struct comparer *comparer)
{
    struct replicate centre = {0};
    bool is_paired = comparer->comparison->is_paired, pairs_rounds = has_paired_rounds(comparer);

    comparer->replicates.risk = comparer->comparison->options.is_in_rounds
                                    ? rounds_risk(max_u64(run_count(comparer, 0), run_count(comparer, 1)))
                                    : USUAL_RISK;
    for (size_t side = 0; side < SIDES; side++) {
        double *means = new_vector(comparer, NULL);
        add_side_wave(comparer, means, side, 0, 1);
        centre.means[side] = means;
    }
    array_add(&comparer->replicates.all, centre);
    if (is_paired && (run_count(comparer, 0) == 1 || run_count(comparer, 1) == 1))
        add_noise_within(comparer, 0, 1);
    if (pairs_rounds)
        add_noise_between(comparer, 0, 1);
    for (size_t side = 0; !pairs_rounds && side < SIDES; side++) {
        if (run_count(comparer, side) > 1)
            add_noise_between(comparer, side, side);
        else if (!is_paired)
            add_noise_within(comparer, side, side);
    }
    if (comparer->comparison->options.run_noise > 0)
        add_assumed_noise(comparer);
}

void replicates_free(struct replicates *replicates)
{
    ARRAY_EACH (vector, &replicates->vectors)
        free(*vector);
    array_free(&replicates->vectors);
    array_free(&replicates->all);
}

/* The sources' degrees of freedom are joined as Welch and Satterthwaite do. */
struct estimate replicates_estimate(const struct replicates *replicates, const double *values)
{
    double variances[SOURCE_LIMIT] = {0}, variance = 0, unsteadiness = 0;

    for (size_t i = 1; i < replicates->all.count; i++)
        variances[replicates->all.items[i].source] += (values[i] - values[0]) * (values[i] - values[0]);
    for (size_t source = 0; source < replicates->sources; source++) {
        variance += variances[source];
        unsteadiness += variances[source] * variances[source] / replicates->freedom[source];
    }
    double margin =
        unsteadiness > 0 ? student_quantile(variance * variance / unsteadiness, replicates->risk) * sqrt(variance) : 0;
    return (struct estimate){values[0], values[0] - margin, values[0] + margin};
}

static struct estimate at_least_zero(struct estimate estimate)
{
    estimate.low = estimate.value >= 0 ? fmax(estimate.low, 0) : estimate.low;
    return estimate;
}

void figure_judge(struct figure *figure, double threshold)
{
    if (fmax(-figure->delta.low, figure->delta.high) * 100 <= threshold * figure->a.value)
        figure->verdict = OUTCOME_SAME;
    else if (estimate_is_clear(figure->delta))
        figure->verdict = figure->delta.value > 0 ? OUTCOME_SLOWER : OUTCOME_FASTER;
    else
        figure->verdict = OUTCOME_UNCLEAR;
}

struct figure replicates_figure(const struct replicates *replicates, const double *values, double threshold)
{
    size_t count = replicates->all.count;
    double *deltas = xcalloc(count, sizeof(*deltas));

    for (size_t i = 0; i < count; i++)
        deltas[i] = values[count + i] - values[i];
    struct figure figure = {at_least_zero(replicates_estimate(replicates, values)),
                            at_least_zero(replicates_estimate(replicates, values + count)),
                            replicates_estimate(replicates, deltas)};
    figure_judge(&figure, threshold);
    free(deltas);
    return figure;
}
