/* The figures that a comparison gives for each side, and what all forms of output call them. */
#pragma once

#include "base/util.h"

/* In the order of a table. More is worse in each. Times are nanoseconds, and the others are shares of the frames. */
enum figure_id {
    FIGURE_MEASURED, /* frame time or busy time: what the verdict is on */
    FIGURE_FRAME,
    FIGURE_MEDIAN,
    FIGURE_P99,
    FIGURE_LOW_1,
    FIGURE_LOW_01,
    FIGURE_VARIATION,
    FIGURE_HITCHES,
    FIGURE_DROPPED,
    FIGURE_DISPLAYED,
    FIGURE_DISPLAYED_VARIATION,
    FIGURE_LATENCY,
    FIGURE_DISPLAY_LATENCY,
    FIGURE_CPU_BUSY,
    FIGURE_GPU_BUSY,
    FIGURES,
};

struct figure_kind {
    const char *key;   /* in JSON */
    const char *gate;  /* for --gate, or NULL */
    const char *title; /* of a row */
    const char *unit_name;
    double unit;    /* a value times this is in the unit of the key and the title */
    double slack;   /* of a share of frames: a difference that is too small to tell. 0 for a time */
    bool is_pacing; /* a side that is clearly worse in it is not the same */
    size_t offset;  /* in struct comparison */
};

extern const struct figure_kind figure_kinds[FIGURES];

static inline bool figure_is_count(enum figure_id id)
{
    return figure_kinds[id].slack > 0;
}
