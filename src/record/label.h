/* The name that a user gives to the build that is recorded. */
#pragma once

#include "base/error.h"

#define LABEL_SIZE_LIMIT 200

/* It travels through dxparity.ini, so it must be one line. */
bool label_parse(char label[LABEL_SIZE_LIMIT + 1], const char *text, struct error *err);
