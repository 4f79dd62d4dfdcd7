/* The work of each frame. A list counts whenever it is submitted, and not when it is recorded. */
#include "import/dxp/reader.h"

#include <string.h>

#define DXGI_WAS_STILL_DRAWING ((int32_t)0x887a000a)

#define OF_EVERY_LIST (WORK_BIT(WORK_DRAWS) | WORK_BIT(WORK_DISPATCHES))
#define OF_LIST_WORK (WORK_BIT(WORK_FIRST_SET) - 1)
#define OF_DESCRIBED_LIST (WORK_BIT(WORK_TARGETS) | WORK_BIT(WORK_SHADERS))
#define OF_FAILURE_RECORDS \
    (WORK_BIT(WORK_FAILED_PIPELINES) | WORK_BIT(WORK_FAILED_RESOURCES) | WORK_BIT(WORK_FAILED_CLOSES))

void dxp_read_list_work(struct dxp_reader *reader, const struct dxp_list *record, struct cursor tail)
{
    struct list_recording *list = dxp_list(reader, record->recording);

    list->draws = record->calls[DXP_TALLY_DRAW];
    list->dispatches = record->calls[DXP_TALLY_DISPATCH];
    if (tail.size >= sizeof(struct dxp_list_work))
        list->work = intern_add(&reader->list_works, tail.data, sizeof(struct dxp_list_work));
}

static void count_failure(struct dxp_reader *reader, enum work_kind kind)
{
    timeline_process(reader->timeline, reader->process)->failures.counts[kind - WORK_FIRST_FAILURE]++;
}

bool dxp_read_failure(struct dxp_reader *reader, uint32_t kind)
{
    static const enum work_kind kinds[DXP_FAILURES] = {WORK_FAILED_PIPELINES, WORK_FAILED_RESOURCES,
                                                       WORK_FAILED_CLOSES};

    if (kind < DXP_FAILURES)
        count_failure(reader, kinds[kind]);
    return kind < DXP_FAILURES;
}

void dxp_read_failed_present(struct dxp_reader *reader, int32_t result)
{
    if (result != DXGI_WAS_STILL_DRAWING)
        count_failure(reader, WORK_FAILED_PRESENTS);
}

static struct frame_work work_of_list(const struct dxp_reader *reader, uint64_t recording)
{
    static const enum work_kind kinds[DXP_COMMANDS] = {WORK_COPIES, WORK_CLEARS,        WORK_RAYS,
                                                       WORK_BUILDS, WORK_META_COMMANDS, WORK_INDIRECT_CALLS};
    uint64_t id = recording ? map_get(&reader->list_ids, recording, 0) : 0;
    const struct list_recording *list = id ? &reader->lists.items[id - 1] : NULL;
    struct dxp_list_work held;

    if (!list || !list->span)
        return (struct frame_work){0};
    struct frame_work work = {.known = OF_EVERY_LIST,
                              .counts = {[WORK_DRAWS] = list->draws, [WORK_DISPATCHES] = list->dispatches}};
    if (!list->work)
        return work;
    memcpy(&held, intern_get(&reader->list_works, list->work), sizeof(held));
    if (held.flags & DXP_LIST_INCOMPLETE)
        return (struct frame_work){0};
    work.known = OF_LIST_WORK | (held.flags & DXP_LIST_DESCRIBED ? OF_DESCRIBED_LIST : 0);
    for (size_t i = 0; i < DXP_COMMANDS; i++)
        work.counts[kinds[i]] = held.commands[i];
    work.shader_sum = held.shader_sum;
    work.sets[WORK_TARGETS - WORK_FIRST_SET] = held.targets;
    work.sets[WORK_SHADERS - WORK_FIRST_SET] = held.shaders;
    return work;
}

/* Of the frame that holds the time. NULL after the last. */
static struct frame_work *work_at(const struct dxp_reader *reader, int64_t time)
{
    struct process *process = timeline_process(reader->timeline, reader->process);
    size_t at = array_search(&reader->inference.presents, time, time);

    return at < process->work.count ? &process->work.items[at] : NULL;
}

/* Returns the kinds that some list shows. */
static uint32_t count_lists(const struct dxp_reader *reader, const struct queue *queue)
{
    uint32_t shown = 0;

    ARRAY_EACH (step, &queue->steps) {
        struct frame_work *frame = step->kind == STEP_EXECUTE ? work_at(reader, step->time) : NULL;
        if (!frame)
            continue;
        struct frame_work work = work_of_list(reader, step->object);
        frame_work_add(frame, &work);
        shown |= work.known;
    }
    return shown;
}

/* Direct3D 9 has no lists: a draw is executed as it is called. */
static uint32_t count_immediate_draws(const struct dxp_reader *reader)
{
    const struct process *process = timeline_process(reader->timeline, reader->process);

    for (size_t i = 0; i < reader->samples.count; i++) {
        const struct tally *tally = &process->tallies.items[i];
        bool is_draw = !tally->is_measured && reader->samples.items[i].kind == DXP_TALLY_DRAW;
        struct frame_work *frame = is_draw ? work_at(reader, tally->time) : NULL;
        if (frame)
            frame->counts[WORK_DRAWS] += tally->calls;
    }
    return WORK_BIT(WORK_DRAWS);
}

void dxp_count_work(struct dxp_reader *reader, uint64_t lost)
{
    struct process *process = timeline_process(reader->timeline, reader->process);
    const struct frame_end *ends = reader->inference.presents.items;
    uint32_t shown = 0;
    bool has_d3d9 = false;

    /* A submission that was dropped would pass for work that was not done. */
    if (lost || reader->is_layer_alone)
        return;
    for (size_t i = 0; i < reader->inference.presents.count; i++) {
        int64_t start = i ? ends[i - 1].time : ends[i].time - 1;
        array_add(&process->work, (struct frame_work){.time = start + (ends[i].time - start) / 2,
                                                      .known = UINT32_MAX,
                                                      .sets = {{{size_key(ends[i].width, ends[i].height)}}}});
    }
    ARRAY_EACH (queue, &reader->queues) {
        has_d3d9 |= queue->kind == DXP_QUEUE_D3D9 && queue->steps.count;
        if (queue->kind < DXP_QUEUE_D3D9)
            shown |= count_lists(reader, queue);
    }
    if (!shown && has_d3d9)
        shown = count_immediate_draws(reader);
    ARRAY_EACH (work, &process->work)
        work->known = (work->known & shown) | (work->sets[0].keys[0] ? WORK_BIT(WORK_SWAP_CHAIN) : 0);
    if (shown && !reader->ring_start && !reader->import->selection.from)
        process->failures.known =
            WORK_BIT(WORK_FAILED_PRESENTS) | (reader->list_works.strings.count ? OF_FAILURE_RECORDS : 0);
}
