/* Whose time a frame is: its critical path, by owner. */
#include "analysis/analyser.h"

/* Without the threads' waits there is no path. What is left is a saturated GPU, and the waits in Present. */
static void divide_coarsely(const struct frame_summary *entry, double *layers)
{
    int64_t length = frame_length(entry->frame);
    int64_t gpu = entry->is_gpu_bound ? time_min(entry->gpu_busy, length) : entry->use[USE_GPU];
    int64_t display = time_min(entry->use[USE_DISPLAY], length - gpu);

    layers[OWNER_GPU] += (double)gpu;
    layers[OWNER_DISPLAY] += (double)display;
    layers[OWNER_UNKNOWN] += (double)(length - gpu - display);
}

static void divide_path(struct analyser *analyser, struct process_summary *summary)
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
        int64_t left = interval_length(time);
        for (size_t i = array_search(steps, time.end, time.start + 1);
             i < steps->count && steps->items[i].time.start < time.end && budget_spend(analyser->budget, 1); i++) {
            uint32_t cause = steps->items[i].cause;
            int64_t length = interval_length(interval_clip(steps->items[i].time, time));
            summary->layers[causes_get(causes, cause)->owner] += (double)length;
            sums[cause] = time_sum(sums[cause], length);
            summary->main_cause = sums[cause] > sums[summary->main_cause] ? cause : summary->main_cause;
            left -= length;
        }
        summary->layers[OWNER_UNKNOWN] += (double)left;
    }
    summary->main_cause_time = (double)sums[summary->main_cause] / (double)summary->frames.count;
    ARRAY_EACH (step, steps)
        sums[step->cause] = 0;
}

void layers_find(struct analyser *analyser, struct process_summary *summary)
{
    if (!summary->frames.count)
        return;
    if (summary->thread && timeline_process(analyser->timeline, summary->process)->shows_waits) {
        divide_path(analyser, summary);
    } else {
        ARRAY_EACH (entry, &summary->frames)
            divide_coarsely(entry, summary->layers);
    }
    for (enum owner owner = 0; owner < OWNERS; owner++)
        summary->layers[owner] /= (double)summary->frames.count;
}
