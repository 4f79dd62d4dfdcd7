/* How much memory and work a capture may ask for. One short call can name millions of tiles or expand to megabytes,
 * so the limits grow with the calls that the file really holds. */
#pragma once

#include "base/util.h"

/* Even the shortest file may ask as much as this many bytes of calls. */
#define ALLOWANCE_HEAD_START (128 * MIB)

/* A block counts for at most this much: the rest may be a hole in a sparse file. */
#define ALLOWANCE_BLOCK_WEIGHT (4 * KIB)

struct allowance {
    uint64_t records;  /* placements, heaps, descriptions, names and the like */
    uint64_t steps;    /* tiles and descriptions named by calls */
    uint64_t expanded; /* bytes that calls expand to, beyond an ordinary ratio */
};

/* `weight` is the bytes of the blocks that have been read. */
static inline struct allowance allowance_for(uint64_t head_start, uint64_t weight)
{
    return (struct allowance){.records = (head_start + weight) / 64,
                              .steps = head_start / 8 + weight / 2,
                              .expanded = (head_start + weight) * 4};
}
