/* Whose time a frame is: its critical path, by owner. */
#include "analysis/analyser.h"

/* Without the threads' waits there is no path. What is left is a saturated GPU, and the waits in Present. */
static void divide_coarsely(const struct frame_summary *entry, int64_t *layers)
{
    int64_t length = frame_length(entry->frame);
    int64_t gpu = entry->is_gpu_bound ? time_min(entry->gpu_busy, length) : entry->use[USE_GPU];
    int64_t display = time_min(entry->use[USE_DISPLAY], length - gpu);

    layers[OWNER_GPU] += gpu;
    layers[OWNER_DISPLAY] += display;
    layers[OWNER_UNKNOWN] += length - gpu - display;
}

void frame_layers(const struct analysis *analysis, const struct process_summary *summary,
                  const struct frame_summary *entry, int64_t layers[OWNERS])
{
    const path_steps *steps = &summary->critical_path;
    struct interval time = {entry->frame->start, entry->end};

    for (enum owner owner = 0; owner < OWNERS; owner++)
        layers[owner] = 0;
    if (!steps->count) {
        divide_coarsely(entry, layers);
        return;
    }
    layers[OWNER_UNKNOWN] = interval_length(time);
    for (size_t i = array_search(steps, time.end, time.start + 1);
         i < steps->count && steps->items[i].time.start < time.end; i++) {
        int64_t length = interval_length(interval_clip(steps->items[i].time, time));
        layers[causes_get(&analysis->graph->causes, steps->items[i].cause)->owner] += length;
        layers[OWNER_UNKNOWN] -= length;
    }
}

static void find_path(struct analyser *analyser, struct process_summary *summary)
{
    const struct causes *causes = &analyser->graph->causes;
    path_steps *steps = &summary->critical_path;

    graph_walk_frames(analyser->graph, summary, steps);
    array_reverse(steps);
    while (analyser->cause_sums.count <= causes->all.count)
        array_add(&analyser->cause_sums, 0);

    int64_t *sums = analyser->cause_sums.items;
    ARRAY_EACH (entry, &summary->frames) {
        struct interval time = {entry->frame->start, entry->end};
        for (size_t i = array_search(steps, time.end, time.start + 1);
             i < steps->count && steps->items[i].time.start < time.end && budget_spend(analyser->budget, 1); i++) {
            uint32_t cause = steps->items[i].cause;
            int64_t length = interval_length(interval_clip(steps->items[i].time, time));
            sums[cause] = time_sum(sums[cause], length);
            summary->main_cause = sums[cause] > sums[summary->main_cause] ? cause : summary->main_cause;
        }
    }
    summary->main_cause_time = (double)sums[summary->main_cause] / (double)summary->frames.count;
    ARRAY_EACH (step, steps)
        sums[step->cause] = 0;
}

void layers_find(struct analyser *analyser, struct process_summary *summary)
{
    if (!summary->frames.count)
        return;
    if (summary->thread && timeline_process(analyser->timeline, summary->process)->shows_waits)
        find_path(analyser, summary);
    for (size_t i = 0; i < summary->frames.count && budget_holds(analyser->budget); i++) {
        int64_t layers[OWNERS];
        frame_layers(analyser->analysis, summary, &summary->frames.items[i], layers);
        for (enum owner owner = 0; owner < OWNERS; owner++)
            summary->layers[owner] += (double)layers[owner];
    }
    for (enum owner owner = 0; owner < OWNERS; owner++)
        summary->layers[owner] /= (double)summary->frames.count;
}
