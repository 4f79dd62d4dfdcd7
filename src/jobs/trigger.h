/* The command's side of record/trigger_protocol.h. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct trigger_reply {
    char *text; /* the others point into it, or are "" */
    const char *program, *pid, *result, *detail;
};

struct trigger_replies {
    struct trigger_reply *items;
    size_t count, capacity;
};

/* Asks every recorder of this user, or with `program` those in exes of that name. Fails if none answers. */
bool trigger_send(const char *action, const char *program, struct trigger_replies *replies, struct error *err);

void trigger_replies_free(struct trigger_replies *replies);
