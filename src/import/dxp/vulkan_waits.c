/* What each of Vulkan's waits needed, and when that was done; and which Present each of Vulkan's presents is for. */
#include "import/dxp/reader.h"

/* How many of an object's latest signals, and of the latest presents, a wait is looked for in. */
#define SEARCH_LIMIT 64

struct signal {
    uint64_t value;
    uint32_t call;     /* in `calls`, from 0 */
    uint32_t previous; /* of the same object, in `signals`, from 1 */
};

struct linker {
    struct dxp_reader *reader;
    struct timeline *timeline;
    struct vulkan_reader *vulkan;
    ARRAY(struct signal) signals;
    struct map latest_signals; /* object -> in `signals`, from 1 */
    struct map reached;        /* a counting semaphore -> the highest value that a wait has seen */
    struct map latest_submits; /* queue -> in `calls`, from 1 */
    struct map handed_over;    /* thread -> the latest call of Direct3D's that it gave to the driver */
    ARRAY(uint32_t) presents;  /* in `calls`, from 0 */
    ARRAY(struct keyed) games_presents;
    size_t next_present; /* of the game's */
    uint8_t sync_interval;
};

static const struct completion unknown = {TIME_UNKNOWN};

static struct completion later_of(struct completion a, struct completion b)
{
    if (a.time == TIME_UNKNOWN || b.time == TIME_UNKNOWN)
        return unknown;
    return b.time > a.time ? b : a;
}

static struct span *span_of(const struct linker *linker, const struct vulkan_call *call)
{
    return timeline_span(linker->timeline, call->span);
}

/* The latest call so far that signals a fence or a binary semaphore, or the first that brings a counter to the value.
 */
static struct vulkan_call *find_signaller(const struct linker *linker, const struct dxp_vulkan_use *use)
{
    const struct signal *found = NULL;
    uint32_t id = map_get(&linker->latest_signals, use->object, 0);

    for (size_t tries = 0; id && linker->signals.items && tries < SEARCH_LIMIT; tries++) {
        const struct signal *signal = &linker->signals.items[id - 1];
        if (signal->value < use->value || (found && (!use->value || signal->value >= found->value)))
            break;
        found = signal;
        id = signal->previous;
    }
    return found ? &linker->vulkan->calls.items[found->call] : NULL;
}

/* Such as a value from before the recording, which every later wait repeats. */
static bool is_long_reached(const struct linker *linker, const struct dxp_vulkan_use *use)
{
    return use->value && use->value <= map_get(&linker->reached, use->object, 0) && !find_signaller(linker, use);
}

static struct completion end_of_batch(const struct linker *linker, const struct vulkan_call *call, uint64_t execution)
{
    uint64_t id = map_get(&linker->vulkan->batch_ids, execution, 0),
             queue = map_get(&linker->reader->queue_ids, call->queue, 0);
    const struct vulkan_batch *batch = id ? &linker->vulkan->batches.items[id - 1] : NULL;
    const struct clock_map *clock = queue ? linker->reader->queues.items[queue - 1].used_clock : NULL;

    if (!batch || !batch->ticks[1] || !clock)
        return unknown;
    return (struct completion){clock_map_time(clock, batch->ticks[1]), batch->packet};
}

static struct completion completion_on(const struct linker *linker, uint64_t queue)
{
    uint64_t latest = map_get(&linker->latest_submits, queue, 0);

    return latest ? linker->vulkan->calls.items[latest - 1].done : (struct completion){-TIME_LIMIT};
}

/* A submission without work is done when all before it is, and all that it awaits, and the call itself. */
static void link_submit(struct linker *linker, struct vulkan_call *call)
{
    struct completion work = {-TIME_LIMIT}, awaited = {span_of(linker, call)->end, call->span};
    const struct span *span = span_of(linker, call);

    USES_EACH(use, linker->vulkan, call)
    {
        const struct vulkan_call *signaller = use->kind == DXP_VULKAN_AWAITS ? find_signaller(linker, use) : NULL;
        if (use->kind == DXP_VULKAN_AWAITS && !is_long_reached(linker, use))
            awaited = later_of(awaited, signaller && signaller->role == DXP_VULKAN_SUBMIT ? signaller->done : unknown);
        else if (use->kind == DXP_VULKAN_EXECUTES)
            work = later_of(work, end_of_batch(linker, call, use->object));
        else if (use->kind == DXP_VULKAN_UNKNOWN)
            work = unknown;
    }
    call->done = work.time != -TIME_LIMIT ? work : later_of(awaited, completion_on(linker, call->queue));
    map_put(&linker->latest_submits, call->queue, 0, call - linker->vulkan->calls.items + 1);
    if (span->origin && timeline_span(linker->timeline, span->origin)->kind == SPAN_SUBMIT)
        map_put(&linker->handed_over, span->track, 0, span->origin);
}

/* Presents are carried out in order, and none before the lists that the game submitted earlier. */
static uint32_t take_games_present(struct linker *linker, const struct span *span)
{
    uint32_t lists = map_get(&linker->handed_over, span->track, 0);
    int64_t earliest = lists ? timeline_span(linker->timeline, lists)->start : -TIME_LIMIT;

    for (; linker->next_present < linker->games_presents.count; linker->next_present++) {
        uint32_t id = linker->games_presents.items[linker->next_present].index;
        const struct span *present = timeline_span(linker->timeline, id);

        if (present->start > span->start)
            break;
        if (present->start >= earliest && (present->track != span->track || present->end >= span->start)) {
            linker->next_present++;
            return id;
        }
    }
    return 0;
}

static void set_need(struct span *wait, struct completion need)
{
    if (need.time == TIME_UNKNOWN || (need.time > wait->start && !need.span)) {
        wait->flags |= SPAN_UNTIMED;
    } else if (need.time > wait->start) {
        wait->cause = need.span;
        wait->value = time_min(need.time, wait->end) - wait->start;
    }
}

/* A swap chain may hold a call until the GPU has finished an earlier frame. */
static void guess_frame_needed(const struct linker *linker, struct span *wait)
{
    wait->sync_interval = wait->sync_interval ? wait->sync_interval : linker->sync_interval;
    for (size_t at = linker->presents.count; at && linker->presents.count - at < SEARCH_LIMIT; at--) {
        struct completion done = linker->vulkan->calls.items[linker->presents.items[at - 1]].done;
        if (done.time > wait->end)
            continue;
        set_need(wait, done);
        wait->flags |= wait->cause ? SPAN_INFERRED : 0;
        return;
    }
}

static void link_present(struct linker *linker, struct vulkan_call *call)
{
    struct span *span = span_of(linker, call);

    span->origin = take_games_present(linker, span);
    call->done = completion_on(linker, call->queue);
    USES_EACH(use, linker->vulkan, call)
    {
        const struct vulkan_call *signaller = use->kind == DXP_VULKAN_AWAITS ? find_signaller(linker, use) : NULL;
        if (!signaller)
            continue;
        call->done = signaller->done;
        if (!span_of(linker, signaller)->origin)
            span_of(linker, signaller)->origin = span->origin;
    }
    linker->sync_interval = span->sync_interval;
    if (call->done.time <= span->end)
        set_need(span, call->done);
    else
        guess_frame_needed(linker, span);
    array_add(&linker->presents, call - linker->vulkan->calls.items);
}

static void link_wait(struct linker *linker, const struct vulkan_call *call)
{
    struct span *span = span_of(linker, call);
    struct completion need = {-TIME_LIMIT}, first = {TIME_LIMIT};

    USES_EACH(use, linker->vulkan, call)
    {
        const struct vulkan_call *signaller = find_signaller(linker, use);
        if (signaller && signaller->role == DXP_VULKAN_ACQUIRE) {
            guess_frame_needed(linker, span);
            return;
        }
        if (is_long_reached(linker, use))
            continue;
        if (!call->has_failed && !call->for_any && use->value > map_get(&linker->reached, use->object, 0))
            map_put(&linker->reached, use->object, 0, use->value);
        if (signaller && signaller->role == DXP_VULKAN_PRESENT)
            span->sync_interval = linker->sync_interval;

        struct completion done = signaller ? signaller->done : unknown;
        need = later_of(need, done);
        first = done.time != TIME_UNKNOWN && done.time < first.time ? done : first;
        if (signaller && signaller->start <= call->start && signaller->span != span->origin &&
            (!span->origin || signaller->start > timeline_span(linker->timeline, span->origin)->start))
            span->origin = signaller->span;
    }
    if (call->role == DXP_VULKAN_DISPLAY)
        span->sync_interval = linker->sync_interval;
    set_need(span, call->for_any && first.time <= span->end ? first : need);
}

static void link_idle(struct linker *linker, const struct vulkan_call *call)
{
    struct completion need = completion_on(linker, call->queue);

    for (size_t i = 0; !call->queue && i < min_u64(linker->reader->queues.count, SEARCH_LIMIT); i++)
        need = later_of(need, completion_on(linker, linker->reader->queues.items[i].object));
    set_need(span_of(linker, call), need);
}

static void add_signals(struct linker *linker, const struct vulkan_call *call)
{
    USES_EACH(use, linker->vulkan, call)
    {
        if (use->kind != DXP_VULKAN_SIGNALS || call->has_failed)
            continue;
        uint32_t previous = map_put(&linker->latest_signals, use->object, 0, linker->signals.count + 1);
        array_add(&linker->signals, (struct signal){use->value, call - linker->vulkan->calls.items, previous});
    }
}

/* A wait may begin before what it waits for is submitted, so it is taken at its end. */
static struct keyed *order_calls(const struct linker *linker)
{
    const struct vulkan_reader *vulkan = linker->vulkan;
    struct keyed *order = xcalloc(vulkan->calls.count, sizeof(*order));

    for (size_t i = 0; i < vulkan->calls.count; i++) {
        const struct vulkan_call *call = &vulkan->calls.items[i];
        bool is_wait = call->role == DXP_VULKAN_WAIT || call->role == DXP_VULKAN_DISPLAY;
        order[i] = (struct keyed){time_key(is_wait ? span_of(linker, call)->end : call->start), i};
    }
    sort_keyed(order, vulkan->calls.count);
    return order;
}

void dxp_link_vulkan_waits(struct dxp_reader *reader)
{
    struct linker linker = {reader, reader->timeline, &reader->vulkan, .sync_interval = 2};

    if (!reader->vulkan.calls.count)
        return;
    ARRAY_EACH (span, &reader->timeline->spans) {
        if (span->kind == SPAN_PRESENT && !reader->is_layer_alone)
            array_add(&linker.games_presents,
                      (struct keyed){time_key(span->start), timeline_span_id(reader->timeline, span)});
    }
    sort_keyed(linker.games_presents.items, linker.games_presents.count);

    struct keyed *order = order_calls(&linker);
    for (size_t i = 0; i < reader->vulkan.calls.count; i++) {
        struct vulkan_call *call = &reader->vulkan.calls.items[order[i].index];

        if (call->role == DXP_VULKAN_SUBMIT)
            link_submit(&linker, call);
        else if (call->role == DXP_VULKAN_PRESENT)
            link_present(&linker, call);
        else if (call->role == DXP_VULKAN_ACQUIRE)
            guess_frame_needed(&linker, span_of(&linker, call));
        else if (call->role == DXP_VULKAN_IDLE)
            link_idle(&linker, call);
        else
            link_wait(&linker, call);
        add_signals(&linker, call);
    }
    free(order);
    array_free(&linker.signals);
    array_free(&linker.presents);
    array_free(&linker.games_presents);
    map_free(&linker.latest_signals);
    map_free(&linker.reached);
    map_free(&linker.latest_submits);
    map_free(&linker.handed_over);
}
