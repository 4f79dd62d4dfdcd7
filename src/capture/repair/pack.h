/* Gives the placements of one heap new offsets, so that each has the size it needs. docs/dev/architecture.md explains.
 */
#pragma once

#include "base/array.h"

enum item_kind {
    ITEM_TEXTURE,
    ITEM_BUFFER,
    ITEM_TILE,
};

/* A placement. Items are numbered in order of creation. A lifetime runs from an item's own number to that of the first
 * one created after its release. */
struct item {
    uint64_t old_offset;
    uint64_t written_size;  /* what it certainly covered at capture: at least 1 */
    uint64_t captured_size; /* what the game was told. Items that overlap at this size are aliases */
    uint64_t reserved_size; /* at least that, and enough for every target */
    uint32_t alignment;
    uint32_t released;
    uint32_t held; /* until when its contents matter: past its release, if a later item inherits them */
    uint32_t description;
    uint8_t kind;
    bool follows_tile;
    bool is_exclusive; /* some of its bytes keep their data while an alias is in use, so no alias may move onto them */
};

/* `successor` starts with what `predecessor` left in the heap. */
struct inheritance {
    uint32_t predecessor, successor;
};

typedef ARRAY(struct inheritance) inheritance_list;

/* Also sets `held` and `is_exclusive` of the predecessors. */
inheritance_list inheritance_find(struct item *items, size_t count);

/* For each item, how many bytes lie between its start and the next item above that is alive with it, or the heap's end.
 * For free(). */
uint64_t *pack_find_gaps(const struct item *items, size_t count, uint64_t heap_size);

struct packing {
    uint64_t *offsets;   /* one for each item, for free(). NULL if there is no layout */
    uint32_t misaligned; /* then: an item that is tied to another at a distance which their alignments forbid */
    uint64_t end;        /* of the highest item */
};

/* Items keep their offsets where the heap has space for that. The pairs in `inherited` keep their distance.
 * `*steps` is what the search for a smaller heap may still spend. */
struct packing pack_items(const struct item *items, size_t count, const inheritance_list *inherited, uint64_t heap_size,
                          int64_t *steps);
