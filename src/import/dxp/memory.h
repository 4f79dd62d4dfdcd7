/* The state of reading a recording's memory. */
#pragma once

#include "import/dxp/file.h"

struct dxp_reader;

/* A DXP_HOLDER, a DXP_HOLDING or a DXP_HEAP_TOTALS. */
struct ledger_step {
    uint64_t ticks;
    uint32_t type, number;
    uint64_t bytes, count; /* of a holding */
    size_t index;          /* in `descriptions` or `totals` */
};

struct holder_description {
    struct dxp_holder record;
    uint32_t name; /* in `names` */
};

struct memory_reader {
    ARRAY(struct dxp_memory) video;
    ARRAY(struct ledger_step) steps;
    ARRAY(struct holder_description) descriptions;
    ARRAY(struct dxp_heap_totals) totals;
    struct intern names;
    ARRAY(struct dxp_vulkan_memory) vulkan;
    struct map refusals; /* thread -> its latest failure of Vulkan's, in the process's `failures`, from 1 */
};

/* memory.c. The first is for levels, which are read whatever their time; false if the record is none. */
bool dxp_read_memory_level(struct dxp_reader *reader, const struct dxp_walk *walk);
void dxp_finish_memory(struct dxp_reader *reader);
void dxp_free_memory(struct memory_reader *memory);

/* memory_samples.c: adds a sample in bytes, unless the counter has that value already. What came before the timeline
 * counts from its start. */
void dxp_add_memory_sample(struct dxp_reader *reader, const char *counter, int64_t time, uint64_t bytes);

/* holders.c */
void dxp_finish_holders(struct dxp_reader *reader);

/* memory_failures.c */
void dxp_read_failed_creation(struct dxp_reader *reader, const struct dxp_failed_creation *record, struct span span);
void dxp_read_vulkan_failure(struct dxp_reader *reader, const struct dxp_vulkan_failure *record, struct span span);
void dxp_finish_memory_failures(struct dxp_reader *reader);

/* No level is more, so that no sum overflows. */
static inline uint64_t dxp_bytes(uint64_t claimed)
{
    return min_u64(claimed, UINT64_C(1) << 48);
}
