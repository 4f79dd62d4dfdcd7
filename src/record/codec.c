#include "record/codec.h"

#define WORD_SIZE sizeof(uint64_t)
#define HEAD_WORDS (sizeof(struct dxp_head) / WORD_SIZE)
#define VARINT_BITS 7
#define VARINT_MORE 0x80
#define VARINT_LIMIT 10
#define MODE_BITS 2
#define MODES_PER_BYTE 4

/* A record starts with one of these. From CODE_SLOT on there are two for each slot: without modes, and with them. */
enum code {
    CODE_ONCE, /* its template is zeros, and is not kept */
    CODE_NEW,  /* likewise, but it takes the next slot */
    CODE_SLOT,
};

enum mode {
    MODE_SAME,   /* as in the template: nothing follows */
    MODE_DELTA,  /* from the template's word */
    MODE_NEXT,   /* from the word before it in this record */
    MODE_HALVES, /* from each half of the template's word */
    MODES,
};

void codec_reset(struct codec_state *state)
{
    state->ticks = state->slot_count = state->word_count = 0;
}

void codec_reset_encoder(struct codec_encoder *encoder)
{
    codec_reset(&encoder->state);
    memset(encoder->index, 0, sizeof(encoder->index));
}

bool codec_is_full(const struct codec_state *state)
{
    return state->slot_count == CODEC_SLOTS || state->word_count > CODEC_WORDS - CODEC_TEMPLATE_WORDS;
}

/* Plain records are structs elsewhere. */
typedef uint64_t __attribute__((may_alias)) plain_word;

static size_t count_words(uint64_t head)
{
    return (((uint32_t)head >> 8) + WORD_SIZE - 1) / WORD_SIZE;
}

/* False if there is no room. */
static bool add_template(struct codec_state *state, uint64_t head)
{
    size_t count = count_words(head), start = state->word_count;

    if (codec_is_full(state) || count > CODEC_TEMPLATE_WORDS)
        return false;
    memset(state->words + start, 0, count * WORD_SIZE);
    state->words[start] = head;
    state->starts[state->slot_count++] = start;
    state->word_count += count;
    return true;
}

static uint64_t zigzag(uint64_t delta)
{
    return delta << 1 ^ -(delta >> 63);
}

static uint64_t zigzag_half(uint64_t word, uint64_t old)
{
    return zigzag((uint64_t)(int64_t)(int32_t)(uint32_t)(word - old));
}

static size_t varint_size(uint64_t value)
{
    return (size_t)(63 - __builtin_clzll(value | 1)) / VARINT_BITS + 1;
}

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= VARINT_MORE; value >>= VARINT_BITS)
        *out++ = (uint8_t)value | VARINT_MORE;
    *out++ = (uint8_t)value;
    return out;
}

static inline size_t word_cost(enum mode mode, const plain_word *word, uint64_t old)
{
    switch (mode) {
    case MODE_SAME:
        return *word == old ? 0 : UINT16_MAX;
    case MODE_DELTA:
        return varint_size(zigzag(*word - old));
    case MODE_NEXT:
        return varint_size(zigzag(*word - word[-1]));
    default:
        return varint_size(zigzag_half(*word, old)) + varint_size(zigzag_half(*word >> 32, old >> 32));
    }
}

static enum mode best_mode(const plain_word *word, uint64_t old)
{
    if (*word == old)
        return MODE_SAME;
    size_t delta = word_cost(MODE_DELTA, word, old), next = word_cost(MODE_NEXT, word, old);
    if (min_u64(delta, next) > 2 && word_cost(MODE_HALVES, word, old) < min_u64(delta, next))
        return MODE_HALVES;
    return next < delta ? MODE_NEXT : MODE_DELTA;
}

static uint8_t *put_word(uint8_t *out, enum mode mode, const plain_word *word, uint64_t old)
{
    if (mode == MODE_HALVES)
        return put_varint(put_varint(out, zigzag_half(*word, old)), zigzag_half(*word >> 32, old >> 32));
    return mode == MODE_SAME ? out : put_varint(out, zigzag(*word - (mode == MODE_DELTA ? old : word[-1])));
}

/* Whether the template's modes cost less than better ones and the bytes that would state them. */
static bool modes_serve(const plain_word *record, size_t count, const uint64_t *old, const uint8_t *modes)
{
    size_t excess = 0;

    if (count > CODEC_SHORT_WORDS)
        return false;
    for (size_t i = HEAD_WORDS; i < count; i++) {
        size_t cost = word_cost(modes[i], &record[i], old[i]);

        if (cost > 1)
            excess += cost - word_cost(best_mode(&record[i], old[i]), &record[i], old[i]);
    }
    return excess * MODES_PER_BYTE <= count - HEAD_WORDS;
}

/* Records with one key share a template. Those that hold a name do better with one for each name. */
static uint64_t key_of(const plain_word *record, size_t count)
{
    uint8_t type = (uint8_t)*record;
    uint64_t key = *record * HASH_MULTIPLIER;
    size_t name_at = count;

    if (type == DXP_MARK || type == DXP_BEGIN)
        name_at = HEAD_WORDS;
    else if (type == DXP_COUNTER || type == DXP_LIST_EVENT || type == DXP_QUEUE_EVENT)
        name_at = HEAD_WORDS + 1;
    for (size_t i = name_at; i < count; i++)
        key = (key ^ key >> 32 ^ record[i]) * HASH_MULTIPLIER;
    return key;
}

/* The entry of `index` that has the record's slot, or 0 where it would go. */
static uint16_t *find_slot(struct codec_encoder *encoder, uint64_t key, uint64_t head)
{
    const struct codec_state *state = &encoder->state;

    for (size_t at = key >> 48;; at++) {
        uint16_t *entry = &encoder->index[at % COUNT_OF(encoder->index)];

        if (!*entry || (encoder->keys[*entry - 1] == key && state->words[state->starts[*entry - 1]] == head))
            return entry;
    }
}

static uint8_t *encode_record(struct codec_encoder *encoder, const plain_word *record, uint8_t *out)
{
    struct codec_state *state = &encoder->state;
    size_t count = count_words(*record);
    uint64_t key = key_of(record, count);
    uint16_t *slot = find_slot(encoder, key, *record);
    bool is_known = *slot;

    if (!is_known && add_template(state, *record)) {
        *slot = state->slot_count;
        encoder->keys[*slot - 1] = key;
    }
    uint64_t *old = *slot ? state->words + state->starts[*slot - 1] : NULL;
    uint8_t *modes = *slot ? state->modes + state->starts[*slot - 1] : NULL, *mode_byte = NULL;
    bool has_modes = !is_known || !modes_serve(record, count, old, modes);

    out = put_varint(out, is_known ? CODE_SLOT + 2 * (*slot - 1) + has_modes : old ? CODE_NEW : CODE_ONCE);
    if (!is_known)
        out = put_varint(put_varint(out, (uint32_t)*record), *record >> 32);
    out = put_varint(out, zigzag(record[1] - state->ticks));
    state->ticks = record[1];
    for (size_t i = HEAD_WORDS; i < count; i++) {
        uint64_t before = old ? old[i] : 0;
        enum mode mode = has_modes ? best_mode(&record[i], before) : modes[i];
        size_t place = (i - HEAD_WORDS) % MODES_PER_BYTE;

        if (has_modes && !place)
            *(mode_byte = out++) = 0;
        if (has_modes)
            *mode_byte |= mode << place * MODE_BITS;
        out = put_word(out, mode, &record[i], before);
        if (old) {
            old[i] = record[i];
            modes[i] = mode;
        }
    }
    return out;
}

struct cursor codec_encode(struct codec_encoder *encoder, const struct dxp_batch *batch, const void *records,
                           uint8_t *out)
{
    uint8_t *start = out + VARINT_LIMIT, *end = put_varint(put_varint(start, batch->tid), batch->lost);

    DXP_EACH_RECORD (record, records, batch->size)
        end = encode_record(encoder, (const plain_word *)record, end);
    size_t size = end - start;
    start -= varint_size(size);
    put_varint(start, size);
    return cursor_over(start, end - start);
}

static inline uint64_t take_varint(struct cursor *in)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64 && in->offset < in->size; shift += VARINT_BITS) {
        uint8_t byte = in->data[in->offset++];

        value |= (uint64_t)(byte & (VARINT_MORE - 1)) << shift;
        if (byte < VARINT_MORE)
            return value;
    }
    in->overrun = true;
    return 0;
}

static inline uint64_t take_delta(struct cursor *in)
{
    uint64_t value = take_varint(in);

    return value >> 1 ^ -(value & 1);
}

static uint64_t take_word(struct cursor *in, enum mode mode, uint64_t old, uint64_t before)
{
    if (mode == MODE_HALVES) {
        uint32_t low = old + take_delta(in);

        return ((old >> 32) + take_delta(in)) << 32 | low;
    }
    return mode == MODE_SAME ? old : (mode == MODE_DELTA ? old : before) + take_delta(in);
}

/* Returns its count of words, or 0 if it is damaged or has more than `room`. */
static size_t decode_record(struct codec_state *state, struct cursor *in, plain_word *record, size_t room)
{
    uint64_t code = take_varint(in), slot = state->slot_count, head;
    bool has_modes = code < CODE_SLOT || code % 2;

    if (code < CODE_SLOT) {
        head = (uint32_t)take_varint(in);
        head |= take_varint(in) << 32;
        if ((uint32_t)head >> 8 < sizeof(struct dxp_head) || (code == CODE_NEW && !add_template(state, head)))
            return 0;
    } else if ((slot = (code - CODE_SLOT) / 2) < state->slot_count) {
        head = state->words[state->starts[slot]];
    } else {
        return 0;
    }
    size_t count = count_words(head);
    if (count > room || (!has_modes && count > CODEC_SHORT_WORDS))
        return 0;

    uint64_t *old = code == CODE_ONCE ? NULL : state->words + state->starts[slot];
    uint8_t *modes = code == CODE_ONCE ? NULL : state->modes + state->starts[slot], mode_byte = 0;
    record[0] = head;
    record[1] = state->ticks += take_delta(in);
    for (size_t i = HEAD_WORDS; i < count; i++, mode_byte >>= MODE_BITS) {
        if (has_modes && (i - HEAD_WORDS) % MODES_PER_BYTE == 0)
            mode_byte = cursor_u8(in);
        enum mode mode = has_modes ? mode_byte % MODES : modes[i];

        record[i] = take_word(in, mode, old ? old[i] : 0, record[i - 1]);
        if (old) {
            old[i] = record[i];
            modes[i] = mode;
        }
    }
    return count;
}

struct cursor codec_take_batch(struct cursor *in)
{
    uint64_t size = take_varint(in);
    struct cursor batch = cursor_take(in, size);

    batch.overrun = in->overrun;
    return batch;
}

bool codec_decode(struct codec_state *state, struct cursor in, struct dxp_batch *batch, uint64_t *records)
{
    size_t used = 0;

    batch->magic = DXP_BATCH_MAGIC;
    batch->tid = take_varint(&in);
    batch->lost = take_varint(&in);
    while (cursor_left(&in) && !in.overrun) {
        size_t count = decode_record(state, &in, records + used, DXP_BATCH_LIMIT / WORD_SIZE - used);

        if (!count)
            return false;
        used += count;
    }
    batch->size = used * WORD_SIZE;
    return !in.overrun;
}
