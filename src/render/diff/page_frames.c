/* Chooses the frames worth a look, and as many of their neighbours as keep the page small. */
#include "render/diff/page_parts.h"

#include <math.h>

/* Held on either side of a sight whatever they cost, since a frame's work runs late. */
#define LEAST_NEIGHBOURS 2

/* How many further hitches are offered, as long as they are above the 99th percentile. */
#define NEXT_WORST 3

typedef double frame_score(const struct diff_page *page, size_t side, size_t place);

static const struct run *run_of(const struct diff_page *page, size_t side)
{
    return page->excerpts[side].shown.run;
}

static double measured_time(const struct diff_page *page, size_t side, size_t place)
{
    return run_of(page, side)->measured[place];
}

static double kept_length(const struct diff_page *page, size_t side, size_t place)
{
    const struct run *run = run_of(page, side);
    return (double)interval_length(run->frames.items[run->kept.items[place]].time);
}

/* Of the frame that so many others outdo. */
static size_t place_of_rank(const struct diff_page *page, size_t side, frame_score *score, size_t rank)
{
    size_t count = run_of(page, side)->kept.count;
    struct keyed *order = xcalloc(count, sizeof(*order));

    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){time_from_double(fmax(score(page, side, i), 0)), i};
    sort_keyed(order, count);
    size_t place = order[count - 1 - min_u64(rank, count - 1)].index;
    free(order);
    return place;
}

static size_t place_of_quantile(const struct diff_page *page, size_t side, frame_score *score, double fraction)
{
    return place_of_rank(page, side, score, lround((1 - fraction) * (double)(run_of(page, side)->kept.count - 1)));
}

static void add_quantile(struct diff_page *page, const char *kind, frame_score *score, double fraction)
{
    array_add(&page->sights,
              (struct sight){
                  kind, {place_of_quantile(page, 0, score, fraction), place_of_quantile(page, 1, score, fraction)}});
}

/* Paired runs keep the same frames, so one place serves both. */
static void add_twins(struct diff_page *page, const char *kind, size_t place)
{
    array_add(&page->sights, (struct sight){kind, {place, place}});
}

/* The frame that is nearest to the median on both sides at once. */
static size_t find_typical_twins(const struct diff_page *page)
{
    double medians[SIDES], least = INFINITY;
    size_t best = 0;

    for (size_t side = 0; side < SIDES; side++)
        medians[side] = measured_time(page, side, place_of_quantile(page, side, measured_time, 0.5));
    for (size_t i = 0; i < run_of(page, 0)->kept.count; i++) {
        double distance = fabs(measured_time(page, 0, i) - medians[0]) + fabs(measured_time(page, 1, i) - medians[1]);
        best = distance < least ? i : best;
        least = fmin(distance, least);
    }
    return best;
}

static void choose_sights(struct diff_page *page)
{
    const struct comparison *comparison = page->comparison;
    const struct run *first = run_of(page, 0);

    if (!comparison->is_paired) {
        add_quantile(page, "typical", measured_time, 0.5);
        add_quantile(page, "p99", measured_time, 0.99);
        add_quantile(page, "worst", measured_time, 1);
        for (size_t rank = 1;
             rank <= NEXT_WORST && max_u64(first->kept.count, run_of(page, 1)->kept.count) > 100 * rank; rank++)
            array_add(&page->sights, (struct sight){"next_worst",
                                                    {place_of_rank(page, 0, measured_time, rank),
                                                     place_of_rank(page, 1, measured_time, rank)}});
        if (comparison->measure == MEASURE_BUSY && !comparison->is_replay)
            add_quantile(page, "longest", kept_length, 1);
        return;
    }
    add_twins(page, "typical", find_typical_twins(page));
    for (size_t side = 0; side < SIDES; side++) {
        add_twins(page, side ? "p99_b" : "p99_a", place_of_quantile(page, side, measured_time, 0.99));
        add_twins(page, side ? "worst_b" : "worst_a", place_of_quantile(page, side, measured_time, 1));
    }
    ARRAY_EACH (pair, &comparison->pairs) {
        for (size_t i = 0; i < first->kept.count; i++) {
            if ((uint64_t)first->frames.items[first->kept.items[i]].number == pair->number)
                add_twins(page, "pair", i);
        }
    }
}

/* The process's tracks, and the engines that it uses: first those on the critical path, then the busiest. */
static void choose_tracks(struct excerpt *excerpt, enum measure measure)
{
    const struct timeline *timeline = excerpt->shown.timeline;
    const uint64_t on_path = UINT64_C(1) << 40;
    uint64_t *weights = xcalloc(timeline->tracks.count + 1, sizeof(*weights));
    ARRAY(struct keyed) order = {0};

    ARRAY_EACH (span, &timeline->spans) {
        if (span->process != excerpt->shown.summary->process || span_layer(span) == LAYER_SCHEDULE ||
            !excerpt_can_show(span))
            continue;
        weights[span->track]++;
        weights[span->track] |= span->kind == SPAN_WORK || span->kind == SPAN_PRESENT ? on_path : 0;
    }
    ARRAY_EACH (step, &excerpt->shown.run->steps[measure])
        weights[step->track] |= on_path;
    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        if (weights[id])
            array_add(&order, (struct keyed){~weights[id], id});
    }
    sort_keyed(order.items, order.count);
    for (size_t i = 0; i < min_u64(order.count, EXCERPT_TRACK_LIMIT); i++)
        array_add(&excerpt->tracks, order.items[i].index);
    excerpt->tracks_left_out = order.count - excerpt->tracks.count;
    array_free(&order);
    free(weights);
}

/* The spans that are long enough and begin in the interval. */
static size_t count_spans(const struct excerpt *excerpt, struct interval time)
{
    size_t count = 0;

    ARRAY_EACH (track, &excerpt->tracks) {
        for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
            SPANS_STARTING (span, excerpt->shown.timeline, *track, layer, time)
                count += excerpt_can_show(span) && span->start < time.end &&
                         span->end - span->start >= excerpt->least_length;
        }
    }
    return count;
}

struct load {
    size_t frames, spans;
};

/* Holds the frames at that distance from each sight. Returns false at the first that does not fit. */
static bool hold_neighbours(struct diff_page *page, size_t side, size_t distance, struct load *load)
{
    struct excerpt *excerpt = &page->excerpts[side];
    const struct run *run = excerpt->shown.run;

    for (size_t i = 0; i < 2 * page->sights.count; i++) {
        size_t middle = run->kept.items[page->sights.items[i / 2].places[side]];
        size_t at = i % 2 ? middle + distance : middle - distance;
        if (at >= run->frames.count || excerpt->is_held[at])
            continue;
        load->frames++;
        load->spans += count_spans(excerpt, run->frames.items[at].time);
        if (distance > LEAST_NEIGHBOURS && (load->frames > EXCERPT_FRAME_LIMIT || load->spans > EXCERPT_SPAN_LIMIT))
            return false;
        excerpt->is_held[at] = true;
    }
    return true;
}

static void join_stretches(struct excerpt *excerpt)
{
    const struct run *run = excerpt->shown.run;

    for (size_t i = 0; i < run->frames.count; i++) {
        struct interval time = run->frames.items[i].time;
        struct interval *last = excerpt->stretches.count ? array_last(&excerpt->stretches) : NULL;
        if (!excerpt->is_held[i])
            continue;
        if (last && (excerpt->is_held[i - 1] || time.start <= last->end))
            last->end = time_max(last->end, time.end);
        else
            array_add(&excerpt->stretches, time);
    }
}

/* Where even the nearest frames are too much, their shortest spans give way. */
static void thin_out(struct excerpt *excerpt)
{
    for (;;) {
        size_t count = 0;
        ARRAY_EACH (stretch, &excerpt->stretches)
            count += count_spans(excerpt, *stretch);
        if (count <= EXCERPT_SPAN_LIMIT || excerpt->least_length > TIME_LIMIT)
            return;
        excerpt->least_length = time_max(2 * excerpt->least_length, 500);
    }
}

void diff_page_choose(struct diff_page *page)
{
    choose_sights(page);
    for (size_t side = 0; side < SIDES; side++) {
        struct excerpt *excerpt = &page->excerpts[side];
        struct load load = {0};
        size_t distance = 0;

        choose_tracks(excerpt, page->comparison->measure);
        excerpt->is_held = xcalloc(excerpt->shown.run->frames.count, sizeof(bool));
        while (distance < EXCERPT_FRAME_LIMIT && hold_neighbours(page, side, distance, &load))
            distance++;
        join_stretches(excerpt);
        thin_out(excerpt);
    }
}
