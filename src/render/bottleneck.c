/* What limits a frame rate, as a sentence. */
#include "analysis/graph/graph.h"
#include "render/note.h"
#include "render/sentences.h"

static const struct stall_group *main_stall_group(const struct analysis *analysis,
                                                  const struct process_summary *summary)
{
    ARRAY_EACH (index, &summary->groups) {
        const struct stall_group *group = &analysis->groups.items[*index];
        const struct stall *stall = &analysis->stalls.items[group->worst];
        if (stall->use == summary->bottleneck && !stall->is_loading &&
            timeline_span(analysis->timeline, stall->span)->track == summary->thread)
            return group;
    }
    return NULL;
}

static void describe_main_cause(const struct analysis *analysis, const struct process_summary *summary,
                                struct buffer *out)
{
    const struct causes *causes = &analysis->graph->causes;

    if (summary->main_cause > FIXED_UNEXPLAINED)
        buffer_format(out, " The most, %.1f ms, goes to: %s.", summary->main_cause_time / NS_PER_MS,
                      causes_text(causes, causes_get(causes, summary->main_cause)->name));
}

static void describe_own_time(const struct analysis *analysis, const struct process_summary *summary,
                              struct buffer *out)
{
    const struct timeline *timeline = analysis->timeline;
    struct own_time_place place = bottleneck_place_own_time(summary);
    bool is_games = summary->layers[OWNER_GAME] > summary->mean_use[USE_CPU] / 2;

    buffer_format(out, "The CPU limits the frame rate: %.1f ms of each frame is %s",
                  (is_games ? summary->layers[OWNER_GAME] : summary->mean_use[USE_CPU]) / NS_PER_MS,
                  is_games ? "the game's own time" : "on the thread that presents");
    if (place.gap)
        buffer_format(out, ", mostly between markers \"%s\" and \"%s\"", timeline_text(timeline, place.gap->name),
                      timeline_text(timeline, place.gap->other));
    else if (place.marker)
        buffer_format(out, ", mostly in marker \"%s\"", timeline_text(timeline, place.marker->name));
    if (place.is_much_idle)
        buffer_format(out, ". For %.1f ms a frame the thread that presents sleeps, or waits for others or a core",
                      summary->mean_idle / NS_PER_MS);
    buffer_add_text(out, ".");
    if (summary->main_cause && causes_get(&analysis->graph->causes, summary->main_cause)->kind != CAUSE_MARKER &&
        summary->main_cause != FIXED_OWN && summary->main_cause != FIXED_CPU)
        describe_main_cause(analysis, summary, out);
    if (summary->mean_gpu_busy > summary->frame_time.mean / 2)
        buffer_format(out, " The GPU is busy for %s%.1f ms.",
                      timeline_process(timeline, summary->process)->work_has_gaps ? "at most " : "",
                      summary->mean_gpu_busy / NS_PER_MS);
}

static void describe_pacing(const struct timeline *timeline, const struct process_summary *summary, struct buffer *out)
{
    if (summary->pacing == PACED_BY_LIMITER)
        buffer_format(out, "A frame limiter (%s) holds the rate", summary->limiter ? summary->limiter : "unnamed");
    else
        buffer_add_text(out, summary->pacing == PACED_PROBABLY ? "Probably a cap holds the steady rate"
                                                               : "Vsync holds the rate");
    if (summary->paced_hz)
        buffer_format(out, " at %.1f fps", summary->paced_hz);
    buffer_add_text(out, ", so there is no verdict on CPU or GPU.");
    if (timeline_process(timeline, summary->process)->shows_waits)
        buffer_format(out, " The CPU is busy for %.1f ms of each frame.",
                      (summary->mean_use[USE_CPU] - summary->mean_idle) / NS_PER_MS);
    if (summary->mean_gpu_busy >= 0)
        buffer_format(out, " The GPU is busy for %s%.1f ms of each frame.",
                      timeline_process(timeline, summary->process)->work_has_gaps ? "at most " : "",
                      summary->mean_gpu_busy / NS_PER_MS);
}

static void describe_unknown(const struct analysis *analysis, const struct process_summary *summary, struct buffer *out)
{
    const struct timeline *timeline = analysis->timeline;

    if (!summary->frames.count)
        buffer_add_text(out, "There are no frames to judge by.");
    else if (timeline_process(timeline, summary->process)->shows_waits)
        buffer_add_text(out, "The trace does not show what most of each frame waits for.");
    else if (summary->mean_gpu_busy >= 0)
        buffer_format(
            out,
            "The GPU is busy for only %.1f ms of each frame. The trace does not show whether the CPU works or waits.",
            summary->mean_gpu_busy / NS_PER_MS);
    else
        buffer_add_text(out, "The trace shows neither the GPU's work nor the CPU's waits.");
    describe_main_cause(analysis, summary, out);
    if (timeline_process(timeline, summary->process)->shows_waits && summary->mean_gpu_busy >= 0)
        buffer_format(out, " The GPU is busy for only %.1f ms.", summary->mean_gpu_busy / NS_PER_MS);
}

void recorder_cost_describe(const struct process_summary *summary, struct buffer *out)
{
    if (summary->recorder_is_costly)
        note_describe(summary->warnings.items, PATHS_SHAREABLE, out);
}

void bottleneck_describe_finding(const struct analysis *analysis, const struct process_summary *summary,
                                 struct buffer *out)
{
    const struct timeline *timeline = analysis->timeline;
    const struct stall_group *group = main_stall_group(analysis, summary);

    if (summary->bottleneck == USE_CPU) {
        describe_own_time(analysis, summary, out);
    } else if (summary->bottleneck == USE_DISPLAY) {
        describe_pacing(timeline, summary, out);
    } else if (summary->bottleneck == USE_GPU) {
        buffer_add_text(out, "The GPU limits the frame rate");
        if (summary->mean_gpu_busy >= 0)
            buffer_format(out, ": it is busy for %.1f ms of each frame", summary->mean_gpu_busy / NS_PER_MS);
        if (summary->passes.count)
            buffer_format(out, ", longest in pass %s", timeline_text(timeline, summary->passes.items->name));
        buffer_add_text(out, ".");
    } else if (summary->bottleneck == USE_SYNC && group) {
        buffer_add_text(out, "Waiting limits the frame rate. ");
        stall_describe(analysis, &analysis->stalls.items[group->worst], false, out);
    } else if (summary->bottleneck == USE_SYNC) {
        buffer_add_text(out,
                        "Waiting limits the frame rate: the CPU and the GPU take turns, and neither is kept busy.");
    } else {
        describe_unknown(analysis, summary, out);
    }
    if (summary->gpu_from_load)
        buffer_add_text(out, " The GPU's time is estimated from its load.");
    for (size_t i = summary->recorder_is_costly; i < summary->warnings.count; i++) {
        buffer_add_text(out, " ");
        note_describe(&summary->warnings.items[i], PATHS_SHAREABLE, out);
    }
}

void bottleneck_describe(const struct analysis *analysis, const struct process_summary *summary, struct buffer *out)
{
    recorder_cost_describe(summary, out);
    if (summary->recorder_is_costly)
        buffer_add_text(out, " ");
    bottleneck_describe_finding(analysis, summary, out);
}
