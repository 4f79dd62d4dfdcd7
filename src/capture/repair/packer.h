/* The state of pack_items(), shared by the files that do its parts. */
#pragma once

#include "capture/repair/pack.h"

#define NO_ITEM UINT32_MAX

/* Items that move as one. Each item has a record. Only `leader` and `next` are its own: the rest is the leader's. */
struct group {
    int64_t shift;
    uint32_t leader; /* the member with the lowest offset */
    uint32_t next;   /* member, in order of offset, or NO_ITEM */
    uint32_t anchor; /* the member with the largest alignment */
    bool is_complex; /* its members start apart, or one is exclusive */
};

struct packer {
    const struct item *items;
    size_t count;
    struct keyed *by_start, *by_end; /* at captured offsets and sizes */
    struct group *groups;
};

#define EACH_MEMBER(member, packer, leader) \
    for (uint32_t member = (leader); (member) != NO_ITEM; (member) = (packer)->groups[member].next)

static inline struct group *packer_group(const struct packer *packer, size_t item)
{
    return &packer->groups[packer->groups[item].leader];
}

static inline uint64_t packer_offset(const struct packer *packer, size_t item)
{
    return packer->items[item].old_offset + packer_group(packer, item)->shift;
}

/* Moves the item's group up until the item is at `offset` or above, and every member is aligned. */
static inline void packer_lift(struct packer *packer, uint32_t item, uint64_t offset)
{
    struct group *group = packer_group(packer, item);
    const struct item *anchor = &packer->items[group->anchor];
    int64_t shift = (int64_t)(offset - packer->items[item].old_offset);

    shift += (int64_t)(-(anchor->old_offset + shift) & (anchor->alignment - 1));
    group->shift = shift > group->shift ? shift : group->shift;
}

/* groups.c. Returns an item whose group cannot be aligned, or NO_ITEM. */
uint32_t packer_form_groups(struct packer *packer, const inheritance_list *inherited);

/* These two lift the groups from where they are until only aliases overlap. The second is false if the steps ran out.
 */
void packer_sweep(struct packer *packer);
bool packer_first_fit(struct packer *packer, int64_t *steps);
