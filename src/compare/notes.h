/* Every kind of note on what limits a comparison. */
#pragma once

#include "base/note.h"

enum caveat {
    CAVEAT_OTHER_POINTS,
    CAVEAT_OTHER_PROGRAMS,
    CAVEAT_UNNAMED_PROGRAM,
    CAVEAT_NO_GPU_TIMES,
    CAVEAT_SAMPLED,
    CAVEAT_GENERATED_FRAMES,
    CAVEAT_NO_SCREEN,
    CAVEAT_DROPS_BY_SPEED,
    CAVEAT_HITCHES_BY_SPEED,
    CAVEAT_ONLY_FRAME_TIMES,
    CAVEAT_NO_WAITS,
    CAVEAT_COPIED_RUNS,
    CAVEAT_OF_SIDE,
    CAVEAT_ONE_RUN,
    CAVEAT_FEW_FRAMES,
    CAVEAT_OWN_LIMITER,
    CAVEAT_MISSES_CAP,
    CAVEAT_BUSY_UNKNOWN,
    CAVEAT_CAP_HIDES,
    CAVEAT_REPLAYERS_FRAME_TIME,
    CAVEAT_NO_BUSY_TIME,
    CAVEAT_UNLIKE_RUNS,
    CAVEAT_ONE_SIDE_PER_PIPELINE,
    CAVEAT_UNLIKE_PASSES,
    CAVEAT_UNLIKE_CALLS,
    CAVEAT_CALLS_BY_LAYER,
    CAVEAT_NO_CPU_SAMPLES,
    CAVEAT_NO_VULKAN_CALLS,
    CAVEAT_UNLIKE_MARKERS,
    CAVEAT_SHORT_RUN,
    CAVEAT_UNLIKE_FRAMES,
    CAVEAT_UNPAIRED,
    CAVEAT_OTHER_CAPTURES,
    CAVEAT_CRASHED,
    CAVEAT_FROZE,
    CAVEAT_NO_WORK,
    CAVEAT_WILD_RUN,
    CAVEAT_UNMATCHED_PHASE,
    CAVEAT_CHANGE,
    CAVEAT_SENSOR_CHANGE,
    CAVEAT_MEMORY_CHANGE,
    CAVEAT_OTHER_IMAGES,
    CAVEAT_OTHER_WORK,
    CAVEAT_WORK_LIST,
    CAVEAT_WORK_COUNT,
    CAVEAT_WORK_FAILURES,
    CAVEAT_WORK_SIZE,
    CAVEAT_WORK_ONE_SIDE,
    CAVEAT_WORK_OTHER,
    CAVEAT_WORK_FRAMES,
    CAVEAT_SIZE,
};

extern const struct note_kind caveats[];

/* Takes a caveat and its fields. */
#define comparison_note(comparison, ...) notes_add(&(comparison)->notes, NOTE_FROM(caveats, __VA_ARGS__))

/* The same for one that stands beside the verdict. */
#define comparison_warn(comparison, ...) notes_add(&(comparison)->warnings, NOTE_FROM(caveats, __VA_ARGS__))

/* "A" or "B". */
#define field_side(index) field_text((index) ? "B" : "A")
