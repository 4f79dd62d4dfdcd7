/* The variation from frame to frame, the lows, and steady patterns. */
#include "analysis/analyser.h"

#include <math.h>

/* In a pattern, this share of the gaps between its frames are alike: in frames exactly, or in time to within a part. */
#define REGULAR_SHARE 0.8
#define PERIOD_WITHIN 0.1

/* It repeats so often at least. Noise often has a peak at every second or third frame, so those take more. */
#define LEAST_REPEATS 5
#define SHORT_PERIOD 12
#define LEAST_SHORT_REPEATS 10
#define LEAST_ALTERNATIONS 20

/* Of the frames. */
#define LEAST_COVERED 0.2

/* A frame is long if it exceeds both neighbours by this, and by a factor. The higher ones see through more noise. */
#define LEAST_EXCESS (NS_PER_MS / 2.0)
static const double long_factors[] = {1.15, 1.4, 2};

/* Frames in order, and those among them that may make a pattern. */
struct sequence {
    time_list lengths, ends;
    time_list marked; /* places in those */
};

static double take_median(time_list *times)
{
    return times_take_distribution(times).median;
}

static void measure_pattern(const struct sequence *sequence, struct pattern *pattern)
{
    time_list usual = {0}, longer = {0};

    ARRAY_EACH (at, &sequence->marked) {
        array_add(&longer, sequence->lengths.items[*at]);
        array_add(&usual, sequence->lengths.items[*at ? *at - 1 : 1]);
    }
    pattern->usual = take_median(&usual);
    pattern->longer = take_median(&longer);
}

static struct pattern find_period(const struct sequence *sequence, bool by_clock)
{
    const int64_t *marked = sequence->marked.items, *ends = sequence->ends.items;
    time_list steps = {0}, periods = {0};
    size_t gaps = sequence->marked.count ? sequence->marked.count - 1 : 0, covered = 0;

    if (gaps < LEAST_REPEATS)
        return (struct pattern){0};
    for (size_t i = 0; i < gaps; i++) {
        array_add(&steps, marked[i + 1] - marked[i]);
        array_add(&periods, ends[marked[i + 1]] - ends[marked[i]]);
    }
    struct pattern pattern = {.every = (uint32_t)take_median(&steps), .period = take_median(&periods)};
    for (size_t i = 0; i < gaps; i++) {
        double period = (double)(ends[marked[i + 1]] - ends[marked[i]]);
        if (by_clock ? fabs(period - pattern.period) <= PERIOD_WITHIN * pattern.period
                     : marked[i + 1] - marked[i] == pattern.every) {
            pattern.count++;
            covered += (size_t)(marked[i + 1] - marked[i]);
        }
    }
    pattern.share = (double)covered / (double)sequence->lengths.count;

    size_t least = pattern.every > SHORT_PERIOD ? LEAST_REPEATS : LEAST_SHORT_REPEATS;
    if (pattern.every < 2 || pattern.count < (pattern.every <= 3 ? LEAST_ALTERNATIONS : least) ||
        (double)pattern.count < REGULAR_SHARE * (double)gaps || pattern.share < LEAST_COVERED)
        return (struct pattern){0};
    measure_pattern(sequence, &pattern);
    return pattern;
}

static struct pattern find_long_frames(struct sequence *sequence)
{
    const int64_t *lengths = sequence->lengths.items;
    struct pattern pattern = {0};

    for (size_t factor = 0; !pattern.count && factor < COUNT_OF(long_factors); factor++) {
        sequence->marked.count = 0;
        for (size_t i = 1; i + 1 < sequence->lengths.count; i++) {
            double neighbour = (double)time_max(lengths[i - 1], lengths[i + 1]);
            if ((double)lengths[i] > long_factors[factor] * neighbour && (double)lengths[i] > neighbour + LEAST_EXCESS)
                array_add(&sequence->marked, (int64_t)i);
        }
        pattern = find_period(sequence, false);
    }
    return pattern;
}

static void sequence_add(struct sequence *sequence, int64_t length, int64_t end, bool is_marked)
{
    if (is_marked)
        array_add(&sequence->marked, (int64_t)sequence->lengths.count);
    array_add(&sequence->lengths, length);
    array_add(&sequence->ends, end);
}

static struct sequence make_sequence(const struct process_summary *summary, uint64_t swap_chain, enum pattern_kind kind)
{
    struct sequence sequence = {0};
    bool follows_hitch = false;

    ARRAY_EACH (entry, &summary->frames) {
        if (!summary->swap_chain && entry->frame->swap_chain != swap_chain)
            continue;
        bool is_marked = kind == PATTERN_HITCH ? entry->is_hitch && !follows_hitch : entry->screen.fate == FATE_DROPPED;
        follows_hitch = entry->is_hitch;
        if (kind != PATTERN_HELD)
            sequence_add(&sequence, frame_length(entry->frame), entry->end, is_marked);
        else if (entry->screen.interval > 0)
            sequence_add(&sequence, time_from_double(entry->screen.interval), entry->end, false);
    }
    return sequence;
}

/* The frames of several swap chains, taken together, have a rhythm that none of them has. */
static uint64_t busiest_swap_chain(const struct process_summary *summary)
{
    struct map counts = {0};
    uint64_t busiest = 0, most = 0;

    for (size_t i = 0; !summary->swap_chain && i < summary->frames.count; i++) {
        uint64_t swap_chain = summary->frames.items[i].frame->swap_chain, count = map_get(&counts, swap_chain, 0) + 1;
        map_put(&counts, swap_chain, 0, count);
        busiest = count > most ? swap_chain : busiest;
        most = max_u64(most, count);
    }
    map_free(&counts);
    return busiest;
}

/* One rhythm has one name. */
static void drop_echoes(struct pattern *patterns)
{
    struct pattern *longer = &patterns[PATTERN_LONG], *hitch = &patterns[PATTERN_HITCH],
                   *held = &patterns[PATTERN_HELD];

    if (held->every == longer->every || held->every + 1 == patterns[PATTERN_DROPPED].every ||
        (hitch->count && fabs(held->period - hitch->period) <= PERIOD_WITHIN * hitch->period))
        *held = (struct pattern){0};
    if (longer->count && hitch->count && fabs(longer->period - hitch->period) <= PERIOD_WITHIN * hitch->period)
        *(longer->every > SHORT_PERIOD ? longer : hitch) = (struct pattern){0};
}

static void find_patterns(struct process_summary *summary)
{
    uint64_t swap_chain = busiest_swap_chain(summary);
    const bool can_have[PATTERN_KINDS] = {[PATTERN_LONG] = true,
                                          [PATTERN_DROPPED] = summary->smoothness.dropped,
                                          [PATTERN_HELD] =
                                              !summary->generated_frames && !isnan(summary->smoothness.displayed.mean),
                                          [PATTERN_HITCH] = summary->hitches.count};

    for (enum pattern_kind kind = 0; kind < PATTERN_KINDS; kind++) {
        if (!can_have[kind])
            continue;
        struct sequence sequence = make_sequence(summary, swap_chain, kind);
        summary->smoothness.patterns[kind] = kind == PATTERN_LONG || kind == PATTERN_HELD
                                                 ? find_long_frames(&sequence)
                                                 : find_period(&sequence, kind == PATTERN_HITCH);
        array_free(&sequence.lengths);
        array_free(&sequence.ends);
        array_free(&sequence.marked);
    }
    drop_echoes(summary->smoothness.patterns);
}

static void measure_variation(struct process_summary *summary)
{
    time_list steps = {0};
    struct map lasts = {0};

    for (size_t i = 0; i < summary->frames.count; i++) {
        struct frame_summary *entry = &summary->frames.items[i];
        size_t before = summary->swap_chain ? i : map_put(&lasts, entry->frame->swap_chain, 0, i + 1);
        entry->variation = NAN;
        if (!before || summary->sampled)
            continue;
        array_add(&steps, llabs(frame_length(entry->frame) - frame_length(summary->frames.items[before - 1].frame)));
        entry->variation = (float)*array_last(&steps);
    }
    summary->smoothness.variation = times_take_distribution(&steps);
    map_free(&lasts);
}

void smoothness_find(struct process_summary *summary)
{
    measure_variation(summary);
    if (!summary->sampled)
        find_patterns(summary);
}
