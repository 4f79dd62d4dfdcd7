/* i915's requests. Most kernels are built without the events of execution (submit, execute, in and out), and then a
 * request's end comes from its fence, or from the ring's interrupt. */
#include "import/ftrace/reader.h"

static uint32_t ring_of(struct ftrace *ftrace, const struct ftrace_event *event)
{
    static const char *const classes[] = {"rcs", "bcs", "vcs", "vecs", "ccs"};
    uint64_t class = event_number(event, FIELD_CLASS), instance = event_number(event, FIELD_INSTANCE);

    /* What an old kernel's number stands for has changed between versions, except for the first. */
    if (!event_has(event, FIELD_CLASS) && event_number(event, FIELD_RING))
        return timeline_intern_format(ftrace->timeline, "engine %" PRIu64, event_number(event, FIELD_RING));
    if (class < COUNT_OF(classes))
        return timeline_intern_format(ftrace->timeline, "%s%" PRIu64, classes[class], instance);
    return timeline_intern_format(ftrace->timeline, "engine %" PRIu64 ":%" PRIu64, class, instance);
}

static uint32_t device_of(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint64_t number = event_number(event, FIELD_DEVICE);
    return number ? timeline_intern_format(ftrace->timeline, "card%" PRIu64, number) : 0;
}

static uint32_t request_id(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = job_of_fence(&ftrace->jobs, event_number(event, FIELD_CONTEXT), event_number(event, FIELD_SEQNO));
    struct job *job = job_get(&ftrace->jobs, id);

    if (!job->is_in_hardware) {
        job->ring = ring_of(ftrace, event);
        job->device = device_of(ftrace, event);
    }
    if (event_number(event, FIELD_GLOBAL_SEQNO))
        job->global_seqno = event_number(event, FIELD_GLOBAL_SEQNO);
    return id;
}

static struct job *request(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = request_id(ftrace, event);
    return job_get(&ftrace->jobs, id);
}

void ftrace_on_i915_add(struct ftrace *ftrace, const struct ftrace_event *event)
{
    job_submit(ftrace, request_id(ftrace, event), event);
}

void ftrace_on_i915_execute(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = request_id(ftrace, event);
    struct job *job = job_get(&ftrace->jobs, id);

    if (job->run == TIME_UNKNOWN)
        job->previous = map_put(&ftrace->jobs.ids, KEY_LAST_OF_CONTEXT, job->context, id);
    job_set_time(&job->run, event);
}

void ftrace_on_i915_in(struct ftrace *ftrace, const struct ftrace_event *event)
{
    ftrace_on_i915_execute(ftrace, event);

    struct job *job = request(ftrace, event);
    job->run = job->is_in_hardware ? job->run : event->time;
    job->is_in_hardware = true;
}

/* Requests of one context that follow each other run as one, and only the last is seen to leave. */
void ftrace_on_i915_out(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = request_id(ftrace, event);
    struct job *job = job_get(&ftrace->jobs, id);

    if (event_has(event, FIELD_COMPLETED) && !event_number(event, FIELD_COMPLETED)) {
        job->was_preempted = true;
        return;
    }
    job_set_time(&job->done, event);
    for (uint32_t earlier = job->previous; earlier;) {
        struct job *part = job_get(&ftrace->jobs, earlier);
        if (part->done != TIME_UNKNOWN || part->run < ftrace->last_loss)
            break;
        part->done = job->done;
        part->merged_into = id;
        job->run = part->run;
        earlier = part->previous;
    }
}

void ftrace_on_i915_retire(struct ftrace *ftrace, const struct ftrace_event *event)
{
    job_set_time(&request(ftrace, event)->done_by, event);
}

void ftrace_on_i915_wait_begin(struct ftrace *ftrace, const struct ftrace_event *event)
{
    request_id(ftrace, event);
    ftrace_on_wait_begin(ftrace, event);
}

void ftrace_on_i915_wait_end(struct ftrace *ftrace, const struct ftrace_event *event)
{
    request_id(ftrace, event);
    ftrace_on_wait_end(ftrace, event);
}

void ftrace_on_i915_notify(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct fence_signal notice = {fence_key(device_of(ftrace, event), ring_of(ftrace, event)),
                                  event_number(event, FIELD_SEQNO), event->time};
    fence_signals *notices = &ftrace->jobs.notices;

    notice.id = notices->count + 1;
    array_add(notices, notice);
}

void ftrace_on_i915_frequency(struct ftrace *ftrace, const struct ftrace_event *event)
{
    timeline_add_sample(ftrace->timeline, 0, "GPU clock", "MHz",
                        (struct sample){event->time, (double)event_number(event, FIELD_FREQUENCY)});
}

/* A request's global number may be told only when it retires, long after the interrupt that named it. */
void ftrace_i915_finish(struct ftrace *ftrace)
{
    fence_signals *notices = &ftrace->jobs.notices, sorted = {0};

    if (!notices->count)
        return;
    ARRAY_EACH (notice, notices)
        array_add(&sorted, *notice);
    fences_sort(&sorted);
    ARRAY_EACH (job, &ftrace->jobs.all) {
        if (!job->global_seqno || job->done != TIME_UNKNOWN)
            continue;
        uint32_t id =
            fences_find(&sorted, fence_key(job->device, job->ring), job->global_seqno, time_max(job->submit, 0), true);
        const struct fence_signal *notice = id ? &notices->items[id - 1] : NULL;
        if (!notice || notice->time < job->submit || (job->done_by != TIME_UNKNOWN && notice->time > job->done_by))
            continue;
        *(notice->value == job->global_seqno ? &job->done : &job->done_by) = notice->time;
    }
    array_free(&sorted);
}
