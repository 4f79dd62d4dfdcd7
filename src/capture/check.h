/* Do a capture's placements fit on a target? */
#pragma once

#include "capture/sizes.h"

enum verdict {
    VERDICT_OK,
    VERDICT_MAY_FAIL,  /* by a model's upper bound */
    VERDICT_WILL_FAIL, /* by a real driver's own answer */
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
    enum verdict verdict;
    uint64_t failing_calls, overlaps;
    fault_list failures, collisions; /* up to `listed` of each; the earliest failures, and overlaps heap by heap */
    uint64_t unmeasured;             /* placed descriptions that the profile lacks */
    uint64_t unknown;                /* placed descriptions that no model knows */
    bool *heap_is_faulty;            /* one for each heap */
    struct need *needs;              /* one for each description */
};

void check_run(struct check *check, const struct capture *capture, const struct captured_size *captured,
               const struct target *target, size_t listed);

/* "ok", "may-fail" or "will-fail". */
const char *verdict_name(enum verdict verdict);

/* One sentence without its frame, for free(). */
char *fault_describe(const struct capture *capture, const struct fault *fault);

void check_free(struct check *check);
