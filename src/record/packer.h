/* Packs plain batches into the segments of a .dxp file. The file opens after each write. One thread at a time uses it,
 * and another may take over from one that was killed at any instruction. */
#pragma once

#include "record/codec.h"

#include <stdatomic.h>

#define PACKER_BATCH_LIMIT MIB          /* of plain records */
#define PACKER_SEGMENT_SIZE (256 * KIB) /* a segment ends once its batches or its digest pass this */

struct packer_sink {
    bool (*write_at)(void *context, uint64_t offset, const void *data, size_t size);
    void *context;
};

struct packer_progress {
    uint64_t file_size;
    uint64_t segment_offset; /* 0 while none is open */
    struct dxp_segment segment;
};

/* Starts zeroed, but for `sink`. */
struct packer {
    struct packer_sink sink;
    struct packer_progress progress[2];
    _Atomic unsigned current; /* of those two */
    atomic_bool is_ahead;     /* the encoder has seen a batch that is not committed */
    struct codec_encoder encoder;
    uint8_t out[CODEC_BOUND(PACKER_BATCH_LIMIT)];
    uint8_t digest[1 + PACKER_SEGMENT_SIZE + sizeof(struct dxp_batch) + PACKER_BATCH_LIMIT]; /* after a zero byte */
};

/* Up to the end of what is committed. */
static inline uint64_t packer_file_size(const struct packer *packer)
{
    return packer->progress[packer->current].file_size;
}

/* Each of these is false if the sink failed. */

bool packer_begin(struct packer *packer, uint32_t pid);

/* The batch counts only after packer_commit() with `*ticket`, which may be repeated. Else it is written over. */
bool packer_write(struct packer *packer, const struct dxp_batch *batch, const void *records, unsigned *ticket);
void packer_commit(struct packer *packer, unsigned ticket);

/* Both at once. */
bool packer_add(struct packer *packer, struct dxp_batch batch, const void *records);

/* Writes and commits one record, whose tail is cut to fit 1 KiB. Sets the head's size. */
bool packer_put(struct packer *packer, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                size_t tail_size);

bool packer_end_segment(struct packer *packer);

/* Appends bytes of another packer's segments. None may be open here. */
bool packer_copy(struct packer *packer, const void *data, size_t size);
