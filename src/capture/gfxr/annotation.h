/* The blocks that dxparity adds to a capture. Each holds a profile. */
#pragma once

#include "capture/gfxr/reader.h"
#include "layout/profile.h"

/* Of all annotations of one kind in a capture together. */
#define ANNOTATION_TEXT_LIMIT PROFILE_SIZE_LIMIT

enum annotation_kind {
    /* The size that `fix` reserved for each description. Whatever overlaps at those sizes is an alias, so a later check
     * or repair still tells aliases from faults. */
    ANNOTATION_REPAIR,
    /* The sizes that the game was told, from `capture`. A trimmed capture has no other record of them. */
    ANNOTATION_SOURCE,
    ANNOTATION_KIND_COUNT,
};

/* Appends the text of one of our annotations to the buffer of its kind, and skips anyone else's. */
bool annotation_read(struct reader *reader, const struct block *block, struct buffer texts[ANNOTATION_KIND_COUNT],
                     struct error *err);

/* Whether the text of a source annotation says that acceleration structures were padded. */
bool annotation_says_padded(struct buffer *text);

/* These append the whole block, and return how much annotation_read() will append for it. */
size_t annotation_encode_repair(struct buffer *out, const struct profile_row *rows, size_t count);
size_t annotation_encode_source(struct buffer *out, const struct profile *sizes, bool has_padded_structures);
