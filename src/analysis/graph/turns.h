/* What was at the head of a queue at each moment. */
#pragma once

#include "timeline/query.h"

/* A queue does one thing at a time: this is when a span was at its head. */
struct turn {
    struct interval time;
    uint32_t span;
};

typedef ARRAY(struct turn) turn_list;

turn_list turns_build(const struct timeline *timeline, uint32_t queue);
