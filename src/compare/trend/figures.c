#include "compare/trend/figures.h"

#include "compare/comparer.h"
#include "compare/student.h"

#include <math.h>

#define USUAL_RISK 0.05
#define NORMAL_QUANTILE 1.96

#define IN_MS .unit_name = "ms", .unit = 1.0 / NS_PER_MS
#define OF(member) .offset = offsetof(struct comparison, member)

/* A figure of `diff` needs only a row here. The keys are those of its JSON. */
static const struct figure_kind kinds[] = {
    {"busy_ms", "Busy time", IN_MS, OF(measured), .least_factor = 1, .is_in_table = true},
    {"frame_ms", "Frame time", IN_MS, OF(frame), .least_factor = 1, .is_in_table = true},
    {"median_ms", "Median", IN_MS, OF(median), .least_factor = 1, .is_in_table = true},
    {"p99_ms", "99th percentile", IN_MS, OF(p99), .least_factor = 2.5, .is_in_table = true},
    {"hitches_per_1000", "Hitches", "in 1,000 frames", 1000, OF(hitches), .scale = SCALE_SHARE, .is_in_table = true},
    {"cpu_busy_ms", "CPU busy", IN_MS, OF(cpu_busy), .least_factor = 1, .is_in_table = true},
    {"gpu_busy_ms", "GPU busy", IN_MS, OF(gpu_busy), .least_factor = 1, .is_in_table = true},
};

#define FIGURE_FRAME 1

size_t figure_count(void)
{
    return COUNT_OF(kinds) + OWNERS;
}

/* The unknown layer comes last. */
static enum owner owner_of(size_t figure)
{
    return (figure - COUNT_OF(kinds) + 1) % OWNERS;
}

struct figure_kind figure_kind(size_t figure, enum measure measure)
{
    if (figure < COUNT_OF(kinds))
        return kinds[figure == FIGURE_MEASURED && measure == MEASURE_FRAME ? FIGURE_FRAME : figure];

    const char *name = owner_name(owner_of(figure));
    return (struct figure_kind){name, name, IN_MS, .scale = SCALE_LAYER};
}

const struct figure *figure_in(const struct comparison *comparison, size_t figure)
{
    if (figure == FIGURE_FRAME && comparison->measure == MEASURE_FRAME)
        return &unknown_figure;
    return figure < COUNT_OF(kinds) ? (const struct figure *)((const char *)comparison + kinds[figure].offset) : NULL;
}

static double quantile_for(size_t runs)
{
    return runs > 1 ? student_quantile((double)runs - 1, USUAL_RISK) : NORMAL_QUANTILE;
}

/* One run is taken to be as uncertain in each layer as in their sum. */
static struct sample_mean mean_of(const double *values, size_t runs, double share_of_one)
{
    double mean = 0, squares = 0;

    for (size_t i = 0; i < runs; i++)
        mean += values[i] / (double)runs;
    for (size_t i = 0; i < runs; i++)
        squares += pow(values[i] - mean, 2);

    double error = runs > 1 ? sqrt(squares / (double)(runs * (runs - 1))) : share_of_one * fabs(mean);
    double margin = quantile_for(runs) * error;
    return (struct sample_mean){{mean, fmax(mean - margin, fmin(mean, 0)), mean + margin}, error};
}

/* The run's critical path by layer, which adds up to the time that it returns. */
static double divide_run(const struct comparer *comparer, const struct run *run, double layers[OWNERS])
{
    const struct causes *causes = &comparer->comparison->causes;
    struct series series;
    double time = 0;

    series_build(&series, comparer, run);
    for (size_t i = 0; i < series.count; i++)
        time += series.values[SLOT_MEASURED][i] / (double)series.count;
    layers[OWNER_UNKNOWN] = time;
    ARRAY_EACH (share, &series.shares) {
        if (cause_where(causes, share->cause) == WHERE_NONE)
            continue;
        layers[causes_get(causes, share->cause)->owner] += share->critical / (double)series.count;
        layers[OWNER_UNKNOWN] -= share->critical / (double)series.count;
    }
    series_free(&series);
    return time;
}

static void take_layers(struct comparison *comparison, const struct side *side, struct sample_mean *means,
                        double *run_times)
{
    struct comparer comparer = {comparison};
    size_t runs = side->runs.count;
    double(*layers)[OWNERS] = xcalloc(runs, sizeof(*layers)), *values = xcalloc(runs, sizeof(*values));
    double share_of_one = means[FIGURE_MEASURED].error / fmax(means[FIGURE_MEASURED].estimate.value, 1);

    fold_to_common_detail(&comparer);
    for (size_t run = 0; run < runs; run++)
        run_times[run] = divide_run(&comparer, &side->runs.items[run], layers[run]);
    for (size_t figure = COUNT_OF(kinds); figure < figure_count(); figure++) {
        for (size_t run = 0; run < runs; run++)
            values[run] = layers[run][owner_of(figure)];
        means[figure] = mean_of(values, runs, share_of_one);
    }
    array_free(&comparer.folded);
    free(values);
    free(layers);
}

void figures_take(struct comparison *comparison, size_t side, struct sample_mean *means, double *run_times)
{
    size_t runs = comparison->sides[side].runs.count;

    for (size_t figure = 0; figure < COUNT_OF(kinds); figure++) {
        struct estimate estimate = side ? figure_in(comparison, figure)->b : figure_in(comparison, figure)->a;
        means[figure] = (struct sample_mean){estimate, (estimate.high - estimate.value) / quantile_for(runs)};
    }
    take_layers(comparison, &comparison->sides[side], means, run_times);

    /* The same as the interval tells, except where pairing or the rounds of `ab` have widened that. */
    if (runs > 1)
        means[FIGURE_MEASURED].error = mean_of(run_times, runs, 0).error;
}
