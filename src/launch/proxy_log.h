/* Tells the user what the proxy wrote in its log. */
#pragma once

#include "base/string_list.h"

struct proxy_log_totals {
    size_t processes;
    struct string_list recordings, vendor_libraries; /* for strings_free(). Paths are as the game spelt them */
    bool has_waited;                                 /* a recorder was told not to start at once */
    bool has_unsaved_ring;
};

/* Tells, as progress, of each process that wrote past `offset`, with its problems and its totals.
 * With `records` a process that left no totals is nothing to remark on. */
struct proxy_log_totals proxy_log_report(const char *path, uint64_t offset, bool records);
