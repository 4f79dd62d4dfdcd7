/* Makes frames, Presents, GPU work and flips of PresentMon's rows. */
#include "import/logs/presentmon.h"

#include "base/text.h"
#include "timeline/query.h"

/* More frames than this are never in flight. */
#define WORK_KEPT 16

/* The log does not show what else is in a queue, so the GPU is blamed only for a Present that its work nearly fills. */
#define BLAMED_SHARE 0.75

#define REFRESH_WITHIN 0.01
#define REFRESH_LEAST_FLIPS 4

struct stream {
    int64_t rendered_end;    /* of its last rendered frame */
    int64_t generated_start; /* of the first generated frame since */
    bool has_rendered, has_generated;
    uint32_t present, packet, flip; /* its last ones */
    struct interval work[WORK_KEPT];
    size_t work_count;
};

static const int refresh_rates[] = {50,  60,  70,  72,  75,  85,  90,  100, 120, 144,
                                    160, 165, 170, 175, 180, 200, 240, 280, 360};

struct builder {
    const struct presentmon_log *log;
    struct timeline *timeline;
    bool *is_wanted; /* by process */
    uint64_t flips_at_rate[COUNT_OF(refresh_rates)], flips;
};

static uint32_t add_track(struct timeline *timeline, enum track_kind kind, uint32_t process, uint64_t number,
                          const char *name)
{
    uint32_t id = timeline_add_track(timeline, kind, process, number);
    struct track *track = timeline_track(timeline, id);

    if (!track->name && !track->label)
        *(kind == TRACK_THREAD ? &track->label : &track->name) = timeline_intern(timeline, name);
    return id;
}

/* The log tells when a frame's work ended and how much there was, so it is drawn in one piece before that end. */
static void add_work(struct timeline *timeline, const struct presentmon_row *row, struct stream *stream)
{
    if (!(row->gpu_busy > 0) || !log_has(row->until_gpu_end))
        return;

    int64_t end = row->time + log_time(row->until_gpu_end);
    struct span packet = {end - log_time(row->gpu_busy), end, .kind = SPAN_PACKET, .flags = SPAN_INFERRED};
    packet.name = timeline_intern(timeline, "Frame");
    struct span work = packet;

    packet.track = add_track(timeline, TRACK_QUEUE, row->process, row->swap_chain, "queue");
    work.track = add_track(timeline, TRACK_ENGINE, row->process, row->swap_chain, "GPU");
    work.kind = SPAN_WORK;
    work.origin = stream->packet = timeline_add_span(timeline, packet);
    uint32_t id = timeline_add_span(timeline, work);
    timeline_span(timeline, stream->packet)->cause = id;
    stream->work[stream->work_count++ % WORK_KEPT] = span_interval(&work);
}

static uint32_t add_present(const struct builder *builder, const struct presentmon_row *row, struct stream *stream)
{
    struct timeline *timeline = builder->timeline;

    if (!(row->in_present >= 0) || !log_has(row->until_present))
        return 0;

    /* A driver that generates frames shows one Present several times, each with a row. */
    int64_t start = row->time + log_time(row->until_present), working = 0;
    if (stream->present && (row->is_generated || stream->has_generated || !(row->length > 0)) &&
        timeline_span(timeline, stream->present)->start == start)
        return stream->present;

    struct span present = {
        start,
        start + log_time(row->in_present),
        row->swap_chain,
        add_track(timeline, TRACK_THREAD, row->process, 0, "Present"),
        timeline_intern(timeline, "Present"),
        .kind = SPAN_PRESENT,
        .flags = builder->log->stamps_start ? SPAN_INFERRED : 0,
        .sync_interval = row->sync_interval,
    };
    for (size_t i = 0; i < min_u64(stream->work_count, WORK_KEPT); i++)
        working += span_overlap(&present, stream->work[i]);
    if ((double)working > BLAMED_SHARE * row->in_present)
        present.cause = stream->packet;
    return stream->present = timeline_add_span(timeline, present);
}

static void add_flip(struct builder *builder, const struct presentmon_row *row, struct stream *stream, uint32_t present)
{
    struct timeline *timeline = builder->timeline;

    if (!log_has(row->until_displayed))
        return;

    int64_t time = row->time + log_time(row->until_displayed);
    if (stream->flip && row->flips_at_vsync) {
        double seconds = (double)(time - timeline_span(timeline, stream->flip)->start) / NS_PER_S;
        builder->flips++;
        for (size_t i = 0; i < COUNT_OF(refresh_rates); i++) {
            double periods = seconds * refresh_rates[i] / time_max(row->sync_interval - 1, 1);
            builder->flips_at_rate[i] += periods > 1 - REFRESH_WITHIN && periods < 1 + REFRESH_WITHIN;
        }
    }
    stream->flip = timeline_add_span(
        timeline, (struct span){time, time, .track = add_track(timeline, TRACK_DISPLAY, 0, 0, "display"),
                                .name = timeline_intern(timeline, row->is_generated ? "Generated flip" : "Flip"),
                                .origin = present, .kind = SPAN_FLIP, .process = row->process});
}

/* A rendered frame also takes the time of the generated ones before it, which would otherwise halve it. */
static void join_generated(struct frame *frame, struct stream *stream)
{
    if (frame->flags & FRAME_GENERATED) {
        stream->generated_start = stream->has_generated ? stream->generated_start : frame->start;
        stream->has_generated = true;
        return;
    }
    if (stream->has_generated)
        frame->start =
            time_min(frame->start, stream->has_rendered ? time_max(stream->generated_start, stream->rendered_end)
                                                        : stream->generated_start);
    stream->rendered_end = frame->end;
    stream->has_rendered = true;
    stream->has_generated = false;
}

static void add_row(struct builder *builder, const struct presentmon_row *row, struct stream *stream)
{
    struct timeline *timeline = builder->timeline;
    int64_t length = row->length > 0 ? log_time(row->length) : 0;
    int64_t start = builder->log->stamps_start ? row->time : row->time - length;
    struct frame frame = {
        start,
        start + length,
        row->swap_chain,
        row->gpu_busy >= 0 ? log_time(row->gpu_busy) : TIME_UNKNOWN,
        .flags = (row->is_generated ? FRAME_GENERATED : 0) | (row->length >= 0 ? 0 : FRAME_NO_LENGTH),
        .screen = row->screen,
    };
    bool repeats_work =
        stream->work_count && log_has(row->until_gpu_end) &&
        stream->work[(stream->work_count - 1) % WORK_KEPT].end == row->time + log_time(row->until_gpu_end);

    timeline_count_event(timeline, row->time);
    timeline->end = time_max(timeline->end, frame.end);
    if (!builder->is_wanted[row->process] || import_skips(builder->log->import, row->time))
        return;
    if (!repeats_work)
        add_work(timeline, row, stream);
    frame.present = add_present(builder, row, stream);
    add_flip(builder, row, stream, frame.present);
    join_generated(&frame, stream);
    timeline_add_frame(timeline, row->process, frame);
}

/* A steady game on a display of variable refresh is not paced by it, so only the rates that displays have count. */
static void set_refresh_rate(const struct builder *builder)
{
    size_t best = 0;

    for (size_t i = 0; i < COUNT_OF(refresh_rates); i++)
        best = builder->flips_at_rate[i] > builder->flips_at_rate[best] ? i : best;
    if (builder->flips_at_rate[best] < max_u64(REFRESH_LEAST_FLIPS, builder->flips / 3))
        return;
    for (uint32_t process = 1; process <= builder->timeline->processes.count; process++)
        timeline_set(builder->timeline, process, SETTING_REFRESH_HZ, text_count(refresh_rates[best]).text);
}

void presentmon_fill_timeline(const struct presentmon_log *log)
{
    struct timeline *timeline = log->timeline;
    const struct import_selection *selection = &log->import->selection;
    struct builder builder = {log, timeline, xcalloc(timeline->processes.count + 1, sizeof(bool))};
    struct stream *streams = xcalloc(log->streams, sizeof(*streams));

    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        const struct process *process = timeline_process(timeline, id);
        builder.is_wanted[id] =
            !selection->wants_process ||
            selection->wants_process(selection->user, process->pid, timeline_text(timeline, process->name));
    }
    ARRAY_EACH (row, &log->rows)
        add_row(&builder, row, &streams[row->stream]);
    ARRAY_EACH (reading, &log->readings) {
        const struct presentmon_row *row = &log->rows.items[reading->row];
        if (builder.is_wanted[row->process])
            log_add_reading(timeline, row->process, reading, row->time);
    }
    set_refresh_rate(&builder);
    free(builder.is_wanted);
    free(streams);
}
