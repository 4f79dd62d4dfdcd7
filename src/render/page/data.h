/* Which spans a page holds, and their encoding, which viewer/trace.js reads. */
#pragma once

#include "analysis/analysis.h"

#define PAGE_STALL_LIMIT 2000

struct page_data {
    const struct analysis *analysis;
    struct interval range;
    uint32_t *numbers;   /* by span id: its number on the page, or 0 */
    bool *shows_process; /* by process id. The page must not name the others */
    uint64_t span_count, cpu_sample_count;
    span_ids tracks; /* the ids of those that have anything to show */
    span_ids stalls; /* in the analysis's, from 0: the longest first, and the worst of each large group among them */
};

void page_data_select(struct page_data *data, const struct analysis *analysis);

/* Replaces `chain` with the spans from the stall to its cause. */
void page_data_chain(const struct analysis *analysis, const struct stall *stall, span_ids *chain);

void page_data_encode(const struct page_data *data, struct buffer *out);
void page_data_free(struct page_data *data);
