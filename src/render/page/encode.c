/* The bulk of a page's timeline, as bytes. */
#include "analysis/graph/graph.h"
#include "render/page/data.h"
#include "render/sentences.h"

#include <string.h>

/* The page counts in doubles, which hold whole numbers exactly up to here, with a bit to spare for the sign. */
#define EXACT_LIMIT (INT64_C(1) << 51)

struct encoder {
    const struct page_data *data;
    const struct timeline *timeline;
    struct buffer *out;
    struct intern texts;      /* only those that are used go on the page */
    uint32_t *text_numbers;   /* by name: its id in `texts`, once it has one */
    struct map cause_numbers; /* like `site_numbers` */
    uint64_t step_count;
    struct map site_numbers; /* site and caller -> how many such pairs there were before, plus 1 */
};

static void put_unsigned(struct encoder *encoder, uint64_t value)
{
    struct buffer *out = encoder->out;

    array_reserve(out, 10);
    for (; value >= 0x80; value >>= 7)
        out->items[out->count++] = (char)(value | 0x80);
    out->items[out->count++] = (char)value;
}

/* The step from `*last`, which it updates. The lowest bit is the sign. */
static void put_step(struct encoder *encoder, int64_t *last, int64_t value)
{
    int64_t step = value - *last;

    put_unsigned(encoder, step < 0 ? 2 * (uint64_t)-step - 1 : 2 * (uint64_t)step);
    *last = value;
}

static uint32_t text_number(struct encoder *encoder, const char *text)
{
    return text && *text ? intern_add(&encoder->texts, text, strlen(text)) : 0;
}

static void put_text(struct encoder *encoder, uint32_t name)
{
    if (name && !encoder->text_numbers[name])
        encoder->text_numbers[name] = text_number(encoder, timeline_text(encoder->timeline, name));
    put_unsigned(encoder, encoder->text_numbers[name]);
}

static int64_t page_time(const struct encoder *encoder, int64_t time)
{
    return time_max(-EXACT_LIMIT, time_min(time - encoder->timeline->start, EXACT_LIMIT));
}

/* The step from `*last` to its start, and its length. */
static void put_interval(struct encoder *encoder, int64_t *last, struct interval time)
{
    put_step(encoder, last, page_time(encoder, time.start));
    put_unsigned(encoder, time_max(0, page_time(encoder, time.end) - *last));
    *last = time_max(*last, page_time(encoder, time.end));
}

/* A fence's value, a CPU's number, or for how long a pass did not execute. */
static int64_t shown_value(const struct span *span)
{
    if (span->kind == SPAN_PASS && span->value < EXACT_LIMIT)
        return time_min(span->end - span->start, EXACT_LIMIT) - (int64_t)span->value;

    bool shown = span->kind == SPAN_WAIT || span->kind == SPAN_SIGNAL || span->kind == SPAN_QUEUE_WAIT ||
                 span->kind == SPAN_QUEUE_SIGNAL || span->kind == SPAN_RUNNING;
    return shown && span->value < EXACT_LIMIT ? (int64_t)span->value : 0;
}

struct lane_state {
    const struct span *previous;
    int64_t time, value, origin, cause;
};

static void put_span(struct encoder *encoder, struct lane_state *lane, const struct span *span)
{
    enum {
        NAME = 1,
        KIND = 2,
        DETAIL = 4,
        OBJECT = 8,
        PROCESS = 16,
        VALUE = 32,
        ORIGIN = 64,
        CAUSE = 128
    };
    const struct span *previous = lane->previous;
    uint32_t origin = span->kind == SPAN_MARKER ? 0 : encoder->data->numbers[span->origin],
             cause = encoder->data->numbers[span->cause];
    uint8_t changes = NAME * (span->name != previous->name) |
                      KIND * (span->kind != previous->kind || span->flags != previous->flags) |
                      DETAIL * (span->detail != previous->detail) | OBJECT * (span->object != previous->object) |
                      PROCESS * (span->process != previous->process) | VALUE * !!shown_value(span) | ORIGIN * !!origin |
                      CAUSE * !!cause;

    array_add(encoder->out, (char)changes);
    put_interval(encoder, &lane->time, span_interval(span));
    if (changes & NAME)
        put_text(encoder, span->name);
    if (changes & KIND) {
        put_unsigned(encoder, span->kind);
        put_unsigned(encoder, span->flags);
    }
    if (changes & DETAIL)
        put_text(encoder, span->detail);
    if (changes & OBJECT)
        put_text(encoder, span->object);
    if (changes & PROCESS)
        put_unsigned(encoder, span->process);
    if (changes & VALUE)
        put_step(encoder, &lane->value, shown_value(span));
    if (changes & ORIGIN)
        put_step(encoder, &lane->origin, origin);
    if (changes & CAUSE)
        put_step(encoder, &lane->cause, cause);
    lane->previous = span;
}

static size_t count_kept(const struct encoder *encoder, const span_ids *lane)
{
    size_t count = 0;

    ARRAY_EACH (id, lane)
        count += encoder->data->numbers[*id] != 0;
    return count;
}

static void put_lanes(struct encoder *encoder, const struct track *track)
{
    static const struct span blank;
    size_t lanes = 0;

    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        ARRAY_EACH (lane, &track->lanes[layer])
            lanes += count_kept(encoder, lane) > 0;
    }
    put_unsigned(encoder, lanes);
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        ARRAY_EACH (lane, &track->lanes[layer]) {
            struct lane_state state = {&blank};
            size_t count = count_kept(encoder, lane);
            if (!count)
                continue;
            put_unsigned(encoder, layer);
            put_unsigned(encoder, count);
            ARRAY_EACH (id, lane) {
                if (encoder->data->numbers[*id])
                    put_span(encoder, &state, timeline_span(encoder->timeline, *id));
            }
        }
    }
}

static void put_samples(struct encoder *encoder, const struct track *track)
{
    sample_list held = {0};
    int64_t time = 0;

    for (size_t i = 0; i < track->samples.count; i++) {
        if (page_data_holds_sample(encoder->data, track, i))
            array_add(&held, track->samples.items[i]);
    }
    put_unsigned(encoder, held.count);
    ARRAY_EACH (sample, &held)
        put_step(encoder, &time, page_time(encoder, sample->time));
    ARRAY_EACH (sample, &held)
        buffer_add(encoder->out, &sample->value, sizeof(double));
    array_free(&held);
}

static void put_site(struct encoder *encoder, uint32_t id)
{
    put_text(encoder, id ? timeline_site(encoder->timeline, id)->module : 0);
    put_text(encoder, id ? timeline_site(encoder->timeline, id)->function : 0);
}

/* In microseconds, which makes most steps two bytes. A site is described where its number first comes. */
static void put_cpu_samples(struct encoder *encoder, const struct track *track)
{
    size_t count = 0;
    int64_t time = 0;

    for (size_t i = 0; i < track->cpu_samples.count; i++)
        count += page_data_holds_cpu_sample(encoder->data, track, i);
    put_unsigned(encoder, count);
    if (count)
        put_unsigned(encoder, track->process ? timeline_process(encoder->timeline, track->process)->sample_period : 0);
    for (size_t i = 0; i < track->cpu_samples.count; i++) {
        if (!page_data_holds_cpu_sample(encoder->data, track, i))
            continue;
        const struct cpu_sample *sample = &track->cpu_samples.items[i];
        uint64_t known = map_get(&encoder->site_numbers, sample->site, sample->caller);

        put_step(encoder, &time, page_time(encoder, sample->time) / NS_PER_US);
        put_unsigned(encoder, known ? known - 1 : encoder->site_numbers.count);
        if (known)
            continue;
        map_put(&encoder->site_numbers, sample->site, sample->caller, encoder->site_numbers.count + 1);
        put_unsigned(encoder, cpu_sample_owner(encoder->timeline, sample));
        put_site(encoder, sample->site);
        put_site(encoder, sample->caller);
    }
}

/* Pairs of a packet and the call of Vulkan that handed it over. A zero ends them. */
static void put_handovers(struct encoder *encoder)
{
    const struct timeline *timeline = encoder->timeline;
    const uint32_t *numbers = encoder->data->numbers;

    for (uint32_t id = 1; timeline->handovers.count && id <= timeline->spans.count; id++) {
        uint32_t call = numbers[timeline_handover(timeline, id)];
        if (call && numbers[id]) {
            put_unsigned(encoder, numbers[id]);
            put_unsigned(encoder, call);
        }
    }
    put_unsigned(encoder, 0);
}

/* A byte has the frame's fate in its two low bits, and a bit for each time that follows. */
static void put_screen(struct encoder *encoder, const struct frame_screen *screen)
{
    const int64_t times[] = {screen_time(screen->displayed), screen_time(screen->latency),
                             screen_time(screen->display_latency)};
    uint8_t present = screen->fate;

    for (size_t i = 0; i < COUNT_OF(times); i++)
        present |= (times[i] != TIME_UNKNOWN) << (2 + i);
    array_add(encoder->out, (char)present);
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        if (times[i] != TIME_UNKNOWN)
            put_unsigned(encoder, time_min(times[i], EXACT_LIMIT));
    }
}

/* A byte tells which layers a frame has. The unknown one is the rest, so its bit tells of a hitch. */
static void put_frames(struct encoder *encoder, const struct process_summary *summary)
{
    const struct hitch *hitch = summary->hitches.items;
    struct buffer text = {0};
    int64_t time = 0, number = 0;

    ARRAY_EACH (entry, &summary->frames) {
        int64_t layers[OWNERS];
        uint8_t present = entry->is_hitch;

        frame_layers(encoder->data->analysis, summary, entry, layers);
        for (enum owner owner = 1; owner < OWNERS; owner++)
            present |= (layers[owner] > 0) << owner;
        put_interval(encoder, &time, (struct interval){entry->frame->start, entry->end});
        put_step(encoder, &number, (int64_t)entry->number);
        put_unsigned(encoder, entry->gpu_busy < 0 ? 0 : time_min(entry->gpu_busy, EXACT_LIMIT) + 1);
        array_add(encoder->out, (char)present);
        for (enum owner owner = 1; owner < OWNERS; owner++) {
            if (layers[owner] > 0)
                put_unsigned(encoder, time_min(layers[owner], EXACT_LIMIT));
        }
        put_screen(encoder, &entry->screen);
        if (entry->is_hitch) {
            text.count = 0;
            hitch_describe_in_full(encoder->data->analysis, hitch++, &text);
            put_unsigned(encoder, text_number(encoder, buffer_text(&text)));
        }
    }
    array_free(&text);
}

static uint32_t cause_tag(const struct encoder *encoder, uint32_t cause)
{
    const struct page_choice *choice = &encoder->data->choice;

    return choice->tag_cause ? choice->tag_cause(choice->context, cause) : 0;
}

/* A cause is described where its number first comes. */
static void put_cause(struct encoder *encoder, uint32_t id)
{
    const struct causes *causes = &encoder->data->analysis->graph->causes;
    const struct cause *cause = causes_get(causes, id);
    uint64_t known = map_get(&encoder->cause_numbers, id, 0);

    put_unsigned(encoder, known ? known - 1 : encoder->cause_numbers.count);
    if (known)
        return;
    map_put(&encoder->cause_numbers, id, 0, encoder->cause_numbers.count + 1);
    put_unsigned(encoder, cause->owner);
    put_unsigned(encoder, cause_tag(encoder, id));
    put_unsigned(encoder, text_number(encoder, causes_text(causes, cause->name)));
    put_unsigned(encoder, text_number(encoder, causes_text(causes, cause->detail)));
}

/* Joins the step to the last, if it only goes on with that. */
static void add_step(path_steps *steps, struct path_step step)
{
    struct path_step *last = steps->count ? array_last(steps) : NULL;

    if (last && last->time.end == step.time.start && last->cause == step.cause && last->track == step.track)
        last->time.end = step.time.end;
    else
        array_add(steps, step);
}

/* Frees them. */
static void put_steps(struct encoder *encoder, path_steps *steps)
{
    int64_t time = 0;

    put_unsigned(encoder, steps->count);
    ARRAY_EACH (step, steps) {
        put_interval(encoder, &time, step->time);
        put_cause(encoder, step->cause);
        put_unsigned(encoder, encoder->data->track_numbers[step->track]);
    }
    encoder->step_count += steps->count;
    array_free(steps);
}

static void put_path(struct encoder *encoder, const struct process_summary *summary)
{
    const path_steps *path = encoder->data->choice.path ? encoder->data->choice.path : &summary->critical_path;
    path_steps held = {0};

    ARRAY_EACH (step, path) {
        if (!encoder->data->choice.ranges || page_data_holds(encoder->data, step->time))
            add_step(&held, *step);
    }
    put_steps(encoder, &held);
}

static void put_tagged_causes(struct encoder *encoder, uint32_t track)
{
    path_steps held = {0};

    if (encoder->data->choice.tag_cause) {
        const segment_list *segments = graph_lane(encoder->data->analysis->graph, track);
        ARRAY_EACH (segment, segments) {
            if (segment->counting == COUNT_ALWAYS && page_data_holds(encoder->data, segment->time) &&
                cause_tag(encoder, segment->cause))
                add_step(&held, (struct path_step){segment->time, segment, track, segment->cause});
        }
    }
    put_steps(encoder, &held);
}

uint64_t page_data_encode(const struct page_data *data, struct buffer *out)
{
    const struct timeline *timeline = data->analysis->timeline;
    struct encoder encoder = {.data = data,
                              .timeline = timeline,
                              .out = out,
                              .text_numbers = xcalloc(timeline->strings.strings.count + 1, sizeof(uint32_t))};

    ARRAY_EACH (id, &data->tracks) {
        put_samples(&encoder, timeline_track(timeline, *id));
        put_lanes(&encoder, timeline_track(timeline, *id));
    }
    ARRAY_EACH (id, &data->tracks)
        put_cpu_samples(&encoder, timeline_track(timeline, *id));
    put_handovers(&encoder);
    ARRAY_EACH (index, &data->summaries) {
        put_frames(&encoder, &data->analysis->processes.items[*index]);
        put_path(&encoder, &data->analysis->processes.items[*index]);
    }
    ARRAY_EACH (id, &data->tracks)
        put_tagged_causes(&encoder, *id);
    put_unsigned(&encoder, encoder.texts.strings.count);
    for (uint32_t id = 1; id <= encoder.texts.strings.count; id++) {
        put_unsigned(&encoder, strlen(intern_get(&encoder.texts, id)));
        buffer_add_text(out, intern_get(&encoder.texts, id));
    }
    intern_free(&encoder.texts);
    map_free(&encoder.cause_numbers);
    map_free(&encoder.site_numbers);
    free(encoder.text_numbers);
    return encoder.step_count;
}
