/* Windows' .etl traces: hands each record to the file that knows its meaning, or makes a marker of it. */
#include "decode/etw/schemas.h"
#include "import/etl/reader.h"
#include "import/notes.h"

#define GROUP_PROCESS 3
#define GROUP_THREAD 5
#define GROUP_PERF_INFO 15
#define GROUP_IMAGE 20
#define GROUP_STACK_WALK 24
#define OPCODE_EVENT_INFO 32
#define OPCODE_MAP_INFO 33
#define ID_MANIFEST_CHUNK 0xfffe   /* an EventSource's description of itself */
#define TOO_SHORT (UINT16_MAX + 1) /* in place of a version */

#define SCHEMAS_LIMIT (32 * MIB)
#define INTERVAL_LIMIT 100000
#define OBJECT_LIMIT 2000000 /* threads, adapters, devices, contexts, nodes and fences */

/* One event can list thousands of fences. Real ones list one or a few. */
#define FENCE_USES_PER_SPAN 2
#define FENCE_USES_ADVANCE 2000000

/* A GUID's two halves as they load from memory. */
#define GUID(a, b, c, d)                                                      \
    {                                                                         \
        (uint64_t)(c) << 48 | (uint64_t)(b) << 32 | (a), __builtin_bswap64(d) \
    }

/* In the order of enum etl_provider. */
static const struct known_provider {
    uint64_t guid[2];
    enum etl_provider provider;
    const char *name;
} known_providers[] = {
    {GUID(0x802ec45a, 0x1e99, 0x4b83, 0x992087c98277ba9d), ETL_DXGKRNL, "Microsoft-Windows-DxgKrnl"},
    {GUID(0xca11c036, 0x0102, 0x4a2d, 0xa6adf03cfed5d3c9), ETL_DXGI, "Microsoft-Windows-DXGI"},
    {GUID(0x783aca0a, 0x790e, 0x4d7f, 0x8451aa850511c6b9), ETL_D3D9, "Microsoft-Windows-D3D9"},
    {GUID(0x5d8087dd, 0x3a9b, 0x4f56, 0x90df49196cdc4f11), ETL_D3D12, "Microsoft-Windows-Direct3D12"},
    {GUID(0x22fb2cd6, 0x0e7b, 0x422b, 0xa0c72fad1fd0e716), ETL_KERNEL_PROCESS, "Microsoft-Windows-Kernel-Process"},
    {GUID(0x3d6fa8d0, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c), ETL_PROCESS, "kernel process"},
    {GUID(0x3d6fa8d1, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c), ETL_THREAD, "kernel thread"},
    {GUID(0xce1dbfb4, 0x137e, 0x4da6, 0x87b03f59aa102cbc), ETL_PERF_INFO, "kernel profile"},
    {GUID(0x2cb15d1d, 0x5fc1, 0x11d2, 0xabe100a0c911f518), ETL_IMAGE, "kernel image"},
    {GUID(0xdef2fe46, 0x7bd6, 0x4b80, 0xbd94f57fe20d0ce3), ETL_STACK_WALK, "kernel stack"},
    {GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff839482e37671), ETL_SCHEMAS, "schema"},
    {GUID(0x9e9bba3c, 0x2e38, 0x40cb, 0x99f49e8281425164), ETL_SYSTEM, "Microsoft-Windows-Dwm-Core"},
    {GUID(0x8c416c79, 0xd49b, 0x4f01, 0xa467e56d3aa8234c), ETL_SYSTEM, "Microsoft-Windows-Win32k"},
    {GUID(0xdb6f6ddb, 0xac77, 0x4e88, 0x8253819df9bbf140), ETL_SYSTEM, "Microsoft-Windows-Direct3D11"},
};

/* Windows 7 logs each kind of graphics event under a class of its own. This is that of queue packets. */
static const uint64_t old_packet_class[2] = GUID(0x295e0d8e, 0x51ec, 0x43b8, 0x9cc69f79331d27d6);

static bool is_guid(const uint8_t *guid, const uint64_t halves[2])
{
    return load_u64(guid) == halves[0] && load_u64(guid + sizeof(uint64_t)) == halves[1];
}

static const struct known_provider *find_known(const uint8_t *guid)
{
    for (size_t i = 0; i < COUNT_OF(known_providers); i++) {
        if (is_guid(guid, known_providers[i].guid))
            return &known_providers[i];
    }
    return NULL;
}

static enum etl_provider provider_of(const struct etl_record *record)
{
    if (record->guid) {
        const struct known_provider *known = find_known(record->guid);
        return known ? known->provider : ETL_OTHER;
    }
    if (record->form != ETL_FORM_KERNEL)
        return ETL_SYSTEM;
    switch (record->group) {
    case GROUP_PROCESS:
        return ETL_PROCESS;
    case GROUP_THREAD:
        return ETL_THREAD;
    case GROUP_PERF_INFO:
        return ETL_PERF_INFO;
    case GROUP_IMAGE:
        return ETL_IMAGE;
    case GROUP_STACK_WALK:
        return ETL_STACK_WALK;
    default:
        return ETL_SYSTEM;
    }
}

static const struct etl_handler *handler_of(const struct etl_reader *reader, enum etl_provider provider,
                                            const struct etl_record *record)
{
    return provider < ETL_SYSTEM && record->id < ETL_ID_LIMIT ? reader->handlers[provider][record->id] : NULL;
}

/* Events of Windows' graphics stack, and classic ones, are markers only for one who names their provider. */
static bool is_marker(const struct etl_reader *reader, enum etl_provider provider, const struct etl_record *record)
{
    if (provider == ETL_OTHER && record->form == ETL_FORM_EVENT)
        return record->id != ID_MANIFEST_CHUNK;
    if (!record->guid || !markers_filters(&reader->markers))
        return false;

    const struct known_provider *known = find_known(record->guid);
    return markers_wants(&reader->markers, known ? known->name : "", record->guid);
}

static void count_unread(struct etl_reader *reader, const struct etl_handler *handler, uint32_t version)
{
    uint64_t key = (uint64_t)handler->provider * ETL_ID_LIMIT + handler->id;

    map_put(&reader->unread, key, version, map_get(&reader->unread, key, version) + 1);
}

static void run_handler(struct etl_reader *reader, const struct etl_handler *handler, etl_read *read,
                        struct etl_record *record)
{
    read(reader, record);
    if (!etl_is_whole(record))
        count_unread(reader, handler, TOO_SHORT);
}

static bool survey_record(void *user, struct etl_record *record)
{
    struct etl_reader *reader = user;
    enum etl_provider provider = provider_of(record);
    const struct etl_handler *handler = handler_of(reader, provider, record);

    if (!handler) {
        reader->old_graphics += record->form == ETL_FORM_CLASSIC && is_guid(record->guid, old_packet_class);
        return is_marker(reader, provider, record);
    }
    if (record->version < handler->oldest || record->version > handler->newest) {
        count_unread(reader, handler, record->version);
        return false;
    }
    if (handler->survey)
        run_handler(reader, handler, handler->survey, record);
    return handler->read && (!handler->wants || handler->wants(record));
}

/* Whether it tells what there is, such as a thread or a context, which outlasts the moment. */
static bool is_description(const struct etl_handler *handler)
{
    static const struct etl_handler *const lists[] = {etl_context_handlers, etl_name_handlers};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct etl_handler *listed = lists[i]; listed->name; listed++) {
            if (listed == handler)
                return true;
        }
    }
    return false;
}

static void read_record(void *user, struct etl_record *record, int64_t time)
{
    struct etl_reader *reader = user;
    const struct etl_handler *handler = handler_of(reader, provider_of(record), record);

    reader->now = time;
    if (import_skips(reader->file.import, time) && !is_description(handler))
        return;
    if (handler && handler->read) {
        run_handler(reader, handler, handler->read, record);
    } else if (record->guid) {
        struct etw_event event = etl_record_event(record);
        markers_add_etw(&reader->markers, reader->file.import->schemas, &event,
                        etl_thread_track(reader, etl_thread_of(reader, record)), time);
    }
}

static bool check_limits(void *user)
{
    const struct etl_reader *reader = user;
    struct import *import = reader->file.import;
    uint64_t objects = reader->threads.count + reader->gpu.adapters.count + reader->gpu.device_adapters.count +
                       reader->gpu.device_pids.count + reader->gpu.contexts.count + reader->gpu.all_nodes.count +
                       reader->fences.names.count + reader->fences.reached.count;
    uint64_t fence_uses = reader->fences.signals.count + reader->fences.requests.count + reader->fences.waits.count +
                          reader->fences.waiters.count;
    uint64_t usual_uses = min_u64(fence_uses, (uint64_t)reader->timeline->spans.count * FENCE_USES_PER_SPAN);

    return import_require_at_most(import, objects, OBJECT_LIMIT, "threads, contexts and fences") &&
           import_require_at_most(import, fence_uses - usual_uses, FENCE_USES_ADVANCE,
                                  "further fences in its waits and signals") &&
           import_require_at_most(import, reader->samples.count ? reader->images.events_seen : 0, ETL_IMAGE_EVENT_LIMIT,
                                  "loads and unloads of images") &&
           import_require_at_most(import, reader->samples.intervals.count, INTERVAL_LIMIT, "sampling intervals") &&
           import_is_within_limits(import);
}

static void survey_event_info(struct etl_reader *reader, struct etl_record *record)
{
    size_t size = cursor_left(&record->payload);

    if (size && (reader->schemas_size += size) <= SCHEMAS_LIMIT) {
        buffer_add_u32(&reader->schemas, size);
        buffer_add(&reader->schemas, cursor_bytes(&record->payload, size), size);
    }
}

static void survey_map_info(struct etl_reader *reader, struct etl_record *record)
{
    if ((reader->schemas_size += cursor_left(&record->payload)) <= SCHEMAS_LIMIT)
        reader->damaged_schemas += !etw_schemas_add_map_info(reader->file.import->schemas, record->payload);
}

static const struct etl_handler schema_handlers[] = {
    {"an event's layout", ETL_SCHEMAS, OPCODE_EVENT_INFO, 0, UINT8_MAX, NULL, survey_event_info},
    {"names of values", ETL_SCHEMAS, OPCODE_MAP_INFO, 0, UINT8_MAX, NULL, survey_map_info},
    {0},
};

static void add_schemas(struct etl_reader *reader)
{
    struct etw_schemas *schemas = reader->file.import->schemas;
    struct cursor in = cursor_over(reader->schemas.items, reader->schemas.count);

    while (cursor_left(&in))
        reader->damaged_schemas += !etw_schemas_add_event_info(schemas, cursor_take(&in, cursor_u32(&in)));
    if (reader->damaged_schemas)
        import_note(reader->timeline, IMPORT_DAMAGED_SCHEMAS, field_count(reader->damaged_schemas));
    if (reader->schemas_size > SCHEMAS_LIMIT)
        import_note(reader->timeline, IMPORT_TOO_MANY_SCHEMAS, field_count(SCHEMAS_LIMIT / MIB));
    for (size_t i = 0; markers_filters(&reader->markers) && i < COUNT_OF(known_providers); i++)
        etw_schemas_add_provider(schemas, (const uint8_t *)known_providers[i].guid, known_providers[i].name);
}

static void note_unread(struct etl_reader *reader)
{
    for (size_t i = 0; i < reader->unread.capacity; i++) {
        const struct map_entry *entry = &reader->unread.entries[i];
        if (!entry->value)
            continue;

        const struct etl_handler *handler =
            reader->handlers[entry->key[0] / ETL_ID_LIMIT][entry->key[0] % ETL_ID_LIMIT];
        struct field provider = field_text(known_providers[handler->provider].name);
        if (entry->key[1] == TOO_SHORT)
            import_note(reader->timeline, IMPORT_SHORT_EVENT, provider, field_id(handler->id),
                        field_text(handler->name), field_count(entry->value));
        else
            import_note(reader->timeline, IMPORT_UNKNOWN_VERSION, provider, field_id(handler->id),
                        field_text(handler->name), field_id(entry->key[1]), field_count(entry->value));
    }
    if (reader->old_graphics)
        import_note(reader->timeline, IMPORT_WINDOWS_7);
}

static void add_handlers(struct etl_reader *reader)
{
    static const struct etl_handler *const lists[] = {
        etl_context_handlers, etl_packet_handlers,  etl_fence_handlers, etl_present_handlers,
        etl_display_handlers, etl_runtime_handlers, etl_name_handlers,  etl_schedule_handlers,
        etl_image_handlers,   etl_sample_handlers,  schema_handlers,
    };

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct etl_handler *handler = lists[i]; handler->name; handler++)
            reader->handlers[handler->provider][handler->id] = handler;
    }
}

static void free_reader(struct etl_reader *reader)
{
    struct map *maps[] = {
        &reader->unread,
        &reader->names,
        &reader->threads,
        &reader->tid_holders,
        &reader->calls,
        &reader->gpu.adapters,
        &reader->gpu.device_adapters,
        &reader->gpu.device_pids,
        &reader->gpu.contexts,
        &reader->gpu.nodes,
        &reader->packets.open,
        &reader->packets.by_address,
        &reader->packets.by_progress,
        &reader->packets.work,
        &reader->fences.waiters,
        &reader->fences.reached,
        &reader->fences.names,
        &reader->display.unclaimed,
        &reader->display.newest,
        &reader->display.tokens,
        &reader->display.flips,
        &reader->display.windowed,
        &reader->display.composed,
        &reader->display.frames,
        &reader->schedule.running,
        &reader->samples.key_ids,
    };

    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    array_free(&reader->text);
    array_free(&reader->schemas);
    array_free(&reader->gpu.used);
    array_free(&reader->gpu.all_nodes);
    array_free(&reader->fences.signals);
    array_free(&reader->fences.requests);
    array_free(&reader->fences.waits);
    array_free(&reader->display.taken);
    array_free(&reader->samples.intervals);
    array_free(&reader->samples.keys);
    etl_images_free(&reader->images);
    arena_free(&reader->arena);
    etl_file_free(&reader->file);
    free(reader);
}

static bool read_etl(struct import *import)
{
    struct etl_reader *reader = xcalloc(1, sizeof(*reader));

    reader->timeline = import->timeline;
    reader->markers = markers_for(import);
    reader->file = (struct etl_file){import, {reader, survey_record, read_record, check_limits}};
    add_handlers(reader);

    bool ok = etl_file_survey(&reader->file);
    if (ok) {
        add_schemas(reader);
        etl_samples_prepare(reader);
        reader->markers.compression = reader->file.records_size / max_u64(reader->file.records_stored, 1);
        ok = etl_file_merge(&reader->file);
    }
    markers_finish(&reader->markers, import->timeline->end);
    if (ok) {
        etl_packets_finish(reader);
        etl_fences_finish(reader);
        etl_contexts_finish(reader);
        etl_schedule_finish(reader);
        etl_samples_finish(reader);
        note_unread(reader);
    }
    free_reader(reader);
    return ok;
}

const struct importer etl_importer = {.recognises_bytes = etl_file_recognises, .read = read_etl};
