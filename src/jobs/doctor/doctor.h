/* `dxparity doctor`: what is set up here, and what to do about what is not. Nothing is changed. */
#pragma once

#include "launch/runner.h"
#include "launch/setup.h"

enum finding_status {
    FINDING_OK,
    FINDING_NOTE,    /* worth knowing, or absent and optional */
    FINDING_WARNING, /* it distorts a comparison, or stops one job */
    FINDING_PROBLEM, /* programs will not run, or not under the proxy */
};

struct finding {
    const char *area;
    char *name, *text;
    enum finding_status status;
    char *advice, *command; /* each may be NULL */
};

struct findings {
    struct finding *items;
    size_t count, capacity;
};

struct doctor_request {
    struct runner_choice runner;
    struct setup_request setup;
    const char *exe, *replayer; /* each may be NULL */
    const char *program;        /* an exe among the operands, which may be a launcher; or NULL */
    struct string_list folders; /* of games, resolved */
    uint64_t limit_ns;          /* for each program that is asked something */
};

void doctor_examine(const struct doctor_request *request, struct findings *findings);

void findings_free(struct findings *findings);
