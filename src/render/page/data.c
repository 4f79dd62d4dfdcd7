#include "render/page/data.h"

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

bool page_data_holds(const struct page_data *data, struct interval time)
{
    struct {
        const struct interval *items;
        size_t count;
    } ranges = {data->choice.ranges, data->choice.range_count};

    if (!ranges.items)
        return time.end >= data->range.start && time.start <= data->range.end;
    size_t next = array_search(&ranges, end, time.start);
    return next < ranges.count && ranges.items[next].start <= time.end;
}

static bool is_wanted(const struct page_data *data, const struct track *track)
{
    return !data->analysis->options.process || !track->process || track->process == data->analysis->options.process;
}

/* A counter keeps its value until the next. */
bool page_data_holds_sample(const struct page_data *data, const struct track *track, size_t index)
{
    const struct sample *sample = &track->samples.items[index];
    int64_t until = index + 1 < track->samples.count ? sample[1].time - 1 : TIME_LIMIT;

    return is_wanted(data, track) &&
           page_data_holds(data, (struct interval){sample->time, time_max(sample->time, until)});
}

bool page_data_holds_cpu_sample(const struct page_data *data, const struct track *track, size_t index)
{
    int64_t time = track->cpu_samples.items[index].time;

    return is_wanted(data, track) && page_data_holds(data, (struct interval){time, time});
}

/* In a page of chosen parts, a stall is told only if all of its chain is there. */
static bool holds_stall(const struct page_data *data, const struct stall *stall, const span_ids *chain)
{
    if (data->choice.process && stall->process != data->choice.process)
        return false;
    ARRAY_EACH (id, chain) {
        if (!data->track_numbers[timeline_span(data->analysis->timeline, *id)->track])
            return false;
    }
    return !data->choice.ranges || page_data_holds(data, stall->time);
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
        page_data_chain(analysis, stall, &chain);
        if (!holds_stall(data, stall, &chain))
            continue;
        array_add(&data->stalls, order[i].index);
        ARRAY_EACH (id, &chain)
            data->numbers[*id] = 1;
    }
    array_free(&chain);
    free(order);
}

/* Spans on a stall's chain are kept wherever they are. Returns whether the track has anything to show. */
static bool number_spans(struct page_data *data, const struct track *track)
{
    uint64_t before = data->span_count + data->cpu_sample_count;

    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        ARRAY_EACH (lane, &track->lanes[layer]) {
            ARRAY_EACH (id, lane) {
                const struct span *span = timeline_span(data->analysis->timeline, *id);
                if (data->numbers[*id] ||
                    (is_wanted(data, track) && span->end - span->start >= data->choice.least_length &&
                     page_data_holds(data, span_interval(span)))) {
                    data->numbers[*id] = ++data->span_count;
                    data->shows_process[span->process] = true;
                }
            }
        }
    }
    for (size_t i = 0; i < track->cpu_samples.count; i++)
        data->cpu_sample_count += page_data_holds_cpu_sample(data, track, i);
    for (size_t i = 0; i < track->samples.count; i++) {
        if (page_data_holds_sample(data, track, i))
            return true;
    }
    return data->span_count + data->cpu_sample_count > before;
}

static void select_tracks(struct page_data *data)
{
    const struct timeline *timeline = data->analysis->timeline;

    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        bool is_shown = data->track_numbers[id] && number_spans(data, timeline_track(timeline, id));
        if (is_shown) {
            array_add(&data->tracks, id);
            data->shows_process[timeline_track(timeline, id)->process] = true;
        }
        data->track_numbers[id] = is_shown ? data->tracks.count : 0;
    }
}

void page_data_select(struct page_data *data, const struct analysis *analysis, struct page_choice choice)
{
    const struct timeline *timeline = analysis->timeline;

    *data = (struct page_data){
        .analysis = analysis,
        .choice = choice,
        .range = interval_clip(analysis->options.range, (struct interval){timeline->start, timeline->end}),
        .numbers = xcalloc(timeline->spans.count + 1, sizeof(uint32_t)),
        .track_numbers = xcalloc(timeline->tracks.count + 1, sizeof(uint32_t)),
        .shows_process = xcalloc(timeline->processes.count + 1, sizeof(bool)),
    };
    /* Inferred spans, and a log's first frame, may begin before the first record. */
    bool is_from_start = analysis->options.range.start == -TIME_LIMIT;
    if (is_from_start)
        data->range.start = -TIME_LIMIT;

    /* Until they are numbered, 1 marks the tracks that may be shown. */
    for (uint32_t id = 1; !choice.tracks && id <= timeline->tracks.count; id++)
        data->track_numbers[id] = 1;
    for (size_t i = 0; choice.tracks && i < choice.tracks->count; i++)
        data->track_numbers[choice.tracks->items[i]] = 1;
    select_stalls(data);
    select_tracks(data);

    data->range.start = time_max(data->range.start, timeline->start);
    ARRAY_EACH (summary, &analysis->processes) {
        if (choice.process && summary->process != choice.process)
            continue;
        array_add(&data->summaries, summary - analysis->processes.items);
        data->shows_process[summary->process] = true;
        if (is_from_start && summary->frames.count)
            data->range.start = time_min(data->range.start, summary->frames.items->frame->start);
    }
}

void page_data_free(struct page_data *data)
{
    array_free(&data->stalls);
    array_free(&data->tracks);
    free(data->shows_process);
    array_free(&data->summaries);
    free(data->track_numbers);
    free(data->numbers);
}
