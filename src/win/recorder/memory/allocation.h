/* A heap or a resource, as the memory that it takes. The game's threads only queue what happens to one, without a
 * lock. The recorder's thread does the sums, also between recordings, so that a later one knows what is alive. */
#pragma once

#include "record/dxp_memory.h"

struct allocation;

struct allocation_desc {
    struct dxp_shape shape;
    uint64_t bytes;
    enum dxp_heap_kind heap_kind; /* unless it is placed */
    struct allocation *heap;      /* in which it is placed, or NULL */
    uint64_t offset;
};

/* NULL, with a note, if there is no memory. */
struct allocation *allocation_begin(const struct allocation_desc *desc);

/* An empty name is none. */
void allocation_rename(struct allocation *allocation, const char *name);

/* It is freed later. */
void allocation_end(struct allocation *allocation);

void allocation_count_failure(void);

/* Makes the ledger a client of the recorder. Once. */
void allocations_install(void);

/* False while the recorder's thread is in the ledger. */
bool allocations_settle(void);
