/* Levels of memory become counters. */
#include "import/dxp/reader.h"

#define HOLDER_COUNTERS 4

static void add_step(struct dxp_reader *reader, struct ledger_step step)
{
    array_add(&reader->memory.steps, step);
    reader->timeline->samples++;
}

bool dxp_read_memory_level(struct dxp_reader *reader, const struct dxp_walk *walk)
{
    struct memory_reader *memory = &reader->memory;
    const union dxp_record *record = &walk->record;
    struct ledger_step step = {record->head.ticks, record->head.type, record->head.arg};
    size_t name_size = min_u64(walk->tail.size, DXP_HOLDER_NAME_LIMIT - 1);

    switch (record->head.type) {
    case DXP_MEMORY:
        array_add(&memory->video, record->memory);
        return true;
    case DXP_HOLDER:
        name_size = name_size ? strnlen((const char *)walk->tail.data, name_size) : 0;
        step.index = memory->descriptions.count;
        array_add(&memory->descriptions,
                  (struct holder_description){record->holder,
                                              name_size ? intern_add(&memory->names, walk->tail.data, name_size) : 0});
        break;
    case DXP_HOLDING:
        step.bytes = dxp_bytes(record->holding.bytes);
        step.count = dxp_bytes(record->holding.count);
        break;
    case DXP_HEAP_TOTALS:
        step.index = memory->totals.count;
        array_add(&memory->totals, record->heap_totals);
        break;
    default:
        return false;
    }
    if (step.number < DXP_HOLDER_LIMIT)
        add_step(reader, step);
    return true;
}

static int compare_heads(const void *a, const void *b)
{
    return compare_u64(((const struct dxp_head *)a)->ticks, ((const struct dxp_head *)b)->ticks);
}

/* Before a game presents, the recorder may have followed another adapter. */
static void add_video_memory(struct dxp_reader *reader)
{
    array_sort(&reader->memory.video, compare_heads);
    ARRAY_EACH (memory, &reader->memory.video) {
        int64_t time = dxp_time(reader, memory->head.ticks);

        if (memory->head.arg != array_last(&reader->memory.video)->head.arg)
            continue;
        timeline_add_sample(reader->timeline, reader->process, COUNTER_MEMORY, "bytes",
                            (struct sample){time, (double)memory->usage});
        timeline_add_sample(reader->timeline, reader->process, COUNTER_BUDGET, "bytes",
                            (struct sample){time, (double)memory->budget});
    }
}

/* Of several adapters, the one with the most memory allocated counts. */
static void add_vulkan_memory(struct dxp_reader *reader)
{
    struct memory_reader *memory = &reader->memory;
    struct dxp_vulkan_memory most = {0};
    bool has_system = false, has_fallen_back = false;

    array_sort(&memory->vulkan, compare_heads);
    ARRAY_EACH (level, &memory->vulkan) {
        if (dxp_bytes(level->local) + dxp_bytes(level->system) >= dxp_bytes(most.local) + dxp_bytes(most.system))
            most = *level;
    }
    ARRAY_EACH (level, &memory->vulkan) {
        has_system |= level->head.arg == most.head.arg && level->system;
        has_fallen_back |= level->head.arg == most.head.arg && level->fallen_back;
    }
    ARRAY_EACH (level, &memory->vulkan) {
        int64_t time = dxp_time(reader, level->head.ticks);

        if (level->head.arg != most.head.arg)
            continue;
        dxp_add_memory_sample(reader, COUNTER_VULKAN_LOCAL, time, dxp_bytes(level->local));
        if (has_system)
            dxp_add_memory_sample(reader, COUNTER_VULKAN_SYSTEM, time, dxp_bytes(level->system));
        if (has_fallen_back)
            dxp_add_memory_sample(reader, COUNTER_VULKAN_FALLEN_BACK, time, dxp_bytes(level->fallen_back));
        if (level->budget) {
            dxp_add_memory_sample(reader, COUNTER_VULKAN_USAGE, time, dxp_bytes(level->usage));
            dxp_add_memory_sample(reader, COUNTER_VULKAN_BUDGET, time, dxp_bytes(level->budget));
        }
    }
}

/* Those that were ever the largest. */
static void add_holder_counters(struct dxp_reader *reader)
{
    const struct memory_use *use = &timeline_process(reader->timeline, reader->process)->memory;
    struct keyed *order = xcalloc(use->holders.count, sizeof(*order));
    struct intern names = {0};

    for (size_t i = 0; i < use->holders.count; i++) {
        order[i] = (struct keyed){UINT64_MAX, i};
        ARRAY_EACH (level, &use->holders.items[i].levels)
            order[i].key = min_u64(order[i].key, UINT64_MAX - level->bytes);
    }
    sort_keyed(order, use->holders.count);
    for (size_t i = 0; i < min_u64(use->holders.count, HOLDER_COUNTERS) && order[i].key < UINT64_MAX; i++) {
        const struct holder *holder = &use->holders.items[order[i].index];
        const char *quote = holder->is_named ? "\"" : "";
        char *name = xformat(COUNTER_MEMORY_PREFIX "%s%s%s%s", holder->is_heap && holder->is_named ? "heap " : "",
                             quote, timeline_text(reader->timeline, holder->name), quote);
        size_t known = names.strings.count;

        if (intern_add(&names, name, strlen(name)) > known) {
            dxp_add_memory_sample(reader, name, -TIME_LIMIT, 0);
            ARRAY_EACH (level, &holder->levels)
                dxp_add_memory_sample(reader, name, level->time, level->bytes);
        }
        free(name);
    }
    intern_free(&names);
    free(order);
}

/* So that the moment is on the timeline. A budget may also sink below a usage that stays. */
static void add_excess(struct dxp_reader *reader)
{
    size_t count;
    struct sample *excess = gauge_excess(memory_gauge(reader->timeline, reader->process), &count);
    bool is_ever_over = false;

    for (size_t i = 0; i < count; i++)
        is_ever_over |= excess[i].value > 0;
    for (size_t i = 0; is_ever_over && i < count; i++)
        dxp_add_memory_sample(reader, COUNTER_OVER_BUDGET, excess[i].time, time_from_double(excess[i].value));
    free(excess);
}

void dxp_finish_memory(struct dxp_reader *reader)
{
    timeline_process(reader->timeline, reader->process)->memory.is_recorded =
        reader->memory.totals.count || reader->memory.vulkan.count;
    add_video_memory(reader);
    dxp_finish_holders(reader);
    add_holder_counters(reader);
    add_vulkan_memory(reader);
    add_excess(reader);
    dxp_finish_memory_failures(reader);
}

void dxp_free_memory(struct memory_reader *memory)
{
    array_free(&memory->video);
    array_free(&memory->steps);
    array_free(&memory->descriptions);
    array_free(&memory->totals);
    intern_free(&memory->names);
    array_free(&memory->vulkan);
    map_free(&memory->refusals);
}
