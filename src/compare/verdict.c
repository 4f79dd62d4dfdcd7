/* The verdict: what the interval shows, and what keeps it from counting. */
#include "compare/comparer.h"

#include <math.h>

/* Shares of the other side's run, in frames and in time alike. A game is often killed after its last frame. */
#define CRASHED_BELOW 0.7
#define FROZEN_BELOW 0.95

#define LEAST_WORK NS_PER_US

/* So many runs measure the noise that one run has to assume. */
#define USUAL_RUNS 5

struct extent {
    double frames, time;
};

static struct extent extent_of(const struct run *run)
{
    return (struct extent){(double)run->frames.count,
                           (double)(array_last(&run->frames)->time.end - run->frames.items->time.start)};
}

/* The run against the other side's mean. */
static double share_reached(const struct run *run, const struct side *other)
{
    struct extent own = extent_of(run), usual = {0};

    ARRAY_EACH (each, &other->runs) {
        usual.frames += extent_of(each).frames / (double)other->runs.count;
        usual.time += extent_of(each).time / (double)other->runs.count;
    }
    return fmax(own.frames / usual.frames, own.time / fmax(usual.time, 1));
}

static void check_run(struct comparison *comparison, size_t side, const struct run *run)
{
    double reached = share_reached(run, &comparison->sides[!side]);
    bool froze = run->silent_for && reached < FROZEN_BELOW, crashed = run->is_unclosed && reached < CRASHED_BELOW;

    if (froze || crashed)
        comparison_warn(comparison, froze ? CAVEAT_FROZE : CAVEAT_CRASHED, field_side(side),
                        field_path(run->paths.items[0]), field_number(100 * reached, 0));
    comparison->is_unsound |= froze || crashed || run->has_no_rate;
    ARRAY_EACH (warning, &run->warnings)
        comparison_warn(comparison, CAVEAT_OF_SIDE, field_side(side), field_note(warning));
}

void verdict_check_runs(struct comparison *comparison)
{
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            check_run(comparison, side, run);
    }
}

/* The margin shrinks with the root of the runs, and Student's t towards 2. It must get well below the difference, or
 * into what the threshold leaves of it. */
static unsigned count_more_runs(const struct comparison *comparison, size_t runs)
{
    const struct estimate *percent = &comparison->percent;
    double size = fabs(percent->value), wanted = fmax(fmax(0.7 * size, comparison->options.threshold - size), 0.1);

    if (runs == 1)
        return USUAL_RUNS - 1;
    double margin = (percent->high - percent->value) / (1 + 2 / (double)(runs * runs - 2));
    double needed = ceil((double)runs * pow(margin / wanted, 2));
    return (unsigned)fmin(fmax(needed - (double)runs, 1), RUN_LIMIT);
}

static void withdraw_figures(struct comparison *comparison)
{
    for (enum figure_id id = 0; id < FIGURES; id++)
        comparison_figure(comparison, id)->verdict = OUTCOME_UNCLEAR;
    comparison->pacing_worse = comparison->pacing_better = 0;
}

void verdict_give(struct comparison *comparison)
{
    size_t runs = min_u64(comparison->sides[0].runs.count, comparison->sides[1].runs.count);

    comparison->verdict = comparison->measured.verdict;
    if (fmin(comparison->measured.a.value, comparison->measured.b.value) < LEAST_WORK) {
        comparison_warn(comparison, CAVEAT_NO_WORK, field_side(comparison->measured.a.value >= LEAST_WORK));
        comparison->is_unsound = true;
    }
    if (comparison->is_unsound)
        withdraw_figures(comparison);

    bool differs_otherwise =
        comparison->may_be_slower || comparison->may_be_faster || comparison->pacing_worse || comparison->pacing_better;
    if (comparison->is_unsound || (comparison->verdict == OUTCOME_SAME && differs_otherwise))
        comparison->verdict = OUTCOME_UNCLEAR;
    else if (comparison->verdict == OUTCOME_UNCLEAR && comparison->same_work != TRISTATE_NO)
        comparison->more_runs = count_more_runs(comparison, runs);
    comparison->is_conclusive = comparison->verdict != OUTCOME_UNCLEAR && runs > 1 && !comparison->warnings.count;
}
