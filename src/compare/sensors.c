/* Loads, clocks, power, temperatures and memory: between the sides, and around a side's change in mid-run. */
#include "compare/comparer.h"

#include <math.h>
#include <string.h>

/* A sensor differs by this share of the larger reading. A load must also move by so many points. */
#define LEAST_CHANGE 0.08
#define LEAST_POINTS 5

/* A side changes in mid-run if two phases in a row are this factor apart, and each has this share of its time. */
#define LEAST_STEP 1.25
#define LEAST_SHARE 0.05

/* Over the frames that are compared, within some time. NAN if there are none. */
static double mean_of(const struct run *run, const struct run_sensor *sensor, struct interval within)
{
    double sum = 0, weights = 0;

    for (size_t i = 0; i < run->kept.count; i += run->kept.count / 5000 + 1) {
        struct interval time = run->frames.items[run->kept.items[i]].time;
        double weight = (double)interval_length(interval_clip(time, within));
        sum += weight * counter_at(&sensor->samples, time.end);
        weights += weight;
    }
    return weights ? sum / weights : NAN;
}

static bool differ(const char *unit, double a, double b)
{
    return fabs(b - a) > LEAST_CHANGE * fmax(fabs(a), fabs(b)) &&
           (strcmp(unit, "%") != 0 || fabs(b - a) >= LEAST_POINTS);
}

/* NAN if no run has the sensor. */
static double side_mean(const struct side *side, const char *name)
{
    double sum = 0, count = 0;

    ARRAY_EACH (run, &side->runs) {
        ARRAY_EACH (sensor, &run->sensors) {
            if (!strcmp(sensor->name, name)) {
                sum += mean_of(run, sensor, ALL_TIME);
                count++;
            }
        }
    }
    return count ? sum / count : NAN;
}

struct change {
    const struct run *run;
    const struct phase *before, *after;
    double size; /* the logarithm of the factor */
};

static bool is_left_out(const struct run *run, const struct phase *phase)
{
    size_t at = array_search(&run->left_out, time.start, phase->time.start);

    return at < run->left_out.count && run->left_out.items[at].first == phase->first;
}

static struct change largest_change(const struct side *side)
{
    struct change largest = {0};

    ARRAY_EACH (run, &side->runs) {
        double least = LEAST_SHARE * (double)(array_last(&run->frames)->time.end - run->frames.items->time.start);
        const struct phase *before = NULL;
        ARRAY_EACH (phase, &run->phases) {
            if (phase->kind != PHASE_STEADY || (double)interval_length(phase->time) < least || is_left_out(run, phase))
                continue;
            if (before && fabs(log(phase->level / before->level)) > largest.size)
                largest = (struct change){run, before, phase, fabs(log(phase->level / before->level))};
            before = phase;
        }
    }
    return largest;
}

static void note_change(struct comparison *comparison, size_t side, struct change change)
{
    const struct run *run = change.run;

    notes_add(&comparison->changes,
              NOTE_FROM(caveats, CAVEAT_CHANGE, field_side(side), field_number(change.before->level / NS_PER_MS, 1),
                        field_number(change.after->level / NS_PER_MS, 1),
                        field_number(time_ms(change.after->time.start - run->origin) / 1000, 1),
                        field_path(run->paths.items[0])));
    ARRAY_EACH (sensor, &run->sensors) {
        double before = mean_of(run, sensor, change.before->time), after = mean_of(run, sensor, change.after->time);
        if (!differ(sensor->unit, before, after))
            continue;
        if (!strcmp(sensor->unit, "bytes"))
            notes_add(&comparison->changes, NOTE_FROM(caveats, CAVEAT_MEMORY_CHANGE, field_text(sensor->name),
                                                      field_bytes(time_from_double(fabs(before))),
                                                      field_bytes(time_from_double(fabs(after)))));
        else
            notes_add(&comparison->changes,
                      NOTE_FROM(caveats, CAVEAT_SENSOR_CHANGE, field_text(sensor->name), field_number(before, 0),
                                field_number(after, 0), field_text(sensor->unit)));
    }
}

void sensors_compare(struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    struct change changes[SIDES] = {largest_change(&sides[0]), largest_change(&sides[1])};

    ARRAY_EACH (sensor, &sides[0].runs.items->sensors) {
        double a = side_mean(&sides[0], sensor->name), b = side_mean(&sides[1], sensor->name);
        if (a > 0 && b > 0)
            array_add(&comparison->sensors,
                      (struct sensor_change){sensor->name, sensor->unit, {a, b}, differ(sensor->unit, a, b)});
    }
    for (size_t side = 0; side < SIDES; side++) {
        if (changes[side].run && changes[side].size - changes[!side].size >= log(LEAST_STEP))
            note_change(comparison, side, changes[side]);
    }
}
