#include "win/recorder/d3d12/stretch.h"

#include "win/recorder/d3d12/list.h"
#include "win/recorder/d3d12/pipeline.h"
#include "win/recorder/d3d12/timing.h"
#include "win/recorder/d3d12/views.h"

#include <string.h>

static bool is_bundle(const struct list *list)
{
    return list->type == D3D12_COMMAND_LIST_TYPE_BUNDLE;
}

static bool is_draw(unsigned kind)
{
    return kind == DXP_WORK_GEOMETRY || kind == DXP_WORK_SCREEN;
}

/* A bundle may be executed in a later recording. */
void stretches_begin(struct list *list)
{
    list->stretches = (struct stretches){.is_watched = recorder_times_passes() &&
                                                       (is_bundle(list) || (list->can_time && list->recording.session)),
                                         .boundary = TIMESTAMP_START};
}

static void count_calls(struct stretches *stretches, uint32_t calls)
{
    stretches->open.calls += calls;
    if (stretches->last_use < DXP_USE_LIMIT)
        stretches->uses[stretches->last_use].calls += calls;
}

static void count_repeats(struct stretches *stretches)
{
    if (stretches->open.head.arg)
        count_calls(stretches, stretches->repeats);
    stretches->repeats = 0;
    stretches->repeated = WORK_NONE;
}

/* Starts on a command. False if it belongs to no stretch: what an event encloses is a pass already. */
static bool takes_work(struct stretches *stretches)
{
    count_repeats(stretches);
    return stretches->is_watched && (!stretches->event_depth || recorder_times_pipelines());
}

static void write_further(struct list *list)
{
    struct stretches *stretches = &list->stretches;

    if (stretches->further_count && list->recording.session == recorder_session()) {
        struct dxp_stretch record = {.head = {DXP_STRETCH, .arg = DXP_WORK_GEOMETRY, .ticks = recorder_ticks()},
                                     .recording = list->recording.id,
                                     .start = DXP_NO_TIMESTAMP,
                                     .end = DXP_NO_TIMESTAMP,
                                     .use_count = stretches->further_count,
                                     .flags = DXP_STRETCH_ONLY_PIPELINES};
        recorder_write(&record.head, sizeof(record), stretches->further, record.use_count * sizeof(struct dxp_use));
    }
    stretches->further_count = 0;
}

/* NULL stands for pipelines that are not known. */
static void add_further(struct list *list, const void *address)
{
    struct stretches *stretches = &list->stretches;

    for (uint32_t i = 0; i < stretches->further_count; i++) {
        if (stretches->further_pipelines[i] == address)
            return;
    }
    if (stretches->further_count == DXP_USE_LIMIT)
        write_further(list);
    stretches->further_pipelines[stretches->further_count] = address;
    stretches->further[stretches->further_count++] = (struct dxp_use){pipeline_id(object_at(address, OBJECT_PIPELINE))};
}

static void end_stretch(struct list *list, uint32_t timestamp)
{
    struct stretches *stretches = &list->stretches;
    struct dxp_stretch *record = &stretches->open;
    char tail[sizeof(stretches->targets.items) + sizeof(stretches->uses)];

    write_further(list);
    stretches->boundary = timestamp;
    if (record->head.arg && list->recording.session == recorder_session()) {
        record->head.ticks = recorder_ticks();
        record->end = timestamp;
        record->target_count = record->flags & DXP_STRETCH_CONTINUES ? 0 : stretches->targets.count;

        size_t targets_size = record->target_count * sizeof(struct dxp_target);
        size_t uses_size = record->use_count * sizeof(struct dxp_use);
        memcpy(tail, stretches->targets.items, targets_size);
        memcpy(tail + targets_size, stretches->uses, uses_size);
        recorder_write(&record->head, sizeof(*record), tail, targets_size + uses_size);
    }
    record->head.arg = WORK_NONE;
}

static void begin_stretch(struct list *list, enum dxp_work_kind kind, uint16_t flags)
{
    struct stretches *stretches = &list->stretches;

    if (stretches->open.head.arg)
        TIMED(DXP_METHOD_OWN_LIST, end_stretch(list, list_timestamp(list)));
    stretches->open =
        (struct dxp_stretch){{DXP_STRETCH, .arg = kind}, list->recording.id, stretches->boundary, .flags = flags};
    stretches->targets.count = 0;
    stretches->last_use = DXP_USE_LIMIT;
    stretches->last_pipeline = NULL;
}

static void use_pipeline(struct stretches *stretches, const void *address, struct pipeline *pipeline)
{
    uint32_t place = 0;

    while (place < stretches->open.use_count && stretches->used_pipelines[place] != address)
        place++;
    if (place == stretches->open.use_count && place < DXP_USE_LIMIT) {
        stretches->used_pipelines[place] = address;
        stretches->uses[stretches->open.use_count++] = (struct dxp_use){pipeline_id(pipeline)};
    }
    stretches->last_use = place;
    stretches->last_pipeline = address;
}

static bool has_depth(const struct target_set *targets)
{
    return targets->count && targets->items[targets->count - 1].flags & DXP_TARGET_DEPTH;
}

static bool keeps_targets(const struct stretches *stretches)
{
    return stretches->bound.count == stretches->targets.count &&
           !memcmp(stretches->bound.items, stretches->targets.items,
                   stretches->bound.count * sizeof(struct dxp_target));
}

/* Sprites and text are quads too, but they have depth, or follow other geometry with no barrier between. */
static enum dxp_work_kind kind_of(const struct stretches *stretches, unsigned work, const struct pipeline *pipeline)
{
    bool is_among_geometry = stretches->open.head.arg == DXP_WORK_GEOMETRY && !stretches->follows_barrier;

    switch (work) {
    case WORK_TRIANGLE:
        return pipeline && pipeline->writes_depth && has_depth(&stretches->bound) ? DXP_WORK_GEOMETRY : DXP_WORK_SCREEN;
    case WORK_QUAD:
        return has_depth(&stretches->bound) || (is_among_geometry && keeps_targets(stretches)) ? DXP_WORK_GEOMETRY
                                                                                               : DXP_WORK_SCREEN;
    case WORK_INDIRECT:
        return pipeline ? pipeline->work : DXP_WORK_GEOMETRY;
    default:
        return work;
    }
}

/* Begins a stretch, unless the open one can take this work. */
static void cut_for(struct list *list, enum dxp_work_kind kind, const void *pipeline)
{
    struct stretches *stretches = &list->stretches;
    bool keeps_pipeline = stretches->last_pipeline == pipeline, per_pipeline = recorder_times_pipelines();
    bool continues = stretches->open.head.arg == kind && (keeps_pipeline || kind == DXP_WORK_GEOMETRY) &&
                     (!is_draw(kind) || keeps_targets(stretches));

    if (continues && (keeps_pipeline || !per_pipeline))
        return;
    begin_stretch(list, kind, (continues ? DXP_STRETCH_CONTINUES : 0) | (per_pipeline ? DXP_STRETCH_PER_PIPELINE : 0));
    if (is_draw(kind))
        stretches->targets = stretches->bound;
}

static void add_calls(struct list *list, const void *address, struct pipeline *pipeline, uint32_t calls)
{
    struct stretches *stretches = &list->stretches;

    use_pipeline(stretches, address, pipeline);
    if (stretches->last_use == DXP_USE_LIMIT && !is_bundle(list))
        add_further(list, address);
    count_calls(stretches, calls);
    if (pipeline && pipeline->writes_depth && has_depth(&stretches->targets))
        stretches->open.flags |= DXP_STRETCH_WRITES_DEPTH;
    if (stretches->has_new_pipeline)
        stretches->open.flags |= DXP_STRETCH_NEW_PIPELINE;
    stretches->follows_barrier = false;
}

/* A bundle holds no timestamp, and has no targets of its own. Its stretch keeps the command if all are alike. */
static void add_to_bundle(struct list *list, unsigned work)
{
    struct stretches *stretches = &list->stretches;
    uint32_t kind = stretches->open.head.arg;
    bool is_alike = kind == work && (stretches->last_pipeline == stretches->pipeline || work == DXP_WORK_DISPATCH);

    stretches->open.head.arg = !kind || is_alike ? work : DXP_WORK_GEOMETRY;
}

void stretches_add(struct list *list, unsigned work)
{
    struct stretches *stretches = &list->stretches;
    const void *address = work == DXP_WORK_GRAPH ? NULL : stretches->pipeline;

    if (takes_work(stretches)) {
        struct pipeline *pipeline = object_at(address, OBJECT_PIPELINE);

        if (is_bundle(list))
            add_to_bundle(list, work);
        else
            cut_for(list, kind_of(stretches, work, pipeline), address);
        add_calls(list, address, pipeline, 1);
    } else if (stretches->is_watched) {
        add_further(list, address);
    }
    stretches->has_new_pipeline = false;
    stretches->repeated = work;
}

/* The pipeline that a bundle leaves set stays set in the list. */
void stretches_add_bundle(struct list *list, const struct stretches *bundle)
{
    struct stretches *stretches = &list->stretches;
    uint32_t unlisted = bundle->open.calls;

    for (uint32_t i = 0; i < bundle->open.use_count; i++)
        unlisted -= bundle->uses[i].calls;
    if (!takes_work(stretches)) {
        for (uint32_t i = 0; stretches->is_watched && i < bundle->open.use_count; i++)
            add_further(list, bundle->used_pipelines[i]);
    } else if (bundle->open.head.arg) {
        const void *first = bundle->used_pipelines[0];

        /* Several pipelines must not be timed as one of them. */
        if (bundle->open.use_count > 1 && recorder_times_pipelines())
            stretches->last_pipeline = NULL;
        cut_for(list, kind_of(stretches, bundle->open.head.arg, object_at(first, OBJECT_PIPELINE)), first);
        for (uint32_t i = 0; i < bundle->open.use_count; i++) {
            const void *address = bundle->used_pipelines[i];

            add_calls(list, address, object_at(address, OBJECT_PIPELINE), bundle->uses[i].calls);
        }
        stretches->open.calls += unlisted;
        if (bundle->open.use_count > 1)
            stretches->last_pipeline = NULL;
    }
    if (unlisted && stretches->is_watched && !is_bundle(list))
        add_further(list, NULL);
    stretches->has_new_pipeline = false;
    if (bundle->pipeline)
        stretches->pipeline = bundle->pipeline;
}

void stretches_set_targets(struct list *list, const struct target_handles *handles)
{
    struct target_set *bound = &list->stretches.bound;

    if (!recorder_times_passes() || is_bundle(list))
        return;
    list->stretches.repeated = WORK_NONE;
    bound->count = 0;
    for (uint32_t i = 0; i < handles->count; i++)
        bound->count += views_find(handles->items[i], &bound->items[bound->count]);
    for (uint32_t i = 0; i < bound->count; i++)
        top_keys_add(&list->recording.work.targets, size_key(bound->items[i].width, bound->items[i].height));
}

/* `target` may be NULL. */
static void add_plain(struct list *list, enum dxp_work_kind kind, const struct dxp_target *target)
{
    struct stretches *stretches = &list->stretches;
    struct target_set *targets = &stretches->targets;

    if (stretches->open.head.arg != kind)
        begin_stretch(list, kind, 0);
    if (target && targets->count < (kind == DXP_WORK_CLEAR ? DXP_TARGET_LIMIT : 1))
        targets->items[targets->count++] = *target;
    stretches->open.calls++;
}

void stretches_add_clear(struct list *list, SIZE_T handle)
{
    struct dxp_target target;

    if (takes_work(&list->stretches) && !is_bundle(list))
        add_plain(list, DXP_WORK_CLEAR, views_find(handle, &target) ? &target : NULL);
}

void stretches_add_transfer(struct list *list, enum dxp_work_kind work, void *resource)
{
    struct dxp_target target;

    if (!takes_work(&list->stretches) || is_bundle(list))
        return;
    bool is_texture = resource && views_describe(resource, &target);
    add_plain(list, work == DXP_WORK_TEXTURE_COPY && !is_texture ? DXP_WORK_BUFFER_COPY : work,
              is_texture ? &target : NULL);
}

void stretches_pass_event(struct list *list, bool begins, uint32_t timestamp)
{
    struct stretches *stretches = &list->stretches;

    if (is_bundle(list))
        return;
    count_repeats(stretches);
    end_stretch(list, timestamp);
    if (begins)
        stretches->event_depth++;
    else if (stretches->event_depth)
        stretches->event_depth--;
}

void stretches_close(struct list *list)
{
    count_repeats(&list->stretches);
    if (!is_bundle(list))
        end_stretch(list, TIMESTAMP_END);
    list->stretches.is_watched = false;
}
