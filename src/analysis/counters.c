/* The counters that a program reports, over the run and in each hitch. */
#include "analysis/analyser.h"

#include <math.h>

#define COUNTERS_JUDGED 100 /* in hitches: those that were set most often */
#define COUNTERS_KEPT 8     /* for each hitch */
#define NEIGHBOURS 30
#define LEAST_NEIGHBOURS 8

/* A value stands out if it lies outside its neighbours' range by this share of that range. So neither noise does, nor a
 * counter that climbs all the time. */
#define LEAST_EXCESS 0.5

/* What a counter was set to in a frame, or else the value that it kept. NAN before its first value. */
struct frame_values {
    double least, most;
};

static struct frame_values values_in(const sample_list *samples, struct interval time)
{
    size_t at = array_search(samples, time, time.start);
    struct frame_values values = {NAN, NAN};

    for (size_t i = at; i < samples->count && samples->items[i].time < time.end; i++)
        values = (struct frame_values){fmin(values.least, samples->items[i].value),
                                       fmax(values.most, samples->items[i].value)};
    if (isnan(values.least) && at)
        values.least = values.most = samples->items[at - 1].value;
    return values;
}

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

struct neighbours {
    double least[NEIGHBOURS], most[NEIGHBOURS];
    size_t count;
};

/* `step` is -1 for the frames before, and 1 for those after. */
static void add_neighbours(struct neighbours *found, const struct process_summary *summary,
                           const struct frame_values *values, size_t frame, int step)
{
    for (size_t tries = 0; tries < 2 * (size_t)NEIGHBOURS && found->count < NEIGHBOURS; tries++) {
        frame += step;
        if (frame >= summary->frames.count)
            break;
        if (summary->frames.items[frame].is_hitch || isnan(values[frame].least))
            continue;
        found->least[found->count] = values[frame].least;
        found->most[found->count++] = values[frame].most;
    }
}

static struct hitch_counter judge(const struct process_summary *summary, const struct frame_values *values,
                                  size_t frame)
{
    struct frame_values own = values[frame];
    struct neighbours around = {0};

    add_neighbours(&around, summary, values, frame, -1);
    if (around.count < LEAST_NEIGHBOURS)
        add_neighbours(&around, summary, values, frame, 1);
    if (around.count < LEAST_NEIGHBOURS)
        return (struct hitch_counter){.value = own.most, .usual = NAN};
    sort_stable(around.least, around.count, sizeof(double), compare_values);
    sort_stable(around.most, around.count, sizeof(double), compare_values);

    double low = around.least[0], high = around.most[around.count - 1];
    bool is_low = low - own.least > own.most - high;
    return (struct hitch_counter){
        .value = is_low ? own.least : own.most,
        .usual = (is_low ? around.least : around.most)[around.count / 2],
        .stands_out = fmax(low - own.least, own.most - high) > LEAST_EXCESS * (high - low),
    };
}

static int compare_standing(const void *left, const void *right)
{
    return ((const struct hitch_counter *)right)->stands_out - ((const struct hitch_counter *)left)->stands_out;
}

static void add_to_hitches(struct process_summary *summary, const struct track *track, struct frame_values *values)
{
    for (size_t i = 0; i < summary->frames.count; i++) {
        const struct frame *frame = summary->frames.items[i].frame;
        values[i] = values_in(&track->samples, (struct interval){frame->start, frame->end});
    }
    ARRAY_EACH (hitch, &summary->hitches) {
        if (isnan(values[hitch->frame].least))
            continue;
        array_add(&hitch->counters, judge(summary, values, hitch->frame));
        array_last(&hitch->counters)->name = track->name;
        array_sort(&hitch->counters, compare_standing);
        hitch->counters.count = min_u64(hitch->counters.count, COUNTERS_KEPT);
    }
}

bool counter_summarise(struct counter_summary *total, const sample_list *samples, struct interval range)
{
    size_t first = array_search(samples, time, range.start), end = array_search(samples, time, range.end + 1);

    if (!end)
        return false;
    *total = (struct counter_summary){.count = end - first, .least = NAN, .most = NAN};
    first = min_u64(first, end - 1);
    for (size_t i = first; i < end; i++) {
        total->last = samples->items[i].value;
        total->mean += total->last / (double)(end - first);
        total->least = fmin(total->least, total->last);
        total->most = fmax(total->most, total->last);
    }
    return true;
}

static int compare_counts(const void *left, const void *right)
{
    return compare_u64(((const struct counter_summary *)right)->count, ((const struct counter_summary *)left)->count);
}

static void judge_in_hitches(const struct timeline *timeline, struct process_summary *summary)
{
    struct frame_values *values = xcalloc(summary->frames.count, sizeof(*values));

    for (size_t i = 0; i < min_u64(summary->counters.count, COUNTERS_JUDGED); i++)
        add_to_hitches(summary, timeline_track(timeline, summary->counters.items[i].track), values);
    free(values);
}

void counters_find(const struct analyser *analyser)
{
    const struct timeline *timeline = analyser->timeline;

    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        struct process_summary *summary = analyser_summary(analyser, track->process);
        struct counter_summary total;

        if (!summary || !track_is_programs_counter(track) ||
            !counter_summarise(&total, &track->samples, analyser->analysis->options.range))
            continue;
        total.track = id;
        array_add(&summary->counters, total);
    }
    ARRAY_EACH (summary, &analyser->analysis->processes) {
        array_sort(&summary->counters, compare_counts);
        if (summary->counters.count && summary->hitches.count)
            judge_in_hitches(timeline, summary);
    }
}
