#include "compare/trend/quantities.h"

#include "compare/comparer.h"
#include "compare/student.h"

#include <math.h>

#define USUAL_RISK 0.05

/* The unknown layer comes last. */
static enum owner owner_of(size_t figure)
{
    return (figure - FIGURES + 1) % OWNERS;
}

struct quantity quantity_of(size_t figure, enum measure measure)
{
    if (figure >= FIGURES) {
        const char *name = owner_name(owner_of(figure));
        return (struct quantity){name, name, "ms", 1.0 / NS_PER_MS, SCALE_LAYER};
    }

    const struct figure_kind *kind =
        &figure_kinds[figure == FIGURE_MEASURED && measure == MEASURE_FRAME ? FIGURE_FRAME : figure];
    return (struct quantity){.key = kind->key,
                             .title = kind->title,
                             .unit_name = kind->unit_name,
                             .unit = kind->unit,
                             .scale = figure_is_count(figure) ? SCALE_SHARE : SCALE_TIME,
                             .is_pacing = kind->is_pacing};
}

/* Where frame time is the measured one, it is not followed twice. */
const struct figure *figure_in(const struct comparison *comparison, size_t figure)
{
    if (figure == FIGURE_FRAME && comparison->measure == MEASURE_FRAME)
        return &unknown_figure;
    return figure < FIGURES ? comparison_figure(comparison, figure) : NULL;
}

/* `share_of_one` is the error of a single run, as a share of its value. */
static struct sample_mean mean_of(const double *values, size_t runs, double share_of_one)
{
    double mean = 0, squares = 0;

    for (size_t i = 0; i < runs; i++)
        mean += values[i] / (double)runs;
    for (size_t i = 0; i < runs; i++)
        squares += pow(values[i] - mean, 2);

    double error = runs > 1 ? sqrt(squares / (double)(runs * (runs - 1))) : share_of_one * fabs(mean);
    double margin = error * (runs > 1 ? student_quantile((double)runs - 1, USUAL_RISK) : normal_quantile(USUAL_RISK));
    return (struct sample_mean){{mean, fmax(mean - margin, fmin(mean, 0)), mean + margin}, error};
}

/* The run's critical path by layer, which adds up to its measured time. */
static void divide_run(const struct comparer *comparer, const struct run *run, double layers[OWNERS])
{
    const struct causes *causes = &comparer->comparison->causes;
    struct series series;

    series_build(&series, comparer, run);
    layers[OWNER_UNKNOWN] = run->figures[FIGURE_MEASURED];
    ARRAY_EACH (share, &series.shares) {
        if (cause_where(causes, share->cause) == WHERE_NONE)
            continue;
        layers[causes_get(causes, share->cause)->owner] += share->critical / (double)series.count;
        layers[OWNER_UNKNOWN] -= share->critical / (double)series.count;
    }
    series_free(&series);
}

/* One run is taken to be as uncertain in each layer as in their sum. */
static void take_layers(struct comparison *comparison, const struct side *side, struct sample_mean *means)
{
    struct comparer comparer = {comparison};
    size_t runs = side->runs.count;
    double(*layers)[OWNERS] = xcalloc(runs, sizeof(*layers)), *values = xcalloc(runs, sizeof(*values));
    double share_of_one = means[FIGURE_MEASURED].error / fmax(means[FIGURE_MEASURED].estimate.value, 1);

    fold_to_common_detail(&comparer);
    for (size_t run = 0; run < runs; run++)
        divide_run(&comparer, &side->runs.items[run], layers[run]);
    for (size_t figure = FIGURES; figure < QUANTITIES; figure++) {
        for (size_t run = 0; run < runs; run++)
            values[run] = layers[run][owner_of(figure)];
        means[figure] = mean_of(values, runs, share_of_one);
    }
    array_free(&comparer.folded);
    free(values);
    free(layers);
}

void quantities_take(struct comparison *comparison, size_t side, struct sample_mean *means)
{
    const struct side *own = &comparison->sides[side];
    double *values = xcalloc(own->runs.count, sizeof(*values));

    for (size_t figure = 0; figure < FIGURES; figure++) {
        struct estimate estimate = side ? figure_in(comparison, figure)->b : figure_in(comparison, figure)->a;
        for (size_t run = 0; run < own->runs.count; run++)
            values[run] = own->runs.items[run].figures[figure];
        double error = own->runs.count > 1 ? mean_of(values, own->runs.count, 0).error
                                           : (estimate.high - estimate.value) / normal_quantile(USUAL_RISK);
        means[figure] = (struct sample_mean){estimate, error};
    }
    take_layers(comparison, own, means);
    free(values);
}
