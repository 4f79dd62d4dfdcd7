#include "compare/student.h"

#include <math.h>

#define MOST_FREEDOM 1e4 /* beyond which nothing changes */
#define TERM_LIMIT 500
#define STEP_LIMIT 60
#define PRECISION 1e-7

/* The incomplete beta function's continued fraction, which converges for x below (a + 1) / (a + b + 2). */
static double beta_below(double x, double a, double b)
{
    double lower = 1 / (1 - (a + b) * x / (a + 1)), upper = 1, fraction = lower;

    for (int term = 2; term < TERM_LIMIT; term++) {
        double m = floor(term / 2.0);
        double numerator = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                    : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        lower = 1 / (1 + numerator * lower);
        upper = 1 + numerator / upper;
        fraction *= lower * upper;
        if (fabs(lower * upper - 1) < PRECISION * PRECISION)
            break;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) * fraction / a;
}

static double chance_beyond(double t, double freedom)
{
    double x = freedom / (freedom + t * t), a = freedom / 2;

    return x < (a + 1) / (a + 2.5) ? beta_below(x, a, 0.5) : 1 - beta_below(1 - x, 0.5, a);
}

/* Newton's method on the logarithms, in which the tail is nearly straight. */
double student_quantile(double freedom, double risk)
{
    double t = 2;

    freedom = fmin(fmax(freedom, 1), MOST_FREEDOM);
    double height = 2 * exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(freedom * M_PI);
    for (int i = 0; i < STEP_LIMIT; i++) {
        double chance = chance_beyond(t, freedom), density = height * pow(1 + t * t / freedom, -(freedom + 1) / 2);
        double step = log(chance / risk) * chance / (density * t);

        t *= exp(step);
        if (fabs(step) < PRECISION)
            break;
    }
    return t;
}

double normal_quantile(double risk)
{
    return student_quantile(MOST_FREEDOM, risk);
}

/* Poisson's, with half a frame added to each side's count, which may be 0. */
double counting_margin(const double shares[2], const double frames[2], double risk)
{
    return normal_quantile(risk) *
           sqrt((shares[0] + 0.5 / frames[0]) / frames[0] + (shares[1] + 0.5 / frames[1]) / frames[1]);
}
