/* Creations and allocations that failed: a span for each, and the process's list of them. */
#include "import/dxp/reader.h"

#include "base/text.h"

#define RESULT_OUT_OF_MEMORY ((int32_t)0x8007000e)
#define VK_OUT_OF_HOST_MEMORY (-1)
#define VK_OUT_OF_DEVICE_MEMORY (-2)

static const struct {
    int32_t result;
    const char *name;
} result_names[] = {
    {RESULT_OUT_OF_MEMORY, "E_OUTOFMEMORY"},
    {(int32_t)0x80070057, "E_INVALIDARG"},
    {(int32_t)0x80004001, "E_NOTIMPL"},
    {(int32_t)0x80004002, "E_NOINTERFACE"},
    {(int32_t)0x80004005, "E_FAIL"},
    {(int32_t)0x887a0001, "DXGI_ERROR_INVALID_CALL"},
    {(int32_t)0x887a0004, "DXGI_ERROR_UNSUPPORTED"},
    {(int32_t)0x887a0005, "DXGI_ERROR_DEVICE_REMOVED"},
    {VK_OUT_OF_HOST_MEMORY, "VK_ERROR_OUT_OF_HOST_MEMORY"},
    {VK_OUT_OF_DEVICE_MEMORY, "VK_ERROR_OUT_OF_DEVICE_MEMORY"},
    {-10, "VK_ERROR_TOO_MANY_OBJECTS"},
    {-1000072003, "VK_ERROR_INVALID_EXTERNAL_HANDLE"},
};

static uint32_t name_result(struct timeline *timeline, int32_t result, enum failure_source source)
{
    for (size_t i = 0; i < COUNT_OF(result_names); i++) {
        if (result_names[i].result == result)
            return timeline_intern(timeline, result_names[i].name);
    }
    return source == FAILURE_OF_VULKAN ? timeline_intern_format(timeline, "VkResult %d", result)
                                       : timeline_intern_format(timeline, "0x%08x", (unsigned)result);
}

static void add_failure(struct dxp_reader *reader, struct memory_failure failure, struct span span, uint64_t end)
{
    struct timeline *timeline = reader->timeline;

    failure.time = span.start;
    span.end = time_max(span.start, dxp_time(reader, end));
    span.kind = failure.source == FAILURE_OF_VULKAN ? SPAN_DRIVER_CALL : SPAN_CALL;
    span.name = timeline_intern_format(timeline, "Failed %s", timeline_text(timeline, failure.call));
    span.detail = timeline_intern_format(timeline, "%s%s%s%s%s", timeline_text(timeline, failure.result),
                                         failure.bytes ? ", " : "", failure.bytes ? text_bytes(failure.bytes).text : "",
                                         failure.place ? ", " : "", timeline_text(timeline, failure.place));
    timeline_add_span(timeline, span);
    array_add(&timeline_process(timeline, reader->process)->memory.failures, failure);
}

void dxp_read_failed_creation(struct dxp_reader *reader, const struct dxp_failed_creation *record, struct span span)
{
    static const char *const creators[DXP_CREATOR_COUNT] = {
#define X(number, method) [number] = #method,
        DXP_CREATORS(X)
#undef X
    };
    struct timeline *timeline = reader->timeline;

    if (!record->creator || record->creator >= DXP_CREATOR_COUNT)
        return;
    struct memory_failure failure = {.bytes = dxp_bytes(record->bytes),
                                     .call = timeline_intern(timeline, creators[record->creator]),
                                     .result = name_result(timeline, record->result, FAILURE_OF_DIRECT3D),
                                     .lacks_memory = record->result == RESULT_OUT_OF_MEMORY};
    if (record->heap_kind < HEAP_KINDS)
        failure.place = timeline_intern_format(timeline, "%s heap", heap_kind_name(record->heap_kind));
    add_failure(reader, failure, span, record->end);
}

void dxp_read_vulkan_failure(struct dxp_reader *reader, const struct dxp_vulkan_failure *record, struct span span)
{
    struct timeline *timeline = reader->timeline;
    struct memory_use *use = &timeline_process(timeline, reader->process)->memory;
    size_t refusal = map_put(&reader->memory.refusals, span.track, 0, record->result ? use->failures.count + 1 : 0);

    if (!record->result) {
        if (refusal && use->failures.items[refusal - 1].bytes == record->bytes)
            use->failures.items[refusal - 1].fell_back = true;
        return;
    }
    add_failure(
        reader,
        (struct memory_failure){
            .bytes = dxp_bytes(record->bytes),
            .call = timeline_intern(timeline, "vkAllocateMemory"),
            .result = name_result(timeline, record->result, FAILURE_OF_VULKAN),
            .place = timeline_intern(timeline, record->is_local ? "device-local memory" : "system memory"),
            .source = FAILURE_OF_VULKAN,
            .lacks_memory = record->result == VK_OUT_OF_HOST_MEMORY || record->result == VK_OUT_OF_DEVICE_MEMORY,
        },
        span, record->end);
}

static int compare_failures(const void *a, const void *b)
{
    return compare_i64(((const struct memory_failure *)a)->time, ((const struct memory_failure *)b)->time);
}

void dxp_finish_memory_failures(struct dxp_reader *reader)
{
    struct timeline *timeline = reader->timeline;
    struct memory_use *use = &timeline_process(timeline, reader->process)->memory;
    uint64_t seen[FAILURE_SOURCES] = {0}, all[FAILURE_SOURCES] = {0};

    array_sort(&use->failures, compare_failures);
    ARRAY_EACH (failure, &use->failures)
        seen[failure->source]++;
    ARRAY_EACH (totals, &reader->memory.totals)
        all[FAILURE_OF_DIRECT3D] = max_u64(all[FAILURE_OF_DIRECT3D], dxp_bytes(totals->failures));
    ARRAY_EACH (level, &reader->memory.vulkan)
        all[FAILURE_OF_VULKAN] = max_u64(all[FAILURE_OF_VULKAN], dxp_bytes(level->failures));
    for (enum failure_source source = 0; source < FAILURE_SOURCES; source++)
        use->unseen_failures[source] = all[source] - min_u64(all[source], seen[source]);

    /* Vulkan's count where there are none of Direct3D's, which they would repeat. */
    enum failure_source counted = seen[FAILURE_OF_DIRECT3D] ? FAILURE_OF_DIRECT3D : FAILURE_OF_VULKAN;
    const char *counter = counted == FAILURE_OF_DIRECT3D ? COUNTER_FAILED_CREATIONS : COUNTER_FAILED_ALLOCATIONS;
    double count = 0;
    if (use->failures.count)
        timeline_add_sample(timeline, reader->process, counter, "calls", (struct sample){timeline->start, 0});
    ARRAY_EACH (failure, &use->failures) {
        if (failure->source == counted)
            timeline_add_sample(timeline, reader->process, counter, "calls", (struct sample){failure->time, ++count});
    }
}
