/* A process's frames: which count, and how busy the GPU was in each. */
#include "analysis/analyser.h"

#include <math.h>

/* The one definition of a saturated GPU: it is busy for this share of a frame and of so many neighbours on either side.
 * A frame's work runs late, so one frame alone would not tell. */
#define GPU_SATURATED 0.85
#define NEIGHBOURS 8

/* A sample is the last frame that had ended, so it favours those that come before a long one. The mean of samples is
 * the run's only if their standard deviation is under this share of it. */
#define EVEN_SAMPLES 0.3

/* A range with fewer frames is judged with so many more on either side. */
#define FEW_FRAMES 20
#define CONTEXT_FRAMES 60

/* Numbers the swap chains in `numbers`, and returns the number of the wanted one. */
static uint32_t choose_swap_chain(const struct analyser *analyser, const struct process *process, struct map *numbers)
{
    uint64_t *counts = xcalloc(process->frames.count + 1, sizeof(*counts));
    uint32_t most = 1;

    ARRAY_EACH (frame, &process->frames) {
        uint32_t number = map_get(numbers, frame->swap_chain, 0);
        if (!number)
            map_put(numbers, frame->swap_chain, 0, number = numbers->count + 1);
        counts[number] += analyser_in_range(analyser, frame->end);
        most = counts[number] > counts[most] ? number : most;
    }
    free(counts);
    return analyser->analysis->options.swap_chain ? analyser->analysis->options.swap_chain : most;
}

/* A game that makes its swap chain anew, as on a change of size, still has one stream of frames.
 * So by default the frames of others count too, outside the time in which the chosen one is used. */
static struct interval time_of_use(const struct analyser *analyser, const struct process *process,
                                   const struct map *numbers, uint32_t chosen)
{
    struct interval used = {TIME_LIMIT, -TIME_LIMIT};

    if (analyser->analysis->options.swap_chain)
        return ALL_TIME;
    ARRAY_EACH (frame, &process->frames) {
        if (map_get(numbers, frame->swap_chain, 0) == chosen)
            used = (struct interval){time_min(used.start, frame->end), frame->end};
    }
    return used;
}

static bool are_uneven_samples(const struct process_summary *summary)
{
    double squares = 0, mean = summary->frame_time.mean;

    ARRAY_EACH (entry, &summary->frames) {
        if (entry->frame->flags & FRAME_AVERAGED)
            return false;
        squares += pow((double)frame_length(entry->frame) - mean, 2) / (double)summary->frames.count;
    }
    return sqrt(squares) > EVEN_SAMPLES * mean;
}

/* The longest frame, and of those nearest to the median the one nearest to the middle of the run. */
static void find_examples(struct process_summary *summary)
{
    const struct frame_summary *frames = summary->frames.items;
    double least = INFINITY;

    for (size_t i = 0; i < summary->frames.count; i++) {
        double distance = fabs((double)frame_length(frames[i].frame) - summary->frame_time.median);
        if (frame_length(frames[i].frame) > frame_length(frames[summary->worst_frame].frame))
            summary->worst_frame = i;
        if (distance < least || (distance <= least && i <= summary->frames.count / 2)) {
            summary->typical_frame = i;
            least = distance;
        }
    }
}

static void select_within(const struct analyser *analyser, struct process_summary *summary, struct interval range)
{
    const struct process *process = timeline_process(analyser->timeline, summary->process);
    struct map numbers = {0};
    time_list lengths = {0};

    summary->swap_chain = choose_swap_chain(analyser, process, &numbers);
    summary->swap_chains = numbers.count;
    bool pooled = process->pools_swap_chains && numbers.count > 1 && !analyser->analysis->options.swap_chain;
    summary->swap_chain = pooled ? 0 : summary->swap_chain;
    struct interval used = time_of_use(analyser, process, &numbers, summary->swap_chain);

    ARRAY_EACH (frame, &process->frames) {
        bool is_chosen = pooled || map_get(&numbers, frame->swap_chain, 0) == summary->swap_chain;
        if (frame->end < range.start || frame->end > range.end ||
            (!is_chosen && frame->end >= used.start && frame->end <= used.end))
            continue;
        if (frame->flags & FRAME_GENERATED) {
            summary->generated_frames++;
            continue;
        }
        summary->frame_count++;
        summary->sampled |= frame->flags & FRAME_SAMPLED;
        if (frame->present && (is_chosen || !summary->thread)) {
            uint32_t thread = timeline_span(analyser->timeline, frame->present)->track;
            summary->has_other_presenters |= summary->thread && summary->thread != thread;
            summary->thread = thread;
        }
        struct frame_summary entry = {frame, frame->end, frame->gpu_busy, .number = summary->frame_count};
        if (frame->flags & FRAME_NO_LENGTH) {
            array_add(&summary->firsts, entry);
        } else {
            array_add(&summary->frames, entry);
            array_add(&lengths, frame_length(frame));
        }
    }
    summary->frame_time = times_distribution(&lengths);
    summary->smoothness.low_1 = summary->sampled ? NAN : times_tail_mean(&lengths, LOW_1);
    summary->smoothness.low_01 = summary->sampled ? NAN : times_tail_mean(&lengths, LOW_01);
    find_examples(summary);
    summary->has_no_rate = summary->sampled && are_uneven_samples(summary);
    array_free(&lengths);
    map_free(&numbers);
}

void frames_select(struct analyser *analyser, struct process_summary *summary)
{
    const struct process *process = timeline_process(analyser->timeline, summary->process);
    struct interval range = analyser->analysis->options.range;

    select_within(analyser, summary, range);
    if (!summary->frames.count || summary->frames.count >= FEW_FRAMES ||
        (process->frames.items->end >= range.start && array_last(&process->frames)->end <= range.end))
        return;

    size_t first = summary->frames.items->frame - process->frames.items,
           last = array_last(&summary->frames)->frame - process->frames.items;
    range.start = process->frames.items[first - min_u64(first, CONTEXT_FRAMES)].end;
    range.end = process->frames.items[min_u64(last + CONTEXT_FRAMES, process->frames.count - 1)].end;
    struct process_summary context = {.process = summary->process};
    select_within(analyser, &context, range);
    summary->context = xcalloc(1, sizeof(context));
    *summary->context = context;
}

static void find_saturation(const struct timeline *timeline, struct process_summary *summary)
{
    struct frame_summary *frames = summary->frames.items;
    size_t count = summary->frames.count, saturated = 0;
    double busy = 0, length = 0;

    /* The window slides, with frame `i` at its front. */
    for (size_t i = 0; i < count + NEIGHBOURS; i++) {
        if (i < count && frames[i].gpu_busy != TIME_UNKNOWN) {
            busy += (double)frames[i].gpu_busy;
            length += (double)frame_length(frames[i].frame);
        }
        const struct frame_summary *behind = i > 2 * NEIGHBOURS ? &frames[i - 2 * NEIGHBOURS - 1] : NULL;
        if (behind && behind->gpu_busy != TIME_UNKNOWN) {
            busy -= (double)behind->gpu_busy;
            length -= (double)frame_length(behind->frame);
        }
        if (i >= NEIGHBOURS) {
            struct frame_summary *middle = &frames[i - NEIGHBOURS];
            middle->is_gpu_bound = middle->gpu_busy != TIME_UNKNOWN && length > 0 && busy >= GPU_SATURATED * length;
            saturated += middle->is_gpu_bound;
        }
    }
    summary->is_gpu_bound = saturated * 2 > count && !timeline_process(timeline, summary->process)->work_has_gaps;
}

/* Without any time of the GPU's, a log's column of load stands in. */
static void estimate_from_load(const struct timeline *timeline, struct process_summary *summary)
{
    const struct track *load = timeline_counter(timeline, summary->process, COUNTER_GPU_LOAD);

    if (!load || !load->samples.count)
        return;
    summary->gpu_from_load = true;
    ARRAY_EACH (entry, &summary->frames) {
        double share = fmin(fmax(counter_at(&load->samples, entry->end) / 100, 0), 1);
        entry->gpu_busy = time_from_double(share * (double)frame_length(entry->frame));
    }
}

static void measure_gpu(const struct timeline *timeline, struct process_summary *summary, const coverage *work)
{
    double sum = 0, known = 0;
    bool has_times = work->count;

    ARRAY_EACH (entry, &summary->frames) {
        if (entry->gpu_busy == TIME_UNKNOWN && work->count)
            entry->gpu_busy = coverage_within(work, (struct interval){entry->frame->start, entry->frame->end});
        has_times |= entry->gpu_busy != TIME_UNKNOWN;
    }
    if (!has_times && summary->frames.count)
        estimate_from_load(timeline, summary);
    ARRAY_EACH (entry, &summary->frames) {
        sum += entry->gpu_busy == TIME_UNKNOWN ? 0 : (double)entry->gpu_busy;
        known += entry->gpu_busy != TIME_UNKNOWN;
    }
    summary->mean_gpu_busy = known ? sum / known : -1;
    find_saturation(timeline, summary);
}

static void take_saturation(struct process_summary *summary, const struct process_summary *context)
{
    size_t saturated = 0;

    ARRAY_EACH (entry, &summary->frames) {
        size_t at = array_search(&context->frames, end, entry->end);
        entry->is_gpu_bound = at < context->frames.count && context->frames.items[at].is_gpu_bound;
        saturated += entry->is_gpu_bound;
    }
    summary->is_gpu_bound = context->is_gpu_bound && saturated * 2 > summary->frames.count;
}

void frames_measure_gpu(struct analyser *analyser)
{
    size_t count = analyser->analysis->processes.count;
    coverage *work = xcalloc(count + 1, sizeof(*work));

    ARRAY_EACH (span, &analyser->timeline->spans) {
        if (span->kind == SPAN_WORK)
            coverage_add(&work[analyser->summary_ids[span->process]], span_interval(span));
    }
    for (size_t id = 0; id <= count; id++) {
        struct process_summary *summary = id ? &analyser->analysis->processes.items[id - 1] : NULL;
        if (summary) {
            coverage_finish(&work[id]);
            measure_gpu(analyser->timeline, summary, &work[id]);
        }
        if (summary && summary->context) {
            measure_gpu(analyser->timeline, summary->context, &work[id]);
            take_saturation(summary, summary->context);
        }
        array_free(&work[id]);
    }
    free(work);
}
