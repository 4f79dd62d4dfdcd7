#include "base/text.h"
#include "import/ftrace/reader.h"
#include "import/notes.h"

#define LEAST_OVERTAKEN 3
#define OVERTAKEN_ONE_IN 50

uint32_t job_add(struct ftrace_jobs *jobs)
{
    array_add(&jobs->all, (struct job){TIME_UNKNOWN, TIME_UNKNOWN, TIME_UNKNOWN, TIME_UNKNOWN});
    return jobs->all.count;
}

void job_set_fence(struct ftrace_jobs *jobs, uint32_t id, uint64_t context, uint64_t seqno)
{
    struct job *job = job_get(jobs, id);

    job->context = context;
    job->seqno = seqno;
    job->has_fence = true;
    map_put(&jobs->ids, KEY_FENCE, fence_key(context, seqno), id);
}

uint32_t job_of_fence(struct ftrace_jobs *jobs, uint64_t context, uint64_t seqno)
{
    uint32_t id = map_get(&jobs->ids, KEY_FENCE, fence_key(context, seqno));

    if (!id)
        job_set_fence(jobs, id = job_add(jobs), context, seqno);
    return id;
}

void job_submit(struct ftrace *ftrace, uint32_t id, const struct ftrace_event *event)
{
    struct job *job = job_get(&ftrace->jobs, id);

    if (job->submit == TIME_UNKNOWN && event->tid && !event->in_interrupt)
        job->thread = ftrace_thread_track(ftrace, ftrace_thread(ftrace, event->tid));
    job_set_time(&job->submit, event);
}

/* When it was first seen; TIME_UNKNOWN for what is no job of a ring. */
static int64_t job_start(const struct job *job)
{
    return !job->ring ? TIME_UNKNOWN : job->submit != TIME_UNKNOWN ? job->submit : job->run;
}

/* A context belongs to the process that first submitted to it, and else to the kernel. */
static void assign_queues(struct ftrace *ftrace)
{
    struct timeline *timeline = ftrace->timeline;
    struct map owners = {0};

    ARRAY_EACH (job, &ftrace->jobs.all) {
        if (job->thread && !map_get(&owners, job->context, job->device))
            map_put(&owners, job->context, job->device, timeline_track(timeline, job->thread)->process);
    }
    ARRAY_EACH (job, &ftrace->jobs.all) {
        if (job_start(job) == TIME_UNKNOWN)
            continue;
        job->queue =
            timeline_add_track(timeline, TRACK_QUEUE, map_get(&owners, job->context, job->device), job->context);

        struct track *queue = timeline_track(timeline, job->queue);
        const char *ring = timeline_text(timeline, job->ring);
        if (!queue->name)
            queue->name = job->has_fence ? timeline_intern_format(timeline, "%s context %" PRIu64, ring, job->context)
                                         : timeline_intern_format(timeline, "%s context", ring);
    }
    map_free(&owners);
}

/* Of a job's dependencies, the one that was met last held it up. Its own context's earlier jobs are no stall. */
static void choose_dependencies(struct ftrace_jobs *jobs)
{
    ARRAY_EACH (dependency, &jobs->dependencies) {
        struct job *job = job_get(jobs, dependency->job);
        const struct job *other = job_get(jobs, dependency->awaited);
        int64_t released = dependency->until_run ? other->run : other->done;

        if (released == TIME_UNKNOWN && dependency->is_certain)
            released = job->run;
        if (job->run != TIME_UNKNOWN)
            released = time_min(released, job->run);
        if (job->queue && job->queue != other->queue && released > job_start(job) &&
            (!job->awaited || released > job->released)) {
            job->awaited = dependency->awaited;
            job->released = released;
        }
    }
}

/* A job that a thread still waits for at the end is still running, or has hung. */
static void extend_open_waits(struct ftrace *ftrace)
{
    ARRAY_EACH (thread, &ftrace->threads) {
        if (!(*thread)->open_wait)
            continue;
        const struct job_wait *wait = &ftrace->jobs.waits.items[(*thread)->open_wait - 1];
        struct span *span = timeline_span(ftrace->timeline, wait->span);
        struct job *job = job_get(&ftrace->jobs, wait->job);
        if (job->queue && job->done == TIME_UNKNOWN && job->done_by == TIME_UNKNOWN &&
            ftrace_is_whole_since(ftrace, span->start)) {
            span->end = ftrace->timeline->end;
            job->outlasts_trace = true;
        }
    }
}

static void name_fence(struct timeline *timeline, struct span *wait, const struct job *job)
{
    wait->cause = job->packet;
    wait->value = job->seqno;
    if (job->has_fence)
        wait->object = timeline_intern_format(timeline, "context %" PRIu64, job->context);
}

static void add_packet(struct ftrace *ftrace, struct job *job, uint32_t name)
{
    struct timeline *timeline = ftrace->timeline;
    int64_t start = job_start(job), end = job->done != TIME_UNKNOWN ? job->done : job->done_by;
    struct span packet = {start,
                          time_max(end, time_max(start, job->run)),
                          job->seqno,
                          job->queue,
                          name,
                          .kind = SPAN_PACKET,
                          .flags = SPAN_UNTIMED};

    if (job->outlasts_trace)
        packet.end = timeline->end;
    if (job->submit == TIME_UNKNOWN || end == TIME_UNKNOWN)
        packet.flags |= SPAN_INCOMPLETE;
    else if (job->done == TIME_UNKNOWN || job->merged_into)
        packet.flags |= SPAN_INFERRED;
    if (job->thread)
        packet.origin =
            timeline_add_span(timeline, (struct span){start, start, job->seqno, job->thread,
                                                      timeline_intern(timeline, "submit"), .kind = SPAN_SUBMIT});
    if (job->awaited)
        job->wait = timeline_add_span(timeline, (struct span){start, job->released, .track = job->queue,
                                                              .name = timeline_intern(timeline, "dependency"),
                                                              .origin = packet.origin, .kind = SPAN_QUEUE_WAIT});
    job->packet = timeline_add_span(timeline, packet);
}

/* `apart` is 0, or a number that tells this job's hardware from others with that ring's name. */
static uint32_t engine_of(struct timeline *timeline, const struct job *job, uint32_t apart)
{
    uint32_t id = timeline_add_track(timeline, TRACK_ENGINE, 0,
                                     apart ? UINT64_C(1) << 63 | apart : (uint64_t)job->device << 32 | job->ring);
    struct track *engine = timeline_track(timeline, id);

    if (!engine->name) {
        engine->name = timeline_intern_format(timeline, "%s ring", timeline_text(timeline, job->ring));
        engine->label = job->device;
    }
    return id;
}

/* The kernel sees a job go to its ring, not begin. It begins then, or when the one before it on the ring ends. */
static void add_work(struct timeline *timeline, struct job *job, uint32_t engine, int64_t ring_free)
{
    struct span *packet = timeline_span(timeline, job->packet);
    int64_t start = time_min(job->done, time_max(ring_free, job->run != TIME_UNKNOWN ? job->run : packet->start));
    struct span work = {start,
                        job->done,
                        job->seqno,
                        engine,
                        packet->name,
                        .origin = job->packet,
                        .kind = SPAN_WORK,
                        .flags = (start != job->run ? SPAN_INFERRED : 0) | (job->was_preempted ? SPAN_PREEMPTED : 0),
                        .process = timeline_track(timeline, job->queue)->process};

    job->work = timeline_add_span(timeline, work);
}

struct ring_order {
    int64_t last_run;
    uint64_t jobs, overtaken;
};

/* A ring of the scheduler ends its jobs in the order that it got them. Older kernels name no device, so jobs that often
 * do not are of two GPUs. Sets the names of such rings in `mixed`. `order` is by end. */
static void find_mixed_rings(struct ftrace *ftrace, const struct keyed *order, size_t count, struct map *mixed)
{
    struct ring_order *rings = xcalloc(count, sizeof(*rings));
    struct map ids = {0};

    for (size_t i = 0; i < count; i++) {
        const struct job *job = job_get(&ftrace->jobs, order[i].index);
        if (job->device || !job->has_scheduler_id || job->run == TIME_UNKNOWN)
            continue;
        if (!map_get(&ids, job->ring, 0))
            map_put(&ids, job->ring, 0, i + 1);
        struct ring_order *ring = &rings[map_get(&ids, job->ring, 0) - 1];
        ring->jobs++;
        ring->overtaken += job->run < ring->last_run;
        ring->last_run = time_max(ring->last_run, job->run);
        if (ring->overtaken >= LEAST_OVERTAKEN && ring->overtaken * OVERTAKEN_ONE_IN >= ring->jobs &&
            !map_put(mixed, job->ring, 0, 1))
            import_note(ftrace->timeline, IMPORT_SHARED_RING_NAME,
                        field_text(timeline_text(ftrace->timeline, job->ring)));
    }
    free(rings);
    map_free(&ids);
}

/* Only a job whose submission was seen is an execution, unless the trace has no submissions at all. */
static void add_executions(struct ftrace *ftrace)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    ARRAY(struct keyed) order = {0};
    struct map ring_ends = {0}, mixed = {0};
    bool has_submissions = false;

    ARRAY_EACH (job, &jobs->all) {
        has_submissions |= job->submit != TIME_UNKNOWN;
        if (job->packet && job->done != TIME_UNKNOWN && !job->merged_into)
            array_add(&order, (struct keyed){job->done, job - jobs->all.items + 1});
    }
    if (order.count)
        sort_keyed(order.items, order.count);
    find_mixed_rings(ftrace, order.items, order.count, &mixed);
    ARRAY_EACH (entry, &order) {
        struct job *job = job_get(jobs, entry->index);
        uint32_t apart = !job->device && map_get(&mixed, job->ring, 0) ? job->queue : 0;
        int64_t ring_free = (int64_t)map_put(&ring_ends, (uint64_t)apart << 32 | job->device, job->ring, job->done);
        if (job->submit != TIME_UNKNOWN || !has_submissions)
            add_work(ftrace->timeline, job, engine_of(ftrace->timeline, job, apart), ring_free);
    }
    map_free(&mixed);
    map_free(&ring_ends);
    array_free(&order);
}

static void link_spans(struct ftrace *ftrace)
{
    struct timeline *timeline = ftrace->timeline;
    struct ftrace_jobs *jobs = &ftrace->jobs;
    uint64_t packets = 0, untimed = 0;

    ARRAY_EACH (job, &jobs->all) {
        uint32_t work = job->merged_into ? job_get(jobs, job->merged_into)->work : job->work;
        if (job->wait)
            name_fence(timeline, timeline_span(timeline, job->wait), job_get(jobs, job->awaited));
        if (job->packet && work) {
            timeline_span(timeline, job->packet)->cause = work;
            timeline_span(timeline, job->packet)->flags &= ~SPAN_UNTIMED;
        }
        packets += job->packet != 0;
        untimed += job->packet && !work;
    }
    ARRAY_EACH (wait, &jobs->waits)
        name_fence(timeline, timeline_span(timeline, wait->span), job_get(jobs, wait->job));
    if (untimed)
        import_note(timeline, untimed == packets ? IMPORT_NO_TIMED_JOBS : IMPORT_UNTIMED_JOBS, field_count(untimed),
                    field_count(packets));
}

void ftrace_jobs_finish(struct ftrace *ftrace)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    uint32_t name = timeline_intern(ftrace->timeline, "job");

    assign_queues(ftrace);
    choose_dependencies(jobs);
    extend_open_waits(ftrace);
    ARRAY_EACH (job, &jobs->all) {
        if (job->queue)
            add_packet(ftrace, job, name);
    }
    add_executions(ftrace);
    link_spans(ftrace);

    array_free(&jobs->all);
    array_free(&jobs->dependencies);
    array_free(&jobs->waits);
    array_free(&jobs->notices);
    map_free(&jobs->ids);
}
