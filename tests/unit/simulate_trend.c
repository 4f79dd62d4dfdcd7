/* Fits seeded random series as `trend` does, and prints what it finds in each as one line of JSON.
 * Usage: simulate_trend CASES RUNS RUN_NOISE BUILD_NOISE WILD LEVEL..., the noises in percent. WILD is the chance, in
 * percent, of a run that other work slows by 30%. */
#include "compare/trend/fit.h"

#include <math.h>

#define FIXED_WORDS 6

struct world {
    size_t runs;
    double run_noise, build_noise, wild;
};

static double uniform(void)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ((double)(state >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

static double normal(void)
{
    double radius = sqrt(-2 * log(uniform()));

    return radius * cos(2 * M_PI * uniform());
}

static struct observation observe(const struct world *world, size_t position, double level)
{
    double runs = (double)world->runs, sum = 0, squares = 0;

    level *= 1 + world->build_noise * normal();
    for (size_t i = 0; i < world->runs; i++) {
        double time = level * (1 + world->run_noise * normal());
        time *= uniform() < world->wild ? 1.3 : 1;
        sum += time;
        squares += time * time;
    }

    double mean = sum / runs, spread = (squares / (mean * mean) - runs) / (runs * (runs - 1));
    return (struct observation){(double)position, log(mean), world->runs,
                                world->runs > 1 ? fmax(spread, 0) : pow(DEFAULT_RUN_NOISE / 100, 2)};
}

static double percent(double change)
{
    return 100 * expm1(change);
}

static void print_fit(const struct fit *fit)
{
    static const char *const kinds[] = {"step", "drift", "outlier"};

    printf("{\"overall\": [%f, %f], \"changes\": [", percent(fit->overall.low), percent(fit->overall.high));
    ARRAY_EACH (change, &fit->changes)
        printf("%s{\"kind\": \"%s\", \"at\": %zu, \"from\": %zu, \"to\": %zu, \"size\": [%f, %f], \"ambiguous\": %d}",
               change == fit->changes.items ? "" : ", ", kinds[change->kind], change->at, change->from, change->to,
               percent(change->size.low), percent(change->size.high), change->is_ambiguous);
    printf("]}\n");
}

int main(int count, char **words)
{
    if (count < FIXED_WORDS + 2)
        return 2;

    const struct world world = {strtoul(words[2], NULL, 10), strtod(words[3], NULL) / 100, strtod(words[4], NULL) / 100,
                                strtod(words[5], NULL) / 100};
    const struct fit_options options = fit_options_of_times(DEFAULT_THRESHOLD);
    size_t builds = count - FIXED_WORDS;
    struct observation *observations = xcalloc(builds, sizeof(*observations));

    for (size_t left = strtoul(words[1], NULL, 10); left > 0; left--) {
        struct fit fit;
        for (size_t i = 0; i < builds; i++)
            observations[i] = observe(&world, i, strtod(words[FIXED_WORDS + i], NULL));
        fit_series(&fit, observations, builds, &options);
        print_fit(&fit);
        fit_free(&fit);
    }
    free(observations);
    return 0;
}
