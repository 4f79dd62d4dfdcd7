/* What may be told of environment variables, in a recording or a report that is passed on. A game may call this. */
#pragma once

#include "base/util.h"

/* Whether it may belong to a graphics runtime or driver. Any other is not even named. */
bool variable_is_of_graphics(const char *name);

struct shareable_value {
    char text[1024];
};

/* The value of a variable that is known to bear on speed, without the folders in it. For any other, "(set)". */
struct shareable_value variable_shareable_value(const char *name, const char *value);
