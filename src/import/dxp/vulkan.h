/* What the Vulkan layer recorded, and how it is joined to Direct3D's side. */
#pragma once

#include "import/dxp/file.h"

/* When something was done. The time is TIME_UNKNOWN if the recording cannot tell. */
struct completion {
    int64_t time;
    uint32_t span; /* the packet or the call that ended last, or 0 */
};

/* A call that is not DXP_VULKAN_PLAIN. */
struct vulkan_call {
    int64_t start;
    uint64_t queue;
    uint32_t span;
    uint32_t first_use, use_count; /* in `uses`, from 0 */
    enum dxp_vulkan_role role;
    bool for_any, has_failed;
    bool is_for_present;    /* a present awaits what it signals */
    struct completion done; /* of the work that it submitted, or that it presents */
};

/* One batch of command buffers. */
struct vulkan_batch {
    uint64_t execution;
    uint64_t ticks[2]; /* zeros if it was not timed */
    uint32_t call;     /* in `calls`, from 0 */
    uint32_t packet;   /* the last in it, or 0 */
    bool is_games;     /* it holds command lists of the game's */
};

struct vulkan_reader {
    ARRAY(struct vulkan_call) calls; /* in order of time, once all are read */
    ARRAY(struct dxp_vulkan_use) uses;
    ARRAY(struct vulkan_batch) batches;
    struct map batch_ids; /* the execution of a batch or of a command list -> in `batches`, from 1 */
    struct map count_ids; /* track and kind -> its latest in `counts`, from 1 */
    ARRAY(struct tally) counts;
};

#define USES_EACH(use, vulkan, call)                                                                               \
    for (const struct dxp_vulkan_use *(use) = (call)->use_count ? (vulkan)->uses.items + (call)->first_use : NULL; \
         (use) && (use) < (vulkan)->uses.items + (call)->first_use + (call)->use_count; (use)++)

struct dxp_reader;

/* vulkan_calls.c. False if the record is not the layer's. */
bool dxp_read_vulkan(struct dxp_reader *reader, const struct dxp_walk *walk, uint32_t thread, int64_t time);

/* After the tallies are estimated and before the queues are played; and after that. */
void dxp_prepare_vulkan(struct dxp_reader *reader);
void dxp_finish_vulkan(struct dxp_reader *reader);
void dxp_free_vulkan(struct vulkan_reader *vulkan);

/* vulkan_work.c: finds the batch of each of the game's lists, and makes steps of Vulkan's queues out of the others. */
void dxp_find_batches(struct dxp_reader *reader);
void dxp_link_batches(struct dxp_reader *reader);

/* vulkan_waits.c */
void dxp_link_vulkan_waits(struct dxp_reader *reader);
