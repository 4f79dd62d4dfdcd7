/* A queue's executions and the passes in them, from the GPU's timestamps. */
#include "import/dxp/reader.h"

#include "base/text.h"
#include "import/notes.h"

#define CALIBRATION_SPACING (250 * NS_PER_MS)
#define CLOCK_TRIES 16 /* other queues whose clock a queue without one may borrow */

/* A list that runs many times repeats its events, so a small file could ask for any number. In a real one, each run
 * brings timestamps for them. */
#define EVENTS_PLAYED_EXEMPT 1000000
#define EVENTS_PLAYED_RATIO 2

static uint64_t events_played_limit(const struct dxp_reader *reader)
{
    return EVENTS_PLAYED_EXEMPT + EVENTS_PLAYED_RATIO * ((uint64_t)reader->events.count + reader->timestamps.count);
}

struct gpu_times dxp_find_times(const struct dxp_reader *reader, uint64_t execution)
{
    uint64_t at = map_get(&reader->time_ids, execution, 0);
    struct gpu_times times = {at ? &reader->timestamps.items[at] : NULL, at ? reader->timestamps.items[at - 1] : 0};

    return times.count >= 2 && times.ticks[0] && times.ticks[1] >= times.ticks[0] ? times : (struct gpu_times){0};
}

/* The queues of one GPU nearly always share its clock. That is trusted if it starts no work before its submission. */
static bool fits_queue(const struct dxp_reader *reader, const struct clock_map *clock, const struct queue *queue)
{
    int64_t least_delay = TIME_LIMIT;

    ARRAY_EACH (step, &queue->steps) {
        struct gpu_times times =
            step->kind == STEP_EXECUTE ? dxp_find_times(reader, step->number) : (struct gpu_times){0};
        if (times.count)
            least_delay = time_min(least_delay, clock_map_time(clock, times.ticks[0]) - step->time);
    }
    return least_delay >= -clock->error && least_delay < NS_PER_S;
}

void dxp_fit_gpu_clocks(struct dxp_reader *reader)
{
    ARRAY_EACH (queue, &reader->queues) {
        if (clock_map_fit(&queue->clock, CALIBRATION_SPACING))
            queue->used_clock = &queue->clock;
    }
    ARRAY_EACH (queue, &reader->queues) {
        uint64_t below = map_get(&reader->queue_ids, queue->vulkan_queue, 0);
        bool has_own = queue->used_clock == &queue->clock;

        /* One clock for both keeps each list inside its batch. */
        if (queue->vulkan_queue && below && reader->queues.items[below - 1].clock.points.count &&
            reader->queues.items[below - 1].used_clock) {
            queue->used_clock = reader->queues.items[below - 1].used_clock;
            continue;
        }
        for (size_t i = 0; !has_own && i < min_u64(reader->queues.count, CLOCK_TRIES); i++) {
            const struct queue *other = &reader->queues.items[i];
            if (other->used_clock == &other->clock &&
                (!queue->used_clock || other->clock.error < queue->used_clock->error) &&
                fits_queue(reader, &other->clock, queue))
                queue->used_clock = &other->clock;
        }
    }
}

static void begin_pass(struct dxp_reader *reader, struct queue *queue, uint32_t name)
{
    dxp_end_inferred_passes(reader, queue);

    uint32_t id =
        timeline_add_span(reader->timeline, (struct span){queue->free_at, queue->free_at, .track = queue->engine,
                                                          .name = name, .kind = SPAN_PASS});

    array_add(&queue->open_passes, id);
    queue->unstarted_passes++;
}

/* While a pass is open its `value` is how busy the queue had been at its start. */
static void start_passes(struct dxp_reader *reader, struct queue *queue, int64_t time, int64_t busy)
{
    for (; queue->unstarted_passes; queue->unstarted_passes--) {
        struct span *pass = timeline_span(reader->timeline,
                                          queue->open_passes.items[queue->open_passes.count - queue->unstarted_passes]);
        pass->start = time;
        pass->value = busy;
        pass->origin = queue->last_work;
    }
}

static void end_pass(struct dxp_reader *reader, struct queue *queue, int64_t time, int64_t busy, uint8_t flags)
{
    if (!queue->open_passes.count)
        return;

    struct span *pass = timeline_span(reader->timeline, queue->open_passes.items[--queue->open_passes.count]);
    if (queue->unstarted_passes) {
        /* Nothing timed ran in it, so all that is known is that it happened. */
        queue->unstarted_passes--;
        pass->start = pass->end = time;
        pass->flags |= SPAN_UNTIMED;
        return;
    }
    pass->end = time_max(time, pass->start + 1);
    pass->value = time_max(0, busy - (int64_t)pass->value);
    pass->flags |= flags;
}

static void play_event(struct dxp_reader *reader, struct queue *queue, const struct gpu_event *event, int64_t time,
                       int64_t busy)
{
    if (event->kind == DXP_EVENT_BEGIN) {
        begin_pass(reader, queue, event->name);
    } else if (event->kind == DXP_EVENT_END) {
        end_pass(reader, queue, time, busy, 0);
    } else if (event->kind == DXP_EVENT_MARK) {
        timeline_add_span(reader->timeline, (struct span){time, time, .track = queue->engine, .name = event->name,
                                                          .kind = SPAN_PASS, .flags = SPAN_UNTIMED});
    } else if (event->kind == DXP_EVENT_NEW_PIPELINE) {
        for (size_t i = 0; i < min_u64(queue->open_passes.count, LANE_LIMIT); i++)
            timeline_span(reader->timeline, queue->open_passes.items[i])->flags |= SPAN_NEW_PIPELINE;
        timeline_span(reader->timeline, queue->last_work)->flags |= SPAN_NEW_PIPELINE;
    }
}

static void play_stretch(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch,
                         struct gpu_times times, struct interval work, bool is_first_run)
{
    if (stretch->start >= times.count || stretch->end >= times.count || !times.ticks[stretch->start] ||
        !times.ticks[stretch->end]) {
        dxp_list_pipelines(reader, queue, stretch);
        return;
    }
    int64_t start =
        time_max(work.start, time_min(clock_map_time(queue->used_clock, times.ticks[stretch->start]), work.end));
    int64_t end = time_max(start, time_min(clock_map_time(queue->used_clock, times.ticks[stretch->end]), work.end));
    dxp_play_stretch(reader, queue, stretch, (struct interval){start, end}, is_first_run);
}

static void play_list_events(struct dxp_reader *reader, struct queue *queue, struct list_recording *list,
                             struct gpu_times times, struct interval work)
{
    int64_t time = work.start;

    for (uint32_t id = list->first_event; id && reader->events_played++ < events_played_limit(reader);
         id = reader->events.items[id - 1].next) {
        const struct gpu_event *event = &reader->events.items[id - 1];
        bool is_timed = event->timestamp < times.count && times.ticks[event->timestamp];
        if (event->kind == EVENT_STRETCH)
            play_stretch(reader, queue, &reader->inference.stretches.items[event->name - 1], times, work,
                         !list->has_run);
        if (event->kind == EVENT_STRETCH || (event->kind == DXP_EVENT_NEW_PIPELINE && list->has_run))
            continue;
        if (is_timed)
            time = time_max(time, time_min(clock_map_time(queue->used_clock, times.ticks[event->timestamp]), work.end));

        /* An end without a timestamp is somewhere up to the list's end. */
        bool guesses_end =
            event->kind == DXP_EVENT_END && !is_timed && !queue->unstarted_passes && queue->open_passes.count;
        if (guesses_end)
            end_pass(reader, queue, time = work.end, queue->busy + interval_length(work), SPAN_INFERRED);
        else
            play_event(reader, queue, event, time, queue->busy + time - work.start);
        if (is_timed && event->kind == DXP_EVENT_BEGIN)
            start_passes(reader, queue, time, queue->busy + time - work.start);
    }
    list->has_run = true;
}

void dxp_play_execution(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step)
{
    struct timeline *timeline = reader->timeline;
    struct list_recording *list = dxp_list(reader, step->object);
    struct gpu_times times = dxp_find_times(reader, step->number);
    struct span *packet = timeline_span(timeline, step->span);

    packet->object = dxp_name(reader, list->list);
    packet->detail = list->span ? timeline_span(timeline, list->span)->detail : 0;
    if (!times.count || !queue->used_clock) {
        packet->flags |= SPAN_UNTIMED;
        if (times.count)
            import_note(timeline, IMPORT_UNCALIBRATED_QUEUE,
                        field_text(timeline_track_title(timeline, queue->track).text));
        return;
    }

    int64_t start = clock_map_time(queue->used_clock, times.ticks[0]);
    struct interval work = {start, time_max(start, clock_map_time(queue->used_clock, times.ticks[1]))};
    struct span span = {work.start,
                        work.end,
                        .track = queue->engine,
                        .name = packet->name,
                        .detail = packet->detail,
                        .object = packet->object,
                        .origin = step->span,
                        .kind = SPAN_WORK};
    queue->last_work = timeline_add_span(timeline, span);
    timeline_span(timeline, step->span)->cause = queue->last_work;
    timeline->clock_error = time_max(timeline->clock_error, clock_map_error(queue->used_clock, work.start));
    timeline->clock_error = time_max(timeline->clock_error, clock_map_error(queue->used_clock, work.end));
    timeline->clock_conflict = time_max(timeline->clock_conflict, step->time - work.start);

    dxp_enter_execution(reader, queue, step);
    start_passes(reader, queue, work.start, queue->busy);
    play_list_events(reader, queue, list, times, work);
    queue->busy = time_sum(queue->busy, interval_length(work));
    queue->work_end = time_max(queue->work_end, work.end);
    queue->free_at = time_max(queue->free_at, work.end);
}

void dxp_play_queue_event(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step)
{
    const struct gpu_event *event = &reader->events.items[step->number - 1];
    bool ends_started = event->kind == DXP_EVENT_END && !queue->unstarted_passes;

    if (event->kind != DXP_EVENT_NEW_PIPELINE)
        play_event(reader, queue, event, ends_started ? queue->work_end : queue->free_at, queue->busy);
}

void dxp_abandon_passes(struct dxp_reader *reader, struct queue *queue)
{
    dxp_end_inferred_passes(reader, queue);
    while (queue->open_passes.count)
        end_pass(reader, queue, queue->unstarted_passes ? queue->free_at : queue->work_end, queue->busy,
                 SPAN_INCOMPLETE);
    if (reader->events_played > events_played_limit(reader))
        import_note(reader->timeline, IMPORT_TOO_MANY_PASSES, field_count(events_played_limit(reader)));
}
