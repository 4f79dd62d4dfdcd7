/* The recorder's side of record/trigger_protocol.h. */
#pragma once

#include "base/text.h"

struct trigger_request {
    uint64_t id;
    char action[16];
};

struct trigger_answer {
    const char *result, *detail;
};

void trigger_start(void);

/* True once for each request that is meant for this process. */
bool trigger_poll(struct trigger_request *request);

void trigger_reply(const struct trigger_request *request, struct trigger_answer answer);
