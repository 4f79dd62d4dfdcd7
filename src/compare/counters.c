#include "compare/counters.h"

#include <math.h>
#include <string.h>

#define LEAST_CHANGE 0.05

struct run_means {
    double sum, least, most;
    size_t count;
};

/* Of the values that were set in the compared frames, or else the one that was kept from before them. */
static double mean_of(const struct run *run, const sample_list *samples)
{
    double sum = 0, kept = NAN;
    size_t count = 0, next = 0;

    ARRAY_EACH (sample, samples) {
        while (next < run->kept.count && run->frames.items[run->kept.items[next]].time.end <= sample->time)
            next++;
        if (next == run->kept.count)
            break;
        kept = sample->value;
        if (sample->time >= run->frames.items[run->kept.items[next]].time.start) {
            sum += sample->value;
            count++;
        }
    }
    return count ? sum / (double)count : kept;
}

static void add_mean(struct run_means *means, double mean)
{
    if (isnan(mean))
        return;
    means->least = means->count ? fmin(means->least, mean) : mean;
    means->most = means->count ? fmax(means->most, mean) : mean;
    means->sum += mean;
    means->count++;
}

static void judge(struct counter_change *change, const struct run_means *sides)
{
    for (size_t side = 0; side < SIDES; side++)
        change->means[side] = sides[side].count ? sides[side].sum / (double)sides[side].count : NAN;
    double a = change->means[0], b = change->means[1];
    change->differs = fabs(b - a) > LEAST_CHANGE * fmax(fabs(a), fabs(b)) &&
                      (sides[0].most < sides[1].least || sides[1].most < sides[0].least);
}

static int compare_changes(const void *left, const void *right)
{
    return ((const struct counter_change *)right)->differs - ((const struct counter_change *)left)->differs;
}

counter_changes counters_compare(const struct comparison *comparison)
{
    counter_changes changes = {0};
    struct intern names = {0};

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            ARRAY_EACH (counter, &run->counters) {
                if (intern_add(&names, counter->name, strlen(counter->name) + 1) > changes.count)
                    array_add(&changes, (struct counter_change){counter->name});
            }
        }
    }

    struct run_means *means = xcalloc(changes.count, SIDES * sizeof(*means));
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            ARRAY_EACH (counter, &run->counters) {
                size_t index = intern_add(&names, counter->name, strlen(counter->name) + 1) - 1;
                add_mean(&means[SIDES * index + side], mean_of(run, &counter->samples));
            }
        }
    }
    ARRAY_EACH (change, &changes)
        judge(change, &means[SIDES * (change - changes.items)]);
    array_sort(&changes, compare_changes);
    free(means);
    intern_free(&names);
    return changes;
}
