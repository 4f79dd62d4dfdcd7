/* Frames, passes and stalls as rows of named cells, which are the same in every exported format. */
#pragma once

#include "analysis/analysis.h"

enum record_kind {
    RECORD_FRAME,
    RECORD_PASS,
    RECORD_STALL,
    RECORD_KINDS,
};

#define ALL_RECORDS ((1u << RECORD_KINDS) - 1)

enum record_column {
    COLUMN_PID,
    COLUMN_PROCESS,
    COLUMN_FRAME,
    COLUMN_NAME,
    COLUMN_START,
    COLUMN_LENGTH,
    COLUMN_GPU_BUSY,
    COLUMN_CPU_BUSY,
    COLUMN_WAIT_GPU,
    COLUMN_WAIT_SYNC,
    COLUMN_WAIT_DISPLAY,
    COLUMN_WAIT_UNKNOWN,
    COLUMN_TRACK,
    COLUMN_DEPTH,
    COLUMN_KIND,
    COLUMN_REASON,
    COLUMN_BLOCKER_PID,
    COLUMN_BLOCKER_NAME,
    COLUMN_CAUSE,
    COLUMN_DROPPED,
    COLUMN_DISPLAYED,
    COLUMN_LATENCY,
    COLUMN_DISPLAY_LATENCY,
    RECORD_COLUMNS,
};

struct record_heading {
    const char *name;
    unsigned kinds; /* a bit for each kind of record that has the column */
};

extern const struct record_heading record_headings[RECORD_COLUMNS];

struct record_cell {
    enum {
        CELL_EMPTY,
        CELL_NUMBER,
        CELL_TIME,
        CELL_TEXT
    } type;
    int64_t number; /* nanoseconds, for a time */
    const char *text;
};

struct record {
    enum record_kind kind;
    uint32_t process;
    struct interval time;
    struct record_cell cells[RECORD_COLUMNS];
};

/* "frame", "pass" or "stall". */
const char *record_kind_name(enum record_kind kind);

/* The record lasts for the call. */
typedef void record_visitor(void *context, const struct record *record);

/* Visits what `report` counts of one kind. Each process's records come in order of time. */
void records_visit(const struct analysis *analysis, enum record_kind kind, record_visitor *visit, void *context);

/* True if the analysis's options keep what this process, or 0 for the system, begins at this time. */
bool records_include(const struct analysis *analysis, uint32_t process, int64_t time);
