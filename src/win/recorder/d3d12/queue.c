#include "win/recorder/d3d12/queue.h"

#include "win/recorder/d3d12/clock.h"
#include "win/recorder/d3d12/exit.h"
#include "win/recorder/d3d12/runtime.h"
#include "win/recorder/d3d12/timed_calls.h"
#include "win/recorder/d3d12/timer.h"
#include "win/recorder/guests.h"

#include <stdlib.h>

#define QUIET_US 50000 /* a queue that is busier reads its own results, and never meets the recorder's thread */
#define USUAL_LIST_COUNT 64

typedef ID3D12CommandQueueVtbl queue_vtable;

struct queue {
    struct object object;
    struct device *device;
    D3D12_COMMAND_LIST_TYPE type;
    uint64_t frequency; /* 0 if it is not timed */
    bool driver_calibrates;
    _Atomic uint32_t announced;
    _Atomic uint64_t last_submission;
    struct queue *next;

    SRWLOCK lock; /* for what follows */
    struct timer timer;
    uint32_t calibrated_session;
    uint64_t calibration_due;
};

static SRWLOCK queues_lock = SRWLOCK_INIT;
static struct queue *queues;

static uint64_t queue_id(struct queue *queue)
{
    uint32_t session = recorder_session();

    if (queue->announced != session && atomic_exchange(&queue->announced, session) != session) {
        struct dxp_object record = {{DXP_QUEUE, .arg = queue->type, .ticks = recorder_ticks()}, queue->object.id};
        recorder_write(&record.head, sizeof(record), NULL, 0);
    }
    return object_id(&queue->object);
}

static void write_calibration(struct queue *queue, const struct clock_sample *sample)
{
    struct dxp_calibration record = {{DXP_CALIBRATION, .arg = !queue->driver_calibrates, .ticks = sample->ticks},
                                     queue_id(queue),
                                     sample->gpu_ticks,
                                     queue->frequency,
                                     sample->error_ticks};

    recorder_write(&record.head, sizeof(record), NULL, 0);
}

/* On the game's thread, since only there is the queue sure to be alive. */
static void ask_driver_if_due(struct queue *queue, ID3D12CommandQueue *self)
{
    struct clock_sample sample;

    if (queue->calibrated_session == recorder_session() && recorder_ticks() < queue->calibration_due)
        return;
    if (queue->driver_calibrates && clock_ask_driver(self, &sample)) {
        write_calibration(queue, &sample);
        queue->calibrated_session = recorder_session();
        queue->calibration_due = clock_next_due(&sample);
    }
}

/* True if nothing is left in flight. */
static bool try_collect(struct queue *queue)
{
    if (!TryAcquireSRWLockExclusive(&queue->lock))
        return false;
    timer_collect(&queue->timer);
    bool is_idle = timer_is_idle(&queue->timer);
    ReleaseSRWLockExclusive(&queue->lock);
    return is_idle;
}

static bool device_is_busy(const struct device *device)
{
    for (struct queue *queue = queues; queue; queue = queue->next) {
        if (queue->device == device && !try_collect(queue))
            return true;
    }
    return false;
}

/* With the lock of the queues, which are disturbed only if the answer may matter. */
static void measure(struct device *device)
{
    struct clock_sample sample;

    if (!device->probe || !recorder_session() ||
        (guests_read_gpu_clock() && clock_probe_best(device->probe, &sample)) ||
        !clock_probe_is_due(device->probe, false) || !clock_probe_is_due(device->probe, device_is_busy(device)) ||
        !clock_probe_measure(device->probe, &sample))
        return;
    for (struct queue *queue = queues; queue; queue = queue->next) {
        if (queue->device == device && queue->frequency && !queue->driver_calibrates)
            write_calibration(queue, &sample);
    }
}

/* The queue of a call that the game makes during a recording, or NULL. With a queue, thread_leave() must follow. */
static struct queue *queue_enter(void *self, struct thread **thread)
{
    struct queue *queue = recorder_session() ? object_at(self, OBJECT_QUEUE) : NULL;

    return queue && (*thread = thread_enter()) ? queue : NULL;
}

typedef void WINAPI execute_method(void *self, UINT count, ID3D12CommandList *const *lists);

static void submit(struct queue *queue, void *self, execute_method *next, UINT count, ID3D12CommandList *const *lists,
                   struct dxp_submit *record, struct timing *own)
{
    struct timer *timer = &queue->timer;

    AcquireSRWLockExclusive(&queue->lock);
    timer_collect(timer);
    ask_driver_if_due(queue, self);
    record->first_execution = recorder_new_executions(count);
    bool timed = queue->frequency && !exit_has_begun() && timer_prepare(timer, lists, count, record->first_execution);
    timing_lap(own, DXP_METHOD_OWN_SUBMIT);
    record->head.ticks = own->start;
    next(self, timed ? timer->list_count : count, timed ? timer->lists : lists);
    queue->last_submission = record->end = own->start = recorder_ticks();
    if (timed)
        timer_submitted(timer, self);
    ReleaseSRWLockExclusive(&queue->lock);
}

HOOKED(queue_vtable, ExecuteCommandLists, void, execute, void *self, UINT count, ID3D12CommandList *const *lists)
{
    struct thread *thread;
    struct queue *queue = count && lists ? queue_enter(self, &thread) : NULL;

    if (!queue) {
        NEXT(execute)(self, count, lists);
        return;
    }
    struct timing own = timing_from(thread);
    uint64_t usual[USUAL_LIST_COUNT], *recordings = count <= COUNT_OF(usual) ? usual : calloc(count, sizeof(uint64_t));
    struct dxp_submit record = {{DXP_SUBMIT}, .queue = queue_id(queue)};

    recorder_mark_render_thread();
    main_device_offer(&queue->device->facts, DEVICE_SUBMITS);
    if (recordings) {
        for (UINT i = 0; i < count; i++)
            recordings[i] = list_submitted(lists[i] ? object_at(lists[i], OBJECT_LIST) : NULL);
        submit(queue, self, NEXT(execute), count, lists, &record, &own);
        recorder_write(&record.head, sizeof(record), recordings, count * sizeof(uint64_t));
    } else {
        recorder_note("There was no memory to record a submission.");
        NEXT(execute)(self, count, lists);
        own = timing_from(thread);
    }
    if (recordings != usual)
        free(recordings);
    timing_end(&own, DXP_METHOD_OWN_SUBMIT);
}

typedef HRESULT WINAPI fence_method(void *self, void *fence, UINT64 value);

static HRESULT use_fence(fence_method *next, enum dxp_call_kind kind, void *self, void *fence, UINT64 value)
{
    struct thread *thread;
    struct queue *queue = fence ? queue_enter(self, &thread) : NULL;

    if (!queue)
        return next(self, fence, value);
    uint64_t id = queue_id(queue), fence_id = object_id(object_at(fence, OBJECT_FENCE)), start = recorder_ticks();
    HRESULT result = next(self, fence, value);
    if (SUCCEEDED(result) && fence_id)
        call_write(kind, start, id, fence_id, value);
    thread_leave(thread);
    return result;
}

HOOKED(queue_vtable, Signal, HRESULT, queue_signal, void *self, void *fence, UINT64 value)
{
    return use_fence(NEXT(queue_signal), DXP_CALL_QUEUE_SIGNAL, self, fence, value);
}

HOOKED(queue_vtable, Wait, HRESULT, queue_wait, void *self, void *fence, UINT64 value)
{
    return use_fence(NEXT(queue_wait), DXP_CALL_QUEUE_WAIT, self, fence, value);
}

/* It needs no timestamp of its own: those of the submissions that it encloses stand right beside it. */
static void add_event(void *self, enum dxp_event_kind kind, UINT metadata, const void *data, UINT size)
{
    struct thread *thread;
    struct queue *queue = recorder_gpu_times() == GPU_TIMES_INFERRED ? NULL : queue_enter(self, &thread);

    if (queue) {
        event_write(DXP_QUEUE_EVENT, kind, queue_id(queue), DXP_NO_TIMESTAMP, metadata, data, size);
        thread_leave(thread);
    }
}

HOOKED(queue_vtable, BeginEvent, void, begin_event, void *self, UINT metadata, const void *data, UINT size)
{
    add_event(self, DXP_EVENT_BEGIN, metadata, data, size);
    NEXT(begin_event)(self, metadata, data, size);
}

HOOKED(queue_vtable, EndEvent, void, end_event, void *self)
{
    NEXT(end_event)(self);
    add_event(self, DXP_EVENT_END, 0, NULL, 0);
}

HOOKED(queue_vtable, SetMarker, void, set_marker, void *self, UINT metadata, const void *data, UINT size)
{
    add_event(self, DXP_EVENT_MARK, metadata, data, size);
    NEXT(set_marker)(self, metadata, data, size);
}

static void queue_ended(struct object *object)
{
    struct queue *queue = (struct queue *)object, **link = &queues;
    struct device *device = queue->device;
    struct clock_probe *probe = NULL;

    /* A DLL's destructor may release it when the runtime's threads are gone. It stays for queues_finish(). */
    if (exit_has_begun()) {
        object_hold(object);
        return;
    }
    struct timing own = timing_from(thread_enter());
    AcquireSRWLockExclusive(&queues_lock);
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    if (!--device->queue_count) {
        probe = device->probe;
        device->probe = NULL;
    }
    ReleaseSRWLockExclusive(&queues_lock);

    clock_probe_free(probe);
    timer_free(&queue->timer);
    query_pool_leave(&device->pool);
    timing_end(&own, DXP_METHOD_OWN_OBJECT);
}

static void set_up_timing(struct queue *queue, ID3D12CommandQueue *self, UINT node_mask)
{
    struct query_pool *pool = &queue->device->pool;
    struct clock_sample sample;

    if (recorder_gpu_times() == GPU_TIMES_OFF)
        return;
    if (queue->type == D3D12_COMMAND_LIST_TYPE_COPY) {
        pool->times_copies = !runtime_queue_only_transfers(pool->device, self);
        if (!pool->times_copies) {
            recorder_note(
                "Copy queues run on a Vulkan queue that cannot copy queries, so their GPU times are missing.");
            return;
        }
    }
    if (!query_can_time(pool, queue->type, node_mask) ||
        FAILED(ID3D12CommandQueue_GetTimestampFrequency(self, &queue->frequency)))
        queue->frequency = 0;
    if (queue->frequency)
        queue->driver_calibrates = clock_ask_driver(self, &sample);
    else
        recorder_note("A queue of type %d has no timestamps, so its GPU times are missing.", queue->type);
}

/* The first sample is taken here, so that even the shortest program has one. With the lock of the queues. */
static void start_measuring(struct queue *queue)
{
    struct device *device = queue->device;
    struct clock_sample sample;

    if (device->probe) {
        if (clock_probe_best(device->probe, &sample))
            write_calibration(queue, &sample);
    } else if ((device->probe = clock_probe_new(device->pool.device, device->runtime))) {
        measure(device);
    } else {
        recorder_note("The driver gives no clock calibration, and the GPU's clock could not be measured.");
    }
}

void queue_attach(struct device *device, void *created)
{
    static const struct hook_entry entries[] = {
        {&execute_hook, &IID_ID3D12CommandQueue},    {&queue_signal_hook, &IID_ID3D12CommandQueue},
        {&queue_wait_hook, &IID_ID3D12CommandQueue}, {&begin_event_hook, &IID_ID3D12CommandQueue},
        {&end_event_hook, &IID_ID3D12CommandQueue},  {&set_marker_hook, &IID_ID3D12CommandQueue},
    };
    ID3D12CommandQueue *self = com_query(created, &IID_ID3D12CommandQueue);
    struct queue *queue = self ? object_new(sizeof(*queue), OBJECT_QUEUE, self, queue_ended) : NULL;
    D3D12_COMMAND_QUEUE_DESC desc;

    if (queue) {
        self->lpVtbl->GetDesc(self, &desc);
        queue->device = device;
        queue->type = desc.Type;
        queue->timer = (struct timer){device->pool.device, desc.Type};
        query_pool_join(&device->pool);
        set_up_timing(queue, self, desc.NodeMask);

        AcquireSRWLockExclusive(&queues_lock);
        queue->next = queues;
        queues = queue;
        device->queue_count++;
        queue_id(queue);
        if (queue->frequency && !queue->driver_calibrates)
            start_measuring(queue);
        ReleaseSRWLockExclusive(&queues_lock);
        if (object_attach(&queue->object)) {
            hooks_install(self, entries, COUNT_OF(entries));
            timed_calls_of_queue(self);
        }
    }
    com_release(self);
}

struct device *queue_device(const struct object *queue)
{
    return ((const struct queue *)queue)->device;
}

void queues_announce(void)
{
    AcquireSRWLockExclusive(&queues_lock);
    for (struct queue *queue = queues; queue; queue = queue->next)
        queue_id(queue);
    ReleaseSRWLockExclusive(&queues_lock);
}

void queues_tick(void)
{
    if (!TryAcquireSRWLockExclusive(&queues_lock))
        return;
    for (struct queue *queue = queues; queue; queue = queue->next) {
        if (recorder_ticks() > queue->last_submission + ticks_from_us(QUIET_US))
            try_collect(queue);
        timer_reset_allocators(&queue->timer);
        measure(queue->device);
    }
    ReleaseSRWLockExclusive(&queues_lock);
}

bool queues_settle(void)
{
    bool is_idle = true;

    if (!TryAcquireSRWLockExclusive(&queues_lock))
        return false;
    for (struct queue *queue = queues; queue; queue = queue->next)
        is_idle &= try_collect(queue) && clock_probe_is_idle(queue->device->probe);
    ReleaseSRWLockExclusive(&queues_lock);
    return is_idle;
}

/* At exit no other thread is left. One that died holding a lock leaves the chains whole, so they are read without. */
void queues_finish(bool exiting)
{
    if (exiting) {
        for (struct queue *queue = queues; queue; queue = queue->next)
            timer_salvage(&queue->timer);
        return;
    }
    AcquireSRWLockExclusive(&queues_lock);
    for (struct queue *queue = queues; queue; queue = queue->next) {
        AcquireSRWLockExclusive(&queue->lock);
        timer_salvage(&queue->timer);
        ReleaseSRWLockExclusive(&queue->lock);
    }
    ReleaseSRWLockExclusive(&queues_lock);
}
