/* One run that an update or a backup slowed would widen the interval over any difference among the others. */
#include "compare/comparer.h"

#include <math.h>
#include <string.h>

/* A wild run is this many standard deviations from its side's others, and this factor. */
#define DEVIATIONS 8
#define LEAST_FACTOR 1.2
#define LEAST_FREEDOM 2

/* A level that any other run has too, on either side, is a state of the machine. */
#define ALONE_FACTOR 1.08

/* Of the logarithms of a side's means. */
struct spread {
    double mean, squares, freedom;
};

static double level_of(const struct series *series)
{
    double sum = 0;

    for (size_t i = 0; i < series->count; i++)
        sum += series->values[FIGURE_MEASURED][i];
    return log(fmax(sum / (double)series->count, 1));
}

static struct spread spread_without(const double *levels, size_t count, size_t left_out)
{
    double others = (double)(count - (left_out < count));
    struct spread spread = {.freedom = others - 1};

    for (size_t i = 0; i < count; i++)
        spread.mean += i != left_out ? levels[i] / others : 0;
    for (size_t i = 0; i < count; i++)
        spread.squares += i != left_out ? pow(levels[i] - spread.mean, 2) : 0;
    return spread;
}

static bool is_far(double distance, double squares, double freedom)
{
    return freedom >= LEAST_FREEDOM && distance > DEVIATIONS * sqrt(squares / freedom);
}

/* The wild run's index, or the count of runs. */
static size_t find_wild(double *const levels[SIDES], const size_t counts[SIDES], size_t side)
{
    double mean = spread_without(levels[side], counts[side], SIZE_MAX).mean;
    size_t wild = 0, alike = 0;

    if (counts[side] < 3)
        return counts[side];
    for (size_t i = 0; i < counts[side]; i++)
        wild = fabs(levels[side][i] - mean) > fabs(levels[side][wild] - mean) ? i : wild;
    for (size_t each = 0; each < SIDES; each++) {
        for (size_t i = 0; i < counts[each]; i++)
            alike += fabs(levels[each][i] - levels[side][wild]) < log(ALONE_FACTOR);
    }
    struct spread own = spread_without(levels[side], counts[side], wild),
                  other = spread_without(levels[!side], counts[!side], SIZE_MAX);
    double distance = fabs(levels[side][wild] - own.mean);
    bool is_wild = alike == 1 && distance > log(LEAST_FACTOR) &&
                   (is_far(distance, own.squares, own.freedom) ||
                    is_far(distance, own.squares + other.squares, own.freedom + other.freedom));
    return is_wild ? wild : counts[side];
}

static void leave_out(struct comparer *comparer, size_t index, size_t wild, const double *levels)
{
    struct side *side = &comparer->comparison->sides[index];
    struct series *series = &comparer->series[index][wild];
    struct run *run = &side->runs.items[wild];

    comparison_warn(comparer->comparison, CAVEAT_WILD_RUN, field_side(index), field_path(run->paths.items[0]),
                    field_number(exp(levels[wild]) / NS_PER_MS, 2),
                    field_number(exp(spread_without(levels, side->runs.count, wild).mean) / NS_PER_MS, 2));
    series_free(series);
    run_free(run);
    comparer->has_left_out_runs = true;
    side->runs.count--;
    memmove(series, series + 1, (side->runs.count - wild) * sizeof(*series));
    memmove(run, run + 1, (side->runs.count - wild) * sizeof(*run));
}

void wild_runs_leave_out(struct comparer *comparer)
{
    double *levels[SIDES];
    size_t counts[SIDES];

    for (size_t side = 0; side < SIDES; side++) {
        counts[side] = comparer->comparison->sides[side].runs.count;
        levels[side] = xcalloc(counts[side], sizeof(double));
        for (size_t run = 0; run < counts[side]; run++)
            levels[side][run] = level_of(&comparer->series[side][run]);
    }
    for (size_t side = 0; side < SIDES; side++) {
        size_t wild = find_wild(levels, counts, side);
        if (wild < counts[side])
            leave_out(comparer, side, wild, levels[side]);
    }
    free(levels[0]);
    free(levels[1]);
}
