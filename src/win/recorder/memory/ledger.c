/* Names and aliases are looked at only when the ledger is written, so what lives for a frame costs next to nothing. */
#include "win/recorder/memory/ledger.h"

#include "win/recorder/memory/holders.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

static uint64_t totals[DXP_HEAP_KINDS];
static struct entry *unsettled; /* never a placed resource: its heap stands for it */

static void unsettle(struct entry *entry)
{
    if (entry && entry->desc.heap)
        entry = entry->heap;
    if (!entry || entry->unsettled_link)
        return;
    entry->next_unsettled = unsettled;
    entry->unsettled_link = &unsettled;
    if (unsettled)
        unsettled->unsettled_link = &entry->next_unsettled;
    unsettled = entry;
}

static void unlist(struct entry *entry)
{
    if (!entry->unsettled_link)
        return;
    *entry->unsettled_link = entry->next_unsettled;
    if (entry->next_unsettled)
        entry->next_unsettled->unsettled_link = entry->unsettled_link;
    entry->unsettled_link = NULL;
}

static void insert_placed(struct entry **link, struct entry *entry)
{
    entry->next = *link;
    entry->link = link;
    if (entry->next)
        entry->next->link = &entry->next;
    *link = entry;
}

static void leave_holder(struct entry *entry)
{
    if (entry->holder) {
        holder_move(entry->holder, entry->counted, 0);
        holder_leave(entry->holder);
    }
    entry->holder = NULL;
    entry->counted = 0;
}

void ledger_add(struct entry *entry, struct entry *heap)
{
    entry->heap = heap;
    if (heap) {
        entry->desc.heap_kind = heap->desc.heap_kind;
        insert_placed(&heap->placed, entry);
    } else {
        totals[entry->desc.heap_kind] += entry->desc.bytes;
    }
    unsettle(entry);
}

void ledger_rename(struct entry *entry, char *name)
{
    free(entry->name);
    entry->name = name;
    leave_holder(entry);
    unsettle(entry);
}

void ledger_remove(struct entry *entry)
{
    leave_holder(entry);
    free(entry->name);
    if (entry->heap) {
        *entry->link = entry->next;
        if (entry->next)
            entry->next->link = entry->link;
        unsettle(entry->heap);
    }
    if (entry->desc.heap)
        return;

    /* Not every runtime lets a resource keep its heap alive. */
    for (struct entry *placed = entry->placed; placed; placed = placed->next) {
        leave_holder(placed);
        placed->heap = NULL;
    }
    totals[entry->desc.heap_kind] -= entry->desc.bytes;
    unlist(entry);
}

uint64_t ledger_total(void)
{
    uint64_t total = 0;

    for (size_t kind = 0; kind < DXP_HEAP_KINDS; kind++)
        total += totals[kind];
    return total;
}

static void count_bytes(struct entry *entry, uint64_t bytes)
{
    if (!entry->holder)
        entry->holder =
            holder_join(entry->name && *entry->name ? entry->name : NULL, &entry->desc.shape, entry->desc.heap_kind);
    holder_move(entry->holder, entry->counted, bytes);
    entry->counted = bytes;
}

/* Of those that start together the smallest comes first, so a buffer over a whole heap gets only what is left. */
static bool precedes(const struct entry *a, const struct entry *b)
{
    return a->desc.offset != b->desc.offset ? a->desc.offset < b->desc.offset : a->desc.bytes <= b->desc.bytes;
}

static struct entry *merge(struct entry *a, struct entry *b)
{
    struct entry *first, **link = &first;

    while (a && b) {
        struct entry **taken = precedes(a, b) ? &a : &b;

        *link = *taken;
        link = &(*taken)->next;
        *taken = *link;
    }
    *link = a ? a : b;
    return first;
}

/* A merge sort of the list's ordered runs. All but the newest resources are in order already. */
static struct entry *sort_placed(struct entry *rest)
{
    struct entry *sorted[64] = {0}, *all = NULL;

    while (rest) {
        struct entry *run = rest, *last = rest;
        size_t level = 0;

        while (last->next && precedes(last, last->next))
            last = last->next;
        rest = last->next;
        last->next = NULL;
        for (; sorted[level]; sorted[level++] = NULL)
            run = merge(sorted[level], run);
        sorted[level] = run;
    }
    for (size_t level = 0; level < COUNT_OF(sorted); level++)
        all = merge(sorted[level], all);
    return all;
}

/* A byte that aliases share goes to the one that starts first. */
static void settle(struct entry *owner)
{
    uint64_t size = owner->desc.bytes, covered = 0, given = 0;

    owner->placed = owner->placed ? sort_placed(owner->placed) : NULL;
    for (struct entry **link = &owner->placed, *entry; (entry = *link); link = &entry->next) {
        uint64_t start = min_u64(entry->desc.offset, size), end = start + min_u64(entry->desc.bytes, size - start);
        uint64_t own = end - min_u64(end, max_u64(start, covered));

        entry->link = link;
        count_bytes(entry, own);
        covered = max_u64(covered, end);
        given += own;
    }
    count_bytes(owner, size - given);
    unlist(owner);
}

void ledger_write(uint64_t ticks, uint64_t failures, bool is_new_file)
{
    struct dxp_heap_totals record = {{DXP_HEAP_TOTALS, .ticks = ticks}, .failures = failures};

    while (unsettled)
        settle(unsettled);
    holders_write(ticks, is_new_file);
    memcpy(record.bytes, totals, sizeof(totals));
    recorder_write(&record.head, sizeof(record), NULL, 0);
}
