#include "compare/rounds.h"

#include "compare/student.h"

#include <math.h>

/* Shared out over the looks, which overlap in their runs and so add up to less than their sum. */
#define RISK_SCALE 0.024

double rounds_risk(size_t count)
{
    return RISK_SCALE / (double)max_u64(count, LEAST_ROUNDS);
}

static double mean_of(const double *values, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

struct margins {
    double paired, apart;
};

static struct margins margins_of(const struct rounds *rounds, double risk)
{
    double count = (double)rounds->count, a = 0, b = 0, differences = 0;
    double mean_a = mean_of(rounds->times[0], rounds->count), mean_b = mean_of(rounds->times[1], rounds->count);

    for (size_t i = 0; i < rounds->count; i++) {
        double off_a = rounds->times[0][i] - mean_a, off_b = rounds->times[1][i] - mean_b;
        a += off_a * off_a;
        b += off_b * off_b;
        differences += (off_b - off_a) * (off_b - off_a);
    }
    double freedom = a + b > 0 ? (count - 1) * (a + b) * (a + b) / (a * a + b * b) : 1;
    return (struct margins){student_quantile(count - 1, risk) * sqrt(differences / count / (count - 1)),
                            student_quantile(freedom, risk) * sqrt((a + b) / count / (count - 1))};
}

bool rounds_pair_up(const struct rounds *rounds)
{
    struct margins margins = margins_of(rounds, rounds_risk(rounds->count));

    return margins.paired < margins.apart;
}

static struct estimate difference_of(const struct rounds *rounds, double risk)
{
    struct margins margins = margins_of(rounds, risk);
    double means[SIDES] = {mean_of(rounds->times[0], rounds->count), mean_of(rounds->times[1], rounds->count)};
    double margin = fmin(margins.paired, margins.apart), delta = means[1] - means[0];

    if (rounds->slack > 0)
        margin = fmax(margin, counting_margin(means, rounds->frames, risk));
    return (struct estimate){delta, delta - margin, delta + margin};
}

struct estimate rounds_percent(const struct rounds *rounds)
{
    return estimate_percent(difference_of(rounds, rounds_risk(rounds->count)),
                            fmax(mean_of(rounds->times[0], rounds->count), 1));
}

bool rounds_settle(const struct rounds *rounds, double threshold)
{
    if (rounds->count < LEAST_ROUNDS)
        return false;
    struct estimate percent = rounds_percent(rounds);
    return estimate_is_clear(percent) || fmax(-percent.low, percent.high) <= threshold;
}

enum gate rounds_gate(const struct rounds *gates, size_t count, double limit)
{
    enum gate all = GATE_PASSED;

    if (gates->count < LEAST_ROUNDS)
        return GATE_UNCLEAR;
    for (const struct rounds *gate = gates; gate < gates + count; gate++) {
        struct estimate delta = difference_of(gate, rounds_risk(gate->count) / (double)count);
        all = gate_join(all, limit_judge(mean_of(gate->times[0], gate->count), delta, limit, gate->slack));
    }
    return all;
}
