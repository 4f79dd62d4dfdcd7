/* The one encoder of timelines, for both pages. viewer/timeline/trace.js reads what it writes.
 *
 *     page_data_select(&data, analysis, (struct page_choice){0});
 *     page_data_write(out, &data, "a", title);       in the page: readTrace("a")
 *     page_data_free(&data);
 */
#pragma once

#include "analysis/analysis.h"

#define PAGE_STALL_LIMIT 2000

/* What a page holds of a timeline. With all zeros that is whatever the analysis's options select. */
struct page_choice {
    const struct interval *ranges; /* only what touches these, which are in order and apart. Frames are all kept */
    size_t range_count;
    const span_ids *tracks; /* only these */
    int64_t least_length;   /* shorter spans are left out, and so are instants unless it is 0 */
    uint32_t process;       /* only its frames, path and stalls */
    const path_steps *path; /* with `process`: in place of its critical path. In order of time, and may be empty */

    /* The number by which the widget's highlight() knows a cause of the analysis's graph, or 0. With this the page also
     * holds where such causes lie off the path. */
    uint32_t (*tag_cause)(void *context, uint32_t cause);
    void *context;
};

struct page_data {
    const struct analysis *analysis;
    struct page_choice choice;
    struct interval range;
    uint32_t *numbers;       /* by span id: its number on the page, or 0 */
    uint32_t *track_numbers; /* by track id: its place in `tracks`, from 1; or 0 */
    bool *shows_process;     /* by process id. The page must not name the others */
    uint64_t span_count, cpu_sample_count;
    span_ids tracks;    /* the ids of those that have anything to show */
    span_ids summaries; /* in the analysis's `processes`, from 0 */
    span_ids stalls;    /* in the analysis's, from 0: the longest first, and the worst of each large group among them */
};

void page_data_select(struct page_data *data, const struct analysis *analysis, struct page_choice choice);

/* Writes two <script> elements of data, whose ids begin with `id`. Errors of writing stay in `out`. */
void page_data_write(FILE *out, const struct page_data *data, const char *id, const char *title);
void page_data_free(struct page_data *data);

/* The rest is for the encoder's own files. */

/* Whether the time touches what the page holds. */
bool page_data_holds(const struct page_data *data, struct interval time);
bool page_data_holds_sample(const struct page_data *data, const struct track *track, size_t index);
bool page_data_holds_cpu_sample(const struct page_data *data, const struct track *track, size_t index);

/* Replaces `chain` with the spans from the stall to its cause. */
void page_data_chain(const struct analysis *analysis, const struct stall *stall, span_ids *chain);

/* Returns how many steps of paths it wrote. */
uint64_t page_data_encode(const struct page_data *data, struct buffer *out);
