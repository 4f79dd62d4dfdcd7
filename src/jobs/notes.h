/* What the jobs tell the user while they run. */
#pragma once

#include "base/progress.h"

enum job_note {
    JOB_REPLAYING,
    JOB_RECORDED,
    JOB_CHECKING,
    JOB_REPAIRING,
    JOB_NO_SIZES,
    JOB_NEW_EXPERIMENT,
    JOB_GOING_ON,
    JOB_WARMING_UP,
    JOB_FIRST_ROUND,
    JOB_ROUND,
    JOB_RUN_FAILED,
    JOB_INTERRUPTED,
    JOB_SETTLED,
    JOB_UNFIT,
    JOB_RUN_LIMIT,
    JOB_TIME_LIMIT,
    JOB_SCREENSHOTS,
    JOB_SCREENSHOTS_AGAIN,
    JOB_BAD_SCREENSHOT,
    JOB_BY_PIPELINE,
    JOB_SHADERS,
    JOB_NO_SHADERS,
    JOB_MISSING_SHADERS,
};

extern const struct note_kind job_notes[];

/* Takes a kind and its fields. */
#define job_note(...) progress_note(NOTE_FROM(job_notes, __VA_ARGS__))
