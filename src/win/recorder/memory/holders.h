/* The bytes that each name holds, and their records. Only one thread at a time may call these. */
#pragma once

#include "record/dxp_memory.h"

struct holder;

/* Finds or adds one, and counts a further member. `name` may be NULL. Never NULL. */
struct holder *holder_join(const char *name, const struct dxp_shape *shape, enum dxp_heap_kind heap_kind);

/* The member's bytes must have been taken back. */
void holder_leave(struct holder *holder);

/* A member's bytes change. */
void holder_move(struct holder *holder, uint64_t before, uint64_t after);

/* Writes those that have changed or, for a new file, all. */
void holders_write(uint64_t ticks, bool is_new_file);
