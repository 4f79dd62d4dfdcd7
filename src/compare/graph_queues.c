/* The lanes of queues: their work, pass by pass, and before each execution the last thing that it needed. */
#include "analysis/turns.h"
#include "compare/graph.h"

/* The most by which another queue's work may seem to end after the start of the work that it held up. */
#define COMPETITOR_SLACK (500 * NS_PER_US)

struct player {
    struct graph *graph;
    uint32_t *first_work; /* by packet id */
    uint32_t *next_work;  /* by work id */
    step_list *work_ends; /* by the id of a shared engine, and at 0 for all others. `cause` is the work's id */

    uint32_t queue;
    lane *segments;
    bool has_passes;
    struct point ready; /* the last thing that the queue had to wait for */
    uint32_t gap;       /* what a gap after that is called */
};

static bool is_shared(const struct timeline *timeline, const struct span *work)
{
    return !timeline_track(timeline, work->track)->process;
}

/* A recording that is merged with a kernel trace shows the same work twice, and only its own queues have passes. */
void graph_choose_queues(struct graph *graph)
{
    const struct timeline *timeline = graph->timeline;
    bool *uses_shared = xcalloc(timeline->tracks.count + 1, sizeof(bool)), has_own = false;

    ARRAY_EACH (work, &timeline->spans) {
        if (work->kind == SPAN_WORK && work->process == graph->process && work->origin) {
            uses_shared[timeline_span(timeline, work->origin)->track] |= is_shared(timeline, work);
            has_own |= !is_shared(timeline, work);
        }
    }
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        if (track->kind == TRACK_QUEUE)
            graph->is_followed[id] = track->process == graph->process && !(has_own && uses_shared[id]);
    }
    free(uses_shared);
}

static void wait_for(struct player *player, struct point point, uint32_t gap)
{
    if (point.time <= player->ready.time)
        return;
    player->ready = point;
    player->gap = gap;
}

/* Joins the lane at `time` to what the queue waited for. */
static void bridge(struct player *player, int64_t time)
{
    uint32_t from = player->ready.track != player->queue ? player->ready.track : 0;

    if (from || player->ready.time < time)
        lane_add(player->segments,
                 (struct segment){{time_min(player->ready.time, time - 1), time}, .cause = player->gap, .from = from});
    player->ready = (struct point){time, player->queue};
    player->gap = FIXED_LIST_GAP;
}

/* An idle queue waits for the call until that returns, or until the queue acts on the packet. */
static void wait_for_call(struct player *player, const struct span *packet, int64_t acts)
{
    const struct graph *graph = player->graph;
    const struct span *call = packet->origin ? timeline_span(graph->timeline, packet->origin) : NULL;
    int64_t time = time_min(call ? call->end : packet->start, acts);
    uint32_t thread = call && graph->is_followed[call->track] ? call->track : graph_home_thread(graph, time);

    /* A call that began in time held the queue up only if the work followed its return closely. */
    if (packet->start > player->ready.time || (time < acts && acts - time < time - player->ready.time))
        wait_for(player, (struct point){time_max(time, player->ready.time + 1), thread}, FIXED_LAUNCH);
}

static uint32_t other_process_cause(const struct graph *graph, const struct span *work)
{
    const char *process =
        work->process ? timeline_text(graph->timeline, timeline_process(graph->timeline, work->process)->name) : "";
    char name[256];

    snprintf(name, sizeof(name), "Wait for the GPU work of %.200s", *process ? process : "another process");
    return causes_add(graph->causes, CAUSE_WAIT, 0, (struct cause_text){name});
}

/* Work that was ready waited for whatever last left the hardware, if that took most of the delay. */
static void wait_for_competitor(struct player *player, const struct span *work)
{
    struct graph *graph = player->graph;
    const step_list *ends = &player->work_ends[is_shared(graph->timeline, work) ? work->track : 0];
    int64_t slack = time_min(2 * graph->timeline->clock_error, COMPETITOR_SLACK);
    size_t at = array_search(ends, time.start, time_min(work->start + slack + 1, work->end));
    const struct span *competitor = at ? timeline_span(graph->timeline, ends->items[at - 1].cause) : NULL;
    struct interval delay = {player->ready.time, work->start};

    if (!competitor || competitor->start >= work->start ||
        span_overlap(competitor, delay) <= work->start - competitor->end || !span_overlap(competitor, delay))
        return;
    struct point end = {time_min(competitor->end, work->start),
                        competitor->origin ? timeline_span(graph->timeline, competitor->origin)->track : 0};
    if (competitor->process != graph->process) {
        player->gap = other_process_cause(graph, competitor);
        bridge(player, end.time);
    } else if (end.track != player->queue && graph->is_followed[end.track]) {
        wait_for(player, end, FIXED_HAND_OVER);
    }
}

static uint32_t work_cause(struct player *player, const struct span *packet)
{
    struct graph *graph = player->graph;
    const struct timeline *timeline = graph->timeline;
    uint32_t list = player->has_passes ? 0 : packet->object;
    uint64_t place = (uint64_t)CAUSE_WORK << 32 | player->queue;
    uint32_t id = map_get(&graph->known, place, list);
    char name[256];

    if (id)
        return id;
    if (list)
        snprintf(name, sizeof(name), "Command list %.200s", timeline_text(timeline, list));
    else
        snprintf(name, sizeof(name), "Work on the %.200s%s",
                 timeline_text(timeline, timeline_track(timeline, player->queue)->name),
                 player->has_passes ? ", outside passes" : "");
    map_put(&graph->known, place, list, id = causes_add(graph->causes, CAUSE_WORK, 0, (struct cause_text){name}));
    return id;
}

static void add_work(struct player *player, const struct span *packet, struct interval time, uint32_t engine)
{
    const piece_list *pieces = &player->graph->pieces[engine];
    struct segment rest = {time, packet->start, work_cause(player, packet)};

    bridge(player, time.start);
    for (size_t i = array_search(pieces, time.end, time.start + 1);
         i < pieces->count && pieces->items[i].time.start < time.end && budget_spend(&player->graph->budget, 1); i++)
        lane_add(player->segments, (struct segment){interval_clip(pieces->items[i].time, time), packet->start,
                                                    pieces->items[i].span ? pieces->items[i].cause : rest.cause});
    lane_add(player->segments, rest);
    player->ready.time = time.end;
}

static void play_packet(struct player *player, const struct turn *turn)
{
    const struct timeline *timeline = player->graph->timeline;
    const struct span *packet = timeline_span(timeline, turn->span);

    for (uint32_t id = player->first_work[turn->span]; id; id = player->next_work[id]) {
        const struct span *work = timeline_span(timeline, id);
        player->has_passes = timeline_track(timeline, work->track)->lanes[LAYER_MARKS].count;
        wait_for_call(player, packet, work->start);
        wait_for_competitor(player, work);
        add_work(player, packet, span_interval(work), work->track);
    }
    if (player->first_work[turn->span])
        return;
    if (packet->kind == SPAN_QUEUE_PRESENT) {
        wait_for_call(player, packet, turn->time.start);
        if (player->ready.track == player->queue || interval_length(turn->time))
            bridge(player, turn->time.start);
        player->gap = FIXED_QUEUE_PRESENT;
        if (interval_length(turn->time))
            bridge(player, turn->time.end);
    } else if (interval_length(turn->time)) {
        wait_for_call(player, packet, turn->time.start);
        add_work(player, packet, turn->time, 0);
    }
}

static void play_wait(struct player *player, const struct turn *turn)
{
    struct graph *graph = player->graph;
    const struct span *wait = timeline_span(graph->timeline, turn->span);
    struct point signal = graph_signal_of(graph, wait);

    if (graph->is_followed[signal.track] && signal.track != player->queue) {
        wait_for(player, signal,
                 timeline_track(graph->timeline, signal.track)->kind == TRACK_QUEUE ? FIXED_HAND_OVER : FIXED_LAUNCH);
        return;
    }
    if (!interval_length(turn->time))
        return;
    wait_for_call(player, wait, turn->time.start);
    bridge(player, turn->time.start);
    if (signal.track && timeline_track(graph->timeline, signal.track)->kind == TRACK_THREAD)
        graph_add_worker_wait(graph, player->segments, signal.track, turn->time);
    player->gap = FIXED_QUEUE_WAIT;
    bridge(player, turn->time.end);
}

static void play_queue(struct player *player, uint32_t queue)
{
    const struct timeline *timeline = player->graph->timeline;
    turn_list turns = turns_build(timeline, queue);

    player->queue = queue;
    player->segments = &player->graph->lanes[queue];
    player->has_passes = false;
    player->ready = (struct point){timeline->start, graph_home_thread(player->graph, timeline->start)};
    player->gap = FIXED_LAUNCH;
    ARRAY_EACH (turn, &turns) {
        const struct span *span = timeline_span(timeline, turn->span);
        if (span->kind == SPAN_QUEUE_WAIT) {
            play_wait(player, turn);
        } else if (span->kind == SPAN_QUEUE_SIGNAL) {
            wait_for_call(player, span, span->end);
            bridge(player, time_max(span->end, player->ready.time));
        } else {
            play_packet(player, turn);
        }
    }
    array_free(&turns);
}

static void index_work(struct player *player)
{
    const struct timeline *timeline = player->graph->timeline;

    for (uint32_t id = timeline->spans.count; id > 0; id--) {
        const struct span *work = timeline_span(timeline, id);
        if (work->kind == SPAN_WORK) {
            player->next_work[id] = player->first_work[work->origin];
            player->first_work[work->origin] = id;
        }
    }
    ARRAY_EACH (work, &timeline->spans) {
        if (work->kind == SPAN_WORK)
            array_add(&player->work_ends[is_shared(timeline, work) ? work->track : 0],
                      (struct step){{work->end, work->end}, .cause = timeline_span_id(timeline, work)});
    }
    for (size_t i = 0; i <= timeline->tracks.count; i++)
        array_sort(&player->work_ends[i], steps_compare_starts);
}

void graph_add_queues(struct graph *graph)
{
    const struct timeline *timeline = graph->timeline;
    struct player player = {graph, xcalloc(timeline->spans.count + 1, sizeof(uint32_t)),
                            xcalloc(timeline->spans.count + 1, sizeof(uint32_t)),
                            xcalloc(timeline->tracks.count + 1, sizeof(step_list))};

    index_work(&player);
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        if (timeline_track(timeline, id)->kind == TRACK_QUEUE && graph->is_followed[id])
            play_queue(&player, id);
    }
    for (size_t i = 0; i <= timeline->tracks.count; i++)
        array_free(&player.work_ends[i]);
    free(player.work_ends);
    free(player.next_work);
    free(player.first_work);
}
