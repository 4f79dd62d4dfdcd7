/* Sorts the graph's time into frames: all of each cause's, and the part that is on the critical path. */
#include "analysis/graph/graph.h"
#include "compare/run.h"

/* A span over many frames makes a share in each, which takes memory as well as time. */
#define STEPS_A_SHARE 32

struct sorter {
    struct run *run;
    struct graph *graph;
    const struct timeline *timeline;
    uint32_t process;
    struct cause_mapping mapping;
    struct map texts; /* the timeline's names, as texts of the comparison's causes */
};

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

/* `weights` has the graph's cause, and 1 for each of the two times that this counts in. */
static void spread_over_frames(struct sorter *sorter, share_list *shares, struct interval time, struct share weights)
{
    struct run *run = sorter->run;
    size_t first = array_search(&run->frames, time.end, time.start + 1);

    for (size_t i = first; i < run->frames.count && run->frames.items[i].time.start < time.end &&
                           budget_spend(sorter->graph->budget, i > first ? STEPS_A_SHARE : 0);
         i++) {
        double length = (double)interval_length(interval_clip(time, run->frames.items[i].time));
        add_share(shares, (struct share){i, causes_map(&sorter->mapping, weights.cause), weights.total * length,
                                         weights.critical * length});
    }
}

/* Whether the track's time counts off the path too. */
static bool is_counted(const struct sorter *sorter, uint32_t id)
{
    const struct track *track = timeline_track(sorter->timeline, id);

    return track->process == sorter->process && (track->kind == TRACK_THREAD || sorter->graph->tracks[id].is_followed);
}

static struct share weights_on_path(const struct sorter *sorter, const struct path_step *step)
{
    bool is_new = step->segment && (step->segment->counting == COUNT_ON_PATH || !is_counted(sorter, step->track));

    return (struct share){.cause = step->cause, .total = is_new, .critical = 1};
}

static uint32_t map_text(struct sorter *sorter, uint32_t name)
{
    uint32_t text = name ? map_get(&sorter->texts, name, 0) : 0;

    if (name && !text) {
        text = intern_add(&sorter->mapping.to->strings, timeline_text(sorter->timeline, name),
                          timeline_text_size(sorter->timeline, name));
        map_put(&sorter->texts, name, 0, text);
    }
    return text;
}

static void add_samples(struct sorter *sorter, const struct path_step *step, uint32_t thread)
{
    struct sample_range samples = graph_samples_in(sorter->graph, thread, step->time);

    ARRAY_EACH (sample, &samples) {
        const struct code_site *site = timeline_site(sorter->timeline, sample->site);
        uint32_t cause = causes_map(&sorter->mapping, sample->cause ? sample->cause : step->cause);
        array_add(&sorter->run->cpu_samples,
                  (struct run_sample){run_frame_at(sorter->run, sample->time), cause, map_text(sorter, site->module),
                                      map_text(sorter, site->function), sample->spins});
    }
}

static void follow_frames(struct sorter *sorter, const path_steps *steps)
{
    array_reserve(&sorter->run->steps[MEASURE_FRAME], steps->count);
    ARRAY_EACH (step, steps) {
        uint32_t thread = path_step_thread(sorter->graph, step), name = 0;
        if (thread && timeline_track(sorter->timeline, thread)->process == sorter->process) {
            name = map_text(sorter, timeline_track(sorter->timeline, thread)->label);
            add_samples(sorter, step, thread);
        }
        array_add(&sorter->run->steps[MEASURE_FRAME],
                  (struct step){step->time, step->track, causes_map(&sorter->mapping, step->cause), name});
        spread_over_frames(sorter, &sorter->run->shares[MEASURE_FRAME], step->time, weights_on_path(sorter, step));
    }
}

struct work {
    const struct segment *segment;
    int64_t end, on_path;
    uint32_t track;
};

typedef ARRAY(struct work) work_list;

static int compare_ends(const void *a, const void *b)
{
    return compare_i64(((const struct work *)a)->end, ((const struct work *)b)->end);
}

static void take_work(struct sorter *sorter, struct work *work, struct interval within)
{
    struct interval time = interval_clip(work->segment->time, within);

    work->on_path += interval_length(time);
    if (interval_length(time))
        array_add(&sorter->run->steps[MEASURE_BUSY],
                  (struct step){time, work->track, causes_map(&sorter->mapping, work->segment->cause)});
}

/* Each moment in which the GPU works goes to one piece of work: back along the chain of those that end as the next
 * begins. Work that runs beside the chain gets only the chain's gaps. It counts in the frame that submitted it. */
static void follow_gpu(struct sorter *sorter, work_list *all)
{
    struct run *run = sorter->run;
    struct work *beside = NULL;
    int64_t time = TIME_LIMIT;
    size_t frame = run->frames.count;

    array_sort(all, compare_ends);
    for (size_t i = all->count; i > 0; i--) {
        struct work *work = &all->items[i - 1];
        if (work->end > time) {
            beside = !beside || work->segment->time.start < beside->segment->time.start ? work : beside;
            continue;
        }
        if (beside)
            take_work(sorter, beside, (struct interval){work->end, time});
        take_work(sorter, work, ALL_TIME);
        time = work->segment->time.start;
    }
    if (beside)
        take_work(sorter, beside, (struct interval){-TIME_LIMIT, time});
    array_reverse(&run->steps[MEASURE_BUSY]);

    ARRAY_EACH (work, all) {
        if (work == all->items || work->segment->since != work[-1].segment->since)
            frame = run_frame_at(run, work->segment->since);
        if (frame < run->frames.count)
            add_share(&run->shares[MEASURE_BUSY],
                      (struct share){frame, causes_map(&sorter->mapping, work->segment->cause),
                                     (double)interval_length(work->segment->time), (double)work->on_path});
    }
}

static bool is_cpu_work(const struct causes *causes, uint32_t id)
{
    id = cause_without_samples(causes, id);
    return cause_where(causes, id) == WHERE_CPU || causes_get(causes, id)->kind == CAUSE_WORKER;
}

/* The CPU's busy path is the thread that presents, with the work of the threads that it waits for. */
static void add_cpu_work(struct sorter *sorter, uint32_t thread, const struct segment *segment, path_steps *steps)
{
    struct graph *graph = sorter->graph;
    bool is_work = is_cpu_work(&graph->causes, segment->cause);

    if (!is_work && (!segment->from || timeline_track(sorter->timeline, segment->from)->kind != TRACK_THREAD))
        return;
    bool is_home = graph_home_thread(graph, sorter->process, segment->time.end) == thread;
    if (is_work && (is_home || segment->counting == COUNT_ALWAYS))
        spread_over_frames(sorter, &sorter->run->shares[MEASURE_BUSY], segment->time,
                           (struct share){0, segment->cause, segment->counting == COUNT_ALWAYS, is_home});
    if (is_work || !is_home)
        return;
    steps->count = 0;
    graph_walk(graph, thread, (struct interval){segment->since, segment->time.end}, steps);
    ARRAY_EACH (step, steps) {
        bool is_latency = sorter->run->is_replay && graph->tracks[step->track].is_runtimes;
        if (step->track != thread && !is_latency && is_cpu_work(&graph->causes, step->cause))
            spread_over_frames(sorter, &sorter->run->shares[MEASURE_BUSY], step->time, weights_on_path(sorter, step));
    }
}

static void add_lanes(struct sorter *sorter)
{
    work_list work = {0};
    path_steps steps = {0};

    for (uint32_t track = 1; track <= sorter->timeline->tracks.count; track++) {
        const segment_list *segments = graph_lane(sorter->graph, is_counted(sorter, track) ? track : 0);
        ARRAY_EACH (segment, segments) {
            if (segment->counting == COUNT_ALWAYS)
                spread_over_frames(sorter, &sorter->run->shares[MEASURE_FRAME], segment->time,
                                   (struct share){0, segment->cause, 1, 0});
            if (cause_where(&sorter->graph->causes, segment->cause) == WHERE_GPU)
                array_add(&work, (struct work){segment, segment->time.end, .track = track});
            else
                add_cpu_work(sorter, track, segment, &steps);
        }
    }
    follow_gpu(sorter, &work);
    array_free(&steps);
    array_free(&work);
}

/* A replayer waits where the game did not, but how long work and its result are under way is the runtime's doing. */
static void add_latency(struct sorter *sorter, const path_steps *steps)
{
    ARRAY_EACH (step, steps) {
        struct share weights = {.cause = step->cause, .total = 1, .critical = 1};
        if (cause_is_latency(step->cause) || step->cause == FIXED_PRESENT) {
            spread_over_frames(sorter, &sorter->run->latency, step->time, weights);
        } else if (step->segment && step->segment->role == ROLE_RUNTIME) {
            weights.cause = FIXED_LAUNCH;
            spread_over_frames(sorter, &sorter->run->latency, step->time, weights);
        } else if (step->segment && sorter->graph->tracks[step->track].is_runtimes &&
                   is_cpu_work(&sorter->graph->causes, step->cause)) {
            spread_over_frames(sorter, &sorter->run->latency, step->time, weights_on_path(sorter, step));
        }
    }
}

/* The same for both measures, since it takes no part in a path. */
static void add_listed(struct run *run, size_t frame, uint32_t cause, int64_t time)
{
    for (enum measure measure = 0; measure < MEASURES; measure++)
        array_add(&run->shares[measure], (struct share){frame, cause, (double)time});
}

/* The graph's cause for each of the process's `pass_paths`, from 1. For free(). */
static uint32_t *find_passes(const struct sorter *sorter, const struct process *process)
{
    uint32_t *passes = xcalloc(process->pass_paths.count + 1, sizeof(*passes));

    for (size_t i = 0; i < process->pass_paths.count; i++) {
        const struct pass_path *path = &process->pass_paths.items[i];
        struct span span = {.track = path->track,
                            .name = path->name,
                            .object = path->key,
                            .kind = SPAN_PASS,
                            .process = sorter->process};
        passes[i + 1] = graph_cause_of(sorter->graph, &span, passes[path->parent]);
    }
    return passes;
}

static void add_pipelines(struct sorter *sorter)
{
    const struct process *process = timeline_process(sorter->timeline, sorter->process);
    struct causes *causes = sorter->mapping.to;
    struct run *run = sorter->run;
    uint32_t *passes = find_passes(sorter, process);
    struct map listed = {0};

    ARRAY_EACH (use, &process->pass_uses) {
        struct run_pipeline pipeline = {causes_map(&sorter->mapping, passes[use->pass]),
                                        map_text(sorter, use->pipeline)};
        if (!map_put(&listed, pipeline.pass, pipeline.name, 1))
            array_add(&run->pipelines, pipeline);
    }
    ARRAY_EACH (tally, &process->pipelines) {
        size_t frame = run_frame_at(run, tally->time);
        struct cause_text text = {timeline_text(sorter->timeline, tally->name)};
        if (frame >= run->frames.count)
            continue;
        add_listed(run, frame, causes_add(causes, CAUSE_PIPELINE, 0, text), tally->spent);
        if (tally->pass)
            add_listed(run, frame,
                       causes_add(causes, CAUSE_PASS_PIPELINE, causes_map(&sorter->mapping, passes[tally->pass]), text),
                       tally->spent);
    }
    map_free(&listed);
    free(passes);
}

static uint32_t submission_cause(const struct sorter *sorter, uint32_t place, const struct span *work)
{
    const struct timeline *timeline = sorter->timeline;
    char name[256], detail[512];

    snprintf(name, sizeof(name), "Submission %u of a frame, to the %.200s", place,
             timeline_text(timeline, timeline_track(timeline, timeline_span(timeline, work->origin)->track)->name));
    snprintf(detail, sizeof(detail), "%.250s%s%.250s", timeline_text(timeline, work->object),
             work->object && work->detail ? ": " : "", timeline_text(timeline, work->detail));
    return causes_add(sorter->mapping.to, CAUSE_SUBMISSION, 0, (struct cause_text){name, detail});
}

/* Submissions are known by their place in their frame. */
static void add_submissions(const struct sorter *sorter)
{
    struct run *run = sorter->run;
    const struct timeline *timeline = sorter->timeline;
    uint32_t *places = xcalloc(timeline->spans.count + 1, sizeof(*places));
    ARRAY(struct keyed) calls = {0};
    struct map ids = {0};

    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_SUBMIT && span->process == sorter->process)
            array_add(&calls, (struct keyed){time_key(span->start), timeline_span_id(timeline, span)});
    }
    if (calls.count)
        sort_keyed(calls.items, calls.count);
    ARRAY_EACH (call, &calls) {
        size_t frame = run_frame_at(run, timeline_span(timeline, call->index)->start);
        places[call->index] = frame < run->frames.count ? ++run->frames.items[frame].submissions : 0;
    }
    ARRAY_EACH (work, &timeline->spans) {
        const struct span *packet =
            work->kind == SPAN_WORK && work->origin ? timeline_span(timeline, work->origin) : NULL;
        if (!packet || !places[packet->origin] || !is_counted(sorter, packet->track))
            continue;
        uint32_t cause = map_get(&ids, places[packet->origin], packet->track);
        if (!cause)
            map_put(&ids, places[packet->origin], packet->track,
                    cause = submission_cause(sorter, places[packet->origin], work));
        add_listed(run, run_frame_at(run, timeline_span(timeline, packet->origin)->start), cause,
                   work->end - work->start);
    }
    map_free(&ids);
    array_free(&calls);
    free(places);
}

void shares_find(struct run *run, struct graph *graph, const struct process_summary *summary, struct causes *causes)
{
    struct sorter sorter = {run, graph, graph->timeline, summary->process, {causes, &graph->causes}};

    add_lanes(&sorter);
    follow_frames(&sorter, &summary->critical_path);
    if (run->is_replay)
        add_latency(&sorter, &summary->critical_path);
    add_pipelines(&sorter);
    add_submissions(&sorter);
    array_free(&sorter.mapping.ids);
    map_free(&sorter.texts);
}
