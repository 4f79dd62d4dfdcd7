/* Plays ab's stopping rule on seeded random runs, and prints the shares of its outcomes.
 * Usage: simulate_rounds CASES MOST_ROUNDS DIFFERENCE NOISE DRIFT SKEW LIMIT GATES HITCHES. The third to the seventh
 * are percentages. DRIFT is added with each run. SKEW is the chance of a run that other work slows by 30%. LIMIT is the
 * gates', or "nan". Each of the GATES has noise of its own. With HITCHES above 0 they judge a count, of which A has so
 * many in a run of 1,000 frames. */
#include "compare/rounds.h"

#include <math.h>
#include <stdlib.h>

#define QUICK_ROUNDS 4
#define RUN_FRAMES 1000.0

struct world {
    double difference, noise, drift, skew, hitches;
    size_t gates;
};

static double uniform(void)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ((double)(state >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

static double poisson(double mean)
{
    double count = 0, time = -log(uniform());

    while (time < mean) {
        time -= log(uniform());
        count++;
    }
    return count;
}

static double run_figure(const struct world *world, size_t side, size_t number)
{
    double normal = sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
    double factor = (1 + (double)side * world->difference) * exp(world->noise * normal) *
                    (1 + world->drift * (double)number) * (uniform() < world->skew ? 1.3 : 1);

    return world->hitches > 0 ? poisson(world->hitches * factor) / RUN_FRAMES : 1e7 * factor;
}

static void play_round(const struct world *world, struct rounds *rounds)
{
    for (size_t turn = 0; turn < SIDES; turn++) {
        size_t side = turn ^ rounds_first_side(rounds->count);
        rounds->times[side][rounds->count] = run_figure(world, side, 2 * rounds->count + turn);
        rounds->frames[side] += RUN_FRAMES;
    }
    rounds->count++;
}

static void play(const struct world *world, struct rounds *gates, size_t most_rounds, double limit)
{
    for (size_t i = 0; i < world->gates; i++)
        gates[i] = (struct rounds){.slack = world->hitches > 0 ? figure_kinds[FIGURE_HITCHES].slack : 0};
    while (gates->count < most_rounds && (isnan(limit) ? !rounds_settle(gates, DEFAULT_THRESHOLD)
                                                       : rounds_gate(gates, world->gates, limit) == GATE_UNCLEAR)) {
        for (size_t i = 0; i < world->gates; i++)
            play_round(world, &gates[i]);
    }
}

int main(int count, char **words)
{
    static struct rounds gates[GATE_LIMIT];
    double numbers[9];
    size_t slower = 0, faster = 0, same = 0, above = 0, below = 0, quick = 0;

    if (count != 1 + COUNT_OF(numbers))
        return 2;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = strtod(words[i + 1], NULL);

    const struct world world = {.difference = numbers[2] / 100,
                                .noise = numbers[3] / 100,
                                .drift = numbers[4] / 100,
                                .skew = numbers[5] / 100,
                                .gates = (size_t)fmin(fmax(numbers[7], 1), GATE_LIMIT),
                                .hitches = numbers[8]};
    double cases = numbers[0], limit = numbers[6];
    for (size_t i = 0; i < (size_t)cases; i++) {
        play(&world, gates, (size_t)fmin(numbers[1], RUN_LIMIT), limit);

        struct estimate percent = rounds_percent(gates);
        enum gate gate = isnan(limit) ? GATE_UNCLEAR : rounds_gate(gates, world.gates, limit);
        bool is_same = fmax(-percent.low, percent.high) <= DEFAULT_THRESHOLD;
        same += is_same;
        slower += !is_same && percent.low > 0;
        faster += !is_same && percent.high < 0;
        above += gate == GATE_FAILED;
        below += gate == GATE_PASSED;
        quick += gates->count <= QUICK_ROUNDS;
    }
    printf("{\"slower\": %g, \"faster\": %g, \"same\": %g, \"above\": %g, \"below\": %g, \"quick\": %g}\n",
           (double)slower / cases, (double)faster / cases, (double)same / cases, (double)above / cases,
           (double)below / cases, (double)quick / cases);
    return 0;
}
