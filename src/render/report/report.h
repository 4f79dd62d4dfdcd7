/* The forms of `report`'s output. */
#pragma once

#include "analysis/frame_events.h"

/* Which frames to list with their markers. */
struct marker_choice {
    enum {
        MARKERS_NONE,
        MARKERS_TYPICAL,
        MARKERS_WORST,
        MARKERS_NUMBERED,
        MARKERS_ALL
    } kind;
    uint64_t number; /* from 1 */
};

/* The chosen windows are those from the one returned up to `*end`. */
size_t marker_choice_apply(struct marker_choice choice, const struct process_summary *summary,
                           const frame_windows *windows, size_t *end);

enum report_flag {
    REPORT_ALL_ROWS = 0x1,
    REPORT_MARKDOWN = 0x2,
};

void report_print_text(const struct analysis *analysis, struct marker_choice markers, unsigned flags);
void report_print_json(const struct analysis *analysis, struct marker_choice markers);
