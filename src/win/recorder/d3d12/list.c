#include "win/recorder/d3d12/list.h"

#include "win/recorder/d3d12/commands.h"
#include "win/recorder/d3d12/creation.h"
#include "win/recorder/d3d12/pipeline.h"
#include "win/recorder/d3d12/timed_calls.h"

#include <string.h>

#define EVENT_DATA_LIMIT 4096
#define METADATA_WIDE_TEXT 0
#define METADATA_TEXT 1

typedef ID3D12GraphicsCommandList4Vtbl list_vtable;

static bool has_lost_calls(struct list *list);

/* Programs give plain text with any size, even 0, since tools read it up to its zero. */
static size_t event_data_size(UINT metadata, const void *data, UINT size)
{
    if (!data)
        return 0;
    if (!size && metadata == METADATA_TEXT)
        return strnlen(data, EVENT_DATA_LIMIT);
    if (!size && metadata == METADATA_WIDE_TEXT)
        return wcsnlen(data, EVENT_DATA_LIMIT / sizeof(WCHAR)) * sizeof(WCHAR);
    return min_u64(size, EVENT_DATA_LIMIT);
}

void event_write(enum dxp_type type, enum dxp_event_kind kind, uint64_t object, uint32_t timestamp, UINT metadata,
                 const void *data, UINT size)
{
    struct dxp_event record = {{type, .arg = kind, .ticks = recorder_ticks()}, object, metadata, timestamp};

    recorder_write(&record.head, sizeof(record), data, event_data_size(metadata, data, size));
}

static bool is_recorded(const struct list *list)
{
    return list && list->recording.session && list->recording.session == recorder_session();
}

static void note_new_pipeline(struct list *list, uint64_t pipeline)
{
    list->stretches.has_new_pipeline = true;
    if (list->type == D3D12_COMMAND_LIST_TYPE_BUNDLE)
        list->recording.new_pipeline = pipeline;
    else if (is_recorded(list))
        event_write(DXP_LIST_EVENT, DXP_EVENT_NEW_PIPELINE, list->recording.id, DXP_NO_TIMESTAMP, 0, &pipeline,
                    sizeof(pipeline));
}

static void use_pipeline(struct list *list, const void *address)
{
    struct pipeline *pipeline = list && address ? object_at(address, OBJECT_PIPELINE) : NULL;

    if (list)
        stretches_set_pipeline(&list->stretches, address);
    if (pipeline) {
        list->recording.work.shader_sum += pipeline->key;
        top_keys_add(&list->recording.work.shaders, pipeline->key);
    }
    if (pipeline && !atomic_load_explicit(&pipeline->used, memory_order_relaxed) &&
        !atomic_exchange(&pipeline->used, true))
        note_new_pipeline(list, object_id(&pipeline->object));
}

static void write_tallies(struct list *list)
{
    for (unsigned kind = 0; kind < DXP_LIST_TALLIES; kind++) {
        if (is_recorded(list))
            tally_write(&list->tallies[kind], kind);
        else
            tally_clear(&list->tallies[kind]);
    }
}

static void begin_recording(struct list *list, const void *first_pipeline)
{
    uint32_t session = recorder_session();

    query_set_drop(list->recording.queries);
    list->can_time = query_can_time(list->pool, list->type, list->node_mask);
    list->recording = (struct list_recording){
        .session = session, .id = session ? recorder_new_object() : 0, .suspension = QUERY_NONE};
    stretches_begin(list);
    if (recorder_times_passes())
        list->recording.work.flags = DXP_LIST_DESCRIBED;
    use_pipeline(list, first_pipeline);
}

static void write_recording(struct list *list, uint64_t start, uint64_t end)
{
    struct dxp_list record = {{DXP_LIST, .ticks = start}, end, list->recording.id, object_id(&list->object)};

    memcpy(record.calls, list->recording.calls, sizeof(record.calls));
    recorder_write(&record.head, sizeof(record), &list->recording.work, sizeof(list->recording.work));
}

uint64_t list_submitted(struct list *list)
{
    if (list && (has_lost_calls(list) || !is_recorded(list))) {
        uint64_t now = recorder_ticks();

        list->recording.session = recorder_session();
        list->recording.id = recorder_new_object();
        list->recording.query_count = 0;
        list->recording.suspension = QUERY_NONE;
        write_recording(list, now, now);
    }
    return list ? list->recording.id : 0;
}

/* vkd3d-proton gathers copies and acceleration-structure builds, and a timestamp does not flush them, so their time
 * would go to the next pass. Any call to ResourceBarrier flushes the copies, and a UAV barrier the builds. */
static void flush_batches(struct list *list)
{
    static const D3D12_RESOURCE_BARRIER all_buffers = {D3D12_RESOURCE_BARRIER_TYPE_UAV};
    struct list_recording *recording = &list->recording;

    if (list->pool->batches_commands && (recording->has_builds || recording->ends_in_copy))
        ID3D12GraphicsCommandList_ResourceBarrier((ID3D12GraphicsCommandList *)list->object.address,
                                                  recording->has_builds ? 1 : 0, &all_buffers);
    recording->has_builds = false;
    recording->ends_in_copy = false;
}

static uint32_t stamp(struct list *list)
{
    struct list_recording *recording = &list->recording;
    uint32_t query = QUERY_NONE;

    if (recording->out_of_queries)
        return QUERY_NONE;
    flush_batches(list);
    if (!recording->queries)
        recording->queries = query_set_take(list->pool, list->type == D3D12_COMMAND_LIST_TYPE_COPY);
    if (recording->queries)
        query = query_set_stamp(recording->queries, list->object.address);
    recording->out_of_queries = query == QUERY_NONE;
    recording->query_count += query != QUERY_NONE;
    return query;
}

/* No query may come between a suspended render pass and its resumption, and any list may turn out to start with one.
 * So an event with no work before it shares the list's start. */
uint32_t list_timestamp(struct list *list)
{
    if (!list->can_time || !recorder_times_passes())
        return DXP_NO_TIMESTAMP;
    if (!list->recording.has_work)
        return TIMESTAMP_START;
    uint32_t query = list->recording.suspended ? list->recording.suspension : stamp(list);
    return query == QUERY_NONE ? DXP_NO_TIMESTAMP : TIMESTAMP_FIRST_EVENT + query;
}

static void add_event(struct list *list, enum dxp_event_kind kind, UINT metadata, const void *data, UINT size)
{
    if (!is_recorded(list) || recorder_gpu_times() == GPU_TIMES_INFERRED)
        return;
    list_note_command(list);
    struct timing own = timing_begin();
    uint32_t timestamp = kind == DXP_EVENT_MARK ? DXP_NO_TIMESTAMP : list_timestamp(list);
    if (kind != DXP_EVENT_MARK)
        stretches_pass_event(list, kind == DXP_EVENT_BEGIN, timestamp);
    event_write(DXP_LIST_EVENT, kind, list->recording.id, timestamp, metadata, data, size);
    timing_end(&own, DXP_METHOD_OWN_LIST);
}

HOOKED(list_vtable, BeginEvent, void, begin_event, void *self, UINT metadata, const void *data, UINT size)
{
    struct list *list = list_enter(self);

    add_event(list, DXP_EVENT_BEGIN, metadata, data, size);
    NEXT(begin_event)(self, metadata, data, size);
    list_leave(list);
}

HOOKED(list_vtable, EndEvent, void, end_event, void *self)
{
    struct list *list = list_enter(self);

    NEXT(end_event)(self);
    add_event(list, DXP_EVENT_END, 0, NULL, 0);
    list_leave(list);
}

HOOKED(list_vtable, SetMarker, void, set_marker, void *self, UINT metadata, const void *data, UINT size)
{
    struct list *list = list_enter(self);

    add_event(list, DXP_EVENT_MARK, metadata, data, size);
    NEXT(set_marker)(self, metadata, data, size);
    list_leave(list);
}

HOOKED(list_vtable, SetPipelineState, void, set_pipeline, void *self, void *pipeline)
{
    struct list *list = list_enter(self);

    use_pipeline(list, pipeline);
    TIMED(DXP_METHOD_SET_PIPELINE, NEXT(set_pipeline)(self, pipeline));
    list_leave(list);
}

HOOKED(list_vtable, SetPipelineState1, void, set_state_object, void *self, void *state_object)
{
    struct list *list = list_enter(self);

    use_pipeline(list, state_object);
    TIMED(DXP_METHOD_SET_PIPELINE, NEXT(set_state_object)(self, state_object));
    list_leave(list);
}

HOOKED(list_vtable, ClearState, void, clear_state, void *self, void *pipeline)
{
    struct list *list = list_enter(self);

    if (list)
        stretches_set_targets(list, &(struct target_handles){0});
    use_pipeline(list, pipeline);
    NEXT(clear_state)(self, pipeline);
    list_leave(list);
}

static void add_bundle_work(struct list_recording *recording, const struct list_recording *bundle)
{
    for (unsigned kind = 0; kind < DXP_LIST_TALLIES; kind++)
        recording->calls[kind] += bundle->calls[kind];
    for (unsigned kind = 0; kind < DXP_COMMANDS; kind++)
        recording->work.commands[kind] += bundle->work.commands[kind];
    recording->work.flags |= bundle->work.flags & DXP_LIST_INCOMPLETE;
    recording->work.shader_sum += bundle->work.shader_sum;
    top_keys_add_all(&recording->work.shaders, &bundle->work.shaders);
}

/* vkd3d-proton plays a bundle through the list's own vtable. */
HOOKED(list_vtable, ExecuteBundle, void, execute_bundle, void *self, void *address)
{
    struct list *list = list_enter(self), *bundle = address ? object_at(address, OBJECT_LIST) : NULL;

    if (!list) {
        NEXT(execute_bundle)(self, address);
        return;
    }
    if (bundle)
        add_bundle_work(&list->recording, &bundle->recording);
    else
        list->recording.work.flags |= DXP_LIST_INCOMPLETE;
    uint64_t pipeline = bundle ? __atomic_exchange_n(&bundle->recording.new_pipeline, 0, __ATOMIC_RELAXED) : 0;
    if (pipeline)
        note_new_pipeline(list, pipeline);
    if (bundle && bundle->type == D3D12_COMMAND_LIST_TYPE_BUNDLE && list->type != D3D12_COMMAND_LIST_TYPE_BUNDLE)
        stretches_add_bundle(list, &bundle->stretches);
    list_note_work(list);
    TIMED(DXP_METHOD_BUNDLE, NEXT(execute_bundle)(self, address));
    list_leave(list);
}

HOOKED(list_vtable, OMSetRenderTargets, void, set_targets, void *self, UINT count,
       const D3D12_CPU_DESCRIPTOR_HANDLE *colors, BOOL is_range, const D3D12_CPU_DESCRIPTOR_HANDLE *depth)
{
    struct list *list = list_enter(self);

    if (list) {
        struct target_handles handles = {0};

        for (UINT i = 0; colors && i < min_u64(count, D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT); i++)
            handles.items[handles.count++] = is_range ? colors->ptr + (SIZE_T)i * list->view_size : colors[i].ptr;
        if (depth)
            handles.items[handles.count++] = depth->ptr;
        stretches_set_targets(list, &handles);
    }
    NEXT(set_targets)(self, count, colors, is_range, depth);
    list_leave(list);
}

static void add_pass_target(struct list *list, struct target_handles *handles, D3D12_CPU_DESCRIPTOR_HANDLE view,
                            bool clears)
{
    handles->items[handles->count++] = view.ptr;
    list->recording.work.commands[DXP_COMMAND_CLEAR] += clears;
    if (clears)
        stretches_add_clear(list, view.ptr);
}

static void set_pass_targets(struct list *list, UINT count, const D3D12_RENDER_PASS_RENDER_TARGET_DESC *colors,
                             const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC *depth, bool resumes)
{
    const D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE clear = D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR;
    struct target_handles handles = {0};

    for (UINT i = 0; colors && i < min_u64(count, D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT); i++)
        add_pass_target(list, &handles, colors[i].cpuDescriptor, !resumes && colors[i].BeginningAccess.Type == clear);
    if (depth)
        add_pass_target(list, &handles, depth->cpuDescriptor, !resumes && depth->DepthBeginningAccess.Type == clear);
    stretches_set_targets(list, &handles);
}

HOOKED(list_vtable, BeginRenderPass, void, begin_render_pass, void *self, UINT count, const void *targets,
       const void *depth, D3D12_RENDER_PASS_FLAGS flags)
{
    struct list *list = list_enter(self);

    if (list) {
        /* The next timestamp may be inside the pass, where no barrier is legal. */
        if (is_recorded(list) && list->can_time && recorder_times_passes())
            TIMED(DXP_METHOD_OWN_LIST, flush_batches(list));
        set_pass_targets(list, count, targets, depth, flags & D3D12_RENDER_PASS_FLAG_RESUMING_PASS);
        list_note_work(list);
        list->recording.suspended = false;
        list->recording.will_suspend = flags & D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS;
    }
    TIMED(DXP_METHOD_RENDER_PASS, NEXT(begin_render_pass)(self, count, targets, depth, flags));
    list_leave(list);
}

/* A timestamp is legal inside a pass, so this is the last place for one until the pass is resumed. */
HOOKED(list_vtable, EndRenderPass, void, end_render_pass, void *self)
{
    struct list *list = list_enter(self);

    if (list && list->recording.will_suspend) {
        bool timed = is_recorded(list) && list->can_time && recorder_gpu_times() != GPU_TIMES_OFF;

        TIMED(DXP_METHOD_OWN_LIST, list->recording.suspension = timed ? stamp(list) : QUERY_NONE);
        list->recording.suspended = true;
    }
    TIMED(DXP_METHOD_RENDER_PASS, NEXT(end_render_pass)(self));
    list_leave(list);
}

HOOKED(list_vtable, Close, HRESULT, close_list, void *self)
{
    struct list *list = list_enter(self);

    if (!list)
        return NEXT(close_list)(self);
    list_note_command(list);
    struct timing timing = timing_begin();
    thread_flush(thread_get());
    stretches_close(list);
    if (watch_look(&list->watch)) {
        list->recording.work.flags |= DXP_LIST_INCOMPLETE;
        if (is_recorded(list))
            watch_note_losses(&list->watch);
    }
    timing_lap(&timing, DXP_METHOD_OWN_LIST);
    HRESULT result = NEXT(close_list)(self);
    timing_lap(&timing, DXP_METHOD_CLOSE);
    uint64_t end = timing.thread ? timing.start : recorder_ticks();
    watch_restore(&list->watch);
    list->recording.is_closed = true;
    for (unsigned kind = 0; kind < DXP_LIST_TALLIES; kind++)
        list->recording.calls[kind] += list->tallies[kind].calls;
    if (FAILED(result))
        failure_write(DXP_FAILURE_CLOSE);
    else if (is_recorded(list))
        write_recording(list, list->recording.start, end);
    write_tallies(list);
    timing_end(&timing, DXP_METHOD_OWN_RESET);
    list_leave(list);
    return result;
}

HOOKED(list_vtable, Reset, HRESULT, reset_list, void *self, void *allocator, void *pipeline)
{
    struct list *list = list_enter(self);

    if (!list)
        return NEXT(reset_list)(self, allocator, pipeline);
    struct timing timing = timing_begin();
    thread_flush(thread_get());
    watch_look(&list->watch);
    timing_lap(&timing, DXP_METHOD_OWN_RESET);
    HRESULT result = NEXT(reset_list)(self, allocator, pipeline);
    timing_lap(&timing, DXP_METHOD_RESET_LIST);
    watch_restore(&list->watch);
    if (SUCCEEDED(result))
        begin_recording(list, pipeline);
    timing_end(&timing, DXP_METHOD_OWN_RESET);
    list_leave(list);
    return result;
}

/* Where Close or Reset itself was taken, only the submission shows it. Then what the list holds is unknown. */
static bool has_lost_calls(struct list *list)
{
    if (!watch_look(&list->watch))
        return false;
    bool is_lost = !list->recording.is_closed || !entry_at(*hook_slot(&reset_list_hook, list->object.address));
    if (is_lost) {
        watch_note_losses(&list->watch);
        write_tallies(list);
        memset(list->recording.calls, 0, sizeof(list->recording.calls));
        list->recording.work.flags |= DXP_LIST_INCOMPLETE;
    }
    watch_restore(&list->watch);
    return is_lost;
}

static void install_hooks(struct list *list, void *self)
{
    static const struct hook_entry entries[] = {
        {&close_list_hook, &IID_ID3D12GraphicsCommandList, "lists"},
        {&reset_list_hook, &IID_ID3D12GraphicsCommandList, "lists"},
        {&begin_event_hook, &IID_ID3D12GraphicsCommandList, "passes"},
        {&end_event_hook, &IID_ID3D12GraphicsCommandList, "passes"},
        {&set_marker_hook, &IID_ID3D12GraphicsCommandList, "markers"},
        {&set_pipeline_hook, &IID_ID3D12GraphicsCommandList, "passes"},
        {&set_targets_hook, &IID_ID3D12GraphicsCommandList, "passes"},
        {&clear_state_hook, &IID_ID3D12GraphicsCommandList, "passes"},
        {&execute_bundle_hook, &IID_ID3D12GraphicsCommandList, "draws"},
        {&set_state_object_hook, &IID_ID3D12GraphicsCommandList4, "passes"},
        {&begin_render_pass_hook, &IID_ID3D12GraphicsCommandList4, "passes"},
        {&end_render_pass_hook, &IID_ID3D12GraphicsCommandList4, "passes"},
    };

    watch_add(&list->watch, self, entries, COUNT_OF(entries));
    watch_add(&list->watch, self, object_name_hooks, COUNT_OF(object_name_hooks));
    watch_add(&list->watch, self, &list_release_hook, 1);
    commands_install(&list->watch, self);
}

static void list_ended(struct object *object)
{
    struct list *list = (struct list *)object;

    query_set_drop(list->recording.queries);
    query_pool_leave(list->pool);
}

void list_attach(struct query_pool *pool, void *created, UINT node_mask, bool is_open, void *first_pipeline)
{
    ID3D12GraphicsCommandList *self = com_query(created, &IID_ID3D12GraphicsCommandList);
    struct list *list = self ? object_new(sizeof(*list), OBJECT_LIST, self, list_ended) : NULL;

    if (list) {
        list->pool = pool;
        list->type = ID3D12GraphicsCommandList_GetType(self);
        list->node_mask = node_mask;
        list->view_size = ID3D12Device_GetDescriptorHandleIncrementSize(pool->device, D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
        for (unsigned kind = 0; kind < DXP_LIST_TALLIES; kind++)
            list->tallies[kind] = tally_new();
        query_pool_join(pool);
        if (is_open)
            begin_recording(list, first_pipeline);
        if (object_attach(&list->object))
            install_hooks(list, self);
    }
    com_release(self);
}
