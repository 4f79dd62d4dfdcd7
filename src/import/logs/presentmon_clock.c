/* Turns PresentMon's time column into nanoseconds. A log does not state the counter's rate, and releases disagree on
 * the unit of a column, but two rows of a swap chain are one frame time apart. */
#include "import/logs/presentmon.h"
#include "import/notes.h"

/* The counter runs at 10 MHz on most machines. */
#define USUAL_TICK 100.0

/* Steps agree if their units are this close. Rows that a log leaves out only ever make a step's unit smaller. */
#define AGREEMENT 0.002
#define LEAST_AGREEING 3 /* one step in this many */

/* The capture application writes its seconds with few digits, so steps only roughly agree. No counter is that slow. */
#define NAMED_WITHIN 4

#define STANDING_ONE_IN 50

struct step {
    double stamps, ns;
};

typedef ARRAY(struct step) step_list;

static double step_unit(const struct step *step)
{
    return step->ns / step->stamps;
}

static int compare_steps(const void *a, const void *b)
{
    return (step_unit(a) > step_unit(b)) - (step_unit(a) < step_unit(b));
}

static bool is_near(double value, double wanted, double share)
{
    return value > wanted * (1 - share) && value < wanted * (1 + share);
}

/* False if the stamps are missing, or so rounded that frames share them. */
static bool collect_steps(const struct presentmon_log *log, step_list *steps)
{
    size_t *last = xcalloc(log->streams, sizeof(*last)), standing = 0;
    bool complete = true;

    for (size_t i = 0; i < log->rows.count; i++) {
        const struct presentmon_row *row = &log->rows.items[i];
        complete &= log_has(row->stamp);
        if (last[row->stream]) {
            const struct presentmon_row *before = &log->rows.items[last[row->stream] - 1];
            struct step step = {row->stamp - before->stamp, log->stamps_start ? before->length : row->length};
            if (step.ns > 0 && step.stamps > 0)
                array_add(steps, step);
            standing += step.ns > 0 && step.stamps == 0 && !row->is_generated && !before->is_generated;
        }
        last[row->stream] = i + 1;
    }
    free(last);
    return complete && standing <= steps->count / STANDING_ONE_IN;
}

/* 0 if the steps do not agree on one. */
static double deduce_unit(step_list *steps)
{
    static const double named_units[] = {NS_PER_MS, NS_PER_S};
    struct step sum = {0};
    size_t agreeing = 0;

    if (!steps->count)
        return 0;
    array_sort(steps, compare_steps);
    double typical = step_unit(&steps->items[steps->count * 3 / 4]);
    for (size_t i = 0; i < COUNT_OF(named_units); i++) {
        if (typical > named_units[i] / NAMED_WITHIN && typical < named_units[i] * NAMED_WITHIN)
            return named_units[i];
    }
    ARRAY_EACH (step, steps) {
        if (is_near(step_unit(step), typical, AGREEMENT)) {
            sum = (struct step){sum.stamps + step->stamps, sum.ns + step->ns};
            agreeing++;
        }
    }
    if (agreeing * LEAST_AGREEING < steps->count)
        return 0;
    return is_near(step_unit(&sum), USUAL_TICK, AGREEMENT) ? USUAL_TICK : step_unit(&sum);
}

static void add_up_frame_times(struct presentmon_log *log)
{
    int64_t *reached = xcalloc(log->streams, sizeof(*reached));

    ARRAY_EACH (row, &log->rows) {
        int64_t start = reached[row->stream];
        reached[row->stream] = time_min(start + (row->length > 0 ? log_time(row->length) : 0), TIME_LIMIT);
        row->time = log->stamps_start ? start : reached[row->stream];
    }
    free(reached);
    import_note(log->timeline, IMPORT_NO_TIME_COLUMN);
}

static void scale_stamps(struct presentmon_log *log, double deduced)
{
    bool is_named_unit = deduced == NS_PER_MS || deduced == NS_PER_S;
    double unit = log->stamp_unit && !is_named_unit ? log->stamp_unit : deduced;

    /* Any other rate is known to a few parts in a million, which since the machine's start adds up to many frames. */
    if (log->stamps_qpc && (log->stamp_unit || is_named_unit || unit == USUAL_TICK))
        log->timeline->clock = CLOCK_KIND_QPC;
    if (!unit) {
        unit = USUAL_TICK;
        import_note(log->timeline, IMPORT_ASSUMED_RATE);
    }
    ARRAY_EACH (row, &log->rows)
        row->time = log_time(row->stamp * unit);
}

void presentmon_set_times(struct presentmon_log *log)
{
    step_list steps = {0};

    if (collect_steps(log, &steps))
        scale_stamps(log, deduce_unit(&steps));
    else
        add_up_frame_times(log);
    array_free(&steps);
}
