/* Plays ab's stopping rule on seeded random runs, and prints the shares of its outcomes.
 * Usage: simulate_rounds CASES MOST_ROUNDS DIFFERENCE NOISE DRIFT SKEW LIMIT, the last five in percent. DRIFT is added
 * with each run. SKEW is the chance of a run that other work slows by 30%. LIMIT is the gate's, or "nan". */
#include "compare/rounds.h"

#include <math.h>
#include <stdlib.h>

#define QUICK_ROUNDS 4

struct world {
    double difference, noise, drift, skew;
};

static double uniform(void)
{
    static uint64_t state = 1;

    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ((double)(state >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

static double run_time(const struct world *world, size_t side, size_t number)
{
    double normal = sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());

    return 1e7 * (1 + (double)side * world->difference) * exp(world->noise * normal) *
           (1 + world->drift * (double)number) * (uniform() < world->skew ? 1.3 : 1);
}

int main(int count, char **words)
{
    double numbers[7];
    size_t slower = 0, faster = 0, same = 0, above = 0, below = 0, quick = 0;

    if (count != 1 + COUNT_OF(numbers))
        return 2;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = strtod(words[i + 1], NULL);

    const struct world world = {numbers[2] / 100, numbers[3] / 100, numbers[4] / 100, numbers[5] / 100};
    double cases = numbers[0], limit = numbers[6];
    for (size_t i = 0; i < (size_t)cases; i++) {
        struct rounds rounds = {0};
        while (rounds.count < (size_t)fmin(numbers[1], RUN_LIMIT) &&
               !rounds_settle(&rounds, DEFAULT_THRESHOLD, limit)) {
            for (size_t turn = 0; turn < SIDES; turn++) {
                size_t side = turn ^ rounds_first_side(rounds.count);
                rounds.times[side][rounds.count] = run_time(&world, side, 2 * rounds.count + turn);
            }
            rounds.count++;
        }
        struct estimate percent = rounds_percent(&rounds);
        bool is_same = fmax(-percent.low, percent.high) <= DEFAULT_THRESHOLD;
        same += is_same;
        slower += !is_same && percent.low > 0;
        faster += !is_same && percent.high < 0;
        above += percent.low > limit;
        below += percent.high <= limit;
        quick += rounds.count <= QUICK_ROUNDS;
    }
    printf("{\"slower\": %g, \"faster\": %g, \"same\": %g, \"above\": %g, \"below\": %g, \"quick\": %g}\n",
           (double)slower / cases, (double)faster / cases, (double)same / cases, (double)above / cases,
           (double)below / cases, (double)quick / cases);
    return 0;
}
