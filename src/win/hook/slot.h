/* Writing a function's address into a table that may be read-only. */
#pragma once

#include "base/util.h"

/* False if the slot cannot be written, or no longer holds `expected`. */
bool slot_exchange(void **slot, void *expected, void *value);
