/* The series of the variation, and of what reaches the screen. Not every frame has these, so each is a ratio of two
 * sums. A frame's value is that ratio, and the frame's own pull on it: their mean is the figure, with its noise. */
#include "compare/comparer.h"

#include <math.h>

/* A figure that fewer than this share of the frames could tell is not the run's. */
#define LEAST_KNOWN 0.1

struct part {
    double sum, count;
};

static struct part part_if(bool is_known, double value)
{
    return is_known ? (struct part){value, 1} : (struct part){0};
}

static struct part part_of(const struct series *series, const struct run *run, enum figure_id id, size_t at,
                           bool is_replay)
{
    const struct run_frame *frame = &run->frames.items[run->kept.items[at]];
    const double *busy = series->values[FIGURE_MEASURED];

    switch (id) {
    case FIGURE_VARIATION:
        if (!at || run->kept.items[at - 1] + 1 != run->kept.items[at])
            return (struct part){0};
        return is_replay ? part_if(true, fabs(busy[at] - busy[at - 1]))
                         : part_if(!isnan(frame->variation), frame->variation);
    case FIGURE_DROPPED:
        return part_if(frame->screen.fate != FATE_UNKNOWN, frame->screen.fate == FATE_DROPPED);
    case FIGURE_DISPLAYED:
        return (struct part){frame->changes.time, frame->changes.count};
    case FIGURE_DISPLAYED_VARIATION:
        return (struct part){frame->changes.variation, frame->changes.variations};
    case FIGURE_LATENCY:
        return part_if(frame->screen.latency > 0, frame->screen.latency);
    default:
        return part_if(frame->screen.display_latency > 0, frame->screen.display_latency);
    }
}

static void measure_ratio(struct series *series, const struct run *run, enum figure_id id, bool is_replay)
{
    struct part total = {0};
    size_t telling = 0;

    for (size_t i = 0; i < series->count; i++) {
        struct part part = part_of(series, run, id, i, is_replay);
        total.sum += part.sum;
        total.count += part.count;
        telling += part.count > 0 || run->frames.items[run->kept.items[i]].screen.fate == FATE_DROPPED;
    }
    if (!total.count || (double)telling < LEAST_KNOWN * (double)series->count)
        return;

    double ratio = total.sum / total.count, weight = (double)series->count / total.count;
    series->levels[id] = ratio;
    series->values[id] = xcalloc(series->count, sizeof(double));
    for (size_t i = 0; i < series->count; i++) {
        struct part part = part_of(series, run, id, i, is_replay);
        series->values[id][i] = ratio + weight * (part.sum - ratio * part.count);
    }
}

/* When a replayer's frames reach the screen says nothing of the game. */
void pacing_measure(struct series *series, const struct run *run, bool is_replay)
{
    static const enum figure_id of_screen[] = {FIGURE_DROPPED, FIGURE_DISPLAYED, FIGURE_DISPLAYED_VARIATION,
                                               FIGURE_LATENCY, FIGURE_DISPLAY_LATENCY};

    measure_ratio(series, run, FIGURE_VARIATION, is_replay);
    for (size_t i = 0; !is_replay && i < COUNT_OF(of_screen); i++)
        measure_ratio(series, run, of_screen[i], is_replay);
}
