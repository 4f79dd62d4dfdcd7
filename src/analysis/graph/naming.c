/* What each stretch of time is called, and whose it is. */
#include "analysis/graph/graph.h"

#include "base/text.h"

#include <string.h>

/* A name that so few marks have, in a run of many frames, counts frames or objects. */
#define NUMBERED_MOST 2
#define NUMBERED_LEAST_FRAMES 10

/* Parts of threads' names, as vkd3d, vkd3d-proton, DXVK, Mesa and Wine give them. Linux keeps 15 letters of one. */
static const struct {
    const char *part;
    enum owner owner;
} thread_names[] = {
    {"vkd3d", OWNER_RUNTIME},        {"dxvk-", OWNER_RUNTIME}, {"wined3d", OWNER_RUNTIME}, {"llvmpipe-", OWNER_DRIVER},
    {"WSI swapchain", OWNER_DRIVER}, {":disk$", OWNER_DRIVER}, {"wine_", OWNER_SYSTEM},    {"dxparity", OWNER_RECORDER},
};

/* "Frame 1234" becomes "Frame #". For free(). */
static char *without_numbers(const char *name)
{
    char *text = xstrdup(name), *out = text;

    while (*name) {
        size_t digits = strspn(name, "0123456789");
        *out++ = digits ? '#' : *name;
        name += digits ? digits : 1;
    }
    *out = 0;
    return text;
}

/* What the runtime spends on them inside a submission cannot be told from what it spends on the game's. */
static bool has_recorders_lists(const struct timeline *timeline, uint32_t process)
{
    const char *gpu_times = process ? timeline_setting(timeline, process, SETTING_GPU_TIMES) : NULL;

    return gpu_times && strcmp(gpu_times, "off") != 0 && timeline_setting(timeline, process, SETTING_CALLS);
}

static uint32_t add_cause(struct graph *graph, const struct span *span, enum cause_kind kind, uint32_t parent)
{
    const struct timeline *timeline = graph->timeline;
    struct cause_text text = {timeline_text(timeline, span->name), .owner = OWNER_GAME};
    char *plain = NULL, *awaited = NULL;

    if (kind == CAUSE_PASS || kind == CAUSE_CALL)
        text.owner = kind == CAUSE_PASS ? OWNER_GPU : OWNER_RUNTIME;
    if (kind == CAUSE_PASS && span->object) {
        text.detail = timeline_text(timeline, span->detail);
        text.key = timeline_text(timeline, span->object);
    } else if (span_is_drivers(span)) {
        text.owner = OWNER_DRIVER;
    } else if (kind == CAUSE_CALL) {
        text.detail = span->flags & SPAN_INFERRED ? "estimated from samples" : NULL;
        if (span->kind == SPAN_SUBMIT && has_recorders_lists(timeline, span->process))
            text.detail = "with the recorder's small lists between the game's";
        if (text_starts_with(text.name, RECORDER_CALL))
            text.owner = OWNER_RECORDER;
    } else if (graph->mark_counts[span->name] <= NUMBERED_MOST && span->process &&
               timeline_process(timeline, span->process)->frames.count >= NUMBERED_LEAST_FRAMES) {
        text.name = plain = without_numbers(text.name);
    }

    struct track_title thread = timeline_track_title(timeline, span->track);
    if (kind == CAUSE_WORKER) {
        text.name = awaited = xformat("Wait for %s", text.name);
        text.detail = thread.text;
    }
    uint32_t id = causes_add(&graph->causes, kind, parent, text);
    free(awaited);
    free(plain);
    return id;
}

/* The call of Direct3D in which a call of Vulkan was made, or 0. */
static uint32_t enclosing_cause(struct graph *graph, const struct span *inner)
{
    const struct span *outer = NULL;

    SPANS_TOUCHING (span, graph->budget, graph->timeline, inner->track, LAYER_ACTIVITY, span_interval(inner)) {
        if (!span_is_drivers(span) && span->kind != SPAN_RECORD && span->start <= inner->start &&
            span->end >= inner->end && (!outer || span->start > outer->start))
            outer = span;
    }
    if (!outer || outer->kind == SPAN_WAIT || outer->kind == SPAN_LATENCY_WAIT)
        return 0;
    return outer->kind == SPAN_PRESENT ? FIXED_PRESENT : graph_cause_of(graph, outer, 0);
}

uint32_t graph_cause_of(struct graph *graph, const struct span *span, uint32_t parent)
{
    enum cause_kind kind = span->kind == SPAN_PASS ? CAUSE_PASS : CAUSE_CALL;

    if (span->kind == SPAN_MARKER)
        kind = graph->tracks[span->track].is_followed ? CAUSE_MARKER : CAUSE_WORKER;
    if (span_is_drivers(span))
        parent = enclosing_cause(graph, span);
    if (span_is_drivers(span) && parent && causes_get(&graph->causes, parent)->owner == OWNER_RECORDER)
        return parent;
    uint64_t place = (uint64_t)kind << 32 | parent,
             names = (uint64_t)(kind == CAUSE_PASS ? span->object : 0) << 32 | span->name;
    uint32_t id = map_get(&graph->known, place, names);

    if (id)
        return id;
    id = add_cause(graph, span, kind, parent);
    /* A name that comes once is not looked for again, and a run may have millions. */
    if (kind == CAUSE_CALL || graph->mark_counts[span->name] > 1)
        map_put(&graph->known, place, names, id);
    return id;
}

enum owner thread_owner(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(thread_names); i++) {
        if (strstr(name, thread_names[i].part))
            return thread_names[i].owner;
    }
    return OWNER_UNKNOWN;
}

static uint32_t named_thread_cause(struct graph *graph, const char *label, enum owner owner)
{
    /* The threads of a pool, such as llvmpipe-3, are one cause. */
    char *name = strpbrk(label, "-$") && owner == OWNER_DRIVER ? without_numbers(label) : xstrdup(label);
    uint32_t id = causes_add(&graph->causes, CAUSE_THREAD, 0,
                             (struct cause_text){name, "that thread's own time", .owner = owner});

    free(name);
    return id;
}

/* Time outside calls is the game's only where calls are timed, and on a thread that makes some. */
uint32_t graph_own_cause(struct graph *graph, uint32_t thread)
{
    const struct timeline *timeline = graph->timeline;
    const struct track *track = timeline_track(timeline, thread);

    if (!graph->tracks[thread].is_followed)
        return track->process && timeline_process(timeline, track->process)->shows_wakers ? FIXED_WORKERS
                                                                                          : FIXED_THREADS;
    const char *label = timeline_text(timeline, track->label);
    if (graph->tracks[thread].is_runtimes)
        return named_thread_cause(graph, *label ? label : "The runtime's threads", OWNER_RUNTIME);
    if (track->lanes[LAYER_SCHEDULE].count && thread_owner(label) != OWNER_UNKNOWN)
        return named_thread_cause(graph, label, thread_owner(label));
    bool is_recorded =
        track->lanes[LAYER_ACTIVITY].count || track->lanes[LAYER_MARKS].count || track->lanes[LAYER_INSTANTS].count;
    return is_recorded && track->process && timeline_process(timeline, track->process)->times_calls ? FIXED_OWN
                                                                                                    : FIXED_CPU;
}

uint32_t graph_other_process_cause(struct graph *graph, uint32_t process, bool on_gpu)
{
    const struct timeline *timeline = graph->timeline;
    uint64_t place = (uint64_t)CAUSE_WAIT << 32 | process;
    uint32_t id = map_get(&graph->known, place, on_gpu);
    char name[256];

    if (id)
        return id;
    const char *other = process ? timeline_text(timeline, timeline_process(timeline, process)->name) : "";
    snprintf(name, sizeof(name), "Wait for %s%.200s", on_gpu ? "the GPU work of " : "",
             *other ? other : "another process");
    id = causes_add(&graph->causes, CAUSE_WAIT, 0, (struct cause_text){name, .owner = OWNER_SYSTEM});
    map_put(&graph->known, place, on_gpu, id);
    return id;
}

bool thread_feeds_driver(const char *name)
{
    return text_starts_with(name, "vkd3d_queue") || text_starts_with(name, "dxvk-submit");
}
