/* The figures that are not means of times. Each becomes a series whose mean has the figure's noise. */
#include "compare/comparer.h"

#include <math.h>

/* Shares of hitches that are this close are the same. */
#define SAME_SHARE 0.002

/* Frames above a quantile that are enough to measure the slope by. */
#define TAIL_FRAMES 10

static time_list sorted_times(const double *times, size_t count)
{
    time_list sorted = {0};

    for (size_t i = 0; i < count; i++)
        array_add(&sorted, time_from_double(times[i]));
    times_sort(&sorted);
    return sorted;
}

/* Woodruff's method: a quantile errs by the error in the share of frames above it, times the slope of the sorted
 * times there. The slope is taken over that share's own interval. */
static double follow_quantile(const time_list *sorted, double fraction, const double *times, double *noise)
{
    double reach = 2 * sqrt(fraction * (1 - fraction) / (double)sorted->count);
    double low = fmax(0, fraction - reach), high = fmin(1, fraction + reach);
    double quantile = times_quantile(sorted, fraction);
    double slope = (times_quantile(sorted, high) - times_quantile(sorted, low)) / (high - low);

    /* A short run has not seen how far its tail goes. */
    slope *= sqrt(fmax(1, TAIL_FRAMES / ((1 - fraction) * (double)sorted->count)));
    for (size_t i = 0; i < sorted->count; i++)
        noise[i] = times[i] > quantile ? slope : 0;
    return quantile;
}

/* Under a cap a hitch is still a long frame, but a replay's long frames may be the replayer's. */
bool *run_find_hitches(const struct run *run, const double *measured, bool is_replay)
{
    int64_t *times = xcalloc(run->kept.count, sizeof(*times));
    bool *is_hitch = xcalloc(run->kept.count, sizeof(*is_hitch));

    for (size_t i = 0; i < run->kept.count; i++) {
        times[i] = time_from_double(measured[i]);
        is_hitch[i] = run->frames.items[run->kept.items[i]].is_hitch;
    }
    if (is_replay)
        hitches_mark(times, run->kept.count, is_hitch);
    free(times);
    return is_hitch;
}

void hitches_measure(struct series *series, const struct run *run, bool is_replay)
{
    const double *times = series->values[is_replay ? SLOT_MEASURED : SLOT_FRAME];
    time_list sorted = sorted_times(times, series->count);
    bool *is_hitch = run_find_hitches(run, series->values[SLOT_MEASURED], is_replay);

    series->quantiles[0] = follow_quantile(&sorted, 0.5, times, series->values[SLOT_MEDIAN]);
    series->quantiles[1] = follow_quantile(&sorted, 0.99, times, series->values[SLOT_P99]);
    array_free(&sorted);
    for (size_t i = 0; i < series->count; i++)
        series->values[SLOT_HITCHES][i] = is_hitch[i];
    free(is_hitch);
}

/* Hitches are few, so their count has a Poisson noise, here with half a hitch added to each side. One run has only
 * that: its waves would take a burst of hitches for noise. */
void hitches_judge(const struct comparer *comparer, struct figure *figure)
{
    const struct side *sides = comparer->comparison->sides;
    double shares[SIDES] = {figure->a.value, figure->b.value}, variance = 0;
    struct estimate *delta = &figure->delta;

    for (size_t side = 0; side < SIDES; side++) {
        double frames = 0;
        for (size_t run = 0; run < sides[side].runs.count; run++)
            frames += (double)comparer->series[side][run].count;
        variance += (shares[side] + 0.5 / frames) / frames;
    }
    double margin = fmax(1.96 * sqrt(variance),
                         sides[0].runs.count > 1 && sides[1].runs.count > 1 ? delta->high - delta->value : 0);
    *delta = (struct estimate){delta->value, delta->value - margin, delta->value + margin};
    if (shares[0] + shares[1] == 0 || fabs(delta->value) + margin <= SAME_SHARE)
        figure->verdict = OUTCOME_SAME;
    else if (estimate_is_clear(*delta))
        figure->verdict = delta->value > 0 ? OUTCOME_SLOWER : OUTCOME_FASTER;
    else
        figure->verdict = OUTCOME_UNCLEAR;
}
