/* Weighted least squares of a series on a constant and a few shapes. Points count from 0. */
#pragma once

#include "base/alloc.h"

#define TERM_LIMIT 40

enum shape {
    SHAPE_STEP,  /* 1 from `first` on */
    SHAPE_SPIKE, /* 1 at `first` alone */
    SHAPE_RAMP,  /* rises by 1 a position from `first` to `last`, and stays there */
    SHAPE_BOX,   /* 1 from `first` to before `last` */
};

struct term {
    enum shape shape;
    size_t first, last;
};

struct model {
    struct term terms[TERM_LIMIT + 2]; /* the gate adds two */
    size_t count;
};

struct points {
    double *positions, *values, *weights;
    size_t count;
};

/* A vector, with the sums that give its product with any shape at once. */
struct summed {
    double *values;
    double *from, *moments_from; /* of weight * value, and of that times the position: from each point to the end */
};

struct regression {
    const struct points *points;
    struct summed ones, positions, residuals;
    struct summed basis[TERM_LIMIT + 3]; /* orthonormal. The first is the constant's */
    size_t rank;
    double squares; /* of the residuals */
};

void regression_init(struct regression *regression, const struct points *points);
void regression_free(struct regression *regression);

/* A term that the others already hold adds nothing to `rank`. */
void regression_fit(struct regression *regression, const struct model *model);

/* By how much one more term would lower `squares`; negative if the fit already holds it. */
double regression_gain(const struct regression *regression, struct term term);

double regression_level(const struct regression *regression, size_t point);

/* A difference that the fit gives, and its variance as a multiple of that of a point of weight 1. */
struct contrast {
    double value, variance;
};

struct contrast regression_difference(const struct regression *regression, size_t from, size_t to);

/* Of a sum of the coefficients of the `model` that was fitted last, each times its factor. */
struct contrast regression_combination(const struct regression *regression, const struct model *model,
                                       const double *factors);

double term_value(const struct points *points, struct term term, size_t point);
bool model_has_ramp(const struct model *model);
void model_remove(struct model *model, size_t index);
