/* PresentMon's rows, in one form for all its column sets. */
#pragma once

#include "import/logs/table.h"

#define SYNC_INTERVAL_LIMIT 4

/* Durations are nanoseconds, and LOG_ABSENT where the log has none. */
struct presentmon_row {
    double stamp;  /* the time column, in its own unit */
    double length; /* the frame time */
    double in_present, cpu_busy, gpu_busy;
    double between_displays, displayed_time;
    double until_present, until_gpu_end, until_displayed; /* from the stamp */
    int64_t time;                                         /* the stamp in nanoseconds, set by presentmon_set_times() */
    uint64_t swap_chain;
    uint32_t process;
    uint32_t stream;             /* numbers the pairs of process and swap chain, from 0 */
    enum frame_fate stated_fate; /* by a column Dropped */
    struct frame_screen screen;  /* set by presentmon_find_screens() */
    uint8_t sync_interval;       /* plus 1; 0 if unknown */
    bool is_generated;
    bool flips_at_vsync;
};

struct presentmon_log {
    const struct import *import;
    struct timeline *timeline;
    ARRAY(struct presentmon_row) rows;
    log_readings readings;
    size_t streams;
    bool stamps_start; /* a stamp is its frame's start; else its end, where Present is called */
    bool stamps_qpc;   /* stamps count from the performance counter's zero */
    bool has_display_changes, has_displayed_times; /* the columns of `between_displays` and `displayed_time` */
    double stamp_unit;                             /* ns, by the column's name; 0 for ticks of the counter */
};

void presentmon_set_times(struct presentmon_log *log);

/* After that. Returns how many rows were dropped. */
uint64_t presentmon_find_screens(struct presentmon_log *log);

void presentmon_fill_timeline(const struct presentmon_log *log);
