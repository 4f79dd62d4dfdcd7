/* Waits that are under way. The recorder's thread writes the long ones, so a game that freezes and is killed has them.
 */
#pragma once

#include "record/dxp.h"

struct open_wait;

/* May give NULL, which open_wait_end() accepts. `fence` and `value` are 0 unless it is for a fence. */
struct open_wait *open_wait_begin(enum dxp_wait_kind kind, uint64_t start, uint64_t fence, uint64_t value);
void open_wait_end(struct open_wait *wait);

/* The thread still polls a fence. That counts as open for a moment after each call, or until it has stopped. */
void open_wait_poll(uint64_t start, uint64_t fence, uint64_t value);
void open_wait_stop_polling(void);

void open_waits_start(void);
