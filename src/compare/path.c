/* Walks the graph backwards, always to the last thing that had to end, and sorts what it finds into frames. */
#include "compare/graph.h"

static void reverse(step_list *steps)
{
    for (size_t i = 0; i < steps->count / 2; i++) {
        struct step first = steps->items[i];
        steps->items[i] = steps->items[steps->count - 1 - i];
        steps->items[steps->count - 1 - i] = first;
    }
}

static void add_share(share_list *shares, struct share share)
{
    struct share *last = shares->count ? array_last(shares) : NULL;

    if (!last || last->frame != share.frame || last->cause != share.cause) {
        array_add(shares, share);
        return;
    }
    last->total += share.total;
    last->critical += share.critical;
}

/* `weights` has the cause, and 1 for each of the two times that this counts in. */
static void spread_over_frames(struct graph *graph, const struct run *run, share_list *shares, struct interval time,
                               struct share weights)
{
    size_t first = array_search(&run->frames, time.end, time.start + 1);

    for (size_t i = first;
         i < run->frames.count && run->frames.items[i].time.start < time.end && budget_spend(&graph->budget, i > first);
         i++) {
        double length = (double)interval_length(interval_clip(time, run->frames.items[i].time));
        add_share(shares, (struct share){i, weights.cause, weights.total * length, weights.critical * length});
    }
}

/* The lane's last segment that starts before the time, or NULL. `*left` is how many are not yet behind the walk. */
static struct segment *segment_before(const lane *segments, size_t *left, int64_t time)
{
    while (*left && segments->items[*left - 1].time.start >= time)
        --*left;
    return *left ? &segments->items[*left - 1] : NULL;
}

/* Every step goes back in time, so the walk ends whatever the trace says, and meets a segment once at most. */
static void walk(struct run *run, struct graph *graph, struct interval time)
{
    step_list *steps = &run->steps[MEASURE_FRAME];
    size_t *left = xcalloc(graph->timeline->tracks.count + 1, sizeof(*left));
    struct point at = {time.end, graph_home_thread(graph, time.end)};

    for (size_t track = 0; track <= graph->timeline->tracks.count; track++)
        left[track] = graph->lanes[track].count;
    while (at.time > time.start) {
        struct segment *segment = segment_before(&graph->lanes[at.track], &left[at.track], at.time);
        if (!segment) {
            at.track = graph_home_thread(graph, at.time);
            segment = segment_before(&graph->lanes[at.track], &left[at.track], at.time);
        }
        if (!segment || segment->time.end < at.time) {
            struct interval gap = {segment ? segment->time.end : time.start, at.time};
            array_add(steps, (struct step){gap, at.track, FIXED_UNEXPLAINED});
            spread_over_frames(graph, run, &run->shares[MEASURE_FRAME], gap,
                               (struct share){0, FIXED_UNEXPLAINED, 0, 1});
            at.time = gap.start;
            continue;
        }
        segment->on_path = at.time - segment->time.start;
        array_add(steps, (struct step){{segment->time.start, at.time}, at.track, segment->cause});
        at = (struct point){segment->time.start, segment->from ? segment->from : at.track};
    }
    reverse(steps);
    free(left);
}

void path_follow_frames(struct run *run, struct graph *graph)
{
    share_list *shares = &run->shares[MEASURE_FRAME];

    walk(run, graph, (struct interval){run->frames.items->time.start, array_last(&run->frames)->time.end});
    for (size_t track = 0; track <= graph->timeline->tracks.count; track++) {
        ARRAY_EACH (segment, &graph->lanes[track]) {
            struct interval on = {segment->time.start, segment->time.start + segment->on_path};
            if (on.start < on.end)
                spread_over_frames(graph, run, shares, on,
                                   (struct share){0, segment->cause, segment->counting != COUNT_NEVER, 1});
            if (on.end < segment->time.end && segment->counting == COUNT_ALWAYS)
                spread_over_frames(graph, run, shares, (struct interval){on.end, segment->time.end},
                                   (struct share){0, segment->cause, 1, 0});
        }
    }
}

struct work {
    struct segment *segment;
    int64_t end;
    uint32_t track;
};

typedef ARRAY(struct work) work_list;

static int compare_ends(const void *a, const void *b)
{
    return compare_i64(((const struct work *)a)->end, ((const struct work *)b)->end);
}

static void take_work(struct run *run, const struct work *work, struct interval time)
{
    if (!interval_length(time))
        return;
    work->segment->on_path += interval_length(time);
    array_add(&run->steps[MEASURE_BUSY], (struct step){time, work->track, work->segment->cause});
}

/* Work counts in the frame that submitted it. */
static void add_work_shares(struct run *run, const work_list *all)
{
    size_t frame = run->frames.count;

    ARRAY_EACH (work, all) {
        const struct segment *segment = work->segment;
        if (work == all->items || segment->submitted != work[-1].segment->submitted)
            frame = run_frame_at(run, segment->submitted);
        if (frame < run->frames.count)
            add_share(&run->shares[MEASURE_BUSY],
                      (struct share){frame, segment->cause, (double)interval_length(segment->time),
                                     (double)segment->on_path});
    }
}

/* Each moment in which the GPU works goes to one piece of work: back along the chain of those that end as the next
 * begins. Work that runs beside the chain gets only the chain's gaps. */
static void follow_gpu(struct run *run, work_list *all)
{
    const struct work *beside = NULL;
    int64_t time = TIME_LIMIT;

    array_sort(all, compare_ends);
    for (size_t i = all->count; i > 0; i--) {
        const struct work *work = &all->items[i - 1];
        if (work->end > time) {
            beside = !beside || work->segment->time.start < beside->segment->time.start ? work : beside;
            continue;
        }
        if (beside)
            take_work(run, beside, interval_clip(beside->segment->time, (struct interval){work->end, time}));
        take_work(run, work, work->segment->time);
        time = work->segment->time.start;
    }
    if (beside)
        take_work(run, beside, interval_clip(beside->segment->time, (struct interval){-TIME_LIMIT, time}));
    reverse(&run->steps[MEASURE_BUSY]);
}

/* The CPU's path is the thread that presents, with the marked work and the calls of the threads that it waits for. */
static void add_cpu_share(struct run *run, struct graph *graph, uint32_t thread, const struct segment *segment)
{
    bool is_work = cause_where(graph->causes, segment->cause) == WHERE_CPU ||
                   causes_get(graph->causes, segment->cause)->kind == CAUSE_WORKER;

    if (is_work)
        spread_over_frames(graph, run, &run->shares[MEASURE_BUSY], segment->time,
                           (struct share){0, segment->cause, segment->counting == COUNT_ALWAYS,
                                          graph_home_thread(graph, segment->time.end) == thread});
}

void path_follow_busy(struct run *run, struct graph *graph)
{
    work_list all = {0};

    for (uint32_t track = 1; track <= graph->timeline->tracks.count; track++) {
        ARRAY_EACH (segment, &graph->lanes[track]) {
            if (cause_where(graph->causes, segment->cause) == WHERE_GPU) {
                segment->on_path = 0;
                array_add(&all, (struct work){segment, segment->time.end, track});
            } else {
                add_cpu_share(run, graph, track, segment);
            }
        }
    }
    follow_gpu(run, &all);
    add_work_shares(run, &all);
    array_free(&all);
}

size_t run_frame_at(const struct run *run, int64_t time)
{
    size_t at = array_search(&run->frames, time.end, time + 1);

    return at < run->frames.count && run->frames.items[at].time.start <= time ? at : run->frames.count;
}
