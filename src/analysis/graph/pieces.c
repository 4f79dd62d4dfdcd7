/* Cuts a thread's or an engine's nested spans into pieces that do not overlap. */
#include "analysis/graph/graph.h"

#include <string.h>

/* Spans that are open at once; more are skipped. */
#define OPEN_LIMIT 128

/* How many pieces back the calls of a tally can lie. */
#define TALLY_REACH 256

struct open_span {
    const struct span *span;
    uint32_t cause;
};

struct cutter {
    struct graph *graph;
    piece_list *pieces;
    struct open_span open[OPEN_LIMIT]; /* in order of their starts */
    size_t open_count;
    int64_t time;
    uint32_t own_cause;
    bool has_lists;
};

/* Of open spans the one of highest rank has the time, and of those the latest. 0 for a span that never has it. */
static int rank_of(const struct span *span)
{
    switch (span->kind) {
    case SPAN_MARKER:
        return span->flags & SPAN_INCOMPLETE ? 0 : 1;
    case SPAN_PASS:
    case SPAN_RECORD:
        return 1;
    case SPAN_OFF_CPU:
        return 2;
    case SPAN_BLOCKED:
        return 3;
    case SPAN_RUNNING:
    case SPAN_WORK:
        return 0;
    case SPAN_DRIVER_CALL:
    case SPAN_DRIVER_WAIT:
        return 5;
    default:
        return 4;
    }
}

static bool is_wait(const struct span *span)
{
    return span->kind == SPAN_PRESENT || span->kind == SPAN_WAIT || span->kind == SPAN_LATENCY_WAIT ||
           span->kind == SPAN_SLEEP || span->kind == SPAN_BLOCKED || span->kind == SPAN_DRIVER_WAIT;
}

static uint32_t cause_of_piece(struct graph *graph, const struct span *span, uint32_t parent)
{
    if (is_wait(span))
        return 0;
    if (span->kind == SPAN_OFF_CPU)
        return span->flags & SPAN_PREEMPTED ? FIXED_PREEMPTED : FIXED_IN_SYSTEM;
    return span->kind == SPAN_RECORD ? FIXED_RECORDING : graph_cause_of(graph, span, parent);
}

static void cut_until(struct cutter *cutter, int64_t until)
{
    while (cutter->time < until) {
        const struct open_span *top = NULL;
        size_t kept = 0;
        int64_t listing_until = TIME_UNKNOWN;

        for (size_t i = 0; i < cutter->open_count; i++) {
            if (cutter->open[i].span->end <= cutter->time)
                continue;
            cutter->open[kept] = cutter->open[i];
            top = !top || rank_of(cutter->open[kept].span) >= rank_of(top->span) ? &cutter->open[kept] : top;
            if (cutter->open[kept].span->kind == SPAN_RECORD)
                listing_until = time_max(listing_until, cutter->open[kept].span->end);
            kept++;
        }
        cutter->open_count = kept;

        struct piece piece = {{cutter->time, until}, 0, cutter->own_cause, true};
        if (top)
            piece = (struct piece){{cutter->time, time_min(until, top->span->end)},
                                   timeline_span_id(cutter->graph->timeline, top->span),
                                   top->cause,
                                   rank_of(top->span) == 1};
        piece.in_list = listing_until != TIME_UNKNOWN;
        piece.time.end = piece.in_list ? time_min(piece.time.end, listing_until) : piece.time.end;

        struct piece *last = cutter->pieces->count ? array_last(cutter->pieces) : NULL;
        if (last && last->span == piece.span && last->cause == piece.cause && last->in_list == piece.in_list)
            last->time.end = piece.time.end;
        else
            array_add(cutter->pieces, piece);
        cutter->time = piece.time.end;
    }
}

static void open_span(struct cutter *cutter, const struct span *span)
{
    bool is_mark = span_layer(span) == LAYER_MARKS;
    uint32_t parent = 0;

    cut_until(cutter, span->start);
    cutter->has_lists |= span->kind == SPAN_RECORD;
    for (size_t i = 0; is_mark && i < cutter->open_count; i++) {
        if (cutter->open[i].span->kind == span->kind && cutter->open[i].span->end > span->start)
            parent = cutter->open[i].cause;
    }
    if (cutter->open_count < OPEN_LIMIT)
        cutter->open[cutter->open_count++] = (struct open_span){span, cause_of_piece(cutter->graph, span, parent)};
}

/* Gives the tally's cause up to `left` of the latest pieces that could hold its calls. Returns what is still left. */
static int64_t take_time(struct cutter *cutter, const struct tally *tally, uint32_t cause, enum call_place place,
                         int64_t left)
{
    piece_list *pieces = cutter->pieces;

    for (size_t at = pieces->count; left > 0 && at > 0 && pieces->count - at < TALLY_REACH; at--) {
        struct piece *piece = &pieces->items[at - 1];
        bool is_present = piece->span && timeline_span(cutter->graph->timeline, piece->span)->kind == SPAN_PRESENT;
        if (tally->is_measured ? piece->time.end <= tally->time - tally->period : is_present)
            break;
        if (!piece->is_own || (place != PLACE_ANYWHERE && piece->in_list != (place == PLACE_IN_LISTS)))
            continue;

        struct piece taken = {{time_max(piece->time.start, piece->time.end - left), piece->time.end}, 0, cause};
        left -= interval_length(taken.time);
        if (taken.time.start == piece->time.start) {
            *piece = taken;
            continue;
        }
        piece->time.end = taken.time.start;
        array_add(pieces, taken);
        memmove(&pieces->items[at + 1], &pieces->items[at], (pieces->count - 1 - at) * sizeof(taken));
        pieces->items[at] = taken;
    }
    return left;
}

/* A tally is written just after its calls, so their time is taken from the latest pieces that could hold it.
 * That also bounds an estimate from a sample in which the thread was preempted. */
static void take_tally(struct cutter *cutter, const struct tally *tally)
{
    struct span call = {
        .track = tally->track, .name = tally->name, .kind = SPAN_CALL, .flags = tally->is_measured ? 0 : SPAN_INFERRED};
    uint32_t cause = graph_cause_of(cutter->graph, &call, 0);
    int64_t left = tally->spent;

    cut_until(cutter, tally->time);
    if (tally->usual_place != PLACE_ANYWHERE)
        left = take_time(cutter, tally, cause, tally->usual_place, left);
    take_time(cutter, tally, cause, tally->in_lists && cutter->has_lists ? PLACE_IN_LISTS : PLACE_ANYWHERE, left);
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = *(const struct span *const *)left, *b = *(const struct span *const *)right;
    return a->start != b->start ? compare_i64(a->start, b->start) : compare_i64(b->end, a->end);
}

static int compare_tallies(const void *a, const void *b)
{
    return compare_i64((*(const struct tally *const *)a)->time, (*(const struct tally *const *)b)->time);
}

/* Without SETTING_CALLS an allocator's Reset, which comes just before a list is recorded, is not timed. Nor is the
 * recorder's own work just before a submission. So unmarked time that ends there cannot be called the game's. */
static void doubt_time_before_lists(const struct timeline *timeline, piece_list *pieces)
{
    for (size_t i = 1; i < pieces->count; i++) {
        const struct piece *next = &pieces->items[i];
        bool is_list = next->in_list || (next->span && timeline_span(timeline, next->span)->kind == SPAN_SUBMIT);
        if (is_list && pieces->items[i - 1].cause == FIXED_OWN)
            pieces->items[i - 1].cause = FIXED_BEFORE_LIST;
    }
}

static void cut_track(struct graph *graph, uint32_t id)
{
    static const enum layer layers[] = {LAYER_MARKS, LAYER_ACTIVITY, LAYER_SCHEDULE};
    const struct timeline *timeline = graph->timeline;
    struct graph_track *track = &graph->tracks[id];
    bool is_thread = timeline_track(timeline, id)->kind == TRACK_THREAD;
    uint32_t process = timeline_track(timeline, id)->process;
    struct cutter cutter = {graph, &track->pieces, .time = timeline->start,
                            .own_cause = is_thread ? graph_own_cause(graph, id) : FIXED_GPU};
    ARRAY(const struct span *) spans = {0};
    size_t taken = 0;

    for (size_t i = 0; i < (is_thread ? COUNT_OF(layers) : 1); i++) {
        SPANS_STARTING (span, timeline, id, layers[i], ALL_TIME) {
            if (rank_of(span) && span->end > span->start)
                array_add(&spans, span);
        }
    }
    array_sort(&spans, compare_spans);
    array_sort(&track->tallies, compare_tallies);
    array_reserve(&track->pieces, 2 * (spans.count + track->tallies.count) + 1);

    for (size_t i = 0; i <= spans.count; i++) {
        while (taken < track->tallies.count &&
               (i == spans.count || track->tallies.items[taken]->time <= spans.items[i]->start))
            take_tally(&cutter, track->tallies.items[taken++]);
        if (i < spans.count)
            open_span(&cutter, spans.items[i]);
    }
    cut_until(&cutter, timeline->end);
    if (is_thread && !(process && timeline_setting(timeline, process, SETTING_CALLS)))
        doubt_time_before_lists(timeline, &track->pieces);
    array_free(&spans);
}

const piece_list *graph_pieces(struct graph *graph, uint32_t track)
{
    if (track && !graph->tracks[track].has_pieces) {
        graph->tracks[track].has_pieces = true;
        cut_track(graph, track);
    }
    return &graph->tracks[track].pieces;
}
