/* Tells the user what the proxy wrote in its log. */
#pragma once

#include "base/util.h"

/* Where the next line will start. 0 if there is no log yet. */
uint64_t proxy_log_size(const char *path);

/* Prints, on standard error, each process that wrote past `offset`, with its trouble and its totals.
 * Returns whether there was any. */
bool proxy_log_report(const char *path, uint64_t offset);
