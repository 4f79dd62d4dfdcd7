/* Writes a side's excerpt. Long lists of numbers are strings, which JSON's indenting leaves compact. */
#include "analysis/graph/graph.h"
#include "os/path.h"
#include "render/diff/page_parts.h"

#include <math.h>
#include <string.h>

#define STRIP_COLUMNS 1000
#define TEXT_LIMIT 400

/* All about a box but its time. Most boxes of a run look like many others. */
struct look {
    uint32_t name, detail, object, owner; /* in `texts`. Only another process's span has an owner */
    uint32_t kind, flags;
    uint32_t row; /* in the comparison's, from 1; after the last is what is unexplained */
};

struct side_writer {
    struct json *json;
    const struct comparison *comparison;
    const struct excerpt *excerpt;
    const struct timeline *timeline;
    const struct run *run;
    struct cause_mapping mapping;
    struct map rows;      /* by cause */
    struct map span_rows; /* by span id */
    struct intern texts, looks;
    bool is_too_deep; /* spans were left out for their lane */
    struct buffer numbers;
    int64_t time; /* the start of the last box in `numbers` */
};

static void add_number(struct side_writer *writer, int64_t number)
{
    char digits[24], *first = digits + sizeof(digits);
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;

    /* printf() would take a third of the page's time. */
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    if (writer->numbers.count)
        *--first = ',';
    buffer_add(&writer->numbers, first, digits + sizeof(digits) - first);
}

static void put_numbers(struct side_writer *writer, const char *key)
{
    json_text(writer->json, key, buffer_text(&writer->numbers));
    writer->numbers.count = 0;
    writer->time = writer->run->origin;
}

static uint32_t add_text(struct side_writer *writer, const char *text)
{
    return intern_add(&writer->texts, text, strnlen(text, TEXT_LIMIT));
}

static void add_interval(struct side_writer *writer, struct interval time)
{
    add_number(writer, time.start - writer->time);
    add_number(writer, interval_length(time));
    writer->time = time.start;
}

static void add_box(struct side_writer *writer, struct interval time, struct look look)
{
    add_interval(writer, time);
    add_number(writer, intern_add(&writer->looks, &look, sizeof(look)));
}

static bool is_shown(const struct excerpt *excerpt, struct interval time)
{
    size_t at = array_search(&excerpt->stretches, end, time.start);

    return at < excerpt->stretches.count && excerpt->stretches.items[at].start <= time.end &&
           interval_length(time) >= excerpt->least_length;
}

static uint32_t row_of(const struct side_writer *writer, uint32_t cause)
{
    return map_get(&writer->rows, cause, 0);
}

/* `kind` is where the cause's time is spent. */
static void add_cause_box(struct side_writer *writer, struct interval time, uint32_t id)
{
    const struct causes *causes = &writer->comparison->causes;
    const struct cause *cause = causes_get(causes, id);

    add_box(writer, time,
            (struct look){add_text(writer, causes_text(causes, cause->name)),
                          add_text(writer, causes_text(causes, cause->detail)), .kind = cause_where(causes, id),
                          .row = row_of(writer, id)});
}

static void add_span_box(struct side_writer *writer, const struct span *span)
{
    const struct timeline *timeline = writer->timeline;
    struct look look = {add_text(writer, timeline_text(timeline, span->name)),
                        add_text(writer, timeline_text(timeline, span->detail)),
                        span->kind == SPAN_PASS ? 0 : add_text(writer, timeline_text(timeline, span->object)),
                        .kind = span->kind,
                        .flags = span->flags,
                        .row = map_get(&writer->span_rows, timeline_span_id(timeline, span), 0)};

    if (span->process && span->process != writer->excerpt->shown.summary->process) {
        const char *owner = timeline_text(timeline, timeline_process(timeline, span->process)->name);
        look.owner = add_text(writer, *owner ? owner : "another process");
    }
    add_box(writer, span_interval(span), look);
}

static void put_lanes(struct side_writer *writer, const struct track *track)
{
    json_open_array(writer->json, "lanes");
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        ARRAY_EACH (ids, &track->lanes[layer]) {
            ARRAY_EACH (id, ids) {
                const struct span *span = timeline_span(writer->timeline, *id);
                if (layer == LAYER_INSTANTS || !is_shown(writer->excerpt, span_interval(span)))
                    continue;
                if (excerpt_can_show(span))
                    add_span_box(writer, span);
                else
                    writer->is_too_deep = true;
            }
            if (!writer->numbers.count)
                continue;
            json_open_object(writer->json, NULL);
            json_uint(writer->json, "layer", layer);
            put_numbers(writer, "boxes");
            json_close_object(writer->json);
        }
    }
    json_close_array(writer->json);
}

/* All of the track's time that has a cause, on the critical path or not. */
static void put_causes(struct side_writer *writer, uint32_t track)
{
    struct graph *graph = writer->excerpt->shown.graph;
    uint32_t owner = timeline_track(writer->timeline, track)->process;

    if (!writer->comparison->is_coarse && (!owner || owner == writer->excerpt->shown.summary->process)) {
        const segment_list *segments = graph_lane(graph, track);
        const piece_list *pieces =
            graph_pieces(graph, track * (timeline_track(writer->timeline, track)->kind != TRACK_QUEUE));
        ARRAY_EACH (piece, pieces) {
            if (piece->span && piece->cause && is_shown(writer->excerpt, piece->time) &&
                !cause_is_module(causes_get(&graph->causes, piece->cause)))
                map_put(&writer->span_rows, piece->span, 0, row_of(writer, causes_map(&writer->mapping, piece->cause)));
        }
        ARRAY_EACH (segment, segments) {
            if (segment->counting == COUNT_ALWAYS && is_shown(writer->excerpt, segment->time))
                add_cause_box(writer, segment->time, causes_map(&writer->mapping, segment->cause));
        }
    }
    put_numbers(writer, "causes");
}

static void put_track(struct side_writer *writer, uint32_t id)
{
    const struct track *track = timeline_track(writer->timeline, id);

    json_open_object(writer->json, NULL);
    json_uint(writer->json, "kind", track->kind);
    json_text(writer->json, "title", timeline_track_title(writer->timeline, id).text);
    ARRAY_EACH (step, &writer->run->steps[writer->comparison->measure]) {
        if (step->track == id && is_shown(writer->excerpt, step->time))
            add_cause_box(writer, step->time, step->cause);
    }
    put_numbers(writer, "steps");
    put_causes(writer, id);
    put_lanes(writer, track);
    json_close_object(writer->json);
}

/* A coarse comparison has no path, only each frame's parts: they are laid end to end. Of busy times the longer counts.
 */
static void add_parts(struct side_writer *writer)
{
    const struct run *run = writer->run;
    const share_list *shares = &run->shares[writer->comparison->measure];

    for (size_t first = 0, end; first < shares->count; first = end) {
        uint32_t frame = shares->items[first].frame;
        struct interval left = run->frames.items[frame].time;
        const struct share *longest = &shares->items[first];
        for (end = first; end < shares->count && shares->items[end].frame == frame; end++)
            longest = shares->items[end].critical > longest->critical ? &shares->items[end] : longest;
        for (size_t i = first; i < end && writer->excerpt->is_held[frame]; i++) {
            const struct share *share = &shares->items[i];
            struct interval part =
                interval_clip(left, (struct interval){left.start, left.start + time_from_double(share->critical)});
            if (!interval_length(part) || (writer->comparison->measure == MEASURE_BUSY && share != longest))
                continue;
            add_cause_box(writer, part, share->cause);
            left.start = part.end;
        }
    }
}

static void put_path(struct side_writer *writer)
{
    if (writer->comparison->is_coarse)
        add_parts(writer);
    ARRAY_EACH (step, &writer->run->steps[writer->comparison->measure]) {
        if (is_shown(writer->excerpt, step->time))
            add_cause_box(writer, step->time, step->cause);
    }
    put_numbers(writer, "path");
}

/* -1 stands for what a frame lacks. */
static void put_frames(struct side_writer *writer)
{
    const struct run *run = writer->run;
    size_t place = 0;

    for (size_t i = 0; i < run->frames.count; i++) {
        const struct run_frame *frame = &run->frames.items[i];
        bool is_kept = place < run->kept.count && run->kept.items[place] == i;
        if (writer->excerpt->is_held[i]) {
            add_interval(writer, frame->time);
            add_number(writer, frame->number);
            add_number(writer, is_kept ? (int64_t)place : -1);
            add_number(writer, is_kept ? time_from_double(run->measured[place]) : -1);
            add_number(writer, run->has_gpu ? time_max(frame->gpu_busy, -1) : -1);
        }
        place += is_kept;
    }
    put_numbers(writer, "frames");
}

/* Each column has its first frame's number, and its frames' mean and longest time. */
static void put_strip(struct side_writer *writer)
{
    const struct run *run = writer->run;
    size_t count = run->kept.count, columns = min_u64(count, STRIP_COLUMNS);

    for (size_t column = 0; column < columns; column++) {
        size_t first = count * column / columns, end = count * (column + 1) / columns;
        double sum = 0, most = 0;
        for (size_t i = first; i < end; i++) {
            sum += run->measured[i];
            most = fmax(most, run->measured[i]);
        }
        add_number(writer, run->frames.items[run->kept.items[first]].number);
        add_number(writer, time_from_double(sum / (double)(end - first)));
        add_number(writer, time_from_double(most));
    }
    put_numbers(writer, "strip");
}

static void put_looks(struct side_writer *writer)
{
    for (uint32_t id = 1; id <= writer->looks.strings.count; id++) {
        const struct look *look = intern_get(&writer->looks, id);
        const uint32_t fields[] = {look->name, look->detail, look->object, look->owner,
                                   look->kind, look->flags,  look->row};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            add_number(writer, fields[i]);
    }
    put_numbers(writer, "looks");
    json_open_array(writer->json, "texts");
    for (uint32_t id = 0; id <= writer->texts.strings.count; id++)
        json_text(writer->json, NULL, intern_get(&writer->texts, id));
    json_close_array(writer->json);
}

static void number_rows(struct side_writer *writer)
{
    const struct comparison *comparison = writer->comparison;

    for (size_t i = 0; i < comparison->rows.count; i++)
        map_put(&writer->rows, comparison->rows.items[i].cause, 0, i + 1);
    for (uint32_t id = 1; id <= comparison->causes.all.count; id++)
        map_put(&writer->rows, id, 0, row_of(writer, comparison->row_causes[id]));
    map_put(&writer->rows, FIXED_UNEXPLAINED, 0, comparison->rows.count + 1);
}

void diff_page_put_side(struct json *json, struct comparison *comparison, const struct excerpt *excerpt)
{
    const struct run *run = excerpt->shown.run;
    struct side_writer writer = {json, comparison, excerpt, excerpt->shown.timeline, run, .time = run->origin};

    number_rows(&writer);
    writer.mapping = (struct cause_mapping){&comparison->causes, &excerpt->shown.graph->causes};
    json_open_object(json, NULL);
    json_text(json, "file", path_name(run->paths.items[0]));
    json_uint(json, "compared", run->kept.count);
    json_uint(json, "frameCount", run->frames.count);
    json_bool(json, "sampled", run->sampled);
    json_uint(json, "tracksLeftOut", excerpt->tracks_left_out);
    json_uint(json, "leastLength", excerpt->least_length);
    ARRAY_EACH (stretch, &excerpt->stretches)
        add_interval(&writer, *stretch);
    put_numbers(&writer, "stretches");
    put_frames(&writer);
    put_strip(&writer);
    put_path(&writer);
    json_open_array(json, "tracks");
    ARRAY_EACH (id, &excerpt->tracks)
        put_track(&writer, *id);
    json_close_array(json);
    json_bool(json, "tooDeep", writer.is_too_deep);
    put_looks(&writer);
    json_close_object(json);

    array_free(&writer.mapping.ids);
    map_free(&writer.rows);
    map_free(&writer.span_rows);
    intern_free(&writer.texts);
    intern_free(&writer.looks);
    array_free(&writer.numbers);
}
