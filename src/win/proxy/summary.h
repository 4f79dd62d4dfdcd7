/* What the proxy has done, as the log's summary line. Games are often killed, so it is written as the counts grow. */
#pragma once

#include "base/util.h"

void summary_start(void);
void summary_count_query(bool padded, uint64_t bytes_added);
void summary_count_heap(void);

/* Leaves the summary to another copy of the proxy. */
void summary_abandon(void);

/* For DllMain, when the process ends. */
void summary_finish(void);
