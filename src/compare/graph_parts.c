/* What the builders of the graph share. */
#include "compare/graph.h"

#include <string.h>

/* A name that so few marks have, in a run of many frames, counts frames or objects. */
#define NUMBERED_MOST 2
#define NUMBERED_LEAST_FRAMES 10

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

static uint32_t add_cause(const struct graph *graph, const struct span *span, enum cause_kind kind, uint32_t parent)
{
    const struct timeline *timeline = graph->timeline;
    struct cause_text text = {timeline_text(timeline, span->name)};
    char *plain = NULL, *awaited = NULL;

    if (kind == CAUSE_PASS && span->object)
        text = (struct cause_text){text.name, timeline_text(timeline, span->detail),
                                   timeline_text(timeline, span->object)};
    else if (kind != CAUSE_CALL && graph->mark_counts[span->name] <= NUMBERED_MOST &&
             graph->summary->frames.count >= NUMBERED_LEAST_FRAMES)
        text.name = plain = without_numbers(text.name);

    struct track_title thread = timeline_track_title(timeline, span->track);
    if (kind == CAUSE_WORKER)
        text = (struct cause_text){awaited = xformat("Wait for %s", text.name), thread.text};
    uint32_t id = causes_add(graph->causes, kind, parent, text);
    free(awaited);
    free(plain);
    return id;
}

int steps_compare_starts(const void *a, const void *b)
{
    return compare_i64(((const struct step *)a)->time.start, ((const struct step *)b)->time.start);
}

void lane_add(lane *segments, struct segment segment)
{
    if (segments->count && segment.time.start < array_last(segments)->time.end)
        segment.time.start = array_last(segments)->time.end;
    if (segment.time.start < segment.time.end)
        array_add(segments, segment);
}

uint32_t graph_home_thread(const struct graph *graph, int64_t time)
{
    const struct process *process = timeline_process(graph->timeline, graph->process);
    size_t at = array_search(&process->frames, end, time);
    const struct frame *frame = at < process->frames.count ? &process->frames.items[at] : NULL;
    bool is_chosen =
        frame && frame->present && frame->swap_chain == array_last(&graph->summary->frames)->frame->swap_chain;

    return is_chosen ? timeline_span(graph->timeline, frame->present)->track : graph->summary->thread;
}

struct point graph_signal_of(const struct graph *graph, const struct span *wait)
{
    const struct span *signal = wait->cause ? timeline_span(graph->timeline, wait->cause) : NULL;

    if (!signal)
        return (struct point){0};
    return (struct point){time_min(signal->kind == SPAN_SIGNAL ? signal->start : signal->end, wait->end),
                          signal->track};
}

uint32_t graph_cause_of(struct graph *graph, const struct span *span, uint32_t parent)
{
    enum cause_kind kind = span->kind == SPAN_PASS           ? CAUSE_PASS
                           : span->kind != SPAN_MARKER       ? CAUSE_CALL
                           : graph->is_followed[span->track] ? CAUSE_MARKER
                                                             : CAUSE_WORKER;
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
