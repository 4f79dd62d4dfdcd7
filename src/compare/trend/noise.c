#include "compare/trend/noise.h"

#include <math.h>

/* Fewer builds of one run each cannot show their own noise. */
#define LEAST_OWN_NOISE 5
#define WELL_KNOWN 1000 /* degrees of freedom */

/* A build whose runs have this many times the usual variance has a wild one, and counts by its own spread. */
#define WILD_FACTOR 9
#define LEAST_SPREADS 3

/* Noise is taken to be at least this share of the least change. Below that, a series is never straight enough. */
#define RESOLUTION 0.25

typedef ARRAY(double) number_list;

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Frees the list. */
static double take_median(number_list *numbers)
{
    double median = 0;

    if (numbers->count) {
        array_sort(numbers, compare_numbers);
        median = (numbers->items[(numbers->count - 1) / 2] + numbers->items[numbers->count / 2]) / 2;
    }
    array_free(numbers);
    return median;
}

/* Of chi-squared over its degrees of freedom, by Wilson and Hilferty. */
static double median_of_chi_squared(double freedom)
{
    return pow(1 - 2 / (9 * freedom), 3);
}

static double run_variance(const struct observation *observation)
{
    return observation->runs > 1 ? observation->variance * (double)observation->runs : 0;
}

static double find_wild_limit(const struct observation *observations, size_t count, double least)
{
    number_list spreads = {0};

    for (size_t i = 0; i < count; i++) {
        if (observations[i].runs > 1)
            array_add(&spreads,
                      run_variance(&observations[i]) / median_of_chi_squared((double)observations[i].runs - 1));
    }
    bool has_enough = spreads.count >= LEAST_SPREADS;
    double usual = fmax(take_median(&spreads), least);
    return has_enough ? WILD_FACTOR * usual : INFINITY;
}

static double rough_variance(const struct observation *observations, size_t count)
{
    number_list differences = {0}, squares = {0};

    for (size_t i = 1; i < count; i++)
        array_add(&differences, observations[i].value - observations[i - 1].value);
    double slope = take_median(&differences);
    for (size_t i = 1; i < count; i++)
        array_add(&squares, pow(observations[i].value - observations[i - 1].value - slope, 2));
    return take_median(&squares) / (2 * median_of_chi_squared(1));
}

static void pool_runs(struct noise *noise, const struct observation *observations, size_t count, double wild_limit)
{
    double squares = 0, inverse_runs = 0, assumed = 0;

    for (const struct observation *each = observations; each < observations + count; each++) {
        inverse_runs += 1 / (double)each->runs / (double)count;
        assumed += each->variance / (double)count;
        if (run_variance(each) <= wild_limit) {
            squares += run_variance(each) * ((double)each->runs - 1);
            noise->freedom += (double)each->runs - 1;
        }
    }
    if (noise->freedom > 0) {
        noise->of_one_run = squares / noise->freedom;
        noise->of_runs = noise->of_one_run * inverse_runs;
    } else if (count < LEAST_OWN_NOISE) {
        noise->of_runs = assumed;
        noise->freedom = WELL_KNOWN;
        noise->is_assumed = true;
    }
}

struct noise noise_measure(struct points *points, const struct observation *observations, size_t count,
                           const struct fit_options *options)
{
    struct noise noise = {.of_one_run = NAN,
                          .rough = rough_variance(observations, count),
                          .least = fmax(options->least_variance, pow(RESOLUTION * options->least_change, 2))};
    double wild_limit = find_wild_limit(observations, count, noise.least);

    pool_runs(&noise, observations, count, wild_limit);

    /* What builds have beyond their runs' noise is the same for all, however many runs they have. */
    double typical = fmax(fmax(noise.rough, noise.of_runs), noise.least), beyond = typical - noise.of_runs;
    *points = (struct points){xcalloc(count, sizeof(double)), xcalloc(count, sizeof(double)),
                              xcalloc(count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++) {
        const struct observation *each = &observations[i];
        double own = run_variance(each) > wild_limit ? each->variance : noise.of_one_run / (double)each->runs;
        points->positions[i] = each->position - observations->position;
        points->values[i] = each->value;
        points->weights[i] = isnan(own) ? 1 : typical / (beyond + own);
    }
    return noise;
}

void points_free(struct points *points)
{
    free(points->positions);
    free(points->values);
    free(points->weights);
}
