/* Which of Vulkan's batches ran each of the game's command lists. Direct3D's timestamps are Vulkan's own, so a list
 * lies within its batch to the tick. A batch that holds none is the runtime's own work. */
#include "import/dxp/reader.h"

/* A list that was not timed may be in any batch of this long after its submission. */
#define UNTIMED_REACH (250 * NS_PER_MS)
#define TIMED_QUEUE_LIMIT 64

/* The timed batches of one of Vulkan's queues, by their ends. */
typedef ARRAY(struct keyed) batch_order;

struct finder {
    struct dxp_reader *reader;
    struct vulkan_reader *vulkan;
    batch_order queues[TIMED_QUEUE_LIMIT];
    size_t queue_count;
    ARRAY(struct keyed) unplaced; /* when the lists that are in no batch were submitted */
};

static void list_batches(struct finder *finder)
{
    struct vulkan_reader *vulkan = finder->vulkan;
    struct map queue_numbers = {0}, signallers = {0};

    ARRAY_EACH (call, &vulkan->calls) {
        USES_EACH(use, vulkan, call)
        {
            uint64_t signaller = use->kind == DXP_VULKAN_AWAITS ? map_get(&signallers, use->object, 0) : 0;
            if (signaller && call->role == DXP_VULKAN_PRESENT)
                vulkan->calls.items[signaller - 1].is_for_present = true;
            if (use->kind == DXP_VULKAN_SIGNALS)
                map_put(&signallers, use->object, 0, call - vulkan->calls.items + 1);
            if (use->kind != DXP_VULKAN_EXECUTES || call->role != DXP_VULKAN_SUBMIT || call->has_failed)
                continue;

            struct gpu_times times = dxp_find_times(finder->reader, use->object);
            array_add(&vulkan->batches, (struct vulkan_batch){use->object, .call = call - vulkan->calls.items});
            map_put(&vulkan->batch_ids, use->object, 0, vulkan->batches.count);
            if (!times.count)
                continue;
            memcpy(array_last(&vulkan->batches)->ticks, times.ticks, sizeof(vulkan->batches.items->ticks));
            if (!map_get(&queue_numbers, call->queue, 0) && finder->queue_count < TIMED_QUEUE_LIMIT)
                map_put(&queue_numbers, call->queue, 0, ++finder->queue_count);
            uint64_t number = map_get(&queue_numbers, call->queue, 0);
            if (number)
                array_add(&finder->queues[number - 1], (struct keyed){times.ticks[1], vulkan->batches.count});
        }
    }
    for (size_t i = 0; i < finder->queue_count; i++)
        sort_keyed(finder->queues[i].items, finder->queues[i].count);
    map_free(&signallers);
    map_free(&queue_numbers);
}

/* Queues run side by side, so another's batch may enclose the time too. The closest fit counts. 0 for none. */
static uint32_t find_batch(const struct finder *finder, uint64_t start, uint64_t end, int64_t submitted)
{
    const struct vulkan_reader *vulkan = finder->vulkan;
    uint64_t shortest = UINT64_MAX;
    uint32_t found = 0;

    for (const batch_order *order = finder->queues; order < finder->queues + finder->queue_count; order++) {
        size_t at = search_keyed(order->items, order->count, end);
        const struct vulkan_batch *batch =
            at < order->count ? &vulkan->batches.items[order->items[at].index - 1] : NULL;

        if (batch && batch->ticks[0] <= start && vulkan->calls.items[batch->call].start >= submitted &&
            batch->ticks[1] - batch->ticks[0] < shortest) {
            shortest = batch->ticks[1] - batch->ticks[0];
            found = order->items[at].index;
        }
    }
    return found;
}

/* The lists of one ExecuteCommandLists are nearly always in one batch, and together they fit it best. */
static void place_submission(struct finder *finder, struct queue *queue, const struct queue_step *first,
                             const struct queue_step *end)
{
    struct gpu_times opening = dxp_find_times(finder->reader, first->number);
    struct gpu_times closing = dxp_find_times(finder->reader, end[-1].number);
    uint32_t shared =
        opening.count && closing.count ? find_batch(finder, opening.ticks[0], closing.ticks[1], first->time) : 0;

    for (const struct queue_step *step = first; step < end; step++) {
        struct gpu_times times = dxp_find_times(finder->reader, step->number);
        uint32_t batch =
            shared || !times.count ? shared : find_batch(finder, times.ticks[0], times.ticks[1], step->time);

        if (batch) {
            finder->vulkan->batches.items[batch - 1].is_games = true;
            map_put(&finder->vulkan->batch_ids, step->number, 0, batch);
            queue->vulkan_queue = finder->vulkan->calls.items[finder->vulkan->batches.items[batch - 1].call].queue;
        } else {
            array_add(&finder->unplaced, (struct keyed){time_key(step->time)});
        }
    }
}

static void place_lists(struct finder *finder, struct queue *queue)
{
    if (!queue->steps.count)
        return;
    const struct queue_step *end = queue->steps.items + queue->steps.count;

    for (const struct queue_step *step = queue->steps.items, *next; step < end; step = next) {
        for (next = step + 1; next < end && next->call == step->call;)
            next++;
        if (step->kind == STEP_EXECUTE)
            place_submission(finder, queue, step, next);
    }
}

/* The first submissions may be of lists from before the recording. */
static bool may_be_games(const struct finder *finder, const struct vulkan_call *call)
{
    size_t later = search_keyed(finder->unplaced.items, finder->unplaced.count, time_key(call->start - UNTIMED_REACH));

    return call->start < finder->reader->timeline->start + UNTIMED_REACH ||
           (later < finder->unplaced.count && finder->unplaced.items[later].key <= time_key(call->start));
}

void dxp_find_batches(struct dxp_reader *reader)
{
    struct finder finder = {reader, &reader->vulkan};
    bool has_lists = false, times_frames = false;

    list_batches(&finder);
    ARRAY_EACH (queue, &reader->queues) {
        times_frames |= queue->kind == DXP_QUEUE_D3D9;
        has_lists |= queue->kind < DXP_QUEUE_D3D9;
        if (queue->kind < DXP_QUEUE_D3D9 && finder.queue_count)
            place_lists(&finder, queue);
    }
    sort_keyed(finder.unplaced.items, finder.unplaced.count);
    ARRAY_EACH (batch, &reader->vulkan.batches) {
        const struct vulkan_call *call = &reader->vulkan.calls.items[batch->call];
        bool is_runtimes = has_lists && !times_frames && batch->ticks[0] && !batch->is_games &&
                           (call->is_for_present || !may_be_games(&finder, call));

        if (is_runtimes || reader->is_layer_alone) {
            struct queue *queue = dxp_queue(reader, call->queue);
            queue->kind = DXP_QUEUE_VULKAN;
            array_add(&queue->steps,
                      (struct queue_step){call->start, batch->execution, .kind = STEP_EXECUTE, .call = call->span});
        }
    }
    for (size_t i = 0; i < finder.queue_count; i++)
        array_free(&finder.queues[i]);
    array_free(&finder.unplaced);
}

static void name_batch(struct dxp_reader *reader, const struct vulkan_batch *batch, struct span *packet)
{
    struct timeline *timeline = reader->timeline;
    const char *name = "Command buffers";

    if (!reader->is_layer_alone)
        name = reader->vulkan.calls.items[batch->call].is_for_present ? "The runtime's blit for presenting"
                                                                      : "The runtime's own GPU work";
    packet->name = timeline_intern(timeline, name);
    if (!packet->cause)
        return;
    timeline_span(timeline, packet->cause)->name = packet->name;
    timeline_span(timeline, packet->cause)->flags |= reader->is_layer_alone ? 0 : SPAN_OF_RUNTIME;
}

/* The call after which the runtime could act on a queue's wait: it holds the wait back until the signal is submitted.
 * 0 if that is not known. */
static uint32_t release_of(const struct timeline *timeline, const struct span *wait)
{
    const struct span *signal = wait->cause ? timeline_span(timeline, wait->cause) : NULL;

    if (!signal)
        return 0;
    return signal->kind == SPAN_SIGNAL ? wait->cause : signal->origin;
}

static uint32_t later_call(const struct timeline *timeline, uint32_t a, uint32_t b)
{
    return !a || (b && timeline_span(timeline, b)->start > timeline_span(timeline, a)->start) ? b : a;
}

static void link_queue(struct dxp_reader *reader, const struct queue *queue)
{
    struct timeline *timeline = reader->timeline;
    uint32_t released_by = 0;
    bool is_held = false; /* by a wait whose signal is not known */

    ARRAY_EACH (step, &queue->steps) {
        if (step->kind == STEP_WAIT) {
            uint32_t release = release_of(timeline, timeline_span(timeline, step->span));
            released_by = later_call(timeline, released_by, release);
            is_held |= !release;
        }
        uint64_t id = step->kind == STEP_EXECUTE ? map_get(&reader->vulkan.batch_ids, step->number, 0) : 0;
        if (!id)
            continue;

        struct vulkan_batch *batch = &reader->vulkan.batches.items[id - 1];
        uint32_t call = reader->vulkan.calls.items[batch->call].span;
        struct span *handover = timeline_span(timeline, call);
        batch->packet = step->span;
        if (queue->kind == DXP_QUEUE_VULKAN) {
            name_batch(reader, batch, timeline_span(timeline, step->span));
            continue;
        }
        timeline_set_handover(timeline, step->span, call);
        if (released_by && timeline_span(timeline, released_by)->start > handover->start)
            released_by = 0;
        if (!is_held && (!handover->origin || timeline_span(timeline, handover->origin)->kind == SPAN_SUBMIT))
            handover->origin = later_call(timeline, later_call(timeline, handover->origin, step->call), released_by);
        is_held &= step < array_last(&queue->steps) && step[1].call == step->call;
    }
}

void dxp_link_batches(struct dxp_reader *reader)
{
    for (size_t i = 0; reader->vulkan.batches.count && i < reader->queues.count; i++)
        link_queue(reader, &reader->queues.items[i]);
}
