/* The container of a .dxp file: its segments, their batches, and the records in them. */
#pragma once

#include "import/importer.h"
#include "record/codec.h"
#include "record/dxp_memory.h"
#include "record/dxp_vulkan.h"

/* A record's struct, of which only the member of its type is set. What an older or shorter record lacks is zero. */
union dxp_record {
    struct dxp_head head;
    struct dxp_clock clock;
    struct dxp_object object;
    struct dxp_memory memory;
    struct dxp_holder holder;
    struct dxp_holding holding;
    struct dxp_heap_totals heap_totals;
    struct dxp_failed_creation failed_creation;
    struct dxp_linux_thread linux_thread;
    struct dxp_counter counter;
    struct dxp_etw etw;
    struct dxp_call call;
    struct dxp_tally tally;
    struct dxp_slow_call slow_call;
    struct dxp_quick_calls quick_calls;
    struct dxp_list list;
    struct dxp_event event;
    struct dxp_stretch stretch;
    struct dxp_submit submit;
    struct dxp_gpu_times gpu_times;
    struct dxp_calibration calibration;
    struct dxp_present present;
    struct dxp_thread_wait thread_wait;
    struct dxp_open_wait open_wait;
    struct dxp_code_site code_site;
    struct dxp_cpu_sample cpu_sample;
    struct dxp_off_cpu off_cpu;
    struct dxp_vulkan_call vulkan_call;
    struct dxp_vulkan_counts vulkan_counts;
    struct dxp_vulkan_memory vulkan_memory;
    struct dxp_vulkan_failure vulkan_failure;
};

struct dxp_walk {
    struct import *import;

    /* Of a segment that it does not want, only the digest is walked. NULL wants none. An open one is always read. */
    bool (*wants)(void *user, const struct dxp_segment *segment);
    void *user;

    uint32_t version, pid;
    uint64_t next_segment;
    uint64_t next_batch, batches_end; /* in the file; of a digest, of compact batches, or of all of version 1 */
    bool is_compact, is_open;         /* those batches; their segment */
    struct dxp_decoder *decoder;
    uint64_t stored, decoded; /* bytes of compact batches so far, and what they became */
    struct cursor records;
    uint32_t tid;
    uint64_t lost;     /* so far, in all threads */
    bool follows_loss; /* the thread dropped records before this batch, of which this is the first record */

    union dxp_record record;
    struct cursor tail; /* what follows its struct */
};

bool dxp_walk_open(struct dxp_walk *walk, struct import *import);
void dxp_walk_close(struct dxp_walk *walk);

/* False at the end, or with the import's error set. A killed program leaves a partial last batch. */
bool dxp_walk_next(struct dxp_walk *walk);
