/* Will a capture replay on a target? Its placements must fit, and the target must have its features and its memory. */
#pragma once

#include "capture/sizes.h"

enum verdict {
    VERDICT_OK,
    VERDICT_MAY_FAIL,  /* on some of the drivers that the target stands for, or by what the capture leaves in doubt */
    VERDICT_WILL_FAIL, /* on every one of them */
};

enum fault_kind {
    FAULT_PAST_END,
    FAULT_MISALIGNED,
    FAULT_HEAP_MISALIGNED,
    FAULT_REFUSED,
    FAULT_OVERLAP,
};

struct fault {
    enum fault_kind kind;
    bool certain;
    bool may_be_alias;                 /* an overlap that the capturing driver may have had too */
    const struct heap *heap;           /* NULL for a committed or reserved resource */
    const struct placement *placement; /* likewise */
    const struct placement *other;     /* what it runs into */
    uint32_t description;
    uint32_t frame;
    struct footprint need;
    uint64_t bytes_short;
};

typedef ARRAY(struct fault) fault_list;

struct check {
    const struct target *target;
    enum verdict verdict; /* the worst of the following */
    enum verdict placements, memory, features[FEATURE_COUNT];
    struct memory_peak peak; /* at the target's sizes. Zeroed if its memory is unknown */

    /* The only faults in the placements are overlaps of textures whose captured size is unknown, in heaps that hold
     * aliases anyway. And wherever the capture does tell a size, the target needs no more. */
    bool overlaps_may_be_aliases;
    bool has_compared_sizes; /* it tells some texture's */

    uint64_t failing_calls, overlaps;
    fault_list failures, collisions; /* up to `listed` of each; the earliest failures, and overlaps heap by heap */
    uint64_t unmeasured;             /* placed descriptions that the profile lacks */
    uint64_t unknown;                /* placed descriptions that no model knows */
    bool *heap_is_faulty;            /* one for each heap */
    struct need *needs;              /* one for each description */
};

void check_run(struct check *check, const struct capture *capture, const struct captured_size *captured,
               const struct target *target, size_t listed);

/* Whether some fault lies in a heap, where `fix` can repair it. */
bool check_is_repairable(const struct check *check, const struct capture *capture);

/* "ok", "may-fail" or "will-fail". */
const char *verdict_name(enum verdict verdict);

void check_free(struct check *check);
