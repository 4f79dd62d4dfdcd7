/* The two files by which `dxparity probe` and its Windows program talk, in that program's working folder.
 * Both sides come from one build, so the structs are written as they are. */
#pragma once

#include "layout/feature.h"
#include "layout/resource.h"

#define PROBE_JOB_NAME "probe-job.bin"         /* a probe_job, its probe_descs, then its probe_steps */
#define PROBE_RESULTS_NAME "probe-results.bin" /* a probe_device, then a probe_result for each step taken */

struct probe_job {
    uint32_t adapter;
    uint32_t desc_count;
    uint32_t step_count;
    uint32_t first_step;   /* later than 0 after a crash */
    uint64_t resumed_heap; /* the step that made the heap which was current then, or UINT64_MAX */
};

struct probe_desc {
    struct resource_desc desc;
    uint32_t castable_formats[CASTABLE_FORMAT_LIMIT];
    uint64_t castable_count;
};

enum probe_action {
    PROBE_ASK_SIZE,
    PROBE_CREATE_HEAP, /* replaces the heap before it */
    PROBE_PLACE,
    PROBE_COMMIT,
    PROBE_RESERVE,
};

struct probe_step {
    uint32_t action;
    uint32_t desc;
    uint64_t bytes; /* a heap's size, or a placement's offset */
    uint64_t alignment;
    struct heap_properties properties;
};

struct probe_device {
    int32_t result;
    char failed_call[64]; /* empty if there is a device */
    char adapter[256];
    char runtime[64];
    struct features features;
};

struct probe_result {
    int32_t result;
    uint32_t skipped; /* it needs a heap that could not be made */
    struct footprint footprint;
};
