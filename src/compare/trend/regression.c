#include "compare/trend/regression.h"

#include <math.h>

/* Of a term's own squares: with less left outside the fit, it is one of the others. */
#define LEAST_NEW_SHARE 1e-9

double term_value(const struct points *points, struct term term, size_t point)
{
    if (point < term.first)
        return 0;
    switch (term.shape) {
    case SHAPE_SPIKE:
        return point == term.first;
    case SHAPE_RAMP:
        return points->positions[min_u64(point, term.last)] - points->positions[term.first];
    case SHAPE_BOX:
        return point < term.last;
    case SHAPE_STEP:
        break;
    }
    return 1;
}

bool model_has_ramp(const struct model *model)
{
    for (size_t i = 0; i < model->count; i++) {
        if (model->terms[i].shape == SHAPE_RAMP)
            return true;
    }
    return false;
}

void model_remove(struct model *model, size_t index)
{
    for (model->count--; index < model->count; index++)
        model->terms[index] = model->terms[index + 1];
}

static void allocate(struct summed *vector, size_t count)
{
    if (vector->values)
        return;
    vector->values = xcalloc(3 * (count + 1), sizeof(double));
    vector->from = vector->values + count + 1;
    vector->moments_from = vector->from + count + 1;
}

static void add_up(const struct points *points, struct summed *vector)
{
    for (size_t i = points->count; i-- > 0;) {
        double weighted = points->weights[i] * vector->values[i];
        vector->from[i] = vector->from[i + 1] + weighted;
        vector->moments_from[i] = vector->moments_from[i + 1] + weighted * points->positions[i];
    }
}

static double product_with_hinge(const struct points *points, const struct summed *vector, size_t knot)
{
    return vector->moments_from[knot] - points->positions[knot] * vector->from[knot];
}

static double product_with(const struct points *points, const struct summed *vector, struct term term)
{
    switch (term.shape) {
    case SHAPE_SPIKE:
        return points->weights[term.first] * vector->values[term.first];
    case SHAPE_RAMP:
        return product_with_hinge(points, vector, term.first) - product_with_hinge(points, vector, term.last);
    case SHAPE_BOX:
        return vector->from[term.first] - vector->from[term.last];
    case SHAPE_STEP:
        break;
    }
    return vector->from[term.first];
}

static double own_squares(const struct regression *regression, struct term term)
{
    const struct points *points = regression->points;
    double plain = product_with(points, &regression->ones, term);

    if (term.shape != SHAPE_RAMP)
        return plain;

    /* A ramp is the position less its start's, less what lies beyond its end. */
    double start = points->positions[term.first], height = points->positions[term.last] - start;
    return product_with(points, &regression->positions, term) - start * plain -
           height * product_with_hinge(points, &regression->ones, term.last);
}

static double product(const struct points *points, const double *a, const double *b)
{
    double sum = 0;

    for (size_t i = 0; i < points->count; i++)
        sum += points->weights[i] * a[i] * b[i];
    return sum;
}

static void take_out(const struct points *points, double *vector, const double *unit)
{
    double part = product(points, vector, unit);

    for (size_t i = 0; i < points->count; i++)
        vector[i] -= part * unit[i];
}

/* Gram and Schmidt's method. */
static void add_term(struct regression *regression, struct term term)
{
    const struct points *points = regression->points;
    struct summed *unit = &regression->basis[regression->rank];

    allocate(unit, points->count);
    for (size_t i = 0; i < points->count; i++)
        unit->values[i] = term_value(points, term, i);
    for (size_t i = 0; i < regression->rank; i++)
        take_out(points, unit->values, regression->basis[i].values);

    double squares = product(points, unit->values, unit->values);
    if (squares <= LEAST_NEW_SHARE * own_squares(regression, term))
        return;
    for (size_t i = 0; i < points->count; i++)
        unit->values[i] /= sqrt(squares);
    add_up(points, unit);
    take_out(points, regression->residuals.values, unit->values);
    regression->rank++;
}

void regression_init(struct regression *regression, const struct points *points)
{
    *regression = (struct regression){points};
    allocate(&regression->ones, points->count);
    allocate(&regression->positions, points->count);
    allocate(&regression->residuals, points->count);
    for (size_t i = 0; i < points->count; i++) {
        regression->ones.values[i] = 1;
        regression->positions.values[i] = points->positions[i];
    }
    add_up(points, &regression->ones);
    add_up(points, &regression->positions);
}

void regression_free(struct regression *regression)
{
    free(regression->ones.values);
    free(regression->positions.values);
    free(regression->residuals.values);
    for (size_t i = 0; i < COUNT_OF(regression->basis); i++)
        free(regression->basis[i].values);
}

void regression_fit(struct regression *regression, const struct model *model)
{
    const struct points *points = regression->points;

    for (size_t i = 0; i < points->count; i++)
        regression->residuals.values[i] = points->values[i];
    regression->rank = 0;
    add_term(regression, (struct term){SHAPE_STEP});
    for (size_t i = 0; i < model->count; i++)
        add_term(regression, model->terms[i]);
    add_up(points, &regression->residuals);
    regression->squares = product(points, regression->residuals.values, regression->residuals.values);
}

double regression_gain(const struct regression *regression, struct term term)
{
    double own = own_squares(regression, term), rest = own;

    for (size_t i = 0; i < regression->rank; i++) {
        double part = product_with(regression->points, &regression->basis[i], term);
        rest -= part * part;
    }
    if (rest <= LEAST_NEW_SHARE * own)
        return -1;

    double along = product_with(regression->points, &regression->residuals, term);
    return fmin(along * along / rest, regression->squares);
}

double regression_level(const struct regression *regression, size_t point)
{
    return regression->points->values[point] - regression->residuals.values[point];
}

struct contrast regression_difference(const struct regression *regression, size_t from, size_t to)
{
    struct contrast contrast = {regression_level(regression, to) - regression_level(regression, from)};

    for (size_t i = 0; i < regression->rank; i++)
        contrast.variance += pow(regression->basis[i].values[to] - regression->basis[i].values[from], 2);
    return contrast;
}

/* The terms are a triangular matrix times the basis, so substitution gives the sum's share of each unit. */
struct contrast regression_combination(const struct regression *regression, const struct model *model,
                                       const double *factors)
{
    const struct points *points = regression->points;
    double shares[COUNT_OF(regression->basis)] = {0};
    struct contrast contrast = {0};

    for (size_t i = 1; i < regression->rank; i++) {
        shares[i] = factors[i - 1];
        for (size_t j = 1; j < i; j++)
            shares[i] -= product_with(points, &regression->basis[j], model->terms[i - 1]) * shares[j];
        shares[i] /= product_with(points, &regression->basis[i], model->terms[i - 1]);
        contrast.value += shares[i] * product(points, regression->basis[i].values, points->values);
        contrast.variance += shares[i] * shares[i];
    }
    return contrast;
}
