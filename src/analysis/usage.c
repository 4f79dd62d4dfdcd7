#include "analysis/usage.h"

#include "analysis/coverage.h"

engine_usages engine_usages_find(const struct analysis *analysis)
{
    const struct analysis_options *options = &analysis->options;
    engine_usages usages = {0};
    struct map ids = {0};

    ARRAY_EACH (span, &analysis->timeline->spans) {
        if (span->kind != SPAN_WORK || span->start < options->range.start || span->start > options->range.end ||
            (options->process && span->process != options->process))
            continue;
        uint64_t id = map_get(&ids, span->track, span->process);
        if (!id)
            map_put(&ids, span->track, span->process, id = usages.count + 1);
        if (id > usages.count)
            array_add(&usages, (struct engine_usage){span->track, span->process});
        usages.items[id - 1].count++;
        usages.items[id - 1].total = time_sum(usages.items[id - 1].total, span->end - span->start);
    }
    map_free(&ids);
    return usages;
}

static int64_t waiting_time(const struct timeline *timeline, uint32_t thread, struct interval range)
{
    coverage waits = {0};

    SPANS_STARTING (span, timeline, thread, LAYER_ACTIVITY, ((struct interval){-TIME_LIMIT, range.end})) {
        if (span->kind == SPAN_WAIT || span->kind == SPAN_LATENCY_WAIT || span->kind == SPAN_SLEEP ||
            span->kind == SPAN_DRIVER_WAIT)
            coverage_add(&waits, span_interval(span));
    }
    coverage_finish(&waits);
    int64_t time = coverage_within(&waits, range);
    array_free(&waits);
    return time;
}

struct thread_usage thread_usage_find(const struct analysis *analysis, uint32_t thread)
{
    const struct timeline *timeline = analysis->timeline;
    const struct track *track = timeline_track(timeline, thread);
    struct interval range = analysis->options.range;
    struct thread_usage usage = {.waiting = waiting_time(timeline, thread, range)};

    SPANS_STARTING (span, timeline, thread, LAYER_SCHEDULE, ((struct interval){-TIME_LIMIT, range.end})) {
        int64_t *stopped = span->flags & SPAN_PREEMPTED ? &usage.ready : &usage.blocked;
        int64_t *sum = span->kind == SPAN_RUNNING ? &usage.running : stopped;
        *sum = time_sum(*sum, span_overlap(span, range));
    }
    if (!usage.running && track->process) {
        size_t samples = array_search(&track->cpu_samples, time, range.end + 1) -
                         array_search(&track->cpu_samples, time, range.start);
        usage.running =
            time_from_double((double)samples * (double)timeline_process(timeline, track->process)->sample_period);
        usage.is_estimated = usage.running > 0;
    }
    return usage;
}
