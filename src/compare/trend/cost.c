/* Two accounts of the noise compete. In one, builds differ only as their runs do, so the runs tell the noise and even
 * two builds can show a step. In the other, builds have a noise of their own, which only the series tells. */
#include "compare/trend/cost.h"

#include "compare/student.h"

#include <math.h>

/* The chance that a series which never changes gets a term of the class. */
static const double risks[PRICE_CLASSES] = {[PRICE_STEP] = 0.012,
                                            [PRICE_SPIKE] = 0.008,
                                            [PRICE_WHOLE_RAMP] = 0.01,
                                            [PRICE_END_RAMP] = 0.005,
                                            [PRICE_INNER_RAMP] = 0.002};

/* Fewer builds can hardly show a noise of their own, so that account costs so much for each that is lacking. */
#define TELLING_BUILDS 8
#define LACKING_BUILD_COST 2

/* A ramp fits a staircase if the treads are put down to the builds' own noise, so that needs more evidence. */
#define RAMP_IN_SCATTER_COST 4

/* Of a ramp's gaps between points, so many must be its own. Else it is only steps under another name. */
#define LEAST_OWN_GAPS 3

/* Beyond this a quantile hardly changes. */
#define MOST_FREEDOM 200

enum price_class price_class_of(struct term term, size_t points)
{
    bool from_start = term.first == 0, to_end = term.last == points - 1;

    if (term.shape != SHAPE_RAMP)
        return term.shape == SHAPE_SPIKE ? PRICE_SPIKE : PRICE_STEP;
    if (from_start && to_end)
        return PRICE_WHOLE_RAMP;
    return from_start || to_end ? PRICE_END_RAMP : PRICE_INNER_RAMP;
}

/* Bonferroni's bound. */
static double quantile_of(const struct costs *costs, enum price_class class, double freedom)
{
    double gaps = (double)costs->points - 1;
    const double places[PRICE_CLASSES] = {[PRICE_STEP] = gaps,
                                          [PRICE_SPIKE] = gaps,
                                          [PRICE_WHOLE_RAMP] = 1,
                                          [PRICE_END_RAMP] = gaps,
                                          [PRICE_INNER_RAMP] = gaps * gaps / 2};

    return student_quantile(fmin(freedom, MOST_FREEDOM), costs->options.risk_share * risks[class] / places[class]);
}

double cost_step_quantile(const struct costs *costs, double freedom)
{
    return quantile_of(costs, PRICE_STEP, freedom);
}

/* A term with Student's t lowers the logarithm of the squares by log(1 + t * t / freedom). */
static double price_of_terms(struct costs *costs, const struct model *model, bool with_runs, double freedom)
{
    size_t counts[PRICE_CLASSES] = {0}, number = 0;
    double sum = 0;

    for (size_t i = 0; i < model->count; i++)
        counts[price_class_of(model->terms[i], costs->points)]++;
    for (enum price_class class = 0; class < PRICE_CLASSES; class ++) {
        for (size_t i = 0; i < counts[class]; i++, number++) {
            double *price = &costs->prices[with_runs][class][number], left = freedom - (double)number - 1;
            if (left < 1)
                return INFINITY;
            if (!*price)
                *price = freedom * log1p(pow(quantile_of(costs, class, left), 2) / left);
            sum += *price;
        }
    }
    return sum;
}

/* Twice the negative logarithm of the likelihood, at the best variance that is at least `least`. */
static double misfit(double squares, double freedom, double least)
{
    double variance = fmax(squares / freedom, least);

    return freedom * log(variance) + squares / variance;
}

static bool has_taken_ramp(const struct model *model)
{
    for (const struct term *ramp = model->terms; ramp < model->terms + model->count; ramp++) {
        size_t taken = 0;
        if (ramp->shape != SHAPE_RAMP)
            continue;
        for (const struct term *term = model->terms; term < model->terms + model->count; term++) {
            if (term->shape != SHAPE_RAMP && term->first > ramp->first && term->first <= ramp->last)
                taken += term->shape == SHAPE_SPIKE ? 2 : 1;
        }
        if (ramp->last - ramp->first < LEAST_OWN_GAPS + taken)
            return true;
    }
    return false;
}

static double cost_by_runs(struct costs *costs, const struct model *model, double squares)
{
    const struct noise *noise = &costs->noise;
    double of_runs = fmax(noise->of_runs, noise->least), freedom = (double)costs->points - 1 + noise->freedom;

    if (!noise->freedom)
        return INFINITY;
    return misfit(squares + noise->freedom * of_runs, freedom, of_runs) - noise->freedom * (log(of_runs) + 1) +
           price_of_terms(costs, model, true, freedom);
}

static double cost_by_series(struct costs *costs, const struct model *model, double squares)
{
    const struct noise *noise = &costs->noise;
    double freedom = (double)costs->points - 1;

    if (noise->is_assumed)
        return INFINITY;

    double cost =
        misfit(squares, freedom, fmax(noise->of_runs, noise->least)) + price_of_terms(costs, model, false, freedom);
    if (!noise->freedom)
        return cost;
    cost += model_has_ramp(model) ? RAMP_IN_SCATTER_COST : 0;
    return cost + LACKING_BUILD_COST * fmax(TELLING_BUILDS - (double)costs->points, 0) +
           fmax(squares / freedom - noise->of_runs, 0) / pow(costs->options.usual_scatter, 2);
}

double cost_of(struct costs *costs, const struct model *model, double squares)
{
    if (has_taken_ramp(model))
        return INFINITY;
    return fmin(cost_by_runs(costs, model, squares), cost_by_series(costs, model, squares));
}

struct variance cost_variance(struct costs *costs, const struct model *model, double squares)
{
    const struct noise *noise = &costs->noise;
    double freedom = (double)(costs->points - 1 - model->count);

    /* No drift is quite straight. */
    double least = model_has_ramp(model) ? noise->least : costs->options.least_variance;
    bool is_like_runs = squares <= freedom * noise->of_runs;

    if (!is_like_runs && cost_by_series(costs, model, squares) <= cost_by_runs(costs, model, squares))
        return (struct variance){fmax(squares / freedom, least), freedom};

    double pooled = (squares + noise->freedom * noise->of_runs) / (freedom + noise->freedom);
    return (struct variance){fmax(fmax(pooled, noise->of_runs), least), freedom + noise->freedom, noise->freedom > 0};
}
