/* Compact batches. A record is coded as 64-bit words against a template: the previous record that had its slot. The
 * decoder knows no type of record. docs/dev/formats.md has the bytes. */
#pragma once

#include "record/segment.h"

#define CODEC_SLOTS 4096
#define CODEC_WORDS 32768        /* of all templates */
#define CODEC_TEMPLATE_WORDS 512 /* of one */

/* A longer record always states its modes. So no batch decodes to more than 96 times its size. */
#define CODEC_SHORT_WORDS 24

/* The most that a batch with `size` bytes of plain records can become. */
#define CODEC_BOUND(size) ((size) / 2 * 3 + 64)

/* What the batches so far of a segment have taught. A zeroed one is at a segment's start. */
struct codec_state {
    uint64_t ticks;
    uint32_t slot_count, word_count;
    uint32_t starts[CODEC_SLOTS]; /* in the two below */
    uint64_t words[CODEC_WORDS];
    uint8_t modes[CODEC_WORDS];
};

struct codec_encoder {
    struct codec_state state;
    uint64_t keys[CODEC_SLOTS];
    uint16_t index[2 * CODEC_SLOTS]; /* by key: a slot, from 1 */
};

void codec_reset(struct codec_state *state);
void codec_reset_encoder(struct codec_encoder *encoder);

/* Further kinds of record would get no template. */
bool codec_is_full(const struct codec_state *state);

/* Returns the compact batch, which lies somewhere in `out`: CODEC_BOUND(batch->size) bytes. */
struct cursor codec_encode(struct codec_encoder *encoder, const struct dxp_batch *batch, const void *records,
                           uint8_t *out);

/* The next compact batch without its size. Empty at a zero byte, and `overrun` too if it is cut short. */
struct cursor codec_take_batch(struct cursor *in);

/* `records` has DXP_BATCH_LIMIT bytes. False if the batch is damaged, and the state is then of no use. */
bool codec_decode(struct codec_state *state, struct cursor in, struct dxp_batch *batch, uint64_t *records);
