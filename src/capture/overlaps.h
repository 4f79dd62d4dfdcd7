/* The overlaps in one heap that a target adds. They are counted without visiting each pair, of which there can be
 * as many as the square of the placements. */
#pragma once

#include "capture/capture.h"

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

/* Counts those that come when each description grows from its size in `before` to that in `after`. */
void overlaps_count(struct overlaps *overlaps, const struct heap *heap, const uint64_t *before, const uint64_t *after);

/* The next placement that the one at `index` runs into, or NULL. `*position` starts at its reach's `first`. */
const struct placement *overlaps_next(const struct overlaps *overlaps, uint32_t index, size_t *position);

void overlaps_free(struct overlaps *overlaps);
