/* Turns what the replayer, vkd3d and vkd3d-proton logged, and how the replayer ended, into ranked findings. */
#pragma once

#include "base/note.h"
#include "capture/capture.h"
#include "record/replay_protocol.h"

/* In the order of their rank: causes come before what they lead to. */
enum symptom {
    SYMPTOM_UNREADABLE,
    SYMPTOM_BAD_OPTION,
    SYMPTOM_MISSING_DLL,
    SYMPTOM_AGILITY_REFUSED,
    SYMPTOM_MISSING_FEATURE,
    SYMPTOM_NO_DEVICE,
    SYMPTOM_NO_WINDOW,
    SYMPTOM_TRIMMED_STATE,
    SYMPTOM_OUT_OF_MEMORY,
    SYMPTOM_PLACEMENT,
    SYMPTOM_OVERLAP,
    SYMPTOM_POSSIBLE_OVERLAP,
    SYMPTOM_RESOURCE,
    SYMPTOM_PIPELINE,
    SYMPTOM_INTERFACE,
    SYMPTOM_UNSUPPORTED,
    SYMPTOM_ACCELERATION_STRUCTURE,
    SYMPTOM_ADDRESS,
    SYMPTOM_DEVICE_LOST,
    SYMPTOM_FENCE,
    SYMPTOM_SYSTEM_MEMORY,
    SYMPTOM_SMALL_SCREEN,
    SYMPTOM_MISSING_OBJECT,
    SYMPTOM_OTHER_CALL,
    SYMPTOM_OTHER_ERROR,
    SYMPTOM_RECORDER,
    SYMPTOM_TIMEOUT,
    SYMPTOM_CRASH,
    SYMPTOM_EXIT_CODE,
    SYMPTOM_NO_DIRECT3D,
    SYMPTOM_NO_FRAMES,
    SYMPTOM_STOPPED_EARLY,
    SYMPTOM_NO_RECORDING,
    SYMPTOM_NO_SCREENSHOT,
    SYMPTOM_IMAGES,
    SYMPTOM_OTHER_ADAPTER,
    SYMPTOM_OLD_RUNTIME,
    SYMPTOM_NO_AGILITY,
    SYMPTOM_CUT_SHORT,
    SYMPTOM_NOW_SUCCEEDS,
    SYMPTOM_FAILED_AT_CAPTURE,
    SYMPTOM_OTHER_ANSWER,
    SYMPTOM_COUNT,
};

struct symptom_kind {
    const char *id;
    enum severity severity;
    const char *text; /* what it means, and what to do */
};

#define EVIDENCE_LIMIT 3

struct finding {
    uint64_t count;                 /* of lines; 0 if it was not found */
    char *evidence[EVIDENCE_LIMIT]; /* the first distinct ones, then NULL */
};

/* A zeroed one is empty. */
struct diagnosis {
    struct finding findings[SYMPTOM_COUNT];
    bool has_used_missing_object; /* it crashed on a bad pointer, after a creation had failed */
};

const struct symptom_kind *symptom_kind(enum symptom symptom);

/* The kind's text, or what the diagnosis as a whole lets one say of it. */
const char *diagnosis_text(const struct diagnosis *diagnosis, enum symptom symptom);

void diagnosis_add(struct diagnosis *diagnosis, enum symptom symptom, const char *format, ...) PRINTF_LIKE(3);

/* Cuts `log` into lines, in place. */
void diagnosis_read_log(struct diagnosis *diagnosis, char *log, const struct capture *capture);

/* After the log. False unless the replayer exited with 0. */
bool diagnosis_read_ending(struct diagnosis *diagnosis, const struct replay_ending *ending);

/* Takes over the findings of `run`, and empties it. Runs repeat each other, so the larger count stays. */
void diagnosis_merge(struct diagnosis *diagnosis, struct diagnosis *run);

/* The first error, or SYMPTOM_COUNT. */
enum symptom diagnosis_first_error(const struct diagnosis *diagnosis);

void diagnosis_free(struct diagnosis *diagnosis);
