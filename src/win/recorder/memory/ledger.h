/* The live heaps and resources, and whose their bytes are. Only one thread at a time may call these. */
#pragma once

#include "win/recorder/memory/allocation.h"

/* Starts zeroed, but for `desc`. */
struct entry {
    struct allocation_desc desc;
    char *name;            /* NULL or empty for none */
    struct holder *holder; /* NULL until it has been settled */
    uint64_t counted;      /* its bytes in that holder */

    struct entry *heap;         /* NULL also once that is gone */
    struct entry *placed;       /* of a heap: the first of its resources */
    struct entry *next, **link; /* among its heap's resources */
    struct entry *next_unsettled, **unsettled_link;
};

/* `heap` is the entry of `desc.heap`. */
void ledger_add(struct entry *entry, struct entry *heap);

/* Takes over the name. */
void ledger_rename(struct entry *entry, char *name);
void ledger_remove(struct entry *entry);

/* Of all heaps and committed resources. */
uint64_t ledger_total(void);

/* Brings the holders up to date, and writes them and the totals. */
void ledger_write(uint64_t ticks, uint64_t failures, bool is_new_file);
