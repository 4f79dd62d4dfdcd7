/* What one pass over a capture learns: its heaps, what is placed in them and when, and the hazards to its replay. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "base/limits.h"
#include "capture/hazard.h"
#include "layout/profile.h"

#define HEAP_SIZE_LIMIT (1024 * GIB) /* also of any offset or resource, so that sums stay far from overflow */
#define NEVER UINT32_MAX

/* One distinct resource description. */
struct description {
    struct resource_desc desc;
    struct footprint asked;    /* the capturing driver's answer, or zeros if the game never asked */
    bool placed, created;      /* created: as a committed or reserved resource */
    uint32_t castable_formats; /* the first list that came with it: an array of uint32_t in `strings` */
};

/* A resource in a heap, or a 64 KiB tile while it is mapped. */
struct placement {
    uint64_t offset;
    uint64_t block;  /* where its call is in the file */
    uint64_t object; /* the resource; for a tile, the reserved resource that first mapped it */
    uint32_t description;
    uint32_t released; /* how many placements its heap had when it ended, or NEVER. Its own index is when it began. */
    uint32_t frame;
    uint32_t name;    /* in `strings` */
    uint32_t holders; /* interfaces or mappings that keep it alive */
    bool is_tile;
    bool follows_tile; /* one range maps it together with the tile below */
};

enum heap_origin {
    HEAP_CREATED,
    HEAP_EXTERNAL, /* the program's own memory, or another process's: its size cannot change */
    HEAP_MISSING,  /* used, but not created before */
};

struct heap {
    enum heap_origin origin;
    uint64_t size; /* 0 if the capture does not tell */
    uint64_t alignment;
    struct heap_properties properties;
    uint64_t block, object;
    uint32_t name, frame;
    uint32_t allocation;
    ARRAY(struct placement) placements;
    ARRAY(uint64_t) tile_calls; /* where the calls that map its tiles are in the file */
};

/* Memory that the game took: a heap, or a committed resource. They are numbered in order of creation. */
struct allocation {
    uint32_t index; /* of the heap, or of the resource's description */
    uint32_t frame;
    uint32_t released; /* how many allocations there were by then, or NEVER */
    uint32_t holders;  /* interfaces and placements that keep it alive */
    bool is_heap;
};

/* The first use of the highest level of a feature. */
struct feature_use {
    uint32_t level; /* 0 if the capture needs no more than the baseline */
    uint32_t frame;
    const char *by;        /* a call's name, or words such as "the replayer's upload of the trimmed state" */
    bool is_replayers_own; /* hiding the feature from the game would not help */
};

/* A distinct way in which committed or reserved resources are made. */
struct creation {
    uint32_t description;
    bool reserved;
    struct heap_properties properties;
    uint32_t frame; /* of the first */
    uint64_t count;
};

/* The first time that something was seen. */
struct sighting {
    uint64_t count;   /* at least 1 if seen; exact for failed calls, early uses and unknown blocks */
    const char *call; /* or NULL */
    uint32_t frame;
    uint64_t detail; /* an object, a result or an index, as its hazard needs */
};

struct capture {
    const char *path;
    uint64_t file_size, whole_size; /* they differ by a partial last block */
    bool trimmed, optimized;
    uint32_t first_frame, frames;
    uint32_t opening_submissions;         /* of a trimmed capture: those between its state and its first Present */
    uint32_t exe_name, adapter_name;      /* in `strings` */
    uint32_t window_width, window_height; /* the largest of each */
    uint64_t identity;                    /* tells captures apart. A repair or another compression leaves it as it is */
    struct sighting hazards[HAZARD_COUNT];
    struct feature_use uses[FEATURE_COUNT];

    ARRAY(struct description) descriptions;
    ARRAY(struct heap) heaps; /* in the order of their creation */
    ARRAY(struct allocation) allocations;
    ARRAY(struct creation) creations;
    uint64_t resource_count, tile_count; /* placements of each kind */
    struct profile repaired_for;         /* the size that earlier repairs reserved for each description */
    struct profile source;               /* the sizes that the game was told, if `capture` made the file */
    bool is_repair;                      /* `fix` wrote it. What `capture` wrote is an original, repaired or not */
    bool has_padded_structures;          /* and then whether acceleration structures were padded */
    uint64_t annotation_bytes;           /* of the texts that told that */
    struct intern strings;
};

/* Reads the whole file once. The capture is zeroed on failure. */
bool capture_scan(struct capture *capture, const char *path, struct error *err);

/* The same with another value for STEP_LIMIT. */
bool capture_scan_within(struct capture *capture, const char *path, uint64_t step_limit, struct error *err);

static inline const char *capture_text(const struct capture *capture, uint32_t id)
{
    return intern_get(&capture->strings, id);
}

struct memory_peak {
    uint64_t bytes;      /* the most that are alive at once */
    uint32_t first_over; /* the frame in which they first pass the limit, or NEVER */
};

/* Heaps have `heap_sizes`, or their own for NULL. Committed resources have the size of their description in
 * `committed_sizes`, or are left out for NULL. */
struct memory_peak capture_memory_peak(const struct capture *capture, const uint64_t *heap_sizes,
                                       const uint64_t *committed_sizes, uint64_t limit);

static inline uint64_t capture_peak_heap_bytes(const struct capture *capture, const uint64_t *heap_sizes)
{
    return capture_memory_peak(capture, heap_sizes, NULL, UINT64_MAX).bytes;
}

/* For people: `"Depth" (2D 1280x540 D32_FLOAT, depth-stencil)`, and `heap "Pool"` or `heap 12`. */
struct label {
    char text[400];
};

struct label capture_placement_label(const struct capture *capture, const struct placement *placement);
struct label capture_heap_label(const struct capture *capture, const struct heap *heap);

void capture_free(struct capture *capture);
