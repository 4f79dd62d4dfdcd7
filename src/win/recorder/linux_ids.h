/* Under Wine, the numbers by which Linux knows this process and its threads. docs/dev/merging.md gives the method. */
#pragma once

#include "base/util.h"

void linux_ids_start(void);

/* Both are 0 on Windows, and wherever the answer could not be confirmed. */
uint32_t linux_thread_id(void);
uint32_t linux_process_id(void);
