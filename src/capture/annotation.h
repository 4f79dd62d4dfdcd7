/* The block that a repair adds: a profile of the room that each description was given.
 * Whatever overlaps at those sizes is meant to, so a later check or repair still tells aliases from faults. */
#pragma once

#include "capture/reader.h"
#include "layout/profile.h"

/* Adds the rows of one of our annotations to `rooms`, and passes over anyone else's. */
bool annotation_read(struct reader *reader, const struct block *block, struct profile *rooms, struct error *err);

/* Appends the whole block. */
void annotation_encode(struct buffer *out, const struct profile_row *rooms, size_t count);
