/* The lanes of queues: their work, pass by pass, and before each execution the last thing that it needed. */
#include "analysis/graph/graph.h"

#include "analysis/graph/turns.h"

/* The most by which another queue's work may seem to end after the start of the work that it held up. */
#define COMPETITOR_SLACK (500 * NS_PER_US)

struct player {
    struct graph *graph;
    const struct timeline *timeline;
    uint32_t queue, process;
    segment_list *segments;
    bool has_passes;
    uint32_t handover;  /* of the latest packet */
    struct segment gap; /* from `time.start`, when the queue had the last thing that it waited for, until it goes on */
};

static bool is_shared(const struct timeline *timeline, const struct span *work)
{
    return !timeline_track(timeline, work->track)->process;
}

static void wait_for(struct player *player, struct release release, uint32_t cause, enum dependency dependency)
{
    if (release.time <= player->gap.time.start)
        return;
    player->gap = (struct segment){.time.start = release.time,
                                   .since = player->gap.time.start,
                                   .cause = cause,
                                   .from = release.track != player->queue ? release.track : 0,
                                   .via = release.span,
                                   .role = ROLE_GAP,
                                   .dependency = dependency,
                                   .is_guessed = release.is_guessed};
}

static void go_on(struct player *player, int64_t time)
{
    player->gap = (struct segment){.time.start = time, .cause = FIXED_LIST_GAP, .role = ROLE_GAP};
}

/* Joins the lane at `time`, when the queue takes up `next`, to what it waited for. */
static void bridge(struct player *player, int64_t time, uint32_t next)
{
    struct segment gap = player->gap;

    if (gap.from || gap.time.start < time) {
        gap.time = (struct interval){time_min(gap.time.start, time - 1), time};
        gap.span = next;
        if (gap.role == ROLE_GAP)
            graph_add_gap(player->graph, player->process, player->segments, gap);
        else
            lane_add(player->segments, gap);
    }
    go_on(player, time);
}

/* Where the packet's way to the driver is known, the queue waits for Vulkan's submission. */
static void wait_for_handover(struct player *player, uint32_t packet, uint32_t id, int64_t acts)
{
    const struct span *call = timeline_span(player->timeline, id);
    int64_t time = time_min(call->end, acts), ready = player->gap.time.start;

    if (id == player->handover) {
        player->gap.cause = player->gap.from ? player->gap.cause : FIXED_IN_BATCH;
        return;
    }
    player->handover = id;
    if (call->start > ready || (time - ready >= LEAST_WAIT && acts - time < time - ready))
        wait_for(player, (struct release){time_max(time, ready + 1), call->track, packet}, FIXED_DRIVER_LAUNCH,
                 DEPENDS_ON_CALL);
    else if (player->gap.cause != FIXED_QUEUE_WAIT)
        player->gap.cause = FIXED_DRIVER_LAUNCH;
}

/* An idle queue waits for the call until that returns, or until the queue acts on the packet. */
static void wait_for_call(struct player *player, uint32_t id, int64_t acts)
{
    const struct span *packet = timeline_span(player->timeline, id);
    const struct span *call = packet->origin ? timeline_span(player->timeline, packet->origin) : NULL;
    int64_t time = time_min(call ? call->end : packet->start, acts), ready = player->gap.time.start;
    uint32_t handover = call && span_is_drivers(call) ? packet->origin : timeline_handover(player->timeline, id);

    if (handover) {
        wait_for_handover(player, id, handover, acts);
        return;
    }

    /* A call that began in time held the queue up only if the work followed its return closely. */
    if (packet->start <= ready && (time >= acts || acts - time >= time - ready))
        return;
    struct release release = {time_max(time, ready + 1), call ? call->track : 0, id};
    uint32_t home = graph_home_thread(player->graph, player->process, time);
    if (home && (!call || !player->graph->tracks[call->track].is_followed)) {
        release.track = home;
        release.is_guessed = true;
    }
    wait_for(player, release, FIXED_LAUNCH, DEPENDS_ON_CALL);
}

/* Work that was ready waited for whatever last left the hardware, if that took most of the delay. */
static void wait_for_competitor(struct player *player, const struct span *work)
{
    struct graph *graph = player->graph;
    const struct timeline *timeline = player->timeline;
    struct interval delay = {player->gap.time.start, work->start};

    if (delay.start >= delay.end)
        return;
    const ending_list *ends = &graph->work_ends[is_shared(timeline, work) ? work->track : 0];
    int64_t slack = time_min(2 * timeline->clock_error, COMPETITOR_SLACK);
    size_t at = array_search(ends, time, time_min(work->start + slack + 1, work->end));
    const struct span *competitor = at ? timeline_span(timeline, ends->items[at - 1].span) : NULL;
    if (!competitor || competitor->start >= work->start ||
        span_overlap(competitor, delay) <= time_max(work->start - competitor->end, 0))
        return;

    struct release end = {time_min(competitor->end, work->start),
                          competitor->origin ? timeline_span(timeline, competitor->origin)->track : 0, work->origin,
                          true};
    if (competitor->process != player->process) {
        /* The gap keeps its link to what made the packet ready. */
        player->gap.cause = graph_other_process_cause(graph, competitor->process, true);
        player->gap.role = ROLE_COMPETITOR;
        player->gap.held = work->origin;
        bridge(player, end.time, ends->items[at - 1].span);
    } else if (end.track != player->queue && graph->tracks[end.track].is_followed) {
        wait_for(player, end, player->gap.cause == FIXED_DRIVER_LAUNCH ? FIXED_DRIVER_LAUNCH : FIXED_HAND_OVER,
                 DEPENDS_ON_COMPETITOR);
    }
}

static uint32_t work_cause(struct player *player, const struct span *packet)
{
    struct graph *graph = player->graph;
    const struct timeline *timeline = player->timeline;
    bool is_runtimes = graph->tracks[player->queue].is_runtimes;
    uint32_t games_list = player->has_passes ? 0 : packet->object, list = is_runtimes ? packet->name : games_list;
    uint64_t place = (uint64_t)CAUSE_WORK << 32 | player->queue;
    uint32_t id = map_get(&graph->known, place, list);
    char name[256];

    if (id)
        return id;
    if (list)
        snprintf(name, sizeof(name), "%s%.200s", is_runtimes ? "" : "Command list ", timeline_text(timeline, list));
    else
        snprintf(name, sizeof(name), "Work on the %.200s%s",
                 timeline_text(timeline, timeline_track(timeline, player->queue)->name),
                 player->has_passes ? ", outside passes" : "");
    id = causes_add(&graph->causes, CAUSE_WORK, 0,
                    (struct cause_text){name, .owner = is_runtimes ? OWNER_RUNTIME : OWNER_GPU});
    map_put(&graph->known, place, list, id);
    return id;
}

static void add_work(struct player *player, const struct span *packet, uint32_t id)
{
    const struct span *work = timeline_span(player->timeline, id);
    const piece_list *pieces = graph_pieces(player->graph, player->has_passes ? work->track : 0);
    struct segment rest = {span_interval(work), packet->start, work_cause(player, packet), id, .role = ROLE_WORK};

    bridge(player, work->start, id);
    for (size_t i = array_search(pieces, time.end, work->start + 1);
         i < pieces->count && pieces->items[i].time.start < work->end && budget_spend(player->graph->budget, 1); i++) {
        struct segment part = rest;
        part.time = interval_clip(pieces->items[i].time, rest.time);
        part.cause = pieces->items[i].span ? pieces->items[i].cause : rest.cause;
        lane_add(player->segments, part);
    }
    lane_add(player->segments, rest);
    go_on(player, work->end);
}

static void play_present(struct player *player, const struct turn *turn)
{
    wait_for_call(player, turn->span, turn->time.start);
    if (!player->gap.from || interval_length(turn->time))
        bridge(player, turn->time.start, turn->span);
    player->gap.cause = FIXED_QUEUE_PRESENT;
    if (interval_length(turn->time))
        bridge(player, turn->time.end, turn->span);
}

static void play_packet(struct player *player, const struct turn *turn)
{
    const struct span *packet = timeline_span(player->timeline, turn->span);
    const uint32_t *next_work = player->graph->first_work;

    /* A Present that found its queue idle marks no end of work. */
    if (packet->kind == SPAN_QUEUE_PRESENT && packet->end > packet->start)
        array_add(&player->graph->tracks[player->queue].frame_ends, packet->end);
    for (uint32_t id = next_work[turn->span]; id; id = next_work[id]) {
        const struct span *work = timeline_span(player->timeline, id);
        player->has_passes = timeline_track(player->timeline, work->track)->lanes[LAYER_MARKS].count;
        wait_for_call(player, turn->span, work->start);
        wait_for_competitor(player, work);
        add_work(player, packet, id);
    }
    if (next_work[turn->span])
        return;
    if (packet->kind == SPAN_QUEUE_PRESENT) {
        play_present(player, turn);
    } else if (interval_length(turn->time)) {
        wait_for_call(player, turn->span, turn->time.start);
        bridge(player, turn->time.start, turn->span);

        /* A driver may execute several packets as one, whose origin is the last of them. */
        if (packet->cause && timeline_span(player->timeline, packet->cause)->kind == SPAN_WORK)
            lane_add(player->segments,
                     (struct segment){
                         interval_clip(turn->time, span_interval(timeline_span(player->timeline, packet->cause))),
                         packet->start, work_cause(player, packet), packet->cause, .role = ROLE_WORK});
        lane_add(player->segments,
                 (struct segment){turn->time, packet->start, FIXED_UNTIMED, turn->span, .role = ROLE_WORK});
        go_on(player, turn->time.end);
    }
}

static void play_wait(struct player *player, const struct turn *turn)
{
    const struct timeline *timeline = player->timeline;
    struct release signal = graph_signal_of(player->graph, timeline_span(timeline, turn->span));
    const struct track *signaller =
        signal.track && signal.track != player->queue ? timeline_track(timeline, signal.track) : NULL;

    /* A path comes back from any other track to where the wait began, so the lane must go on from there. */
    if (!signaller || signaller->process != player->process || !player->graph->tracks[signal.track].is_followed) {
        if (!interval_length(turn->time))
            return;
        wait_for_call(player, turn->span, turn->time.start);
        bridge(player, turn->time.start, turn->span);
    }
    signal.span = turn->span;
    if (signaller) {
        wait_for(player, signal, signaller->kind == TRACK_QUEUE ? FIXED_HAND_OVER : FIXED_LAUNCH, DEPENDS_ON_FENCE);
        return;
    }
    player->gap.cause = FIXED_QUEUE_WAIT;
    player->gap.role = ROLE_WAIT;
    bridge(player, turn->time.end, turn->span);
}

static void index_work(struct graph *graph)
{
    const struct timeline *timeline = graph->timeline;
    uint32_t *last_work = xcalloc(timeline->spans.count + 1, sizeof(uint32_t));

    graph->first_work = xcalloc(timeline->spans.count + 1, sizeof(uint32_t));
    graph->work_ends = xcalloc(timeline->tracks.count + 1, sizeof(ending_list));
    ARRAY_EACH (work, &timeline->spans) {
        if (work->kind != SPAN_WORK)
            continue;
        uint32_t id = timeline_span_id(timeline, work), last = last_work[work->origin];
        if (work->origin && timeline_span(timeline, work->origin)->kind != SPAN_WORK)
            graph->first_work[last ? last : work->origin] = last_work[work->origin] = id;
        array_add(&graph->work_ends[is_shared(timeline, work) ? work->track : 0], (struct ending){work->end, id});
    }
    for (size_t i = 0; i <= timeline->tracks.count; i++)
        endings_sort(&graph->work_ends[i]);
    free(last_work);
}

const struct graph_track *graph_queue(struct graph *graph, uint32_t queue)
{
    const struct timeline *timeline = graph->timeline;
    struct graph_track *track = &graph->tracks[queue];
    struct player player = {graph, timeline, queue, timeline_track(timeline, queue)->process, &track->segments};

    if (track->has_lane)
        return track;
    track->has_lane = true;
    if (!graph->first_work)
        index_work(graph);

    turn_list turns = turns_build(timeline, queue);
    go_on(&player, timeline->start - 1);
    ARRAY_EACH (turn, &turns) {
        const struct span *span = timeline_span(timeline, turn->span);
        if (span->kind == SPAN_QUEUE_WAIT) {
            play_wait(&player, turn);
        } else if (span->kind == SPAN_QUEUE_SIGNAL) {
            wait_for_call(&player, turn->span, span->end);
            bridge(&player, time_max(span->end, player.gap.time.start), turn->span);
        } else {
            play_packet(&player, turn);
        }
    }
    times_sort(&track->frame_ends);
    array_free(&turns);
    return track;
}
