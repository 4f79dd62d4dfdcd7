/* What --fail-above judges. */
#pragma once

#include "compare/figures.h"

#define GATE_LIMIT 32

/* Before a name, makes it a pass's even if a figure has it. */
#define PASS_PREFIX "pass:"

enum gate {
    GATE_PASSED,
    GATE_FAILED,
    GATE_UNCLEAR,
};

/* Why a gate cannot tell. More runs help only with the first. */
enum gate_doubt {
    DOUBT_NOISE,
    DOUBT_UNKNOWN, /* a side's traces do not give the figure */
    DOUBT_UNSOUND,
    DOUBT_WORK,
    DOUBT_PHASE,
    DOUBT_PACING, /* no gate was named, and the mean alone would pass */
};

struct gate_request {
    const char *names[GATE_LIMIT]; /* none for the mean */
    size_t count;
    double limit; /* percent; NAN if there is no gate */
};
