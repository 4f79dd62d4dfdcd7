/* The layer's records: a span for each call, and tallies for the commands that it counts. */
#include "import/dxp/reader.h"

#define VK_RESULT_TIMEOUT 2
#define VK_MODE_MAILBOX 1 /* the modes up to this one do not wait for vsync */
#define COUNT_PERIOD NS_PER_MS

static const struct {
    const char *name;
    enum dxp_vulkan_role role;
} functions[DXP_VK_FUNCTIONS] = {
#define X(number, name, role) [number] = {"vk" #name, DXP_VULKAN_##role},
    DXP_VULKAN_FUNCTIONS(X)
#undef X
};

static uint32_t queue_name(struct dxp_reader *reader, uint64_t queue)
{
    if (!dxp_name(reader, queue))
        map_put(&reader->names, queue, 0,
                timeline_intern_format(reader->timeline, "VkQueue %" PRIu64, queue & ~DXP_VULKAN_NUMBER));
    return dxp_name(reader, queue);
}

static void keep_call(struct vulkan_reader *vulkan, struct vulkan_call call, struct cursor uses)
{
    call.first_use = vulkan->uses.count;
    for (; cursor_left(&uses) >= sizeof(struct dxp_vulkan_use); call.use_count++) {
        struct dxp_vulkan_use use;
        memcpy(&use, cursor_bytes(&uses, sizeof(use)), sizeof(use));
        array_add(&vulkan->uses, use);
    }
    array_add(&vulkan->calls, call);
}

static bool read_call(struct dxp_reader *reader, const struct dxp_vulkan_call *record, struct cursor uses,
                      struct span span)
{
    struct timeline *timeline = reader->timeline;
    uint32_t function = record->head.arg;

    if (function >= DXP_VK_FUNCTIONS || !functions[function].name)
        return false;
    enum dxp_vulkan_role role = functions[function].role;
    span.end = time_max(span.start, dxp_time(reader, record->end));
    span.name = timeline_intern(timeline, functions[function].name);
    span.kind = role == DXP_VULKAN_PLAIN || role == DXP_VULKAN_SUBMIT ? SPAN_DRIVER_CALL : SPAN_DRIVER_WAIT;
    span.flags = record->result == VK_RESULT_TIMEOUT ? SPAN_TIMED_OUT : 0;
    if (record->object)
        span.object = queue_name(reader, record->object);
    if (role == DXP_VULKAN_PRESENT)
        span.sync_interval = record->present_mode && record->present_mode - 1 <= VK_MODE_MAILBOX ? 1 : 2;

    /* Without a recorder, this is all that marks a frame. */
    if (role == DXP_VULKAN_PRESENT && reader->is_layer_alone && record->result >= 0)
        timeline_add_span(timeline, (struct span){span.start, span.end, record->value, span.track,
                                                  timeline_intern(timeline, "Present"), .kind = SPAN_PRESENT,
                                                  .sync_interval = span.sync_interval});
    uint32_t id = timeline_add_span(timeline, span);
    if (role != DXP_VULKAN_PLAIN)
        keep_call(&reader->vulkan,
                  (struct vulkan_call){.start = span.start,
                                       .queue = record->object,
                                       .span = id,
                                       .role = role,
                                       .for_any = role == DXP_VULKAN_WAIT && record->value,
                                       .has_failed = record->result < 0 || record->result == VK_RESULT_TIMEOUT},
                  uses);
    return true;
}

/* A game may end thousands of command buffers in a frame, so those of a thread's millisecond are one tally. */
static void read_counts(struct dxp_reader *reader, const struct dxp_vulkan_counts *record, uint32_t thread,
                        int64_t time)
{
    static const char *const names[DXP_VULKAN_COUNTS_KNOWN] = {
        [DXP_VULKAN_BARRIERS] = "Vulkan barriers", [DXP_VULKAN_RENDER_PASSES] = "Vulkan render passes",
        [DXP_VULKAN_DRAWS] = "Vulkan draws",       [DXP_VULKAN_DISPATCHES] = "Vulkan dispatches",
        [DXP_VULKAN_COPIES] = "Vulkan copies",
    };
    struct vulkan_reader *vulkan = &reader->vulkan;

    for (size_t kind = 0; kind < DXP_VULKAN_COUNTS_KNOWN; kind++) {
        uint64_t id = record->commands[kind] ? map_get(&vulkan->count_ids, thread, kind) : 0;

        if (id && llabs(time - vulkan->counts.items[id - 1].time) < COUNT_PERIOD) {
            vulkan->counts.items[id - 1].calls += record->commands[kind];
        } else if (record->commands[kind]) {
            array_add(&vulkan->counts, (struct tally){.time = time,
                                                      .track = thread,
                                                      .name = timeline_intern(reader->timeline, names[kind]),
                                                      .calls = record->commands[kind]});
            map_put(&vulkan->count_ids, thread, kind, vulkan->counts.count);
            reader->timeline->samples++;
        }
    }
}

bool dxp_read_vulkan(struct dxp_reader *reader, const struct dxp_walk *walk, uint32_t thread, int64_t time)
{
    const union dxp_record *record = &walk->record;

    if (record->head.type == DXP_VULKAN_CALL)
        return read_call(reader, &record->vulkan_call, walk->tail, (struct span){.start = time, .track = thread});
    if (record->head.type == DXP_VULKAN_COUNTS) {
        read_counts(reader, &record->vulkan_counts, thread, time);
    } else if (record->head.type == DXP_VULKAN_FAILURE) {
        dxp_read_vulkan_failure(reader, &record->vulkan_failure, (struct span){.start = time, .track = thread});
    } else if (record->head.type == DXP_VULKAN_MEMORY) {
        array_add(&reader->memory.vulkan, record->vulkan_memory);
        reader->timeline->samples++;
    } else {
        return false;
    }
    return true;
}

static int compare_calls(const void *left, const void *right)
{
    const struct vulkan_call *a = left, *b = right;
    return a->start != b->start ? compare_i64(a->start, b->start) : compare_u64(a->span, b->span);
}

void dxp_prepare_vulkan(struct dxp_reader *reader)
{
    struct vulkan_reader *vulkan = &reader->vulkan;
    struct process *process = timeline_process(reader->timeline, reader->process);

    process->times_driver = vulkan->calls.count;
    process->times_calls = !reader->is_layer_alone;
    ARRAY_EACH (tally, &vulkan->counts)
        array_add(&process->tallies, *tally);
    array_sort(&vulkan->calls, compare_calls);
    dxp_find_batches(reader);
}

void dxp_finish_vulkan(struct dxp_reader *reader)
{
    dxp_link_batches(reader);
    dxp_link_vulkan_waits(reader);
}

void dxp_free_vulkan(struct vulkan_reader *vulkan)
{
    array_free(&vulkan->calls);
    array_free(&vulkan->uses);
    array_free(&vulkan->batches);
    array_free(&vulkan->counts);
    map_free(&vulkan->batch_ids);
    map_free(&vulkan->count_ids);
}
