/* Groups the stalls that repeat. A stall's key holds what waited and each link of its chain, but no time and no value.
 */
#include "analysis/analyser.h"

#include <string.h>

/* Threads and queues of one name count as one, as a pool's workers do. */
static void add_track(struct buffer *key, const struct timeline *timeline, const struct span *span)
{
    const struct track *track = timeline_track(timeline, span->track);
    const uint32_t words[] = {track->name, track->label, span->process};

    buffer_add(key, words, sizeof(words));
    buffer_add_u64(key, track->kind == TRACK_THREAD && !track->label ? track->number : 0);
}

static void add_wait(struct buffer *key, const struct span *span)
{
    bool is_for_fence = span->kind == SPAN_WAIT || span->kind == SPAN_QUEUE_WAIT;
    const uint32_t words[] = {span->kind, span->flags & (SPAN_PREEMPTED | SPAN_SPINS | SPAN_TIMED_OUT),
                              is_for_fence ? span->object : 0, is_for_fence && !span->object && span->value};

    buffer_add(key, words, sizeof(words));
}

static void add_work(struct buffer *key, const struct span *span)
{
    bool is_pass = span->kind == SPAN_PASS;
    const uint32_t words[] = {span->kind, is_pass ? span->name : span->object, is_pass && span->object};

    buffer_add(key, words, sizeof(words));
}

/* An instant marker may print a number that differs in each frame, which must not split a group. */
static void add_marker(struct buffer *key, const struct timeline *timeline, const struct span *marker)
{
    for (const char *name = timeline_text(timeline, marker->name); *name;) {
        size_t plain = marker->end == marker->start ? strcspn(name, "0123456789") : strlen(name);
        size_t digits = strspn(name + plain, "0123456789.");
        buffer_add(key, name, plain);
        buffer_add(key, "0", digits > 0);
        name += plain + digits;
    }
    buffer_add(key, "", 1);
}

static void add_link(struct buffer *key, const struct timeline *timeline, const struct link *link,
                     const struct span *previous)
{
    const struct span *span = link->span ? timeline_span(timeline, link->span) : NULL;

    buffer_add_u32(key, link->kind << 2 | link->compiles << 1 | !span);
    if (link->kind == LINK_VSYNC || link->kind == LINK_LIMITER)
        return;
    if (!span) {
        buffer_add_u32(key,
                       link->kind == LINK_RUNTIME ? timeline_track(timeline, link->other)->label : !previous->cause);
        return;
    }
    switch (link->kind) {
    case LINK_UNEXPLAINED:
        buffer_add_u32(key, span->kind == SPAN_BLOCKED ? 2 : !span->cause);
        break;
    case LINK_WORK:
    case LINK_SLOW_START:
    case LINK_UNTIMED_WORK:
        add_work(key, span);
        add_track(key, timeline, span);
        break;
    case LINK_QUEUE_WAITED:
        add_track(key, timeline, span);
        add_wait(key, span);
        break;
    case LINK_THREAD_WAITED:
        add_wait(key, span);
        break;
    case LINK_BETWEEN:
        add_marker(key, timeline, timeline_span(timeline, link->other));
        add_marker(key, timeline, span);
        break;
    case LINK_IN_MARKER:
        add_marker(key, timeline, span);
        break;
    default:
        add_track(key, timeline, span);
        if (link->kind == LINK_LATE && span->origin)
            add_track(key, timeline, timeline_span(timeline, span->origin));
    }
}

static void add_stall(struct buffer *key, const struct analysis *analysis, const struct stall *stall)
{
    const struct timeline *timeline = analysis->timeline;
    const struct span *previous = timeline_span(timeline, stall->span);

    buffer_add_u32(key, stall->process);
    buffer_add_u32(key, stall->is_loading);
    add_wait(key, previous);
    if (previous->kind != SPAN_PRESENT)
        add_track(key, timeline, previous);
    for (size_t i = 0; i < stall->link_count; i++) {
        const struct link *link = &analysis->links.items[stall->first_link + i];
        add_link(key, timeline, link, previous);
        previous = link->span ? timeline_span(timeline, link->span) : previous;
    }
}

static int compare_groups(const void *left, const void *right)
{
    const struct stall_group *a = left, *b = right;
    return a->is_loading != b->is_loading ? a->is_loading - b->is_loading : compare_i64(b->total, a->total);
}

void stalls_group(struct analyser *analyser)
{
    struct analysis *analysis = analyser->analysis;
    struct intern keys = {0};
    struct buffer key = {0};

    ARRAY_EACH (stall, &analysis->stalls) {
        key.count = 0;
        add_stall(&key, analysis, stall);
        stall->group = intern_add(&keys, key.items, key.count) - 1;
        if (stall->group == analysis->groups.count)
            array_add(&analysis->groups,
                      (struct stall_group){.worst = stall - analysis->stalls.items, .is_loading = stall->is_loading});

        struct stall_group *group = &analysis->groups.items[stall->group];
        group->count++;
        group->total = time_sum(group->total, interval_length(stall->time));
        if (interval_length(stall->time) > interval_length(analysis->stalls.items[group->worst].time))
            group->worst = stall - analysis->stalls.items;
    }
    array_sort(&analysis->groups, compare_groups);

    uint32_t *ranks = xcalloc(analysis->groups.count, sizeof(*ranks));
    for (size_t i = 0; i < analysis->groups.count; i++) {
        const struct stall *worst = &analysis->stalls.items[analysis->groups.items[i].worst];
        ranks[worst->group] = i;
        array_add(&analyser_summary(analyser, worst->process)->groups, i);
    }
    ARRAY_EACH (stall, &analysis->stalls)
        stall->group = ranks[stall->group];
    free(ranks);
    array_free(&key);
    intern_free(&keys);
}
