/* A flight recorder's memory: a packer's sink that keeps only the latest segments, and from earlier ones what later
 * records need. For the flusher. Another thread may take over from one that was killed. */
#pragma once

#include "record/dxp_memory.h"
#include "record/packer.h"

#define RING_BLOCKS 64 /* the bits of a word */
#define RING_BLOCK_SIZE MIB
#define RING_SIZE (RING_BLOCKS * RING_BLOCK_SIZE)
#define RING_KEPT_SIZE (16 * MIB)
#define RING_QUEUE_LIMIT 64
#define RING_REUSED_LIMIT 16384

/* The last records of one holder to leave. A size of 0 is none. */
struct ring_holder {
    struct dxp_holding holding;
    struct dxp_holder holder;
    char name[DXP_HOLDER_NAME_LIMIT];
};

/* Starts zeroed. Only the pages that are used need memory. */
struct ring {
    _Atomic uint64_t oldest; /* the offset, in the file that the packer believes in, of the first segment here */
    uint64_t evicted_ticks;  /* the latest of any record that has left */
    bool is_cut_short;       /* the last to leave did so for lack of room */
    bool has_thinned;        /* some of what was kept had to go */

    /* The lowest free block is taken first, so a ring that is never full never touches the rest. */
    uint64_t blocks_begun;       /* of that file */
    uint8_t places[RING_BLOCKS]; /* by the number of such a block, modulo the count: which of `blocks` holds it */

    uint64_t latest_recording, recent_recording, old_recording; /* now, at `aged_ticks`, and a second before that */
    uint64_t aged_ticks;
    size_t reused_count;
    uint64_t reused[RING_REUSED_LIMIT]; /* recordings that were submitted when they were old, in order */

    struct dxp_calibration calibrations[RING_QUEUE_LIMIT]; /* the last of each queue to leave */
    struct dxp_heap_totals heap_totals;                    /* the last to leave */
    size_t holder_count;                                   /* `holders` is valid up to here */
    _Atomic size_t kept_size;
    atomic_bool is_thinning;
    _Alignas(DXP_RECORD_ALIGNMENT) uint8_t kept[RING_KEPT_SIZE]; /* plain batches of one record each */
    struct ring_holder holders[DXP_HOLDER_LIMIT];

    uint8_t blocks[RING_BLOCKS][RING_BLOCK_SIZE];
    uint64_t scratch[DXP_SEGMENT_LIMIT / sizeof(uint64_t)], decoded[DXP_BATCH_LIMIT / sizeof(uint64_t)];
    struct codec_state decoder;
};

/* As in struct packer_sink. A write at offset 0 empties the ring. */
bool ring_write_at(void *ring, uint64_t offset, const void *data, size_t size);

/* Is shown all records before they are written, to learn which lists are submitted long after they were recorded. */
void ring_observe(struct ring *ring, const void *records, size_t size, uint64_t ticks_per_second);

/* Lets go of the segments that lie wholly before `ticks`. `source` is the packer that fills the ring. */
void ring_expire(struct ring *ring, const struct packer *source, uint64_t ticks);

/* Appends what is kept, and then the ring, to a file that has just begun. `source` has no open segment. */
bool ring_save(struct ring *ring, const struct packer *source, struct packer *file, uint32_t tid);
