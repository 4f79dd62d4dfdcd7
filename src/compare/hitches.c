/* The figures that are not means of times. Each becomes a series whose mean has the figure's noise. */
#include "compare/comparer.h"

#include <math.h>

/* The median lies in a gap if the frames within this share of it span over half as much as the middle half do, and
 * over this share of it. */
#define GAP_REACH 0.05
#define LEAST_GAP 0.1
#define LEAST_GAP_FRAMES 20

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

static void find_median_gap(struct series *series, const time_list *sorted)
{
    double below = times_quantile(sorted, 0.5 - GAP_REACH), above = times_quantile(sorted, 0.5 + GAP_REACH);
    double middle_half = times_quantile(sorted, 0.75) - times_quantile(sorted, 0.25);

    if (sorted->count >= LEAST_GAP_FRAMES && above - below > fmax(middle_half / 2, LEAST_GAP * below)) {
        series->median_gap[0] = below;
        series->median_gap[1] = above;
    }
}

/* Each of the longest frames pulls on the low by how far it stands above those that would take its place. */
static void follow_low(struct series *series, enum figure_id id, const time_list *sorted, double share,
                       const double *times)
{
    size_t count = times_tail_count(sorted->count, share);

    if (!count)
        return;

    double *values = series->values[id] = xcalloc(series->count, sizeof(double)), mean = 0;
    double least = (double)sorted->items[sorted->count - count];
    double base = (double)sorted->items[sorted->count - count - TAIL_FRAMES];
    size_t ties = times_count_until(sorted, (int64_t)least) - (sorted->count - count);

    series->levels[id] = times_tail_mean(sorted, share);
    for (size_t i = 0; i < series->count; i++) {
        double time = (double)time_from_double(times[i]);
        bool is_tie = time == least && ties;
        ties -= is_tie;
        values[i] = time > least || is_tie ? (time - base) * (double)series->count / (double)count : 0;
        mean += values[i] / (double)series->count;
    }
    for (size_t i = 0; i < series->count; i++)
        values[i] += series->levels[id] - mean;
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
    const double *times = series->values[is_replay ? FIGURE_MEASURED : FIGURE_FRAME];
    time_list sorted = sorted_times(times, series->count);
    bool *is_hitch = run_find_hitches(run, series->values[FIGURE_MEASURED], is_replay);

    series->levels[FIGURE_MEDIAN] = follow_quantile(&sorted, 0.5, times, series->values[FIGURE_MEDIAN]);
    series->levels[FIGURE_P99] = follow_quantile(&sorted, 0.99, times, series->values[FIGURE_P99]);
    find_median_gap(series, &sorted);
    follow_low(series, FIGURE_LOW_1, &sorted, LOW_1, times);
    follow_low(series, FIGURE_LOW_01, &sorted, LOW_01, times);
    array_free(&sorted);
    for (size_t i = 0; i < series->count; i++)
        series->values[FIGURE_HITCHES][i] = is_hitch[i];
    free(is_hitch);
}
