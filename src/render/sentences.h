/* An analysis in sentences and names, which every form of output shares. */
#pragma once

#include "analysis/analysis.h"

/* Appends the stall's sentence. Without `numbers` it is the same for every stall of its group. */
void stall_describe(const struct analysis *analysis, const struct stall *stall, bool numbers, struct buffer *out);

/* Appends a sentence on what limits the process's frame rate. */
void bottleneck_describe(const struct analysis *analysis, const struct process_summary *summary, struct buffer *out);

const char *stall_kind_name(enum stall_kind kind);
const char *stall_reason_name(enum stall_reason reason);
const char *time_use_name(enum time_use use);
