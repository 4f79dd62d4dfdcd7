#include "analysis/growth.h"

#include "analysis/analysis.h"

#include <math.h>

#define SLICES 10
#define LEAST_STEPS 4 /* between slices: half of the time */
#define POINTS 31     /* in a slice */

/* Shares of the mean step */
#define FLAT_STEP 0.25
#define LARGEST_STEP 3.0
#define EVEN_STEP 0.5 /* either way */

#define LEAST_LATE_RATE 0.7   /* of the early rate. Below it the level is settling */
#define LARGEST_DIP 0.1       /* of the whole rise */
#define LEAST_LATE_SHARE 0.05 /* of the whole rise, in the last fifth of the time */
#define LEAST_FRAMES 30

struct levels {
    int64_t times[SLICES * POINTS];
    double points[SLICES * POINTS];
    double medians[SLICES], floors[SLICES];
};

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void read_levels(struct levels *levels, level_reader *level_at, const void *source)
{
    for (size_t slice = 0; slice < SLICES; slice++) {
        double sorted[POINTS];

        for (size_t i = 0, at = slice * POINTS; i < POINTS; i++, at++)
            sorted[i] = levels->points[at] = level_at(source, levels->times[at]);
        qsort(sorted, POINTS, sizeof(*sorted), compare_doubles);
        levels->floors[slice] = sorted[0];
        levels->medians[slice] = sorted[POINTS / 2];
    }
}

/* A leak in bursts has flat steps too, but no more of them at its end than between two bursts. */
static bool keeps_rising(const double *medians, size_t steps)
{
    double rise = medians[steps] - medians[0], mean = rise / (double)steps;
    size_t flat = 0, pause = 0, longest_pause = 0, half = steps / 2;

    for (size_t i = 0; i < steps; i++) {
        double step = medians[i + 1] - medians[i];

        if (step > fmin(LARGEST_STEP * mean, rise / 2) || (!i && step < FLAT_STEP * mean))
            return false;
        longest_pause = step < FLAT_STEP * mean ? longest_pause : max_u64(longest_pause, pause);
        pause = step < FLAT_STEP * mean ? pause + 1 : 0;
        flat += pause > 0;
    }
    return pause <= longest_pause && 2 * flat < steps &&
           medians[steps] - medians[steps - half] >= LEAST_LATE_RATE * (medians[half] - medians[0]);
}

static double largest_dip(const struct levels *levels, size_t first)
{
    double highest = 0, dip = 0;

    for (size_t i = first * POINTS + POINTS / 2; i < COUNT_OF(levels->points); i++) {
        highest = fmax(highest, levels->points[i]);
        dip = fmax(dip, highest - levels->points[i]);
    }
    return dip;
}

static bool rises_evenly(const double *medians, size_t steps)
{
    double mean = (medians[steps] - medians[0]) / (double)steps;

    for (size_t i = 0; i < steps; i++) {
        if (fabs(medians[i + 1] - medians[i] - mean) > EVEN_STEP * mean)
            return false;
    }
    return true;
}

/* What streams in and out also rises by chance for a while, so it must end well above where it has been before. */
static bool rises_from(const double *slices, size_t first)
{
    double rise = slices[SLICES - 1] - slices[first];

    for (size_t i = 0; i < first; i++) {
        if (slices[i] > slices[first] + rise / 2)
            return false;
    }
    return rise >= GROWTH_LEAST_BYTES && keeps_rising(slices + first, SLICES - 1 - first);
}

/* A level that dips counts only if its floor rises evenly through nearly all of the time. */
static struct growth judge(const struct levels *levels, struct interval time)
{
    for (size_t first = 0; first + LEAST_STEPS < SLICES; first++) {
        const double *slices = levels->medians;
        const int64_t *middles = levels->times + POINTS / 2;

        if (!rises_from(slices, first) ||
            largest_dip(levels, first) > LARGEST_DIP * (slices[SLICES - 1] - slices[first])) {
            slices = levels->floors;
            if (first > 1 || !rises_from(slices, first) || !rises_evenly(slices + first, SLICES - 1 - first))
                continue;
        }
        int64_t length = time_max(1, middles[(size_t)(SLICES - 1) * POINTS] - middles[first * POINTS]);
        return (struct growth){GROWTH_STEADY,
                               {first ? levels->times[first * POINTS] : time.start, time.end},
                               (slices[SLICES - 1] - slices[first]) / (double)length * NS_PER_S};
    }
    return (struct growth){GROWTH_NONE, time};
}

/* A leak in each frame is uneven by the clock where the frame rate is. But a loading screen may have most of the
 * frames, so by the clock it must at least go on to the end. */
static struct growth judge_by_frames(level_reader *level_at, const void *source, struct interval time,
                                     const struct process_summary *summary)
{
    size_t first = array_search(&summary->frames, end, time.start);
    size_t count = array_search(&summary->frames, end, time.end + 1) - first;
    double last = level_at(source, time.end), late = level_at(source, time.end - interval_length(time) / 5);
    struct levels levels;

    if (count < LEAST_FRAMES || last - late < LEAST_LATE_SHARE * (last - level_at(source, time.start)))
        return (struct growth){GROWTH_NONE, time};
    for (size_t at = 0; at < COUNT_OF(levels.times); at++)
        levels.times[at] = summary->frames.items[first + at * count / COUNT_OF(levels.times)].end;
    read_levels(&levels, level_at, source);
    struct growth growth = judge(&levels, time);
    return interval_length(growth.time) < interval_length(time) / 2 ? (struct growth){GROWTH_NONE, time} : growth;
}

struct growth growth_find(level_reader *level_at, const void *source, struct interval time,
                          const struct process_summary *summary)
{
    double spacing = (double)interval_length(time) / (SLICES * POINTS);
    struct levels levels;

    if (interval_length(time) < GROWTH_LEAST_TIME)
        return (struct growth){GROWTH_UNKNOWN, time};
    for (size_t at = 0; at < COUNT_OF(levels.times); at++)
        levels.times[at] = time.start + (int64_t)(((double)at + 0.5) * spacing);
    read_levels(&levels, level_at, source);
    struct growth growth = judge(&levels, time);
    return growth.kind == GROWTH_STEADY ? growth : judge_by_frames(level_at, source, time, summary);
}
