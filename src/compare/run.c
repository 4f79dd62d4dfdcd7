#include "compare/run.h"

#include "base/text.h"
#include "compare/graph.h"

#include <string.h>

static void add_setting(struct run *run, const char *key, const char *value)
{
    uint64_t hash = hash_bytes(key, strlen(key)), twin = 0;

    while (map_get(&run->setting_ids, hash, twin))
        twin++;
    array_add(&run->settings, (struct run_setting){xstrdup(key), xstrdup(value)});
    map_put(&run->setting_ids, hash, twin, run->settings.count);
}

static void copy_facts(struct run *run, const struct timeline *timeline, const struct process_summary *summary)
{
    const struct process *process = timeline_process(timeline, summary->process);

    run->pid = process->pid;
    run->process = xstrdup(timeline_text(timeline, process->name));
    run->swap_chain = summary->swap_chain;
    run->swap_chains = summary->swap_chains;
    run->origin = timeline->start;
    run->pacing = summary->pacing;
    run->paced_hz = summary->paced_hz;
    run->bottleneck = summary->bottleneck;
    run->sampled = summary->sampled;
    run->has_gpu = summary->mean_gpu_busy >= 0;
    run->has_calls = summary->thread;
    run->shows_waits = process->shows_waits && summary->thread;
    run->generated_frames = summary->generated_frames;
    run->over_budget = summary->over_budget;
    run->peak_memory = summary->peak_memory;
    run->peak_budget = summary->peak_budget;

    ARRAY_EACH (other, &timeline->processes)
        run->presenters += other->frames.count > 0;
    ARRAY_EACH (setting, &process->settings)
        add_setting(run, timeline_text(timeline, setting->key), timeline_text(timeline, setting->value));
    notes_add_all(&run->notes, &timeline->notes);
    ARRAY_EACH (entry, &summary->frames)
        array_add(&run->frames, (struct run_frame){{entry->frame->start, entry->frame->end},
                                                   entry->frame - process->frames.items + 1,
                                                   entry->gpu_busy,
                                                   entry->use[USE_CPU],
                                                   entry->idle,
                                                   entry->use[USE_GPU]});
}

/* The same for both measures, since it takes no part in a path. */
static void add_listed(struct run *run, size_t frame, uint32_t cause, int64_t time)
{
    for (enum measure measure = 0; measure < MEASURES; measure++)
        array_add(&run->shares[measure], (struct share){frame, cause, (double)time});
}

static void add_pipelines(struct run *run, const struct graph *graph)
{
    ARRAY_EACH (tally, &timeline_process(graph->timeline, graph->process)->pipelines) {
        size_t frame = run_frame_at(run, tally->time);
        struct cause_text text = {timeline_text(graph->timeline, tally->name)};
        if (frame < run->frames.count)
            add_listed(run, frame, causes_add(graph->causes, CAUSE_PIPELINE, 0, text), tally->spent);
    }
}

static uint32_t submission_cause(const struct graph *graph, uint32_t place, const struct span *work)
{
    const struct timeline *timeline = graph->timeline;
    char name[256], detail[512];

    snprintf(name, sizeof(name), "Submission %u of a frame, to the %.200s", place,
             timeline_text(timeline, timeline_track(timeline, timeline_span(timeline, work->origin)->track)->name));
    snprintf(detail, sizeof(detail), "%.250s%s%.250s", timeline_text(timeline, work->object),
             work->object && work->detail ? ": " : "", timeline_text(timeline, work->detail));
    return causes_add(graph->causes, CAUSE_SUBMISSION, 0, (struct cause_text){name, detail});
}

/* Submissions are known by their place in their frame. */
static void add_submissions(struct run *run, const struct graph *graph)
{
    const struct timeline *timeline = graph->timeline;
    uint32_t *places = xcalloc(timeline->spans.count + 1, sizeof(*places));
    ARRAY(struct step) calls = {0};
    struct map ids = {0};

    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_SUBMIT && span->process == graph->process)
            array_add(&calls, (struct step){span_interval(span), .cause = timeline_span_id(timeline, span)});
    }
    array_sort(&calls, steps_compare_starts);
    ARRAY_EACH (call, &calls) {
        size_t frame = run_frame_at(run, call->time.start);
        places[call->cause] = frame < run->frames.count ? ++run->frames.items[frame].submissions : 0;
    }
    ARRAY_EACH (work, &timeline->spans) {
        const struct span *packet =
            work->kind == SPAN_WORK && work->origin ? timeline_span(timeline, work->origin) : NULL;
        if (!packet || !places[packet->origin] || !graph->lanes[packet->track].count)
            continue;
        uint32_t cause = map_get(&ids, places[packet->origin], packet->track);
        if (!cause)
            map_put(&ids, places[packet->origin], packet->track,
                    cause = submission_cause(graph, places[packet->origin], work));
        add_listed(run, run_frame_at(run, timeline_span(timeline, packet->origin)->start), cause,
                   work->end - work->start);
    }
    map_free(&ids);
    array_free(&calls);
    free(places);
}

bool run_measure(struct run *run, const struct analysis *analysis, const struct process_summary *summary,
                 struct causes *causes, struct error *err)
{
    struct graph graph;

    copy_facts(run, analysis->timeline, summary);
    if (!run->shows_waits)
        return true;
    graph_build(&graph, analysis->timeline, summary, causes);
    path_follow_frames(run, &graph);
    path_follow_busy(run, &graph);
    add_pipelines(run, &graph);
    add_submissions(run, &graph);
    graph_free(&graph);
    return budget_holds(&graph.budget) ||
           error_set(
               err,
               "too many of its threads and queues stay in one span over many frames or markers: dividing their time "
               "would take over %s pieces. It may be damaged",
               text_count(graph.budget.limit).text);
}

const char *run_setting(const struct run *run, const char *key)
{
    uint64_t hash = hash_bytes(key, strlen(key));

    for (uint64_t twin = 0, id; (id = map_get(&run->setting_ids, hash, twin)); twin++) {
        if (!strcmp(run->settings.items[id - 1].key, key))
            return run->settings.items[id - 1].value;
    }
    return NULL;
}

bool run_is_replay(const struct run *run)
{
    return run_setting(run, SETTING_REPLAY) || text_equal_nocase(run->process, "gfxrecon-replay.exe");
}

void run_free(struct run *run)
{
    ARRAY_EACH (setting, &run->settings) {
        free(setting->key);
        free(setting->value);
    }
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        array_free(&run->shares[measure]);
        array_free(&run->steps[measure]);
    }
    array_free(&run->settings);
    map_free(&run->setting_ids);
    array_free(&run->frames);
    array_free(&run->kept);
    free(run->measured);
    strings_free(&run->paths);
    notes_free(&run->notes);
    free(run->process);
}
