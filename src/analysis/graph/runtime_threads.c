/* Which threads are the runtime's own, where Vulkan's calls are timed. */
#include "analysis/graph/graph.h"

/* Direct3D 9's work is timed by the frame, and cannot be joined to Vulkan's batches. */
bool driver_is_followed(const struct graph *graph, uint32_t process)
{
    return process && timeline_process(graph->timeline, process)->times_driver &&
           !timeline_process(graph->timeline, process)->work_has_gaps;
}

/* The game's thread that calls the runtime most. */
static uint32_t find_game_thread(const struct graph *graph, uint32_t process)
{
    const struct timeline *timeline = graph->timeline;
    size_t most = 0;
    uint32_t found = 0;

    for (uint32_t id = 1; id <= timeline->tracks.count && budget_spend(graph->budget, 1); id++) {
        const struct track *track = timeline_track(timeline, id);
        size_t count = 0;

        if (track->process != process || graph->tracks[id].is_runtimes || track_is_native(track))
            continue;
        ARRAY_EACH (sample, &track->cpu_samples)
            count += timeline_site(timeline, sample->caller ? sample->caller : sample->site)->kind == CODE_RUNTIME;
        found = count > most ? id : found;
        most = max_u64(most, count);
    }
    return found;
}

void driver_survey(struct graph *graph)
{
    const struct timeline *timeline = graph->timeline;
    bool *calls_driver = xcalloc(timeline->tracks.count + 1, sizeof(bool));
    bool *is_games = xcalloc(timeline->tracks.count + 1, sizeof(bool));
    int64_t *busy = xcalloc(timeline->tracks.count + 1, sizeof(*busy));

    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_WORK && span->origin) {
            uint32_t queue = timeline_span(timeline, span->origin)->track,
                     *busiest = &graph->processes[span->process].busiest_queue;
            busy[queue] = time_sum(busy[queue], span->end - span->start);
            *busiest = busy[queue] > busy[*busiest] ? queue : *busiest;
        }
        calls_driver[span->track] |= span_is_drivers(span);
        is_games[span->track] |=
            span_layer(span) != LAYER_SCHEDULE && !span_is_drivers(span) && span->kind != SPAN_SIGNAL;
        graph->processes[span->process].shows_blocking |= span->kind == SPAN_OFF_CPU || span->kind == SPAN_RUNNING;
    }
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        if (track->kind != TRACK_THREAD || !driver_is_followed(graph, track->process))
            continue;
        graph->tracks[id].is_runtimes =
            thread_owner(timeline_text(timeline, track->label)) == OWNER_RUNTIME ||
            (calls_driver[id] && !is_games[id] && timeline_process(timeline, track->process)->times_calls);
        graph->tracks[id].is_followed |= graph->tracks[id].is_runtimes;
    }
    ARRAY_EACH (span, &timeline->spans) {
        if (span_is_drivers(span) && graph->tracks[span->track].is_runtimes)
            array_add(&graph->processes[span->process].driver_ends,
                      (struct ending){span->end, timeline_span_id(timeline, span)});
    }
    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        struct graph_process *process = &graph->processes[id];

        if (driver_is_followed(graph, id) && !timeline_process(timeline, id)->times_calls &&
            (process->game_thread = find_game_thread(graph, id)))
            graph->tracks[process->game_thread].is_followed = true;
    }
    free(busy);
    free(is_games);
    free(calls_driver);
}
