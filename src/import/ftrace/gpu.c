/* The events of amdgpu, gpu_scheduler, xe, dma_fence and vblank. A trace may hold a driver's events, the scheduler's or
 * both, and each job must still be one job. */
#include "import/ftrace/reader.h"

/* Older kernels record only the address of a ring's name. */
static uint32_t name_of(struct ftrace *ftrace, const struct ftrace_event *event, enum ftrace_field field)
{
    struct slice name = event_string(event, field);

    if (name.size || !event_has(event, field))
        return timeline_intern_part(ftrace->timeline, name.text, name.size);
    return timeline_intern_format(ftrace->timeline, "%" PRIx64, event_number(event, field));
}

/* The job that the other layer has just told of on this thread, or 0. */
static uint32_t find_twin(struct ftrace *ftrace, const struct ftrace_event *event, bool is_submission)
{
    uint32_t id = ftrace_thread(ftrace, event->tid)->last_job;
    const struct job *job = id ? job_get(&ftrace->jobs, id) : NULL;

    if (!job || job->done != TIME_UNKNOWN || (is_submission && job->run != TIME_UNKNOWN))
        return 0;
    if (job->has_scheduler_id && event_has(event, FIELD_JOB_ID))
        return job->scheduler_id == event_number(event, FIELD_JOB_ID) ? id : 0;
    return is_submission && job->awaits_scheduler ? id : 0;
}

static void remember(struct ftrace *ftrace, uint32_t id, const struct ftrace_event *event)
{
    struct job *job = job_get(&ftrace->jobs, id);

    ftrace_thread(ftrace, event->tid)->last_job = id;
    job->awaits_scheduler = false;
    if (event_has(event, FIELD_JOB_ID)) {
        job->has_scheduler_id = true;
        job->scheduler_id = event_number(event, FIELD_JOB_ID);
    }
}

/* Addresses are used again, so one stands for a job only until that has ended. */
static uint32_t find_by_address(struct ftrace_jobs *jobs, const struct ftrace_event *event)
{
    uint32_t id = map_get(&jobs->ids, KEY_ADDRESS, event_number(event, FIELD_FENCE_ADDRESS));
    return id && event_has(event, FIELD_FENCE_ADDRESS) && job_get(jobs, id)->done == TIME_UNKNOWN ? id : 0;
}

static uint32_t amdgpu_job(struct ftrace *ftrace, const struct ftrace_event *event, bool is_submission)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    bool is_pair = event_has(event, FIELD_JOB_CONTEXT);
    uint64_t context = event_number(event, is_pair ? FIELD_JOB_CONTEXT : FIELD_CONTEXT);
    uint64_t seqno = event_number(event, is_pair ? FIELD_JOB_SEQNO : FIELD_SEQNO);
    uint32_t twin = is_submission ? 0 : find_twin(ftrace, event, false);

    if (twin && !job_get(jobs, twin)->has_fence)
        job_set_fence(jobs, twin, context, seqno);

    uint32_t id = job_of_fence(jobs, context, seqno);
    job_get(jobs, id)->ring = name_of(ftrace, event, FIELD_TIMELINE);
    remember(ftrace, id, event);
    return id;
}

void ftrace_on_amdgpu_submit(struct ftrace *ftrace, const struct ftrace_event *event)
{
    job_submit(ftrace, amdgpu_job(ftrace, event, true), event);
}

void ftrace_on_amdgpu_run(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = amdgpu_job(ftrace, event, false);
    job_set_time(&job_get(&ftrace->jobs, id)->run, event);
}

/* Each ring numbers its jobs. */
static uint64_t scheduler_key(struct ftrace *ftrace, const struct ftrace_event *event)
{
    return fence_key(name_of(ftrace, event, FIELD_RING), event_number(event, FIELD_JOB_ID));
}

static uint32_t job_of_event(struct ftrace_jobs *jobs, const struct ftrace_event *event)
{
    return job_of_fence(jobs, event_number(event, FIELD_JOB_CONTEXT), event_number(event, FIELD_JOB_SEQNO));
}

static uint32_t scheduler_job(struct ftrace *ftrace, const struct ftrace_event *event, bool is_submission)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    uint32_t id = is_submission ? find_twin(ftrace, event, true) : find_by_address(jobs, event);

    if (event_has(event, FIELD_JOB_CONTEXT)) {
        if (id && !job_get(jobs, id)->has_fence)
            job_set_fence(jobs, id, event_number(event, FIELD_JOB_CONTEXT), event_number(event, FIELD_JOB_SEQNO));
        id = job_of_event(jobs, event);
    } else {
        id = id ? id : job_add(jobs);
        map_put(&jobs->ids, KEY_ADDRESS, event_number(event, FIELD_FENCE_ADDRESS), id);
        map_put(&jobs->ids, KEY_SCHEDULER_ID, scheduler_key(ftrace, event), id);
    }

    struct job *job = job_get(jobs, id);
    if (!job->has_fence)
        job->context = event_number(event, FIELD_ENTITY);
    if (!job->ring || event_string(event, FIELD_RING).size)
        job->ring = name_of(ftrace, event, FIELD_RING);
    job->device = name_of(ftrace, event, FIELD_DEVICE);
    remember(ftrace, id, event);
    return id;
}

void ftrace_on_job_queue(struct ftrace *ftrace, const struct ftrace_event *event)
{
    job_submit(ftrace, scheduler_job(ftrace, event, true), event);
}

void ftrace_on_job_run(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = scheduler_job(ftrace, event, false);
    job_set_time(&job_get(&ftrace->jobs, id)->run, event);
}

void ftrace_on_job_done(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    uint32_t id = event_has(event, FIELD_JOB_CONTEXT) ? job_of_event(jobs, event) : find_by_address(jobs, event);

    if (id)
        job_set_time(&job_get(jobs, id)->done, event);
}

/* A job has two fences. The one of the context just below its own signals when the job is handed to its ring. */
static void add_dependency(struct ftrace *ftrace, const struct ftrace_event *event, bool is_certain)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    uint64_t context = event_number(event, FIELD_CONTEXT), seqno = event_number(event, FIELD_SEQNO);
    struct job_dependency dependency = {
        .job = event_has(event, FIELD_JOB_CONTEXT)
                   ? job_of_event(jobs, event)
                   : map_get(&jobs->ids, KEY_SCHEDULER_ID, scheduler_key(ftrace, event)),
        .awaited = map_get(&jobs->ids, KEY_FENCE, fence_key(context, seqno)),
        .is_certain = is_certain,
    };

    if (!dependency.awaited)
        dependency.awaited = find_by_address(jobs, event);
    if (!dependency.awaited) {
        dependency.awaited = map_get(&jobs->ids, KEY_FENCE, fence_key(context + 1, seqno));
        dependency.until_run = dependency.awaited && job_get(jobs, dependency.awaited)->ring;
        if (!dependency.until_run)
            dependency.awaited = job_of_fence(jobs, context, seqno);
    }
    if (dependency.job)
        array_add(&jobs->dependencies, dependency);
}

void ftrace_on_job_dependency(struct ftrace *ftrace, const struct ftrace_event *event)
{
    add_dependency(ftrace, event, false);
}

void ftrace_on_job_unschedulable(struct ftrace *ftrace, const struct ftrace_event *event)
{
    add_dependency(ftrace, event, true);
}

/* The firmware places xe's jobs on engines unseen, so each of its queues stands for a ring. */
static uint32_t add_xe_job(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = job_add(&ftrace->jobs);
    struct job *job = job_get(&ftrace->jobs, id);

    job->context = event_number(event, FIELD_GUC_ID) | event_number(event, FIELD_GT_ID) << 32;
    job->seqno = event_number(event, FIELD_SEQNO);
    job->ring = timeline_intern_format(ftrace->timeline, "GuC %" PRIu64 ":%" PRIu64, event_number(event, FIELD_GT_ID),
                                       event_number(event, FIELD_GUC_ID));
    job->device = name_of(ftrace, event, FIELD_DEVICE);
    map_put(&ftrace->jobs.ids, KEY_ADDRESS, event_number(event, FIELD_FENCE_ADDRESS), id);
    return id;
}

void ftrace_on_xe_submit(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = add_xe_job(ftrace, event);

    job_submit(ftrace, id, event);
    remember(ftrace, id, event);
    job_get(&ftrace->jobs, id)->awaits_scheduler = true;
}

void ftrace_on_xe_run(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = find_by_address(&ftrace->jobs, event), last = ftrace_thread(ftrace, event->tid)->last_job;

    /* The scheduler has just run it, under another fence. */
    if (!id && last && job_get(&ftrace->jobs, last)->run != TIME_UNKNOWN)
        return;
    id = id ? id : add_xe_job(ftrace, event);
    job_set_time(&job_get(&ftrace->jobs, id)->run, event);
}

void ftrace_on_fence_signal(struct ftrace *ftrace, const struct ftrace_event *event)
{
    uint32_t id = map_get(&ftrace->jobs.ids, KEY_FENCE,
                          fence_key(event_number(event, FIELD_CONTEXT), event_number(event, FIELD_SEQNO)));
    if (id)
        job_set_time(&job_get(&ftrace->jobs, id)->done, event);
}

/* A driver's wait nests in dma_fence's, and the two are one wait. */
void ftrace_on_wait_begin(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct ftrace_jobs *jobs = &ftrace->jobs;
    struct ftrace_thread *thread = ftrace_thread(ftrace, event->tid);
    uint32_t job = job_of_fence(jobs, event_number(event, FIELD_CONTEXT), event_number(event, FIELD_SEQNO));

    if (!event->tid || (thread->open_wait && jobs->waits.items[thread->open_wait - 1].job == job))
        return;

    struct span wait = {event->time,
                        event->time,
                        .track = ftrace_thread_track(ftrace, thread),
                        .name = timeline_intern(ftrace->timeline, "fence wait"),
                        .kind = SPAN_WAIT,
                        .flags = SPAN_INCOMPLETE};
    array_add(&jobs->waits, (struct job_wait){timeline_add_span(ftrace->timeline, wait), job});
    thread->open_wait = jobs->waits.count;
}

void ftrace_on_wait_end(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct ftrace_thread *thread = ftrace_thread(ftrace, event->tid);
    uint64_t key = fence_key(event_number(event, FIELD_CONTEXT), event_number(event, FIELD_SEQNO));
    const struct job_wait *wait = thread->open_wait ? &ftrace->jobs.waits.items[thread->open_wait - 1] : NULL;

    if (!wait || wait->job != map_get(&ftrace->jobs.ids, KEY_FENCE, key))
        return;
    timeline_span(ftrace->timeline, wait->span)->end = event->time;
    timeline_span(ftrace->timeline, wait->span)->flags = 0;
    thread->open_wait = 0;
}

void ftrace_on_vblank(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct timeline *timeline = ftrace->timeline;
    uint64_t crtc = event_number(event, FIELD_CRTC);
    uint32_t display = timeline_add_track(timeline, TRACK_DISPLAY, 0, crtc);

    if (!timeline_track(timeline, display)->name)
        timeline_track(timeline, display)->name = timeline_intern_format(timeline, "CRTC %" PRIu64, crtc);
    timeline_add_span(timeline, (struct span){event->time, event->time, event_number(event, FIELD_SEQNO), display,
                                              timeline_intern(timeline, "vblank"), .kind = SPAN_VSYNC});
}
