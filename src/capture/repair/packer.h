/* The state of pack_items(), shared by the files that do its parts. */
#pragma once

#include "capture/repair/pack.h"
#include "capture/repair/skyline.h"

#define NO_ITEM UINT32_MAX

/* Items that move as one. Each item has a record, and that of its group's leader counts. */
struct group {
    int64_t shift;
    uint32_t leader;
    uint32_t anchor; /* the member with the largest alignment */
    bool supports;   /* in this sweep, something may already rest on a member */
    bool strained;   /* it had to move after that, or its members cannot all be aligned */
};

/* Two aliases that are made to go on overlapping at one of their sizes. */
struct tether {
    uint32_t items[2];
    enum item_size size;
};

struct packer {
    const struct item *items;
    size_t count;
    bool compacts;    /* items may move down */
    bool keeps_heirs; /* lifetimes do not part what could inherit data */
    bool *evicted;    /* it gives up its place in the order, and goes above everything */
    struct keyed *by_old_offset;
    struct keyed *by_start, *by_end; /* at captured sizes, with the evicted last */
    struct group *groups;
    ARRAY(struct tether) tethers;
    struct skyline skyline;
    struct effort *shared;
    int64_t effort; /* how many more items the current step may sweep */
};

static inline struct group *packer_group(const struct packer *packer, size_t item)
{
    return &packer->groups[packer->groups[item].leader];
}

static inline uint64_t packer_offset(const struct packer *packer, size_t item)
{
    return packer->items[item].old_offset + packer_group(packer, item)->shift;
}

/* pack_groups.c: forms the groups. False if one cannot be aligned; that one is marked as strained. */
bool packer_form_groups(struct packer *packer);

/* pack_sweep.c */
void packer_order(struct packer *packer);
void packer_reset(struct packer *packer);
uint64_t packer_end(const struct packer *packer);
bool packer_settle(struct packer *packer); /* false if the groups keep pushing each other up */

/* pack_aliases.c: pulls parted aliases together again. Returns one that is lost, or NO_ITEM. */
uint32_t packer_keep_aliases(struct packer *packer, uint64_t heap_size);
