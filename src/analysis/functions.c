/* The modules and functions in which the CPU samples lie. */
#include "analysis/analyser.h"

/* Fewer samples do not show where a stretch of time went. */
#define LEAST_SAMPLES 3

/* `ids` finds an entry by its list, its layer and its names. */
static void add_sample(struct map *ids, code_times *list, struct code_time code, double time)
{
    uint64_t place = (uintptr_t)list + 2 * (uint64_t)code.owner + code.spins,
             names = (uint64_t)code.module << 32 | code.function;
    uint64_t id = map_get(ids, place, names);

    if (!id) {
        array_add(list, code);
        map_put(ids, place, names, id = list->count);
    }
    list->items[id - 1].samples++;
    list->items[id - 1].time += time;
}

static void add_path(const struct analyser *analyser, struct map *ids, struct process_summary *summary, double each)
{
    const struct graph *graph = analyser->graph;

    ARRAY_EACH (step, &summary->critical_path) {
        uint32_t thread = path_step_thread(graph, step);
        if (!thread || timeline_track(analyser->timeline, thread)->process != summary->process)
            continue;
        struct sample_range samples = graph_samples_in(graph, thread, step->time);
        ARRAY_EACH (sample, &samples) {
            const struct code_site *site = timeline_site(analyser->timeline, sample->site);
            enum owner owner = causes_get(&graph->causes, sample->cause ? sample->cause : step->cause)->owner;
            add_sample(ids, &summary->modules, (struct code_time){site->module, 0, owner}, each);
            if (site->function)
                add_sample(ids, &summary->functions,
                           (struct code_time){site->module, site->function, owner, sample->spins}, each);
        }
    }
}

static void add_threads(const struct analyser *analyser, struct map *ids, struct process_summary *summary, double each)
{
    ARRAY_EACH (track, &analyser->timeline->tracks) {
        for (size_t i = 0; track->process == summary->process && i < track->cpu_samples.count; i++) {
            const struct cpu_sample *sample = &track->cpu_samples.items[i];
            const struct code_site *site = timeline_site(analyser->timeline, sample->site);
            if (!analyser_in_range(analyser, sample->time))
                continue;
            add_sample(ids, &summary->all_modules, (struct code_time){site->module, 0, code_owner(site->kind)}, each);
            summary->cpu_samples++;
        }
    }
}

static int compare_samples(const void *a, const void *b)
{
    return compare_u64(((const struct code_time *)b)->samples, ((const struct code_time *)a)->samples);
}

void functions_find(struct analyser *analyser, struct process_summary *summary)
{
    double period = (double)timeline_process(analyser->timeline, summary->process)->sample_period;
    struct map ids = {0};

    if (!period)
        return;
    add_threads(analyser, &ids, summary, period);
    if (summary->frames.count)
        add_path(analyser, &ids, summary, period / (double)summary->frames.count);
    array_sort(&summary->all_modules, compare_samples);
    array_sort(&summary->modules, compare_samples);
    array_sort(&summary->functions, compare_samples);
    map_free(&ids);
}

void site_votes_add(struct site_votes *votes, const struct graph *graph, uint32_t thread, struct interval time,
                    int64_t weight)
{
    struct sample_range samples = graph_samples_in(graph, thread, time);

    if (!budget_spend(graph->budget, samples.count))
        return;
    ARRAY_EACH (sample, &samples) {
        int64_t count = (int64_t)map_get(&votes->counts, sample->site, 0) + weight;
        if (sample->spins)
            continue;
        map_put(&votes->counts, sample->site, 0, count);
        if (weight > 0 && count > votes->most) {
            votes->site = sample->site;
            votes->most = count;
            votes->period = graph_sample_period(graph, thread);
        }
    }
}

uint32_t site_votes_close(struct site_votes *votes, int64_t time)
{
    map_free(&votes->counts);
    return votes->most >= LEAST_SAMPLES && 2 * (double)votes->most * (double)votes->period > (double)time ? votes->site
                                                                                                          : 0;
}
