/* The overlaps in one heap that a target adds. They are counted without visiting each pair, of which there can be
 * as many as the square of the placements. */
#pragma once

#include "capture/sizes.h"

/* What one placement grows over. */
struct reach {
    uint32_t first, end; /* positions in `by_offset` of all that start there, at any time */
    uint32_t count;      /* those that are alive with it */
};

struct overlaps {
    const struct heap *heap;
    struct keyed *by_offset;
    struct reach *reach; /* one for each placement */
};

void overlaps_count(struct overlaps *overlaps, const struct heap *heap, const struct captured_size *captured,
                    const struct need *needs);

/* The next placement that the one at `index` runs into, or NULL. `*position` starts at its reach's `first`. */
const struct placement *overlaps_next(const struct overlaps *overlaps, uint32_t index, size_t *position);

void overlaps_free(struct overlaps *overlaps);
