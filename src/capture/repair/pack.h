/* Gives the placements of one heap new offsets, so that each has the room it needs. docs/architecture.md explains. */
#pragma once

#include "base/array.h"

enum item_kind {
    ITEM_TEXTURE,
    ITEM_BUFFER,
    ITEM_TILE,
};

/* Three sizes of one placement, each at least the one before. */
enum item_size {
    SIZE_CAPTURED, /* to the game: what overlaps at this size is an alias */
    SIZE_NEEDED,   /* the room to leave */
    SIZE_LARGEST,  /* on any known driver: an alias is lost if it does not overlap even at this size */
    SIZE_COUNT,
};

/* Items are in the order of their birth, and time is counted in births: item i is alive from i until `released`. */
struct item {
    uint64_t old_offset;
    uint64_t size[SIZE_COUNT];
    uint32_t alignment;
    uint32_t released;
    uint32_t held; /* until when nothing new may cover it: a tile keeps its data from one mapping to the next */
    uint32_t description;
    uint8_t kind;
    bool follows_tile;
    bool keeps_gap; /* its size at capture is unknown, so it keeps the space after it, up to SIZE_LARGEST */
};

enum pack_outcome {
    PACK_FAITHFUL,
    PACK_SPLITS_ALIAS, /* sound, but `culprit` is parted from what it aliased */
    PACK_IMPOSSIBLE,   /* `culprit` shares data with buffers, at a distance that their alignment forbids */
    PACK_EXHAUSTED,    /* the effort ran out before any layout was found */
};

struct packing {
    enum pack_outcome outcome;
    uint32_t culprit;
    bool parts_heirs;  /* some resource no longer starts where the released one lay, whose data it might inherit */
    uint64_t end;      /* of the highest item */
    uint64_t *offsets; /* one for each item, for free() */
};

/* How many more items may be swept. All heaps of a repair share it. */
struct effort {
    int64_t layouts; /* to find a sound layout */
    int64_t aliases; /* to keep aliases together in it */
};

/* Items keep their offsets where they can, and move down only if that keeps the heap smaller.
 * Raises SIZE_NEEDED of those that keep their gap. */
struct packing pack_items(struct item *items, size_t count, uint64_t heap_size, struct effort *effort);
