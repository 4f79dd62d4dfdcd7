/* Makes the spans of a queue profile's queues, and finds what each wait was for. */
#include "import/notes.h"
#include "import/queue_profile/queue_profile.h"

/* A shorter hold is the cost of looking at the fence. */
#define LEAST_HOLD (100 * NS_PER_US)

/* A hold that ends this soon after a thread's signal was released by it. */
#define WAKE_SLACK NS_PER_MS

/* vkd3d-proton counts from a call to its hand-over in 32 bits. */
#define HAND_OVER_REACH INT64_C(0xffffffff)

/* Its number is no thread's: the profile does not say which thread submits. */
#define UNKNOWN_THREAD 0

struct queue_state {
    int64_t last_start, free_at;
    const struct operation *callback; /* the last, if no blit has followed it */
    size_t last_wait;                 /* among the waits, plus 1, if no packet has followed it */
    bool was_told_to_wait;
};

struct queue_wait {
    uint32_t span;
    const struct operation *operation;
    uint32_t next; /* the span of a wait that directly follows on its queue */
};

typedef ARRAY(struct keyed) keyed_list;

struct linker {
    struct profile *profile;
    struct timeline *timeline;
    struct queue_state *queues;
    ARRAY(struct queue_wait) waits;
    fence_signals signals_by_queue; /* their fence is the queue, and their value their end's key */
    keyed_list blits, calls, presents;
    fence_signals blits_by_id; /* their fence is the present id, which each swap chain counts from 1 */
};

static int64_t hand_over_time(const struct operation *operation)
{
    if (operation->kind == OPERATION_HOLD)
        return operation->time.end;
    bool may_have_wrapped =
        operation->called != TIME_UNKNOWN && operation->time.start - operation->called > HAND_OVER_REACH;
    return operation->handed == TIME_UNKNOWN || may_have_wrapped ? operation->time.start : operation->handed;
}

static int64_t queue_time(const struct operation *operation)
{
    return operation->kind == OPERATION_HOLD ? operation->time.end : operation->time.start;
}

static struct keyed *order_operations(const struct profile *profile, int64_t (*time_of)(const struct operation *))
{
    struct keyed *order = xcalloc(profile->operations.count + 1, sizeof(*order));

    for (size_t i = 0; i < profile->operations.count; i++)
        order[i] = (struct keyed){time_key(time_of(&profile->operations.items[i])), i};
    sort_keyed(order, profile->operations.count);
    return order;
}

/* Queues that share a VkQueue take turns on it. vkd3d-proton then drops a Wait between them, and writes no WAIT. */
static void share_vk_queues(struct linker *linker)
{
    struct profile *profile = linker->profile;
    struct keyed *order = order_operations(profile, hand_over_time);
    struct map last_work = {0};

    for (size_t i = 0; i < profile->operations.count; i++) {
        struct operation *operation = &profile->operations.items[order[i].index];
        struct queue_state *queue = &linker->queues[operation->queue];
        queue->was_told_to_wait |= operation->kind == OPERATION_HOLD;
        if (operation->kind != OPERATION_SUBMIT)
            continue;

        uint64_t vk_queue = profile->queues.items[operation->queue].vk_queue, id = map_get(&last_work, vk_queue, 0);
        const struct operation *before = id ? &profile->operations.items[id - 1] : NULL;
        if (before && before->queue != operation->queue && before->time.end > operation->time.start) {
            operation->work_start = time_min(before->time.end, operation->time.end);
            operation->waits_for_queue = queue->was_told_to_wait ? before->queue + 1 : 0;
        }
        if (!before || operation->time.end >= before->time.end)
            map_put(&last_work, vk_queue, 0, order[i].index + 1);
        queue->was_told_to_wait = false;
    }
    map_free(&last_work);
    free(order);
}

static uint32_t unknown_thread(struct linker *linker)
{
    uint32_t id = timeline_add_track(linker->timeline, TRACK_THREAD, linker->profile->process, UNKNOWN_THREAD);

    timeline_track(linker->timeline, id)->label = timeline_intern(linker->timeline, "unidentified");
    return id;
}

/* Analysis takes a queue's order from the starts of its spans. */
static uint32_t add_to_queue(struct linker *linker, const struct operation *operation, struct span span)
{
    struct queue_state *queue = &linker->queues[operation->queue];

    span.start = queue->last_start = time_max(span.start, queue->last_start);
    span.track = linker->profile->queues.items[operation->queue].track;
    queue->free_at = time_max(queue->free_at, span.end);
    return timeline_add_span(linker->timeline, span);
}

static void add_wait(struct linker *linker, const struct operation *operation, struct interval time)
{
    struct queue_state *queue = &linker->queues[operation->queue];
    uint32_t id = add_to_queue(linker, operation,
                               (struct span){time.start, time.end, operation->value,
                                             .name = timeline_intern(linker->timeline, "Wait"), .kind = SPAN_QUEUE_WAIT,
                                             .flags = operation->kind == OPERATION_WAIT ? 0 : SPAN_INFERRED});

    if (queue->last_wait)
        linker->waits.items[queue->last_wait - 1].next = id;
    array_add(&linker->waits, (struct queue_wait){id, operation});
    queue->last_wait = linker->waits.count;
}

static void add_submission(struct linker *linker, const struct operation *operation)
{
    struct timeline *timeline = linker->timeline;
    struct span packet = {operation->time.start, operation->time.end, .name = operation->name, .kind = SPAN_PACKET};

    if (operation->waits_for_queue)
        add_wait(linker, operation, (struct interval){operation->time.start, operation->work_start});
    if (operation->called != TIME_UNKNOWN) {
        packet.start = time_min(packet.start, operation->called);
        packet.origin = timeline_add_span(timeline, (struct span){operation->called, operation->called,
                                                                  .track = unknown_thread(linker),
                                                                  .name = operation->name, .kind = SPAN_SUBMIT});
        array_add(&linker->calls, (struct keyed){time_key(operation->called), packet.origin});
    }

    uint32_t id = add_to_queue(linker, operation, packet);
    uint32_t work = timeline_add_span(
        timeline, (struct span){operation->work_start, operation->time.end,
                                .track = linker->profile->queues.items[operation->queue].engine,
                                .name = operation->name, .origin = id, .kind = SPAN_WORK, .flags = SPAN_INFERRED});
    timeline_span(timeline, id)->cause = work;
    linker->queues[operation->queue].last_wait = 0;
}

static void add_operation(struct linker *linker, const struct operation *operation)
{
    struct queue_state *queue = &linker->queues[operation->queue];
    struct interval time = operation->time;
    struct span span = {time.start, time.end, operation->value};

    if (operation->kind == OPERATION_SUBMIT) {
        add_submission(linker, operation);
    } else if (operation->kind == OPERATION_WAIT) {
        add_wait(linker, operation, time);
    } else if (operation->kind == OPERATION_HOLD) {
        time.start = time_max(time.start, queue->free_at);
        if (interval_length(time) >= LEAST_HOLD)
            add_wait(linker, operation, time);
    } else if (operation->kind == OPERATION_SIGNAL) {
        span.kind = SPAN_QUEUE_SIGNAL;
        span.name = timeline_intern(linker->timeline, "Signal");
        uint32_t id = add_to_queue(linker, operation, span);
        array_add(&linker->profile->signals, (struct fence_signal){operation->fence, operation->value, time.start, id});
        array_add(&linker->signals_by_queue,
                  (struct fence_signal){operation->queue, time_key(time.end), time.start, id});
    } else if (operation->kind == OPERATION_CALLBACK) {
        queue->callback = operation;
    } else if (operation->kind == OPERATION_BLIT) {
        /* Nothing is submitted while the thread acquires an image and presents, so the queue is not idle then. */
        span.start = queue->callback ? queue->callback->time.start : time.start;
        queue->callback = NULL;
        span.kind = SPAN_QUEUE_PRESENT;
        span.name = timeline_intern(linker->timeline, "Present");
        uint32_t id = add_to_queue(linker, operation, span);
        array_add(&linker->blits, (struct keyed){time_key(time.start), id});
        array_add(&linker->blits_by_id, (struct fence_signal){operation->value, 0, time.start, id});
    }
}

/* The first of these signals, which are listed by time, that ends at or after `time`. */
static uint32_t first_signal_from(const fence_signals *signals, uint64_t list, int64_t time)
{
    return fences_find(signals, list, time_key(time), TIME_LIMIT, false);
}

static uint32_t find_cause(const struct linker *linker, const struct queue_wait *wait)
{
    const struct operation *operation = wait->operation;

    if (operation->kind == OPERATION_WAIT)
        return fences_find(&linker->profile->signals, operation->fence, operation->value, operation->time.end, true);
    if (operation->kind == OPERATION_SUBMIT)
        return first_signal_from(&linker->signals_by_queue, operation->waits_for_queue - 1, operation->work_start);
    if (wait->next)
        return timeline_span(linker->timeline, wait->next)->cause;

    uint32_t signal = first_signal_from(&linker->profile->cpu_signals, 0, operation->time.end - WAKE_SLACK);
    return signal && timeline_span(linker->timeline, signal)->start <= operation->time.end ? signal : 0;
}

/* Last first, as a hold takes the cause of the wait that follows it. */
static void link_queue_waits(struct linker *linker)
{
    for (size_t i = linker->waits.count; i--;) {
        struct span *span = timeline_span(linker->timeline, linker->waits.items[i].span);
        span->cause = find_cause(linker, &linker->waits.items[i]);
        if (!span->value && span->cause)
            span->value = timeline_span(linker->timeline, span->cause)->value;
    }
}

/* The span of the first item at or after `time`, or else of the last; 0 if there is none. */
static uint32_t span_from(const keyed_list *list, int64_t time)
{
    size_t at = search_keyed(list->items, list->count, time_key(time));
    return list->count ? list->items[min_u64(at, list->count - 1)].index : 0;
}

static bool has_span_within(const keyed_list *list, struct interval time)
{
    size_t at = search_keyed(list->items, list->count, time_key(time.start + 1));
    return at < list->count && list->items[at].key < time_key(time.end);
}

static void link_presents(struct linker *linker)
{
    struct timeline *timeline = linker->timeline;

    ARRAY_EACH (id, &linker->profile->presents) {
        struct span *present = timeline_span(timeline, *id);
        present->cause = span_from(&linker->blits, present->start);
        array_add(&linker->presents, (struct keyed){time_key(present->start), *id});
    }
    fences_sort(&linker->blits_by_id);
    ARRAY_EACH (id, &linker->profile->flips) {
        struct span *flip = timeline_span(timeline, *id);
        flip->origin = fences_find(&linker->blits_by_id, flip->value, 0, flip->start, true);
    }
}

/* The profile shows that an event was asked for, not that a thread waited for it. What the game does meanwhile tells.
 */
static void add_event_wait(struct linker *linker, const struct profile_wait *wait)
{
    struct timeline *timeline = linker->timeline;
    bool presents = has_span_within(&linker->presents, wait->time);
    uint32_t present = span_from(&linker->presents, wait->time.end);
    bool is_silent = present && !presents && !has_span_within(&linker->calls, wait->time);

    timeline_add_span(
        timeline,
        (struct span){wait->time.start, wait->time.end, wait->value,
                      is_silent ? timeline_span(timeline, present)->track : unknown_thread(linker),
                      timeline_intern(timeline, presents ? "Fence event, pending while frames go on" : "Fence wait"),
                      .cause = fences_find(&linker->profile->signals, wait->fence, wait->value, wait->time.end, true),
                      .kind = presents ? SPAN_CALL : SPAN_WAIT, .flags = SPAN_INFERRED});
}

void profile_link(struct profile *profile)
{
    struct linker linker = {profile, profile->timeline, xcalloc(profile->queues.count + 1, sizeof(*linker.queues))};

    for (size_t i = 0; i < profile->queues.count; i++)
        linker.queues[i] = (struct queue_state){-TIME_LIMIT, -TIME_LIMIT};
    share_vk_queues(&linker);

    struct keyed *order = order_operations(profile, queue_time);
    for (size_t i = 0; i < profile->operations.count; i++)
        add_operation(&linker, &profile->operations.items[order[i].index]);
    fences_sort(&profile->signals);
    fences_sort(&profile->cpu_signals);
    fences_sort(&linker.signals_by_queue);
    link_queue_waits(&linker);
    link_presents(&linker);

    sort_keyed(linker.calls.items, linker.calls.count);
    sort_keyed(linker.presents.items, linker.presents.count);
    ARRAY_EACH (wait, &profile->event_waits)
        add_event_wait(&linker, wait);
    if (profile->event_waits.count)
        import_note(profile->timeline, IMPORT_PROFILE_WAITS);
    free(order);
    free(linker.queues);
    array_free(&linker.waits);
    array_free(&linker.signals_by_queue);
    array_free(&linker.blits);
    array_free(&linker.calls);
    array_free(&linker.presents);
    array_free(&linker.blits_by_id);
}
