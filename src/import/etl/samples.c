/* The profile timer's samples, and who called the library that one fell in. */
#include "import/etl/reader.h"
#include "import/notes.h"

#define OPCODE_SET_INTERVAL 72
#define SOURCE_TIMER 0
#define INTERVAL_UNIT 100 /* ns */
#define DEFAULT_INTERVAL NS_PER_MS
#define IN_DPC_OR_ISR 0x3

#define SAMPLE_BUDGET 8000000
#define STACK_KEY_LIMIT 1000000 /* further stacks give no caller */

/* Thread 0 is each CPU's idle thread, which has most samples. */
static bool is_busy(struct etl_record *record)
{
    struct etl_record copy = *record;

    etl_skip(&copy, 1, 0);
    return etl_u32(&copy) || !etl_is_whole(&copy);
}

static void survey_sample(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_samples *samples = &reader->samples;

    if (!is_busy(record))
        return;
    samples->first_ticks = samples->count++ ? min_u64(samples->first_ticks, record->ticks) : record->ticks;
    samples->last_ticks = max_u64(samples->last_ticks, record->ticks);
}

static void survey_interval(struct etl_reader *reader, struct etl_record *record)
{
    uint32_t source = etl_u32(record);
    int64_t after = (int64_t)etl_u32(record) * INTERVAL_UNIT, before = (int64_t)etl_u32(record) * INTERVAL_UNIT;

    after = after ? after : before;
    if (etl_is_whole(record) && source == SOURCE_TIMER && after)
        array_add(
            &reader->samples.intervals,
            (struct etl_interval){record->ticks, before && record->id == OPCODE_SET_INTERVAL ? before : after, after});
}

static struct etl_stack read_frames(struct etl_record *record)
{
    struct etl_stack stack = {0};

    while (stack.count < COUNT_OF(stack.frames) && cursor_left(&record->payload) >= record->pointer_size)
        stack.frames[stack.count++] = etl_pointer(record);
    return stack;
}

/* A stack that Windows has cached is logged by a key. Its frames follow when the key is dropped, to be used again. */
static void survey_stack_key(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t key = etl_pointer(record);

    if (etl_is_whole(record) && reader->samples.keys.count < STACK_KEY_LIMIT)
        array_add(&reader->samples.keys, (struct etl_stack_key){record->ticks, key, read_frames(record)});
}

static int compare_intervals(const void *a, const void *b)
{
    return compare_u64(((const struct etl_interval *)a)->ticks, ((const struct etl_interval *)b)->ticks);
}

static int compare_keys(const void *a, const void *b)
{
    return compare_u64(((const struct etl_stack_key *)a)->ticks, ((const struct etl_stack_key *)b)->ticks);
}

static void advance_interval(struct etl_samples *samples, uint64_t ticks)
{
    while (samples->next_interval < samples->intervals.count &&
           samples->intervals.items[samples->next_interval].ticks <= ticks)
        samples->interval = samples->intervals.items[samples->next_interval++].after;
}

/* All samples that are kept must weigh the same, so the period is at least the timer's longest interval. */
void etl_samples_prepare(struct etl_reader *reader)
{
    struct etl_samples *samples = &reader->samples;

    if (!samples->count)
        return;
    etl_images_prepare(&reader->images);
    array_sort(&samples->keys, compare_keys);
    for (size_t id = samples->keys.count; id; id--)
        samples->keys.items[id - 1].next = map_put(&samples->key_ids, samples->keys.items[id - 1].key, 0, id);

    array_sort(&samples->intervals, compare_intervals);
    samples->interval = samples->intervals.count ? samples->intervals.items->before : DEFAULT_INTERVAL;
    advance_interval(samples, samples->first_ticks);
    samples->period = samples->interval;
    ARRAY_EACH (interval, &samples->intervals) {
        if (interval->ticks > samples->first_ticks && interval->ticks <= samples->last_ticks)
            samples->period = time_max(samples->period, interval->after);
    }
    samples->period *= (int64_t)((samples->count + SAMPLE_BUDGET - 1) / SAMPLE_BUDGET);
}

static void read_sample(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_samples *samples = &reader->samples;
    struct timeline *timeline = reader->timeline;
    uint64_t address = etl_pointer(record);
    struct etl_thread *thread = etl_thread_by_tid(reader, etl_u32(record));
    cursor_skip(&record->payload, sizeof(uint16_t));
    bool interrupts = cursor_u8(&record->payload) & IN_DPC_OR_ISR;

    if (!etl_is_whole(record))
        return;
    if (!thread) {
        samples->strangers++;
        return;
    }
    advance_interval(samples, record->ticks);
    thread->unsampled += samples->interval;
    if (thread->unsampled < samples->period) {
        samples->is_thinned = true;
        return;
    }
    thread->unsampled -= samples->period;

    etl_images_advance(&reader->images, record->ticks);
    uint32_t site = etl_images_site(&reader->images, timeline, thread->pid, address, interrupts);
    uint32_t track = etl_thread_track(reader, thread);
    timeline_add_cpu_sample(timeline, track, (struct cpu_sample){reader->now, site});
    timeline_process(timeline, timeline_track(timeline, track)->process)->sample_period = samples->period;
    thread->library_ticks = timeline_site(timeline, site)->kind == CODE_LIBRARY ? record->ticks : 0;
}

/* The thread whose last sample this stack is of, if that sample still lacks its caller. */
static struct etl_thread *read_stack_owner(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t ticks = etl_u64(record);
    etl_skip(record, 0, 1);
    struct etl_thread *thread = etl_thread_by_tid(reader, etl_u32(record));

    return thread && ticks && thread->library_ticks == ticks ? thread : NULL;
}

static void set_caller(struct etl_reader *reader, struct etl_thread *thread, const struct etl_stack *stack)
{
    struct timeline *timeline = reader->timeline;

    for (size_t i = 0; i < stack->count && thread->library_ticks; i++) {
        uint32_t site = etl_images_site(&reader->images, timeline, thread->pid, stack->frames[i], false);
        if (timeline_site(timeline, site)->kind == CODE_LIBRARY)
            continue;
        /* A stack that does not begin in the library is the kernel's half, which is logged apart. */
        if (!i)
            return;
        array_last(&timeline_track(timeline, thread->track)->cpu_samples)->caller = site;
        thread->library_ticks = 0;
    }
}

static void read_stack(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_thread *thread = read_stack_owner(reader, record);

    if (thread) {
        struct etl_stack stack = read_frames(record);
        set_caller(reader, thread, &stack);
    }
}

static void read_cached_stack(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_samples *samples = &reader->samples;
    struct etl_thread *thread = read_stack_owner(reader, record);
    uint64_t key = etl_pointer(record);

    if (!thread || !etl_is_whole(record))
        return;
    size_t id = map_get(&samples->key_ids, key, 0);
    while (id && samples->keys.items[id - 1].ticks < record->ticks)
        id = samples->keys.items[id - 1].next;
    map_put(&samples->key_ids, key, 0, id);
    if (id)
        set_caller(reader, thread, &samples->keys.items[id - 1].stack);
}

void etl_samples_finish(struct etl_reader *reader)
{
    const struct etl_samples *samples = &reader->samples;

    if (samples->count && !samples->intervals.count)
        import_note(reader->timeline, IMPORT_NO_SAMPLE_INTERVAL);
    if (samples->count && !reader->images.events.count)
        import_note(reader->timeline, IMPORT_NO_IMAGES);
    if (samples->strangers)
        import_note(reader->timeline, IMPORT_UNKNOWN_SAMPLED_THREADS, field_count(samples->strangers));
    if (samples->is_thinned)
        import_note(reader->timeline, IMPORT_THINNED_SAMPLES, field_number(time_ms(samples->period), 2));
}

const struct etl_handler etl_sample_handlers[] = {
    {"CPU sample", ETL_PERF_INFO, 46, 2, 2, read_sample, survey_sample, is_busy},
    {"sampling interval", ETL_PERF_INFO, OPCODE_SET_INTERVAL, 2, 3, NULL, survey_interval},
    {"sampling start", ETL_PERF_INFO, 73, 2, 3, NULL, survey_interval},
    {"sampling end", ETL_PERF_INFO, 74, 2, 3, NULL, survey_interval},
    {"stack", ETL_STACK_WALK, 32, 2, 2, read_stack},
    {"dropped stack key", ETL_STACK_WALK, 35, 2, 2, NULL, survey_stack_key},
    {"stack key rundown", ETL_STACK_WALK, 36, 2, 2, NULL, survey_stack_key},
    {"stack by key", ETL_STACK_WALK, 38, 2, 2, read_cached_stack},
    {0},
};
