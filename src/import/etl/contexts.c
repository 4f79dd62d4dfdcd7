/* DxgKrnl's adapters, nodes, devices and contexts. A trace describes them only if its recorder asked for a rundown.
 * Without one, a context belongs to whoever first uses it, and runs on the node that the scheduler selects it for. */
#include "import/etl/reader.h"
#include "import/notes.h"

#define NO_ORDINAL UINT32_MAX

uint32_t etl_adapter_number(struct etl_reader *reader, uint64_t address)
{
    struct map *adapters = &reader->gpu.adapters;
    uint32_t number = map_get(adapters, address, 0);

    if (!number)
        map_put(adapters, address, 0, number = adapters->count + 1);
    return number;
}

static struct etl_node *add_node(struct etl_reader *reader, uint32_t adapter, uint32_t ordinal)
{
    struct etl_node *node = arena_alloc(&reader->arena, sizeof(*node));

    *node = (struct etl_node){.adapter = adapter, .ordinal = ordinal, .free_at = -TIME_LIMIT};
    array_add(&reader->gpu.all_nodes, node);
    return node;
}

static struct etl_node *find_node(struct etl_reader *reader, uint64_t adapter, uint32_t ordinal)
{
    struct etl_node *node = etl_lookup(&reader->gpu.nodes, adapter, ordinal);

    if (!node) {
        node = add_node(reader, etl_adapter_number(reader, adapter), ordinal);
        map_put(&reader->gpu.nodes, adapter, ordinal, (uintptr_t)node);
    }
    return node;
}

static struct etl_context *add_context(struct etl_reader *reader, uint64_t address)
{
    struct etl_context *context = arena_alloc(&reader->arena, sizeof(*context));

    *context = (struct etl_context){.ordinal = NO_ORDINAL, .free_at = -TIME_LIMIT};
    map_put(&reader->gpu.contexts, address, 0, (uintptr_t)context);
    return context;
}

struct etl_context *etl_context_find(struct etl_reader *reader, uint64_t address)
{
    struct etl_context *context = etl_lookup(&reader->gpu.contexts, address, 0);

    return context ? context : add_context(reader, address);
}

/* A rundown's records come in any order, so their links are followed at a context's first use. */
static void follow_rundown(struct etl_reader *reader, struct etl_context *context)
{
    const struct etl_context *real = context->parent ? etl_context_find(reader, context->parent) : context;
    uint64_t adapter = map_get(&reader->gpu.device_adapters, real->device, 0);
    uint64_t pid = map_get(&reader->gpu.device_pids, real->device, 0);

    if (pid)
        context->owner = timeline_add_process(reader->timeline, pid);
    if (!context->node)
        context->node = adapter && real->ordinal != NO_ORDINAL ? find_node(reader, adapter, real->ordinal) : real->node;
}

uint32_t etl_context_track(struct etl_reader *reader, struct etl_context *context, uint32_t pid)
{
    if (!context->track) {
        follow_rundown(reader, context);
        array_add(&reader->gpu.used, context);
        context->track = timeline_add_track(
            reader->timeline, TRACK_QUEUE,
            context->owner ? context->owner : timeline_add_process(reader->timeline, pid), reader->gpu.used.count);
    }
    return context->track;
}

/* A context whose node is not known gets one to itself, since its work may overlap any other's. */
struct etl_node *etl_context_node(struct etl_reader *reader, struct etl_context *context)
{
    if (!context->node)
        follow_rundown(reader, context);
    if (!context->node)
        context->node = add_node(reader, 0, reader->gpu.all_nodes.count);

    struct etl_node *node = context->node;
    if (!node->track)
        node->track =
            timeline_add_track(reader->timeline, TRACK_ENGINE, 0, (uint64_t)node->adapter << 32 | node->ordinal);
    return node;
}

static void describe_device(struct etl_reader *reader, struct etl_record *record, bool replaces)
{
    uint64_t pid = etl_pointer(record), adapter = etl_pointer(record);
    etl_skip(record, 0, 1);
    uint64_t device = etl_pointer(record);

    if (etl_is_whole(record) && device && (replaces || !map_get(&reader->gpu.device_adapters, device, 0))) {
        map_put(&reader->gpu.device_adapters, device, 0, adapter);
        map_put(&reader->gpu.device_pids, device, 0, pid);
    }
}

static void read_device(struct etl_reader *reader, struct etl_record *record)
{
    describe_device(reader, record, true);
}

static void survey_device(struct etl_reader *reader, struct etl_record *record)
{
    describe_device(reader, record, false);
}

/* An address is used again after its context ends. Windows can also log one start twice. */
static void describe_context(struct etl_reader *reader, struct etl_record *record, bool replaces)
{
    uint64_t device = etl_pointer(record);
    uint32_t ordinal = etl_u32(record);
    etl_skip(record, 0, 7);
    uint64_t address = etl_pointer(record);
    if (!etl_is_whole(record))
        return;

    struct etl_context *context = etl_context_find(reader, address);
    if (context->device == device && context->ordinal == ordinal)
        return;
    if (replaces)
        context = add_context(reader, address);
    if (!context->device) {
        context->device = device;
        context->ordinal = ordinal;
    }
}

static void read_context(struct etl_reader *reader, struct etl_record *record)
{
    describe_context(reader, record, true);
}

static void survey_context(struct etl_reader *reader, struct etl_record *record)
{
    describe_context(reader, record, false);
}

/* Queue packets name a hardware queue by one address, and its submissions by another. */
static void read_hardware_queue(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t parent = etl_pointer(record), handle = etl_pointer(record), address = etl_pointer(record);
    if (!etl_is_whole(record))
        return;

    struct etl_context *queue = etl_context_find(reader, address);
    if (queue->parent != parent)
        queue = add_context(reader, address);
    queue->parent = parent;
    queue->is_hardware_queue = true;
    if (handle)
        map_put(&reader->gpu.contexts, handle, 0, (uintptr_t)queue);
}

static void survey_node(struct etl_reader *reader, struct etl_record *record)
{
    static const char *const types[] = {
        NULL, "3D", "video decode", "video encode", "video processing", "scene assembly", "copy", "overlay", "crypto",
    };
    uint64_t adapter = etl_pointer(record);
    uint32_t ordinal = etl_u32(record), type = etl_u32(record);
    if (!etl_is_whole(record))
        return;

    /* Compute nodes have no type of their own, only the driver's name. */
    uint32_t name = etl_read_name(reader, record, UNIT_WIDE);
    const char *known = type < COUNT_OF(types) ? types[type] : NULL;
    find_node(reader, adapter, ordinal)->type = known || !name ? known : timeline_text(reader->timeline, name);
}

static void read_selection(struct etl_reader *reader, struct etl_record *record)
{
    uint64_t adapter = etl_pointer(record), address = etl_pointer(record);
    uint32_t ordinal = etl_u32(record);

    if (etl_is_whole(record) && address)
        etl_context_find(reader, address)->node = find_node(reader, adapter, ordinal);
}

static void name_node(struct etl_reader *reader, const struct etl_node *node)
{
    struct buffer *text = &reader->text;

    text->count = 0;
    if (!node->adapter) {
        buffer_add_text(text, "unknown GPU node");
        import_note(reader->timeline, IMPORT_UNKNOWN_NODES);
    } else {
        buffer_format(text, "%s node %u", node->type ? node->type : "GPU", node->ordinal);
    }
    if (node->adapter > 1)
        buffer_format(text, " of adapter %u", node->adapter);
    timeline_track(reader->timeline, node->track)->name = timeline_intern(reader->timeline, buffer_text(text));
}

void etl_contexts_finish(struct etl_reader *reader)
{
    struct map counts = {0};

    if (reader->gpu.used.count)
        import_note(reader->timeline, IMPORT_INFERRED_STARTS);
    ARRAY_EACH (node, &reader->gpu.all_nodes) {
        if ((*node)->track)
            name_node(reader, *node);
    }
    ARRAY_EACH (each, &reader->gpu.used) {
        const struct etl_context *context = *each;
        struct track *track = timeline_track(reader->timeline, context->track);
        const char *type = context->pages                         ? "paging"
                           : context->node && context->node->type ? context->node->type
                                                                  : "GPU";
        uint64_t number = map_get(&counts, track->process, 0) + 1;

        map_put(&counts, track->process, 0, number);
        track->name = timeline_intern_format(reader->timeline, "%s %s %" PRIu64, type,
                                             context->is_hardware_queue ? "hardware queue" : "context", number);
    }
    map_free(&counts);
}

const struct etl_handler etl_context_handlers[] = {
    {"context selected", ETL_DXGKRNL, 23, 0, 0, read_selection},
    {"context selected", ETL_DXGKRNL, 436, 0, 0, read_selection},
    {"device start", ETL_DXGKRNL, 27, 0, 2, read_device},
    {"device stop", ETL_DXGKRNL, 28, 0, 2, NULL, survey_device},
    {"device rundown", ETL_DXGKRNL, 29, 0, 2, NULL, survey_device},
    {"context start", ETL_DXGKRNL, 30, 0, 0, read_context},
    {"context stop", ETL_DXGKRNL, 31, 0, 0, NULL, survey_context},
    {"context rundown", ETL_DXGKRNL, 32, 0, 0, NULL, survey_context},
    {"node", ETL_DXGKRNL, 250, 0, 0, NULL, survey_node},
    {"hardware queue start", ETL_DXGKRNL, 422, 0, 0, read_hardware_queue},
    {"hardware queue rundown", ETL_DXGKRNL, 424, 0, 0, NULL, read_hardware_queue},
    {0},
};
