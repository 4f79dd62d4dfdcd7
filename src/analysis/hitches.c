/* The frames that took far longer than their neighbours, and what took the time. */
#include "analysis/analyser.h"

#define HITCH_FACTOR 2
#define HITCH_EXCESS (4 * NS_PER_MS)
#define STRETCH 60

/* A cause is named if it has this share of what the frame took beyond the usual. */
#define MAIN_SHARE 0.4

/* The median of frames that alternate is the short kind or the long one, by whether their count is odd. */
static double usual_time(time_list *times)
{
    const double reach = 0.05;
    double median = times_distribution(times).median;
    double below = times_quantile(times, 0.5 - reach), above = times_quantile(times, 0.5 + reach);

    return times->count >= STRETCH / 3 && above > 1.5 * below ? (below + above) / 2 : median;
}

void hitches_mark(const int64_t *times, size_t count, bool *is_hitch)
{
    size_t stretches = max_u64(1, count / STRETCH);
    time_list sorted = {0};

    for (size_t stretch = 0; stretch < stretches; stretch++) {
        size_t first = count * stretch / stretches, end = count * (stretch + 1) / stretches;
        int64_t least = TIME_LIMIT, most = 0;
        for (size_t i = first; i < end; i++) {
            least = time_min(least, times[i]);
            most = time_max(most, times[i]);
        }
        if (most <= HITCH_FACTOR * least || most <= least + HITCH_EXCESS)
            continue;
        sorted.count = 0;
        for (size_t i = first; i < end; i++)
            array_add(&sorted, times[i]);
        double usual = usual_time(&sorted);
        for (size_t i = first; i < end; i++)
            is_hitch[i] = (double)times[i] > HITCH_FACTOR * usual && (double)times[i] > usual + HITCH_EXCESS;
    }
    array_free(&sorted);
}

/* Adds each cause's time on the frame's path to `sums`, times `sign`. Returns the largest sum among those causes. */
static uint32_t add_path(const struct process_summary *summary, const struct frame *frame, int64_t sign,
                         struct map *sums)
{
    const path_steps *steps = &summary->critical_path;
    struct interval time = {frame->start, frame->end};
    uint32_t largest = 0;

    for (size_t i = array_search(steps, time.end, time.start + 1);
         i < steps->count && steps->items[i].time.start < time.end; i++) {
        uint32_t cause = steps->items[i].cause;
        int64_t sum =
            (int64_t)map_get(sums, cause, 0) + sign * interval_length(interval_clip(steps->items[i].time, time));
        map_put(sums, cause, 0, sum);
        largest = !largest || sum > (int64_t)map_get(sums, largest, 0) ? cause : largest;
    }
    return largest;
}

static int64_t gpu_time_on_path(const struct graph *graph, const path_steps *steps, const struct frame *frame)
{
    struct interval time = {frame->start, frame->end};
    int64_t sum = 0;

    for (size_t i = array_search(steps, time.end, time.start + 1);
         i < steps->count && steps->items[i].time.start < time.end; i++) {
        if (cause_where(&graph->causes, steps->items[i].cause) == WHERE_GPU)
            sum += interval_length(interval_clip(steps->items[i].time, time));
    }
    return sum;
}

static uint32_t find_cause(const struct graph *graph, const struct frame_summary *hitch,
                           const struct frame_summary *usual, const struct process_summary *summary)
{
    double least = MAIN_SHARE * (double)(frame_length(hitch->frame) - frame_length(usual->frame));
    struct map sums = {0};

    if (!summary->critical_path.count) {
        bool has_gpu = !summary->gpu_from_load && hitch->gpu_busy != TIME_UNKNOWN && usual->gpu_busy != TIME_UNKNOWN;
        if (has_gpu && (double)(hitch->gpu_busy - usual->gpu_busy) >= 2 * least)
            return FIXED_GPU;
        return (double)(usual->use[USE_CPU] - hitch->use[USE_CPU]) + least / MAIN_SHARE >= 2 * least
                   ? FIXED_PRESENT_WAIT
                   : 0;
    }
    add_path(summary, usual->frame, -1, &sums);
    uint32_t cause = add_path(summary, hitch->frame, 1, &sums);
    bool is_main = cause != FIXED_UNEXPLAINED && (double)(int64_t)map_get(&sums, cause, 0) >= least;
    map_free(&sums);
    if (is_main)
        return cause;

    /* Many passes may each have a little of it. */
    int64_t on_gpu = gpu_time_on_path(graph, &summary->critical_path, hitch->frame) -
                     gpu_time_on_path(graph, &summary->critical_path, usual->frame);
    return (double)on_gpu >= least ? FIXED_GPU : 0;
}

static void add_votes(struct site_votes *votes, const struct graph *graph, const path_steps *steps,
                      const struct frame *frame, int64_t weight)
{
    struct interval time = {frame->start, frame->end};

    for (size_t i = array_search(steps, time.end, time.start + 1);
         i < steps->count && steps->items[i].time.start < time.end; i++)
        site_votes_add(votes, graph, path_step_thread(graph, &steps->items[i]),
                       interval_clip(steps->items[i].time, time), weight);
}

static uint32_t find_site(const struct graph *graph, const struct frame_summary *hitch,
                          const struct frame_summary *usual, const struct process_summary *summary)
{
    struct site_votes votes = {0};

    add_votes(&votes, graph, &summary->critical_path, usual->frame, -1);
    add_votes(&votes, graph, &summary->critical_path, hitch->frame, 1);
    return site_votes_close(&votes, frame_length(hitch->frame) - frame_length(usual->frame));
}

void hitches_find(struct analyser *analyser, struct process_summary *summary)
{
    struct frame_summary *frames = summary->frames.items;
    int64_t *times = xcalloc(summary->frames.count, sizeof(*times));
    bool *is_hitch = xcalloc(summary->frames.count, sizeof(*is_hitch));

    for (size_t i = 0; i < summary->frames.count; i++)
        times[i] = frame_length(frames[i].frame);
    ARRAY_EACH (phase, &summary->phases) {
        if (phase->kind != PHASE_STEADY || summary->sampled)
            continue;
        hitches_mark(times + phase->first, phase->count, is_hitch + phase->first);
        size_t usual = phase->first;
        while (is_hitch[usual])
            usual++;
        for (size_t i = phase->first; i < phase->first + phase->count && budget_holds(analyser->budget); i++) {
            frames[i].is_hitch = is_hitch[i];
            if (is_hitch[i])
                array_add(&summary->hitches,
                          (struct hitch){i, find_cause(analyser->graph, &frames[i], &frames[usual], summary),
                                         find_site(analyser->graph, &frames[i], &frames[usual], summary)});
            else
                usual = i;
        }
    }
    free(is_hitch);
    free(times);
}
