/* The block that a repair adds: a profile of the size reserved for each description.
 * Whatever overlaps at those sizes is an alias, so a later check or repair still tells aliases from faults. */
#pragma once

#include "capture/gfxr/reader.h"
#include "layout/profile.h"

/* Of all our annotations in one capture together. */
#define ANNOTATION_TEXT_LIMIT PROFILE_SIZE_LIMIT

/* Appends the text of one of our annotations to `texts`, and passes over anyone else's. */
bool annotation_read(struct reader *reader, const struct block *block, struct buffer *texts, struct error *err);

/* Appends the whole block, and returns what annotation_read() will append for it. */
size_t annotation_encode(struct buffer *out, const struct profile_row *reserved, size_t count);
