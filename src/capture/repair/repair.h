/* Plans the repair of a capture, and writes the repaired file. */
#pragma once

#include "base/buffer.h"
#include "base/note.h"
#include "capture/check.h"
#include "os/output.h"

/* Vulkan drivers commonly allocate at most 4 GiB less a little at once, and vkd3d makes a heap one allocation. */
#define HEAP_GROWTH_LIMIT (4 * GIB - ALIGNMENT_DEFAULT)

struct repair_options {
    const struct target *targets;
    size_t target_count;
    const struct profile *source; /* of the capturing driver, or NULL */
    uint64_t heap_limit;          /* 0 for HEAP_GROWTH_LIMIT, which spares heaps that were already larger */
    bool splits_aliases;          /* a heap that cannot be repaired otherwise may lose inherited contents */
};

struct heap_repair {
    uint64_t size, alignment;
    uint64_t *offsets; /* one for each placement, or NULL if the heap stays as it is */
};

/* `successor` no longer starts with what `predecessor` left in the heap. */
struct lost_contents {
    const struct heap *heap;
    const struct placement *predecessor, *successor;
};

struct repair {
    bool changes_file;
    struct heap_repair *heaps;          /* one for each */
    ARRAY(struct profile_row) reserved; /* for the annotation */
    uint64_t heaps_changed, resources_moved, tiles_moved;
    uint64_t peak_before, peak_after;   /* heap bytes alive at once */
    struct notes obstacles;             /* what cannot be repaired */
    ARRAY(struct lost_contents) losses; /* only with `splits_aliases` */
    ARRAY(struct check) checks;         /* of the capture as it was, for each target */
};

void repair_plan(struct repair *repair, const struct capture *capture, const struct repair_options *options);

/* Fails if a file at `path` is anything but an earlier repair, or a copy of `capture`. */
bool repair_require_replaceable(const char *path, const struct capture *capture, struct error *err);

/* `blocks`, which may be NULL, go at the end of the file. */
bool repair_write(const struct repair *repair, const struct capture *capture, const struct buffer *blocks,
                  struct output *output, struct error *err);

void repair_free(struct repair *repair, const struct capture *capture);
