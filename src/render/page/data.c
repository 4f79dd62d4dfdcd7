#include "render/page/data.h"

#include <string.h>

/* The page counts in doubles, which hold whole numbers exactly up to here, with a bit to spare for the sign. */
#define EXACT_LIMIT (INT64_C(1) << 51)

void page_data_chain(const struct analysis *analysis, const struct stall *stall, span_ids *chain)
{
    chain->count = 0;
    array_add(chain, stall->span);
    for (size_t i = 0; i < stall->link_count; i++) {
        uint32_t span = analysis->links.items[stall->first_link + i].span;
        if (span && span != stall->span && span != *array_last(chain))
            array_add(chain, span);
    }
}

static void select_stalls(struct page_data *data)
{
    const struct analysis *analysis = data->analysis;
    struct keyed *order = xcalloc(analysis->stalls.count, sizeof(*order));
    span_ids chain = {0};

    for (size_t i = 0; i < analysis->stalls.count; i++)
        order[i] = (struct keyed){~(uint64_t)interval_length(analysis->stalls.items[i].time), i};
    sort_keyed(order, analysis->stalls.count);
    for (size_t i = 0; i < analysis->stalls.count; i++) {
        const struct stall *stall = &analysis->stalls.items[order[i].index];
        if (i >= PAGE_STALL_LIMIT &&
            (stall->group >= PAGE_STALL_LIMIT || analysis->groups.items[stall->group].worst != order[i].index))
            continue;
        array_add(&data->stalls, order[i].index);
        page_data_chain(analysis, stall, &chain);
        ARRAY_EACH (id, &chain)
            data->numbers[*id] = 1;
    }
    array_free(&chain);
    free(order);
}

/* The samples in the range, and the one before it. Returns the first. */
static size_t find_samples(const struct page_data *data, const struct track *track, size_t *end)
{
    size_t begun = array_search(&track->samples, time, data->range.start + 1);

    *end = array_search(&track->samples, time, data->range.end + 1);
    return begun ? begun - 1 : 0;
}

static bool is_wanted(const struct page_data *data, const struct track *track)
{
    return !data->analysis->options.process || !track->process || track->process == data->analysis->options.process;
}

/* The CPU samples to show. Returns the first. */
static size_t find_cpu_samples(const struct page_data *data, const struct track *track, size_t *end)
{
    *end = is_wanted(data, track) ? array_search(&track->cpu_samples, time, data->range.end + 1) : 0;
    return min_u64(array_search(&track->cpu_samples, time, data->range.start), *end);
}

/* Spans on a stall's chain are kept wherever they are. Returns whether the track has anything to show. */
static bool number_spans(struct page_data *data, const struct track *track)
{
    uint64_t before = data->span_count;
    size_t samples_end, cpu_end, cpu_first = find_cpu_samples(data, track, &cpu_end);

    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        ARRAY_EACH (lane, &track->lanes[layer]) {
            ARRAY_EACH (id, lane) {
                const struct span *span = timeline_span(data->analysis->timeline, *id);
                if (data->numbers[*id] ||
                    (is_wanted(data, track) && span->end >= data->range.start && span->start <= data->range.end)) {
                    data->numbers[*id] = ++data->span_count;
                    data->shows_process[span->process] = true;
                }
            }
        }
    }
    data->cpu_sample_count += cpu_end - cpu_first;
    return data->span_count > before || cpu_end > cpu_first ||
           (is_wanted(data, track) && find_samples(data, track, &samples_end) < samples_end);
}

void page_data_select(struct page_data *data, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->timeline;

    *data = (struct page_data){
        analysis, interval_clip(analysis->options.range, (struct interval){timeline->start, timeline->end}),
        xcalloc(timeline->spans.count + 1, sizeof(uint32_t))};
    data->shows_process = xcalloc(timeline->processes.count + 1, sizeof(bool));
    if (analysis->options.range.start == -TIME_LIMIT)
        data->range.start = -TIME_LIMIT; /* inferred spans may begin before the first record */
    select_stalls(data);
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        if (number_spans(data, timeline_track(timeline, id))) {
            array_add(&data->tracks, id);
            data->shows_process[timeline_track(timeline, id)->process] = true;
        }
    }
    ARRAY_EACH (summary, &analysis->processes)
        data->shows_process[summary->process] = true;
    data->range.start = time_max(data->range.start, timeline->start);
}

struct encoder {
    const struct page_data *data;
    const struct timeline *timeline;
    struct buffer *out;
    uint32_t *text_numbers; /* by name: only the texts that are used go on the page */
    span_ids texts;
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

static void put_text(struct encoder *encoder, uint32_t name)
{
    if (name && !encoder->text_numbers[name]) {
        array_add(&encoder->texts, name);
        encoder->text_numbers[name] = encoder->texts.count;
    }
    put_unsigned(encoder, encoder->text_numbers[name]);
}

static int64_t page_time(const struct encoder *encoder, int64_t time)
{
    return time_max(-EXACT_LIMIT, time_min(time - encoder->timeline->start, EXACT_LIMIT));
}

/* A fence's value, or a CPU's number. */
static int64_t shown_value(const struct span *span)
{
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
    put_step(encoder, &lane->time, page_time(encoder, span->start));
    put_unsigned(encoder, page_time(encoder, span->end) - lane->time);
    lane->time = page_time(encoder, span->end);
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
    size_t end, first = find_samples(encoder->data, track, &end);
    int64_t time = 0;

    put_unsigned(encoder, end - first);
    for (size_t i = first; i < end; i++)
        put_step(encoder, &time, page_time(encoder, track->samples.items[i].time));
    for (size_t i = first; i < end; i++)
        buffer_add(encoder->out, &track->samples.items[i].value, sizeof(double));
}

static void put_site(struct encoder *encoder, uint32_t id)
{
    put_text(encoder, id ? timeline_site(encoder->timeline, id)->module : 0);
    put_text(encoder, id ? timeline_site(encoder->timeline, id)->function : 0);
}

/* In microseconds, which makes most steps two bytes. A site is described where its number first comes. */
static void put_cpu_samples(struct encoder *encoder, const struct track *track)
{
    size_t end, first = find_cpu_samples(encoder->data, track, &end);
    int64_t time = 0;

    put_unsigned(encoder, end - first);
    if (end > first)
        put_unsigned(encoder, track->process ? timeline_process(encoder->timeline, track->process)->sample_period : 0);
    for (size_t i = first; i < end; i++) {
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

static void put_frames(struct encoder *encoder, const struct process_summary *summary)
{
    int64_t time = 0;

    put_unsigned(encoder, summary->frames.count);
    ARRAY_EACH (entry, &summary->frames)
        put_step(encoder, &time, page_time(encoder, entry->frame->end));
    ARRAY_EACH (entry, &summary->frames)
        put_unsigned(encoder,
                     time_max(0, page_time(encoder, entry->frame->end) - page_time(encoder, entry->frame->start)));
}

void page_data_encode(const struct page_data *data, struct buffer *out)
{
    const struct timeline *timeline = data->analysis->timeline;
    struct encoder encoder = {data, timeline, out, xcalloc(timeline->strings.strings.count + 1, sizeof(uint32_t))};

    ARRAY_EACH (id, &data->tracks) {
        put_samples(&encoder, timeline_track(timeline, *id));
        put_lanes(&encoder, timeline_track(timeline, *id));
    }
    ARRAY_EACH (id, &data->tracks)
        put_cpu_samples(&encoder, timeline_track(timeline, *id));
    put_handovers(&encoder);
    ARRAY_EACH (summary, &data->analysis->processes)
        put_frames(&encoder, summary);
    put_unsigned(&encoder, encoder.texts.count);
    ARRAY_EACH (name, &encoder.texts) {
        put_unsigned(&encoder, strlen(timeline_text(timeline, *name)));
        buffer_add_text(out, timeline_text(timeline, *name));
    }
    array_free(&encoder.texts);
    map_free(&encoder.site_numbers);
    free(encoder.text_numbers);
}

void page_data_free(struct page_data *data)
{
    array_free(&data->stalls);
    array_free(&data->tracks);
    free(data->shows_process);
    free(data->numbers);
}
