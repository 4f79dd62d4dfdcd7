/* A simulated program, on a simulated clock, against the budget of its provider. */
#include "unit.h"

#include "os/clock.h"
#include "record/etw_budget.h"

#include <string.h>

#define REVIEW_NS (20 * NS_PER_MS)
#define LINE_SIZE 60
#define LINE_COST 700

/* Events of one kind, in each frame. */
struct stream {
    uint8_t level;
    uint64_t keyword, size, count;
    uint64_t written, recorded;
};

static struct etw_budget budget;
static enum etw_heed heeds;
static int64_t now, next_review, frame_ns;
static uint64_t frames, slowed_frames, most_lines; /* `most_lines`: in one frame */

static int start(void **state)
{
    (void)state;
    memset(&budget, 0, sizeof(budget));
    heeds = ETW_HEEDS_KEYWORDS;
    now = next_review = NS_PER_S;
    frame_ns = NS_PER_S / 60;
    etw_budget_init(&budget, now);
    return 0;
}

static struct stream markers(uint8_t level, uint64_t keyword)
{
    return (struct stream){level, keyword, 4, 6};
}

static struct stream lines(uint8_t level, uint64_t keyword)
{
    return (struct stream){level, keyword, LINE_SIZE, 2000};
}

static void write_event(struct stream *stream)
{
    struct etw_filter asked = etw_shared_filter_get(&budget.asked);

    if (heeds != ETW_HEEDS_NOTHING && !etw_filter_passes(asked, heeds == ETW_HEEDS_SWITCH ? 0 : stream->level,
                                                         heeds == ETW_HEEDS_KEYWORDS ? stream->keyword : 0))
        return;
    stream->written++;
    if (!etw_filter_passes(asked, stream->level, stream->keyword)) {
        etw_budget_charge_refused(&budget, stream->level, stream->keyword, stream->size);
        return;
    }
    stream->recorded += etw_filter_passes(etw_shared_filter_get(&budget.kept), stream->level, stream->keyword);
    if (etw_budget_charge(&budget, stream->level, stream->keyword, stream->size))
        etw_budget_review(&budget, now);
}

/* The counts start again. The last stream is the one whose effect on frames is counted. */
static void play(double seconds, struct stream *streams, size_t count)
{
    frames = slowed_frames = most_lines = 0;
    for (size_t i = 0; i < count; i++)
        streams[i].written = streams[i].recorded = 0;
    for (int64_t end = now + (int64_t)(seconds * NS_PER_S); now < end; now += frame_ns, frames++) {
        uint64_t before = streams[count - 1].written;

        for (; next_review <= now; next_review += REVIEW_NS)
            etw_budget_review(&budget, next_review);
        for (struct stream *stream = streams; stream < streams + count; stream++) {
            for (uint64_t i = 0; i < stream->count; i++)
                write_event(stream);
        }
        slowed_frames += streams[count - 1].written > before;
        most_lines = max_u64(most_lines, streams[count - 1].written - before);
    }
}

static void assert_kept(uint8_t level, uint64_t keywords)
{
    assert_int_equal(etw_shared_filter_get(&budget.kept).level, level);
    assert_int_equal(etw_shared_filter_get(&budget.kept).keywords, keywords);
}

static void assert_whole(const struct stream *stream)
{
    assert_int_equal(stream->recorded, frames * stream->count);
}

static void test_a_few_verbose_markers_stay_at_any_frame_rate(void **state)
{
    struct stream stream = markers(5, 0);

    (void)state;
    frame_ns = NS_PER_S / 20000;
    play(3, &stream, 1);
    assert_whole(&stream);
}

static void test_the_budget_is_two_percent(void **state)
{
    struct stream stream = lines(5, 0);

    (void)state;
    stream.count = frame_ns * 19 / 1000 / LINE_COST;
    play(20, &stream, 1);
    assert_whole(&stream);
    stream.count = frame_ns * 21 / 1000 / LINE_COST;
    play(20, &stream, 1);
    assert_in_range(stream.written * LINE_COST, 1, 20 * NS_PER_S / 50);
}

static void test_trials_are_rare_and_short_and_leave_no_events(void **state)
{
    struct stream streams[] = {markers(4, 0), lines(5, 0)};

    (void)state;
    play(20, streams, 2);
    assert_whole(&streams[0]);
    assert_in_range(streams[1].written * LINE_COST, 2 * NS_PER_MS, 5 * NS_PER_MS);
    play(60, streams, 2);
    assert_whole(&streams[0]);
    assert_int_equal(streams[1].recorded, 0);
    assert_in_range(slowed_frames, 7, 8);
    assert_in_range(most_lines * LINE_COST, 1, 700 * NS_PER_US);
}

static void test_the_filter_that_leaves_the_most_is_chosen(void **state)
{
    struct stream verbose[] = {markers(5, 0), markers(5, 1), lines(5, 2)};
    struct stream of_one_keyword[] = {markers(4, 2), lines(5, 2)};

    play(5, verbose, 3);
    assert_kept(UINT8_MAX, ~UINT64_C(2));
    assert_whole(&verbose[0]);
    assert_whole(&verbose[1]);
    start(state);
    play(5, of_one_keyword, 2);
    assert_kept(4, UINT64_MAX);
    assert_whole(&of_one_keyword[0]);
}

/* A callback takes level 0 for every level. */
static void test_events_that_no_level_stops_switch_the_provider_off(void **state)
{
    for (uint8_t level = 0; level <= 1; level++) {
        struct stream stream = lines(level, 0);

        start(state);
        play(1, &stream, 1);
        assert_kept(0, 0);
    }
}

static void test_markers_come_back_after_loading(void **state)
{
    struct stream streams[] = {markers(5, 0), lines(5, 0)};

    (void)state;
    play(30, streams, 2);
    assert_kept(4, UINT64_MAX);
    play(8.5, streams, 1);
    play(1, streams, 1);
    assert_whole(&streams[0]);

    /* After a quiet time, a short burst is forgiven as soon as the first was. */
    play(9, streams, 1);
    play(0.1, streams, 2);
    assert_kept(4, UINT64_MAX);
    play(0.6, streams, 1);
    assert_kept(UINT8_MAX, UINT64_MAX);
}

static void test_markers_come_back_although_a_more_verbose_flood_goes_on(void **state)
{
    struct stream streams[] = {markers(4, 0), lines(5, 0), lines(4, 0)};

    (void)state;
    play(2, streams, 3);
    assert_kept(3, UINT64_MAX);
    play(5, streams, 2);
    assert_kept(4, UINT64_MAX);
}

static void test_a_provider_that_ignores_a_filter_gets_a_blunter_one(void **state)
{
    static const struct etw_filter expected[] = {
        [ETW_HEEDS_LEVEL] = {4, UINT64_MAX},
        [ETW_HEEDS_SWITCH] = {0, 0},
        [ETW_HEEDS_NOTHING] = {UINT8_MAX, ~UINT64_C(2)},
    };

    for (enum etw_heed heed = ETW_HEEDS_LEVEL; heed <= ETW_HEEDS_NOTHING; heed++) {
        struct stream streams[] = {markers(4, 0), lines(5, 2)};

        start(state);
        heeds = heed;
        play(1, streams, 2);
        play(30, streams, 2);
        assert_kept(expected[heed].level, expected[heed].keywords);
        assert_int_equal(streams[0].recorded, heed == ETW_HEEDS_SWITCH ? 0 : frames * streams[0].count);
        if (heed != ETW_HEEDS_NOTHING)
            assert_in_range(slowed_frames, 1, 8);
    }
}

static void test_a_batch_that_was_under_way_is_not_taken_for_ignoring(void **state)
{
    struct stream streams[] = {markers(4, 0), lines(5, 0)};

    (void)state;
    play(0.1, streams, 2);
    for (int review = 0; review < 2; review++) {
        for (int i = 0; i < 20000; i++)
            etw_budget_charge_refused(&budget, 5, 0, LINE_SIZE);
        play(0.02, streams, 2);
    }
    play(1, streams, 2);
    assert_kept(4, UINT64_MAX);
}

static void test_more_kinds_of_event_than_groups_are_bounded_too(void **state)
{
    struct stream streams[2 * ETW_GROUP_LIMIT];
    uint64_t written = 0;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        streams[i] = (struct stream){4, i + 1, LINE_SIZE, 20};
    play(10, streams, COUNT_OF(streams));
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        written += streams[i].written;
    assert_in_range(written * LINE_COST, 1, 10 * NS_PER_S * ETW_BUDGET_PERCENT / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_a_few_verbose_markers_stay_at_any_frame_rate, start),
        cmocka_unit_test_setup(test_the_budget_is_two_percent, start),
        cmocka_unit_test_setup(test_trials_are_rare_and_short_and_leave_no_events, start),
        cmocka_unit_test_setup(test_the_filter_that_leaves_the_most_is_chosen, start),
        cmocka_unit_test_setup(test_events_that_no_level_stops_switch_the_provider_off, start),
        cmocka_unit_test_setup(test_markers_come_back_after_loading, start),
        cmocka_unit_test_setup(test_markers_come_back_although_a_more_verbose_flood_goes_on, start),
        cmocka_unit_test_setup(test_a_provider_that_ignores_a_filter_gets_a_blunter_one, start),
        cmocka_unit_test_setup(test_a_batch_that_was_under_way_is_not_taken_for_ignoring, start),
        cmocka_unit_test_setup(test_more_kinds_of_event_than_groups_are_bounded_too, start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
