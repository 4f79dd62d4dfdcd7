/* A replay's result, as text and as JSON. */
#pragma once

#include "jobs/replay/replay.h"

struct replay_report {
    const struct replay *replay;
    const struct replay_options *options;
    struct string_list notes;    /* on the capture */
    struct string_list commands; /* that repair it, for a shell */
};

enum replay_verdict {
    REPLAY_OK,
    REPLAY_REFUSED, /* by the check */
    REPLAY_FAILED,
};

enum replay_verdict replay_verdict(const struct replay_report *report);

/* The main reason why it was refused or failed, in one sentence. */
void replay_describe_failure(const struct replay *replay, struct error *err);

void replay_print_text(const struct replay_report *report);
void replay_print_json(const struct replay_report *report);
