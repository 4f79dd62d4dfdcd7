/* Reads the events of a Chrome trace one by one, in place. The array need not be closed, nor its last event whole. */
#pragma once

#include "base/util.h"

struct profile_event {
    const char *name, *phase, *pid, *tid; /* "" if absent; a number is given as "" too */
    double ts, dur;                       /* microseconds */
};

enum profile_status {
    PROFILE_EVENT,
    PROFILE_DAMAGED, /* an object was skipped */
    PROFILE_CUT,     /* the text ends inside an object */
    PROFILE_END,
};

enum profile_status profile_next_event(char **rest, struct profile_event *event);
