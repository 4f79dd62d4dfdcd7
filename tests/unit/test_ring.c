/* The compact format, the ring and the watch for hitches, on records that are made up. A tick is a millisecond. */
#include "unit.h"

#include "record/hitch_watch.h"
#include "record/ring.h"

#include <stdlib.h>

#define SECOND UINT64_C(1000)
#define FRAME 16
#define MIN_HITCH 50

static struct ring ring;
static struct packer source, file;
static struct codec_encoder encoder;
static struct codec_state decoder;
static struct hitch_watch watch;
static uint64_t plain[PACKER_BATCH_LIMIT / sizeof(uint64_t)], decoded[DXP_BATCH_LIMIT / sizeof(uint64_t)];
static uint8_t saved[RING_SIZE + 2 * RING_KEPT_SIZE];

static uint64_t draw(void)
{
    static uint64_t state = 1;

    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* Of any type and size. Words repeat, creep or jump. */
static size_t fill_at_random(size_t least_words, bool only_jumps)
{
    size_t used = 0;

    while (used < least_words) {
        size_t size = sizeof(struct dxp_head) + (draw() % 50 ? draw() % 6 * 12 : draw() % 6000);
        size_t count = (size + 7) / 8;

        plain[used] = (DXP_MARK + draw() % 240) | size << 8 | (only_jumps ? draw() : draw() % 2) << 32;
        for (size_t i = used + 1; i < used + count; i++) {
            const uint64_t words[] = {draw(), 0, UINT64_MAX, plain[i - 1] + draw() % 99, draw() % 9 << 32};
            plain[i] = words[only_jumps ? 0 : draw() % COUNT_OF(words)];
        }
        if (dxp_is_lasting((uint8_t)plain[used]) || (uint8_t)plain[used] == DXP_SUBMIT)
            continue;
        used += count;
    }
    return used * sizeof(uint64_t);
}

static void any_record_comes_back_as_it_was(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < 60; round++) {
        struct dxp_batch batch = {DXP_BATCH_MAGIC, fill_at_random(20000, round % 2), UINT32_MAX - round, round}, back;

        if (round % 10 == 0) {
            codec_reset_encoder(&encoder);
            codec_reset(&decoder);
        }
        struct cursor compact = codec_encode(&encoder, &batch, plain, saved);
        assert_true(compact.data + compact.size <= saved + CODEC_BOUND(batch.size));
        assert_true(codec_decode(&decoder, codec_take_batch(&compact), &back, decoded));
        assert_memory_equal(&back, &batch, sizeof(batch));
        assert_memory_equal(decoded, plain, batch.size);
    }
    assert_true(codec_is_full(&decoder));
}

static bool write_saved(void *context, uint64_t offset, const void *data, size_t size)
{
    (void)context;
    assert_true(offset + size <= sizeof(saved));
    memcpy(saved + offset, data, size);
    return true;
}

static void begin_ring(void)
{
    source.sink = (struct packer_sink){ring_write_at, &ring};
    file.sink.write_at = write_saved;
    assert_true(packer_begin(&source, 1));
}

static void put(struct dxp_head *record, size_t size)
{
    assert_true(packer_put(&source, 1, record, size, NULL, 0));
    ring_observe(&ring, record, size, SECOND);
}

/* What a saved ring holds. */
struct contents {
    uint64_t counts[UINT8_MAX + 1];
    union {
        struct dxp_head head;
        uint64_t words[4];
    } first[UINT8_MAX + 1], last[UINT8_MAX + 1];
};

static struct contents save(void)
{
    struct contents contents = {0};
    struct dxp_segment segment;
    struct dxp_batch batch;

    assert_true(packer_end_segment(&source) && packer_begin(&file, 1) && ring_save(&ring, &source, &file, 1));
    for (size_t at = sizeof(struct dxp_file); at < packer_file_size(&file);
         at += sizeof(segment) + segment.size + segment.digest_size) {
        memcpy(&segment, saved + at, sizeof(segment));
        assert_int_equal(segment.magic, DXP_SEGMENT_MAGIC);
        codec_reset(&decoder);
        for (struct cursor in = cursor_over(saved + at + sizeof(segment), segment.size - 1); cursor_left(&in);) {
            assert_true(codec_decode(&decoder, codec_take_batch(&in), &batch, decoded));
            DXP_EACH_RECORD (record, decoded, batch.size) {
                memcpy(&contents.last[record->type], record, min_u64(record->size, sizeof(contents.last[0])));
                if (!contents.counts[record->type]++)
                    contents.first[record->type] = contents.last[record->type];
            }
        }
    }
    return contents;
}

static void the_ring_keeps_what_later_records_need(void **state)
{
    (void)state;
    begin_ring();
    put(&(struct dxp_object){{DXP_OBJECT_NAME, .ticks = 1}, 7}.head, sizeof(struct dxp_object));
    put(&(struct dxp_object){{DXP_PIPELINE, .ticks = 1}, 8}.head, sizeof(struct dxp_object));
    for (uint64_t second = 1; second <= 60; second++) {
        uint64_t now = second * SECOND;
        struct {
            struct dxp_submit submit;
            uint64_t recordings[2];
        } both = {{{DXP_SUBMIT, .ticks = now}}, {1, second}};

        put(&(struct dxp_list){{DXP_LIST, .ticks = now}, .recording = second}.head, sizeof(struct dxp_list));
        put(&both.submit.head, sizeof(both));
        if (second < 20)
            put(&(struct dxp_calibration){{DXP_CALIBRATION, .ticks = now}, 1 + second % 2}.head,
                sizeof(struct dxp_calibration));
        assert_true(packer_end_segment(&source));
        ring_expire(&ring, &source, now - min_u64(now, 10 * SECOND));
    }

    struct contents contents = save();
    assert_int_equal(contents.counts[DXP_SUBMIT], 11);
    assert_int_equal(contents.first[DXP_RING_START].head.ticks, 49 * SECOND + 1);
    assert_int_equal(contents.first[DXP_RING_START].head.arg, 0);
    assert_int_equal(contents.counts[DXP_OBJECT_NAME] + contents.counts[DXP_PIPELINE], 2);
    assert_int_equal(contents.counts[DXP_LIST], 1 + 11);
    assert_int_equal(contents.first[DXP_LIST].words[3], 1);
    assert_int_equal(contents.counts[DXP_CALIBRATION], 2);
    assert_int_equal(contents.first[DXP_CALIBRATION].head.ticks + contents.last[DXP_CALIBRATION].head.ticks,
                     (18 + 19) * SECOND);
}

static void a_full_ring_says_so_and_keeps_the_first_and_last_names(void **state)
{
    const uint64_t names = 2 * RING_KEPT_SIZE / 1000;
    struct dxp_batch batch = {.size = fill_at_random(100000, true)};
    unsigned ticket = 0;

    (void)state;
    begin_ring();
    for (uint64_t object = 1; object <= names; object++) {
        assert_true(packer_put(&source, 1, &(struct dxp_object){{DXP_OBJECT_NAME, .ticks = 1}, object}.head,
                               sizeof(struct dxp_object), plain, 960));
        if (object == names / 4)
            put(&(struct dxp_object){{DXP_QUEUE, .ticks = 1}, 1}.head, sizeof(struct dxp_object));
    }
    for (uint64_t end = packer_file_size(&source) + RING_SIZE + 2 * MIB; packer_file_size(&source) < end;) {
        assert_true(packer_write(&source, &batch, plain, &ticket));
        packer_commit(&source, ticket);
    }

    struct contents contents = save();
    assert_true(ring.has_thinned && contents.counts[DXP_OBJECT_NAME] < names);
    assert_int_equal(contents.first[DXP_RING_START].head.arg, 1);
    assert_int_equal(contents.first[DXP_OBJECT_NAME].words[2], 1);
    assert_int_equal(contents.last[DXP_OBJECT_NAME].words[2], names);
    assert_int_equal(contents.counts[DXP_QUEUE], 1);
}

static void a_ring_that_is_never_full_stays_in_its_first_blocks(void **state)
{
    struct dxp_batch batch = {.size = fill_at_random(20000, true)};
    uint64_t records = 0;
    unsigned ticket = 0;

    (void)state;
    begin_ring();
    DXP_EACH_RECORD (record, plain, batch.size) {
        ((struct dxp_head *)record)->ticks = 1;
        records += record->type == UINT8_MAX;
    }
    while (packer_file_size(&source) < 10 * RING_BLOCK_SIZE) {
        ring_expire(&ring, &source, 2);
        assert_true(packer_end_segment(&source) && packer_write(&source, &batch, plain, &ticket));
        packer_commit(&source, ticket);
    }
    for (size_t i = 0; i < RING_BLOCKS; i++)
        assert_true(ring.places[i] < 2);
    assert_int_equal(save().counts[UINT8_MAX], 2 * records);
}

static void end_frame(enum dxp_type type, uint64_t ticks)
{
    struct dxp_present record = {{type, sizeof(record), .ticks = ticks}};

    hitch_watch_observe(&watch, &record, sizeof(record));
}

static bool is_due(uint64_t now)
{
    return hitch_watch_is_due(&watch, now, SECOND, MIN_HITCH);
}

/* Returns the last one's end. */
static uint64_t play_quietly(uint64_t now, unsigned frames, uint64_t length)
{
    while (frames--) {
        end_frame(DXP_PRESENT, now += length);
        assert_false(is_due(now));
    }
    return now;
}

static void a_hitch_is_due_a_second_later_and_a_freeze_once(void **state)
{
    (void)state;
    memset(&watch, 0, sizeof(watch));
    uint64_t before = play_quietly(play_quietly(0, 3, 5 * SECOND), 100, FRAME);
    uint64_t now = play_quietly(play_quietly(before, 1, MIN_HITCH), SECOND / FRAME, FRAME);

    assert_int_equal(hitch_watch_anchor(&watch, now), before);
    assert_true(is_due(before + MIN_HITCH + SECOND));
    hitch_watch_saved(&watch);
    now = play_quietly(play_quietly(now, 1, MIN_HITCH - 1), 100, FRAME);
    assert_false(is_due(now + 2 * SECOND));
    assert_true(is_due(now + 3 * SECOND));
    assert_false(is_due(now + 60 * SECOND));
    assert_int_equal(hitch_watch_anchor(&watch, now + 60 * SECOND), now);
}

static void slow_frames_and_late_batches_are_no_hitch(void **state)
{
    (void)state;
    memset(&watch, 0, sizeof(watch));
    play_quietly(0, 200, 2 * MIN_HITCH);

    memset(&watch, 0, sizeof(watch));
    uint64_t now = play_quietly(0, 100, FRAME);
    for (uint64_t thread = 1; thread <= 8; thread++) {
        for (uint64_t turn = 0; turn < 5; turn++)
            end_frame(DXP_PRESENT, now + (turn * 8 + thread) * FRAME);
    }
    end_frame(DXP_FRAME, now + 100 * FRAME);
    play_quietly(now + 40 * FRAME, 200, FRAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_record_comes_back_as_it_was),
        cmocka_unit_test(the_ring_keeps_what_later_records_need),
        cmocka_unit_test(a_full_ring_says_so_and_keeps_the_first_and_last_names),
        cmocka_unit_test(a_ring_that_is_never_full_stays_in_its_first_blocks),
        cmocka_unit_test(a_hitch_is_due_a_second_later_and_a_freeze_once),
        cmocka_unit_test(slow_frames_and_late_batches_are_no_hitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
